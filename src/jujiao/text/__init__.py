"""Text analysis: folding text, cutting it into words, and reducing those to search terms."""
