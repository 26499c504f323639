"""Diffusion maps: coordinates in which distance is how hard it is to diffuse between rows."""
