"""Tables, every change of a job's state, and stored files."""
