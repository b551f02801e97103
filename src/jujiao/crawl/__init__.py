"""The engine that fills a collection: crawling, importing, and keeping it in order."""
