"""The jobs that follow the store: indexing, judging, link analysis, filing and grouping."""
