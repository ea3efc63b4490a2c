"""Every address that the page uses. A route's arguments are the request's, checked by their types."""

from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, validate_call

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.exchange.sampling import settings_of
from mariogen.exchange.videos import mp4
from mariogen.store.manifest import DEFAULT_SET
from mariogen.viewer.catalogue import Catalogue, Filters
from mariogen.viewer.clips import Clips
from mariogen.viewer.figures import Figures
from mariogen.viewer.quiz import Quiz
from mariogen.vocabulary import FPS

Routes = dict[tuple[str, str], Callable[..., Any]]  # by method and path; each returns bytes, or data for JSON
Count = Annotated[int, Field(ge=1, le=FPS)]
QuizSize = Annotated[int, Field(ge=1, le=2000)]


class Site:
    def __init__(self, data: Dataset, answers: Path) -> None:
        self.data = data
        self.quiz = Quiz(data, answers)
        self.catalogue = Catalogue(data)
        self.clips = Clips(data)
        self.figures = Figures(data)

    def routes(self) -> Routes:
        reading: dict[str, Callable[..., Any]] = {
            "/api/overview": self.overview,
            "/api/questions": self.questions,
            "/api/question": self.question,
            "/api/predictions": self.predictions,
            "/api/commentary": self.commentary,
            "/api/boxes": self.boxes,
            "/api/statistics": self.statistics,
            "/api/quiz": self.quiz_sheet,
            "/api/quiz/question": self.quiz_question,
            "/frames.png": self.frames,
            "/keyframe.png": self.keyframe,
            "/clip.mp4": self.video,
            "/sunburst.png": self.sunburst,
            "/legend.png": self.figures.legend,
        }
        routes: Routes = {("GET", path): validate_call(route) for path, route in reading.items()}
        routes["POST", "/api/quiz/answer"] = validate_call(self.quiz_answer)
        for asset in (files("mariogen.viewer") / "assets").iterdir():
            routes["GET", f"/{asset.name}"] = lambda asset=asset, /, **_: asset.read_bytes()
        return routes

    def warm_up(self) -> None:
        """Paint each stage's art now, so that its first clip is as quick as the rest."""
        firsts = self.data.episodes().group_by("stage").aggregate([("episode", "min")])
        for episode in firsts["episode_min"].to_pylist():
            with suppress(InputError):  # the page says what is wrong with an episode
                self.data.frames(episode, 0, 1)

    def overview(self) -> dict[str, Any]:
        name = self.data.path.resolve().name
        return {
            "name": name if self.data.set == DEFAULT_SET else f"{name}, set {self.data.set}",
            "hours": self.data.hours,
            "fps": FPS,
            "values": self.catalogue.values,
            "models": list(self.catalogue.models()),
        }

    def questions(self, /, **filters: str) -> dict[str, Any]:
        return self.catalogue.page(Filters.model_validate(filters))

    def question(self, id: str) -> list[dict[str, Any]]:
        return list(map(self.clips.revealed, self.catalogue.with_twin(self.catalogue.find(id))))

    def predictions(self, id: str) -> list[dict[str, Any]]:
        return self.catalogue.predictions_for(self.catalogue.find(id))

    def commentary(self, id: str) -> list[dict[str, Any]]:
        item = self.catalogue.find(id)
        lexicon = settings_of(self.data, item.subset).lexicon
        return [
            remark._asdict() for remark in self.data.commentary(item.episode, item.begin, item.end, lexicon)
        ]

    def frames(self, id: str, first: NonNegativeInt, count: Count) -> bytes:
        return self.clips.strip(self.catalogue.find(id), first, count)

    def boxes(self, id: str, first: NonNegativeInt, count: Count) -> list[list[dict[str, Any]]]:
        return self.clips.boxes(self.catalogue.find(id), first, count)

    def keyframe(self, id: str, index: NonNegativeInt) -> bytes:
        return self.clips.keyframe(self.catalogue.find(id), index)

    def video(self, id: str) -> bytes:
        return mp4(self.data.clip(self.catalogue.find(id)))

    def statistics(self, subset: str) -> dict[str, Any]:
        return self.figures.statistics(subset)

    def sunburst(self, subset: str) -> bytes:
        return self.figures.sunburst(subset)

    def quiz_sheet(self, split: str, size: QuizSize, subset: str | None = None) -> dict[str, Any]:
        return self.quiz.sheet(subset, split, size)

    def quiz_question(self, id: str, reveal: bool = True) -> dict[str, Any]:
        item = self.catalogue.find(id)
        reply = self.quiz.reply_to(item)
        view = self.clips.revealed if reply and reveal else self.clips.concealed
        return {"clip": view(item), "reply": reply}

    def quiz_answer(self, id: str, prediction: str) -> None:
        self.quiz.answer(self.catalogue.find(id), prediction)
