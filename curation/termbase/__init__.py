"""The concept-oriented termbase: keeping, editing, importing and exporting it."""
