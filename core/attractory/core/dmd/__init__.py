"""Dynamic mode decomposition."""
