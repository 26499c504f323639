"""The command line. Only this package may import both the API and the workers."""
