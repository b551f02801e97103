"""The routes for visitors: search pages, the JSON API and feeds."""
