"""What the server shows: a question set as it is now, also after a rebuild."""

import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.store.manifest import DEFAULT_SET, MANIFEST, set_folder
from mariogen.viewer.browsing import Browsing
from mariogen.viewer.clips import Clips
from mariogen.viewer.quiz import Offer, Quiz
from mariogen.viewer.sittings import Sittings


class Site:
    def __init__(
        self, path: Path, set_name: str = DEFAULT_SET, answers: Path | None = None, offer: Offer | None = None
    ) -> None:
        self.path, self.set_name, self.offer = path, set_name, offer or Offer()
        folder = Dataset(path, set_name).folder
        self.sittings = Sittings(answers or folder.inside(f"{set_folder(set_name)}quiz/any").parent, set_name)
        self._opened, self._opening = lru_cache(1)(self._open), threading.Lock()
        self._views()  # a set or a sample that can't be served is refused now

    @property
    def quiz(self) -> Quiz:
        return self._views()[0]

    @property
    def browsing(self) -> Browsing:
        return self._views()[1]

    def warm_up(self) -> None:
        """Do now what would hold up the first question."""
        with suppress(InputError):  # the page says what is wrong
            for row in self.browsing.questions()["rows"][:1]:
                self.browsing.question(row["id"])
            self.browsing.clips.paint_art()

    def _views(self) -> tuple[Quiz, Browsing]:
        with self._opening:
            return self._opened((self.path / MANIFEST).stat().st_mtime_ns)

    def _open(self, modified: int) -> tuple[Quiz, Browsing]:
        """`modified` is for the cache: whatever changes the data writes the manifest."""
        clips = Clips(Dataset(self.path, self.set_name))
        quiz = Quiz(clips, self.sittings, self.offer)
        return quiz, Browsing(clips, quiz)
