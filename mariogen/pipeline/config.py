"""The settings file, and the folder of files to edit that it comes in."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from mariogen.errors import InputError, read_text
from mariogen.pipeline.simulation import Paths, Simulation, SimulationSettings, read_levels
from mariogen.qa.definitions import Strict, SubsetName, SubsetSettings, listed
from mariogen.qa.program import Subset
from mariogen.qa.settings import BuildSettings, QuestionOptions, check_subset
from mariogen.qa.templates import bundled_files, read_overrides
from mariogen.store.files import write_text
from mariogen.toml_files import Document

SETTINGS_FILE = "settings.toml"
MAX_SETTINGS_BYTES = 100_000

Names = Annotated[tuple[str, ...], BeforeValidator(listed)]


class _Simulate(SimulationSettings):
    hours: float | None = Field(None, gt=0)
    levels: Names = ()


class _Build(QuestionOptions):
    subset: Names = tuple(Subset.__members__)
    templates: str | None = None


class _Tables(Strict):
    simulate: _Simulate = _Simulate()
    build: _Build = Field(_Build(), alias="build-qa")
    subsets: dict[SubsetName, SubsetSettings] = Field({})

    @field_validator("subsets", mode="before")
    @classmethod
    def _name_each_once(cls, subsets: Any) -> Any:
        if isinstance(subsets, dict) and len({name.upper() for name in subsets}) < len(subsets):
            raise ValueError("Two subsets' names differ only in letter case.")
        return subsets


class Config:
    """A settings file or, without one, the defaults. Options that aren't None win over it."""

    def __init__(self, path: Path | None) -> None:
        self._folder = path.parent if path else Path()
        self._document = Document(str(path), read_text(path, MAX_SETTINGS_BYTES) if path else "")
        self._tables = self._document.parse(_Tables)
        self.hours, self.subsets = self._tables.simulate.hours, self._tables.build.subset
        for name, subset in self._tables.subsets.items():
            try:
                check_subset(name, subset)
            except ValueError as error:
                raise InputError(f"{self._document.place_of('subsets', name)}: {error}") from error

    def simulation(self, levels: Paths | None = None, **options: Any) -> Simulation:
        saved = self._tables.simulate
        settings = SimulationSettings(**saved.model_dump(exclude={"hours", "levels"}) | _given(options))
        return Simulation(settings, read_levels(levels or map(self._level_path, saved.levels)))

    def build_settings(
        self, templates: str | Path | None = None, held_out: Mapping[str, Any] = {}, **options: Any
    ) -> BuildSettings:
        """Only what the file or an option gives is set, so that `BuildSettings.over` keeps the rest."""
        saved = self._tables.build
        if not templates and saved.templates is not None:
            templates = self._path(saved.templates)
        texts, sources = read_overrides(Path(templates)) if templates else (None, {})
        given = {
            "templates": texts,
            "sources": sources | self._wording_sources(),
            # The file from `init` spells out that nothing is held out, which must not undo a set's hold-outs.
            "hold_outs": saved.hold_outs.model_dump(exclude_defaults=True) | _given(held_out),
            "subsets": self._tables.subsets,
        }
        in_file = saved.model_dump(exclude={"subset", "templates"}, exclude_unset=True)
        return BuildSettings.model_validate(in_file | _given(given) | _given(options))

    def _wording_sources(self) -> dict[str, str]:
        return {
            text: self._document.place_of("subsets", name, "questions", index, "wordings", value=text)
            for name, subset in self._tables.subsets.items()
            for index, asking in enumerate(subset.questions)
            for text in asking.wordings
        }

    def _path(self, text: str) -> Path:
        return self._folder / Path(text).expanduser()

    def _level_path(self, text: str) -> Path:
        path = self._path(text)
        return Path(text) if text == "designed" and not path.exists() else path


def write_starter(folder: Path) -> dict[str, bool]:
    """Write the settings file, templates and lexicons. Tell which were missing, and so are written."""
    settings = files("mariogen.templates").joinpath(SETTINGS_FILE).read_text(encoding="utf-8")
    texts = {SETTINGS_FILE: settings, **bundled_files()}
    missing = {name: not ((folder / name).exists() or (folder / name).is_symlink()) for name in texts}
    for name in filter(missing.get, texts):
        write_text(folder / name, texts[name])
    return missing


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
