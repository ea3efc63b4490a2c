"""Files of predictions, as programs write them and as people save them."""

import csv
import io
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ValidationError

from mariogen.errors import InputError, read_text
from mariogen.evaluation.sampling import Sampling

MAX_FILE_BYTES = 500_000_000
DELIMITERS = ",;\t"
ABSENT = ("", "na", "n/a", "nan", "none", "null", "-")  # in the place of a span
HEADER_WITHIN = 20  # lines, since a spreadsheet may have a title

Located = tuple[str, Any]  # a record's place in its file, such as "line 3", and the record


class Prediction(NamedTuple):
    reply: str
    span: tuple[float, float] | None = None  # seconds from the clip's start
    cut_off: bool = False
    open_ended: bool = False  # whether its prompt had no lettered options


@dataclass
class Predictions:
    path: Path
    by_id: dict[str, Prediction] = field(default_factory=dict)
    repeated: list[str] = field(default_factory=list)
    # Where `evaluate` wrote the file:
    sources: list[str] = field(default_factory=list)  # the model, its frames and its settings
    samplings: list[Sampling] = field(default_factory=list)  # how each of its runs chose the questions

    def add(self, id: str, prediction: Prediction) -> None:
        """Predictions for one id that disagree are a list of several answers, which is none."""
        if id in self.by_id:
            self.repeated.append(id)
        if self.by_id.setdefault(id, prediction) != prediction:
            self.by_id[id] = Prediction("")


def read_predictions(path: Path, *, open_ended: bool = False) -> Predictions:
    """`open_ended` says so of every prompt, where the file doesn't."""
    found, evaluated = Predictions(path), []
    for where, record in _records(path):
        try:
            row = _columns(record)
            found.add(_text(row["id"]).lower(), _prediction(row, open_ended))
        except ValueError as error:
            raise InputError(f"{path}, {where}: {error}") from error
        if "input" in row and "request" in row:
            evaluated.append(row)
    if not found.by_id:
        raise InputError(f"{path} has no predictions.")
    found.repeated, found.sources = list(dict.fromkeys(found.repeated)), _sources(evaluated)
    with suppress(ValidationError):  # older files have none
        found.samplings = list(
            dict.fromkeys(Sampling.model_validate(row.get("sampling")) for row in evaluated)
        )
    return found


class RunQuestions(NamedTuple):
    """What a training run's predictions are for."""

    set_name: str
    fps: float | None  # it was tested on the questions within reach at this rate, or on all


def questions_of_run(run: Path) -> RunQuestions:
    record = run / "run.json"
    try:
        saved = json.loads(record.read_bytes())
        return RunQuestions(str(saved["settings"]["set_name"]), float(saved.get("fps") or 0) or None)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{record} is missing or damaged, so the run's set is unknown.") from error


def _sources(rows: list[dict[str, Any]]) -> list[str]:
    frames = defaultdict[tuple[str, ...], list[int]](list)
    for row in rows:
        counts = frames[tuple(str(row.get(name) or "") for name in ("model", "input", "settings"))]
        counts += [row["frames"]] if isinstance(row.get("frames"), int) and row["frames"] else []
    return [
        ", ".join(filter(None, [f"{model} with --input {input}", _frame_range(counts), settings]))
        for (model, input, settings), counts in frames.items()
    ]


def _frame_range(counts: list[int]) -> str:
    if len(set(counts)) > 1:
        return f"{min(counts)} to {max(counts)} frames a clip ({fmean(counts):.1f} on average)"
    return f"{counts[0]} frame{'s' * (counts[0] > 1)} a clip" if counts else ""


def _records(path: Path) -> Iterator[Located]:
    if path.suffix.lower() == ".parquet":
        return _numbered(_parquet(path))
    text = read_text(path, MAX_FILE_BYTES)
    return _json(path, text) if text.lstrip().startswith(("{", "[")) else _csv(path, text)


