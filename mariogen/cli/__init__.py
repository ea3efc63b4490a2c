"""The command line. Commands import their work when they run, so that `--help` is quick."""

import atexit
import gc
import sys
from collections.abc import Callable
from io import TextIOWrapper
from itertools import chain
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from mariogen.cli import browsing, checking, demo, exporting, generating, learning, recording, scoring
from mariogen.errors import CheckError, InputError, describe

SECTIONS: dict[str, list[Callable[..., None]]] = {
    "Getting started": [demo.demo, generating.init],
    "Making data": [generating.simulate, generating.build_qa],
    "Your own levels, play and logs": [recording.level, recording.play, recording.import_log],
    "Checking data": [checking.audit, checking.verify],
    "Viewing and exporting": [browsing.browse, exporting.clip, exporting.export],
    "Testing a model": [scoring.evaluate, scoring.score],
    "Training": [learning.train, learning.ask],
}


class SectionedGroup(TyperGroup):
    """Lists the commands by section. Typer's own panels need Rich, which would slow `--help`."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        room = formatter.width - width - 6  # after the indent and the gaps
        for title, functions in SECTIONS.items():
            names = [function.__name__.replace("_", "-") for function in functions]
            rows = [(name.ljust(width), self.commands[name].get_short_help_str(room)) for name in names]
            with formatter.section(title):
                formatter.write_dl(rows)


app = typer.Typer(
    cls=SectionedGroup,
    help="Video question-answering data from a platformer that plays itself.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in chain.from_iterable(SECTIONS.values()):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"mariogen {version('mariogen')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Options that come before a command."""


def main() -> None:
    # Searching the libraries' many objects for cycles, as they load and at exit, is a third of a short run.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, TextIOWrapper):  # its encoding may lack some of a user's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = app(None if sys.argv[1:] else ["--help"], prog_name="mariogen", standalone_mode=False)
        sys.exit(status or 0)
    except typer.TyperException as error:
        _refuse(error.format_message())
    except InputError as error:
        _refuse(str(error))
    except CheckError as error:
        _refuse(str(error), status=1)
    except OSError as error:
        _refuse(f"{error.strerror}: {error.filename}" if error.filename else str(error))
    except ValueError as error:
        from pydantic import ValidationError

        if not isinstance(error, ValidationError):
            raise
        _refuse(describe(error))


def _refuse(message: str, status: int = 2) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)
