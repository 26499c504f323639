"""Figures too long to sit beside their analysis."""
