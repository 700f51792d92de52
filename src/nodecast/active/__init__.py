"""Active learning: which nodes to label next."""
