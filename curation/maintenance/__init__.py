"""What becomes of stored and derived data when reports are removed, revised or redacted."""
