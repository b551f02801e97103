"""Pages as pieces of Markdown for agents and pipelines, and the feed of their changes."""
