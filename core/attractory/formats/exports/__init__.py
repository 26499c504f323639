"""Results and arrays as files for other programs."""
