"""Exit codes, and errors as one line."""

import io
import sys
from enum import IntEnum
from typing import Any

import click

from attractory.cli.schemas import schemas
from attractory.cli.session import note


class Exit(IntEnum):
    FAILED = 1
    BAD_INPUT = 2  # click's own code for a wrong command line
    NOT_FOUND = 3
    NOT_ALLOWED = 4
    CONFLICT = 5
    UNAVAILABLE = 6
    NOT_REPRODUCED = 7
    INTERRUPTED = 130


class Program(click.Group):
    """Ends with a sentence and a code, wherever the user can put the cause right."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = super().get_command(ctx, cmd_name)
        if command is None and cmd_name in schemas()["analyses"]:
            ctx.fail(f"{cmd_name} is an analysis; write: attractory run {cmd_name} INPUT")
        return command

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(Exit.INTERRUPTED)
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            from attractory.client.display import printable

            raise click.UsageError(printable(error.format_message()), error.ctx) from None
        except click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError:
            raise
        except Exception as error:
            if (code := _code_of(error)) is None:
                raise
            note(f"Error: {error}")
            ctx.exit(code)


def _code_of(error: Exception) -> Exit | None:
    from attractory import client
    from attractory.core.errors import InputError

    codes: dict[type, Exit] = {
        client.JobError: Exit.FAILED,
        client.InvalidInputError: Exit.BAD_INPUT,
        client.NotFoundError: Exit.NOT_FOUND,
        client.NotAllowedError: Exit.NOT_ALLOWED,
        client.ConflictError: Exit.CONFLICT,
        client.UnavailableError: Exit.UNAVAILABLE,
        InputError: Exit.BAD_INPUT,
        OSError: Exit.BAD_INPUT,
        UnicodeEncodeError: Exit.BAD_INPUT,
    }
    return next((code for kind, code in codes.items() if isinstance(error, kind)), None)
