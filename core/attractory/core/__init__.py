"""The mathematics: arrays in, frozen results out. No files, server or database."""
