"""One analyser for pages, anchors, topics, queries and fingerprints."""
