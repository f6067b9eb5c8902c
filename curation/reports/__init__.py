"""Reports: reading them from files, storing them in batches, and listing them."""
