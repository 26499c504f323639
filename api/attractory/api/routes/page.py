"""The web page and the API's documentation. Every file that they load comes from this server."""

from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from attractory.analyses.drawing import COLOURS
from attractory.analyses.parameters import Parameters
from attractory.analyses.selection import Selection
from attractory.api.gate import COOKIE, SAFETY_HEADERS
from attractory.api.routes import page_data
from attractory.core.overlap.findings import FLOORS_APART, VISITED
from attractory.formats.options import ReadOptions

WEB = Path(__file__).parents[1] / "web"
POLICY = "Content-Security-Policy"
# Plotly's WebGL scatter plot compiles its drawing commands with `Function`.
PAGE_POLICY = f"{SAFETY_HEADERS[POLICY]}; script-src 'self' 'unsafe-eval'; form-action 'none'"
PLOTLY_PATH = f"vendor/plotly-{version('plotly')}.min.js"

router = APIRouter(include_in_schema=False)


def install(app: FastAPI) -> None:
    """Serve the page, its files and the API's documentation."""
    app.include_router(router)
    app.include_router(page_data.router)
    app.mount("/web", StaticFiles(directory=WEB))
    app.mount("/vendor/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))


@router.get("/")
async def get_page() -> FileResponse:
    return FileResponse(WEB / "index.html", headers={POLICY: PAGE_POLICY})


@router.get("/docs")
async def get_docs() -> FileResponse:
    return FileResponse(WEB / "docs.html")


@router.get(f"/{PLOTLY_PATH}")
def get_plotly() -> FileResponse:
    path = str(files("plotly") / "package_data" / "plotly.min.js")
    return FileResponse(path, headers={"Cache-Control": "public, max-age=31536000, immutable"})


@router.get("/setup.json")
async def get_setup(request: Request) -> dict[str, Any]:
    """What the page needs before sign-in, and the constants that it shares with the figures."""
    return {
        "has_cookie": COOKIE in request.cookies,
        "plotly": PLOTLY_PATH,
        "read_options": ReadOptions.model_json_schema(),
        "selection": [
            name for name in Selection.model_fields if name not in Parameters.model_fields
        ],
        "colours": COLOURS,
        "floors_apart": FLOORS_APART,
        "visited_share": VISITED,
    }
