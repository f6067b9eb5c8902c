"""Related words, from word2vec or fastText trained on the workspace's own reports."""
