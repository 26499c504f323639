"""The path that every reader shares: from named columns or variables to a dataset."""
