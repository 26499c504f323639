"""Logs go to standard error: readable on a terminal, else one JSON object a line."""

import logging
import sys

import structlog
from structlog.typing import Processor


def configure_logs(level: str = "INFO") -> None:
    common: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper("iso"),
    ]
    formatter = structlog.stdlib.ProcessorFormatter
    # Tracebacks are plain text, since a richer one would print local variables such as tokens.
    rendering: list[Processor] = [
        formatter.remove_processors_meta,
        structlog.processors.format_exc_info,
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer(),
    ]
    handler = logging.StreamHandler()
    handler.setFormatter(formatter(processors=rendering, foreign_pre_chain=common))
    logging.basicConfig(
        handlers=[handler], level=max(logging.getLevelNamesMapping()[level], logging.WARNING)
    )
    logging.getLogger("attractory").setLevel(level)
    structlog.configure(
        processors=[*common, formatter.wrap_for_formatter],
        logger_factory=lambda *_: logging.getLogger("attractory"),
    )
