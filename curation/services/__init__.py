"""The use cases: a module for each accessor of `Workspace`."""
