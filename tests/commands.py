"""Running the command line in tests."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest

from mariogen.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


def run(command, data):
    with (
        patch.object(sys, "argv", ["mariogen", *command.split(), "--data", str(data)]),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
        pytest.raises(SystemExit) as stop,
    ):
        main()
    return Result(stop.value.code, out.getvalue(), err.getvalue())
