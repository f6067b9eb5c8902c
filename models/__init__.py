"""The tables of a workspace, and opening its database."""
