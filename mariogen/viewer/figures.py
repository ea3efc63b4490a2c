"""Statistics and pictures of the whole set, each made when it is first asked for."""

import threading
from functools import cache, cached_property
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mariogen import render
from mariogen.dataset import Dataset
from mariogen.exchange.sampling import settings_of
from mariogen.pipeline.logs import read_log
from mariogen.qa.log import Log
from mariogen.qa.statistics import statistics
from mariogen.qa.wording import Wording


class Figures:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.statistics, self.sunburst = cache(self._statistics), cache(self._sunburst)
        self._plotting = threading.Lock()  # Matplotlib serves one thread

    def legend(self) -> bytes:
        """With the names that the questions use."""
        lexicon = Wording(settings_of(self.data, self.data.subsets[0])).lexicon
        file = BytesIO()
        render.legend({token: name.name for token, name in lexicon.names.items()}).save(file, "PNG")
        return file.getvalue()

    @cached_property
    def _log(self) -> Log:
        return read_log(self.data, with_twins=True)

    def _statistics(self, subset: str) -> dict[str, Any]:
        return statistics(self._log, self.data.questions(subset).table)

    def _sunburst(self, subset: str) -> bytes:
        with self._plotting, TemporaryDirectory() as folder:
            from mariogen.exchange.sunburst import write_sunbursts  # Matplotlib would slow the start

            path = Path(folder) / "sunburst.png"
            write_sunbursts({subset: self.data.questions(subset).table}, path)
            return path.read_bytes()
