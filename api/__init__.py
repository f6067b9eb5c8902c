"""Every way in to a workspace."""
