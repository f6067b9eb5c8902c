"""From the bytes of a user's file to text or cells, within stated limits."""
