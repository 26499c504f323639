"""Lab files to datasets, and results to files."""
