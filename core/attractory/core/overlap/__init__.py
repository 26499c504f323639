"""Compares runs snapshot by snapshot: attractor overlap, clusters, proximity maps and POD."""
