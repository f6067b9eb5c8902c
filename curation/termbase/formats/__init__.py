"""Readers and writers for the termbase's file formats. These modules know no database."""
