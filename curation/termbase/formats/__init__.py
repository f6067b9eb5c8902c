"""The files that a termbase comes and goes in. These modules know no database."""
