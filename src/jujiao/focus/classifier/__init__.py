"""The page model, which estimates whether a page is on topic."""
