"""The functions that an exported lmms-eval task calls. They run beside it as utils.py, without mariogen."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from statistics import fmean
from typing import Any

FOLDER = Path(__file__).resolve().parent


def doc_to_visual(doc: Mapping[str, Any]) -> list[str]:
    return [str(FOLDER / doc["video"])]


def process_results(doc: Mapping[str, Any], results: Sequence[str]) -> dict[str, Any]:
    score, lexicons = _scorer()
    mark = score(results[0], doc, lexicons[doc["subset"]], open_ended=doc["open_ended"])
    pair = {"both_of_pair": (doc["pair"], mark)} if doc["pair"] else {}
    return {"accuracy": mark, doc["subset"]: mark, **pair}


def both_right(marks: Iterable[tuple[str, float]]) -> float:
    """A pair that lmms-eval's own --limit has cut in two doesn't count."""
    pairs = defaultdict(list)
    for pair, mark in marks:
        pairs[pair].append(mark)
    return fmean([min(both) for both in pairs.values() if len(both) == 2] or [float("nan")])


@cache
def _scorer() -> tuple[Any, dict[str, list[dict[str, str]]]]:
    """lmms-eval loads this file by its path, so its neighbour can't be imported by name."""
    spec = spec_from_file_location("mariogen_replies", FOLDER / "replies" / "__init__.py")
    assert spec and spec.loader
    replies = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(replies)
    return replies.score, json.loads((FOLDER / "lexicons.json").read_bytes())
