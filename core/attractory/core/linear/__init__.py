"""Linear maps over a lag and their modes, which DMD and Koopman analysis share."""
