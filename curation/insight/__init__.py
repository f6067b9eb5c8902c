"""Understanding the topics: how many, how good, where, when, and which are rising."""
