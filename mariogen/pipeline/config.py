"""The settings file, and the folder of files to edit that it comes in."""

import json
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from mariogen.errors import InputError, read_text
from mariogen.pipeline.simulation import Paths, Simulation, SimulationSettings, read_levels
from mariogen.pipeline.subsets import BUNDLED, MARIOQA, check_settings, subset_named
from mariogen.platformer import PLATFORMER
from mariogen.qa.settings import BuildSettings, QuestionOptions, SubsetName, SubsetSettings
from mariogen.qa.text.templates import bundled_files, read_overrides
from mariogen.store.files import write_text
from mariogen.toml_files import Strict, key_path, listed, parse_toml

SETTINGS_FILE = "settings.toml"
BUNDLED_SUBSETS = "# (Here `init` lists the bundled subsets.)\n"
MAX_SETTINGS_BYTES = 100_000

Names = Annotated[tuple[str, ...], BeforeValidator(listed)]


class _Simulate(SimulationSettings):
    hours: float | None = Field(None, gt=0)
    levels: Names = ()


class _Build(QuestionOptions):
    subset: Names = MARIOQA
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
        self._source, self._folder = str(path), path.parent if path else Path()
        self._tables = parse_toml(read_text(path, MAX_SETTINGS_BYTES) if path else "", self._source, _Tables)
        self.hours, self.subsets = self._tables.simulate.hours, self._tables.build.subset
        try:
            check_settings(
                PLATFORMER,
                BuildSettings(subsets=self._tables.subsets, hold_outs=self._tables.build.hold_outs),
            )
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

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
            text: f"{self._source}, {key_path('subsets', name, 'questions', index, 'wordings', line)}"
            for name, subset in self._tables.subsets.items()
            for index, asking in enumerate(subset.questions)
            for line, text in enumerate(asking.wordings)
        }

    def _path(self, text: str) -> Path:
        return self._folder / Path(text).expanduser()

    def _level_path(self, text: str) -> Path:
        path = self._path(text)
        return Path(text) if text == "designed" and not path.exists() else path


def write_starter(folder: Path) -> dict[str, bool]:
    """Write the settings file, templates and lexicons. Tell which were missing, and so are written."""
    settings = files("mariogen.templates").joinpath(SETTINGS_FILE).read_text(encoding="utf-8")
    texts = {SETTINGS_FILE: settings.replace(BUNDLED_SUBSETS, _bundled_tables()), **bundled_files()}
    missing = {name: not ((folder / name).exists() or (folder / name).is_symlink()) for name in texts}
    for name in filter(missing.get, texts):
        write_text(folder / name, texts[name])
    return missing


def _bundled_tables() -> str:
    """The defaults of each bundled subset, as TOML. They are numbers and lists of numbers, as in JSON."""
    tables = []
    for name in BUNDLED:
        defaults = subset_named(name, PLATFORMER, BuildSettings()).defaults()
        shares = {f"mix.{family}": share for family, share in defaults.pop("mix", {}).items()}
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in (defaults | shares).items())
        tables.append(f"[subsets.{name}]\n{''.join(lines)}")
    return "\n".join(tables)


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