def _parquet(path: Path) -> list[Any]:
    try:
        with pq.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_FILE_BYTES:
                raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
            return list(file.read().to_pylist())
    except (OSError, ValueError, pa.ArrowException) as error:
        raise InputError(f"Can't read {path} as Parquet: {' '.join(str(error).split())}") from error


def _json(path: Path, text: str) -> Iterator[Located]:
    """One value after another, so that JSONL is no case of its own."""
    decoder, start, line, end = json.JSONDecoder(), 0, 1, 0
    while more := re.compile(r"\S").search(text, end):
        line, start = line + text.count("\n", start, more.start()), more.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: this isn't JSON ({error.msg}).") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {line}: a number is too long, or lists go too deep.") from error
        if isinstance(value, list):
            yield from _numbered(value)
        elif isinstance(value, dict) and not {"id", "prediction"} & set(map(_name, value)):
            for id, given in value.items():
                columns = given if isinstance(given, dict) else {"prediction": given}
                yield f"line {line}", columns | {"id": id}
        else:
            yield f"line {line}", value


def _csv(path: Path, text: str) -> Iterator[Located]:
    csv.field_size_limit(MAX_FILE_BYTES)
    file = io.StringIO("\n".join(line.rstrip(" ") for line in text.split("\n")))
    above, delimiter, header = _header(path, file)
    rows = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for cells in rows:
            where, line = f"line {line}", above + rows.line_num + 1
            if any(map(str.strip, cells[len(header) :])):
                raise InputError(f"{path}, {where}: more cells than the header has. Put the reply in quotes.")
            if any(map(str.strip, cells)) and list(map(_name, cells)) != header:
                yield where, dict(zip(header, cells + [""] * len(header), strict=False))
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: a quote is never closed, or text follows it.") from error


def _header(path: Path, file: io.StringIO) -> tuple[int, str, list[str]]:
    """Its line number, the delimiter that splits it into `id` and `prediction`, and its names."""
    for number in range(1, HEADER_WITHIN + 1):
        line = file.readline()
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            header = list(map(_name, cells))
            if header.count("id") == header.count("prediction") == 1:
                return number, delimiter, header
    raise InputError(f"{path} is neither JSON nor CSV with one column named id and one named prediction.")


def _numbered(records: list[Any]) -> Iterator[Located]:
    return ((f"record {number}", record) for number, record in enumerate(records, 1))


def _name(heading: str) -> str:
    return heading.strip().lower()


def _columns(record: Any) -> dict[str, Any]:
    row = {_name(key): value for key, value in record.items()} if isinstance(record, dict) else {}
    if "prediction" not in row or not _text(row.get("id")):
        raise ValueError("each record needs an id and a prediction.")
    return row


def _prediction(row: Mapping[str, Any], open_ended: bool) -> Prediction:
    cut_off, was_open = (_text(row.get(name)).lower() == "true" for name in ("cut_off", "open_ended"))
    return Prediction(_text(row["prediction"]), _span(row), cut_off, open_ended or was_open)


def _text(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list) and all(isinstance(item, str | int) for item in value):
        return ", ".join(map(str, value))
    if not isinstance(value, str | int | float):
        raise ValueError(f"expected text or a number, not a {type(value).__name__}.")
    return str(value).strip()


def _span(row: Mapping[str, Any]) -> tuple[float, float] | None:
    given = row.get("span") or [row.get("start"), row.get("end")]
    ends = given.strip("[]() ").split(",") if isinstance(given, str) else given
    if isinstance(ends, list) and any(_text(time).lower() in ABSENT for time in ends):
        return None  # half a span is none
    try:
        start, end = (float(_text(time).replace(",", ".")) for time in ends)
    except (ValueError, TypeError):
        start = end = math.nan
    if not 0 <= start <= end < math.inf:
        raise ValueError(f"a span is a start and an end in seconds, in that order, not {given!r:.60}.")
    return start, end
