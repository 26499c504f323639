"""The web page."""

from fastapi import FastAPI


def install(app: FastAPI) -> None:
    """Serve the page, its files and the API's documentation."""
