"""Recording what reviewers answer, and bringing terms, topics and the termbase in line with it."""
