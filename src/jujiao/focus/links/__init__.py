"""Scoring links before they are fetched."""
