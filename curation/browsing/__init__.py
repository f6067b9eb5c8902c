"""Reading a workspace a page at a time. Nothing here trains or writes, so it answers at once."""
