"""The Langevin model of an angle, and the potential well of its radius."""
