"""The style of figures, and the HTML report."""
