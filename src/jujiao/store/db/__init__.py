"""The database: connections, tables, locks and migrations."""
