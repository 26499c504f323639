"""The database's schema history."""
