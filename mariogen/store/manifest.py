"""What a data folder holds, and how it was made."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, StringConstraints, ValidationError

from mariogen.errors import InputError, describe

FORMAT = 2
MANIFEST = "manifest.json"
DEFAULT_SET = "default"
# Episodes that were played by hand or imported are numbered above all simulated ones, and below twins.
FIRST_RECORDED = 900_000_000
FIRST_TWIN = 10**9  # each set has a range of twins this wide

# No dots and no leading slash, so that a downloaded manifest can't point outside its folder.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]
TableName = Annotated[str, StringConstraints(pattern=r"^([A-Za-z0-9_-]+/)*[A-Za-z0-9_-]+\.parquet$")]


class Manifest(BaseModel):
    format: int = FORMAT
    settings: dict[str, Any]  # of the simulation, or empty if there was none
    episodes: int = 0  # simulated, as are the frames
    frames: int = 0
    recorded_episodes: int = 0
    recorded_frames: int = 0
    sets: dict[Name, dict[Name, dict[str, Any]]] = {}  # the settings of each subset of each question set
    built_at: dict[TableName, int] = {}  # the simulated frames that there were when questions were built
    files: dict[TableName, str] = {}  # SHA-256

    def frames_behind(self, set_name: str, subset: str) -> int:
        return self.built_at.get(questions_file(set_name, subset), self.frames)

    def encode(self) -> bytes:
        return (self.model_dump_json(indent=1) + "\n").encode()

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        if not path.is_file():
            raise InputError(f"No data in {folder} yet. Run `mariogen simulate --hours 1` first.")
        try:
            content = json.loads(path.read_bytes())
            if content["format"] > FORMAT:
                raise InputError(
                    f"{folder} has data format {content['format']}, and this mariogen reads up to "
                    f"{FORMAT}. Upgrade mariogen."
                )
            return cls.model_validate(content)
        except (ValueError, KeyError, TypeError) as error:
            cause = describe(error) if isinstance(error, ValidationError) else repr(error)
            raise InputError(f"{path} is damaged, or isn't mariogen's: {cause}") from error


def recorded_file(table: str, episode: int) -> str:
    """The file of recorded episodes that begins with this one."""
    return f"{table}/recorded-{episode}.parquet"


def is_recorded(name: str) -> bool:
    return bool(re.fullmatch(r"\w+/recorded-\d+\.parquet", name))


def shard_file(episodes_file: str, table: str) -> str:
    """The file with the "events" or the "scenes" of the same episodes."""
    return episodes_file.replace("episodes/", f"{table}/")


def is_questions(name: str) -> bool:
    return bool(re.fullmatch(r"(sets/[\w-]+/)?qa/[\w-]+\.parquet", name))


def set_folder(set_name: str) -> str:
    return "" if set_name == DEFAULT_SET else f"sets/{set_name}/"


def questions_file(set_name: str, subset: str) -> str:
    return f"{set_folder(set_name)}qa/{subset}.parquet"
