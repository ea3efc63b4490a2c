"""When the events of a training question happen: a second training signal, beside the answer."""

import json

import numpy as np
import pyarrow.compute as pc

from mariogen.arrays import Ints
from mariogen.dataset import Dataset
from mariogen.learn.data.examples import Examples
from mariogen.learn.models.registry import STEP

ROLES = ("reference", "of")
FIELDS = ("action", "kind", "target", "means")


def evidence_counts(data: Dataset, examples: Examples) -> Ints:
    """uint8 [rows, steps, 2]: how many references and matches show first at each time step.

    The rows of validation and test questions are zero.
    """
    rows = examples.rows("train")
    evidence = examples.table["evidence"].take(rows).combine_chunks()
    row = rows[np.asarray(pc.list_parent_indices(evidence))]  # of each event in the evidence
    events = data.events().sort_by([("episode", "ascending"), ("event", "ascending")])
    keys = np.asarray(events["episode"], np.int64) << 32 | np.asarray(events["event"])
    wanted = np.asarray(examples.table["episode"])[row] << 32 | np.asarray(evidence.flatten())
    events = events.take(np.searchsorted(keys, wanted))

    delay = np.asarray(events["frame"]) - np.asarray(examples.table["begin"])[row]
    step = np.minimum(-(-delay // STEP), examples.steps[row] - 1)
    texts, program = examples.distinct("program")
    programs = [json.loads(text) for text in texts]
    words = {field: np.asarray(events[field].cast("string")) for field in FIELDS}
    counts = np.zeros((len(examples.table), examples.steps.max(), len(ROLES)), np.uint8)
    for index, role in enumerate(ROLES):
        matches = np.array([role in each for each in programs])[program[row]]
        for field in FIELDS:
            required = np.array([each.get(role, {}).get(field, "") for each in programs], object)[
                program[row]
            ]
            matches &= (required == "") | (required == words[field])
        np.add.at(counts, (row, step, index), matches)
    return counts
