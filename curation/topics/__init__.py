"""Topic candidates from guided BERTopic, the topics that experts accept, and filing reports under them."""
