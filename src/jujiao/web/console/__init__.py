"""The routes for the operator: the console and its JSON API."""
