"""Keeping a workspace whole: backups, removals, rebuilding and checks."""
