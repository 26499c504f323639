"""Cosines fitted to rings of sensors: the classical view of a convection roll."""
