"""Routes, tokens and the web page."""
