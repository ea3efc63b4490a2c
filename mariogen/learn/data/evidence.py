"""When the events of a training question happen: a second training signal, beside the answer."""

import numpy as np

from mariogen.arrays import Ints
from mariogen.dataset import Dataset
from mariogen.learn.data.examples import Examples
from mariogen.learn.models.registry import STEP
from mariogen.pipeline.logs import read_log
from mariogen.qa.programs.run import ANCHORS, Execution

ROLES = ("reference", "of")


def evidence_counts(data: Dataset, examples: Examples) -> Ints:
    """uint8 [rows, steps, 2]: how many references and matches show first at each time step.

    The rows of validation and test questions are zero.
    """
    rows = examples.rows("train")
    questions = examples.table.take(rows)
    run = Execution.of_stored(read_log(data), questions)
    references = run.evidence.take(np.isin(run.evidence.role, ANCHORS))
    question, event = run.matches
    has_of = np.asarray(questions["action"].is_valid())[question]
    counts = np.zeros((len(examples.table), examples.steps.max(), len(ROLES)), np.uint8)
    for role, (asked, seen) in enumerate([references[:2], (question[has_of], event[has_of])]):
        delay = run.log.events["frame"][seen] - run.clips["begin"][asked]
        step = np.minimum(-(-delay // STEP), examples.steps[rows[asked]] - 1)
        np.add.at(counts[:, :, role], (rows[asked], step), 1)
    return counts
