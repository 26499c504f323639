"""Series of snapshots: a field on a grid, saved once for each time."""
