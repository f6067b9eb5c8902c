"""Classifying reports into the user's own categories, learnt from a label column."""

# Held by whatever trains a classifier or stores what one gives.
LOCK = "categories"
