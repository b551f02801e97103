"""Judges pages for a topic, scores their links, and files them by category. It uses no store."""
