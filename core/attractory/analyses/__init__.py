"""One file an analysis: its parameters, its run and its figures."""
