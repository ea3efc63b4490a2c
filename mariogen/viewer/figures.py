"""Statistics and pictures of the whole set, each made when it is first asked for."""

import threading
from functools import cache, cached_property
from typing import Any

from mariogen import render
from mariogen.dataset import Dataset
from mariogen.exchange.prompts import Prompts
from mariogen.exchange.sampling import settings_of
from mariogen.exchange.videos import png
from mariogen.pipeline.logs import read_log
from mariogen.qa.log import Log
from mariogen.qa.statistics import statistics


class Figures:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.statistics, self.sunburst = cache(self._statistics), cache(self._sunburst)
        self._plotting = threading.Lock()  # Matplotlib serves one thread

    def legend(self) -> bytes:
        """With the names that the questions use."""
        return png(render.legend(Prompts(settings_of(self.data, self.data.subsets[0])).names))

    @cached_property
    def _log(self) -> Log:
        return read_log(self.data, with_twins=True)

    def _statistics(self, subset: str) -> dict[str, Any]:
        return statistics(self._log, self.data.questions(subset).table)

    def _sunburst(self, subset: str) -> bytes:
        with self._plotting:
            from mariogen.exchange.sunburst import sunbursts  # Matplotlib would slow the start

            return sunbursts({subset: self.data.questions(subset).table})
