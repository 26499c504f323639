"""The FastAPI application. `python -m attractory.api.app` prints its OpenAPI document."""

import json
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from attractory.api import problems
from attractory.api.gate import GUARDED, Gate
from attractory.api.metrics import Metrics
from attractory.api.routes import analyses, datasets, health, jobs, page, results, session
from attractory.api.service import Service
from attractory.api.waiting import Waiting


class App(FastAPI):
    def __init__(self) -> None:
        super().__init__(
            title="attractory",
            summary="What states a system has, how it moves between them, and how runs differ.",
            version=version("attractory"),
            docs_url=None,
            redoc_url=None,
            redirect_slashes=False,
            generate_unique_id_function=lambda route: route.name,
        )
        for routes in (datasets, analyses, jobs, results, session):
            self.include_router(
                routes.router, responses=problems.documented(400, 401, 403, 413, 422, 503)
            )
        self.include_router(health.router)
        page.install(self)
        problems.install(self)
        self.add_middleware(Gate)

    def openapi(self) -> dict[str, Any]:
        """Adds what the gate does, which FastAPI cannot see."""
        document = super().openapi()
        components = document["components"]
        components["schemas"]["Problem"] = problems.Problem.model_json_schema()
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for path, operations in document["paths"].items():
            for operation in operations.values():
                operation["security"] = [{"token": []}] if path.startswith(GUARDED) else []
        return document


def create_app(service: Service) -> App:
    app = App()
    app.state.service = service
    app.state.waiting = Waiting(service)
    app.state.metrics = Metrics()
    return app


if __name__ == "__main__":
    print(json.dumps(App().openapi(), indent=1, ensure_ascii=False))
