"""The transition matrix on boxes, its modes, and the states that a record switches between."""
