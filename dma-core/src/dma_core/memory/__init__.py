"""Memory: text files that are the truth, and an index that is only a cache."""
