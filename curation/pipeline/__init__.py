"""The order of the steps in an ingest, a retraining, a removal, an erasure, a restore and a rebuild."""
