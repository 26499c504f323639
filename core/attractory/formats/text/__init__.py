"""Tables in text, in whatever dialect they were saved."""
