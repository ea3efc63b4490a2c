"""A question as users get it, and the table that holds many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

import pyarrow as pa


@dataclass(frozen=True, slots=True)
class Question:
    """A column that doesn't apply to a subset is None, as `pair` is outside PAIRS."""

    id: str
    clip: str
    episode: int
    begin: int
    end: int  # exclusive
    split: str
    subset: str
    type: str  # event, count, state, or one of the other subsets' own
    ask: str  # the program's `ask`
    action: str | None  # the action asked about
    nextqa_type: str | None  # CW, CH, TP, TN, TC, DC, DL, DO or DB
    difficulty: int | None  # DramaQA's level, from 1 to 4
    steps: int | None  # the links between an effect and the cause that is asked for; 0 if none is
    hops: int | None  # how deeply its references nest
    question: str
    bare_question: str | None  # the question without its temporal clause
    wording: int | None  # picks among the templates' lines
    answer: str
    value: str
    program: str  # JSON
    options: list[str]
    option_values: list[str]
    option_types: list[str]  # right, other_side, in_clip or not_in_clip
    answer_index: int
    evidence: list[int]
    spans: list[list[float]]  # each evidence event's start and end, in seconds from the clip's start
    explanation: str
    min_fps: float
    needs_reference: bool | None
    held_out: bool  # its evidence has a kill that the set keeps out of training
    skin: str
    pair: str | None
    pair_kind: str | None
    keyframes: list[int] | None  # a storyboard's frames of the episode, shuffled


_TYPES: dict[Any, pa.DataType] = {
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    str: pa.string(),
    list[int]: pa.list_(pa.int64()),
    list[str]: pa.list_(pa.string()),
    list[list[float]]: pa.list_(pa.list_(pa.float64())),
}
_TYPES |= {hint | None: kind for hint, kind in _TYPES.items()}
SCHEMA = pa.schema([(name, _TYPES[hint]) for name, hint in Question.__annotations__.items()])


class Questions(Sequence[Question]):
    """A sequence of questions. For whole columns, use its Arrow `table`."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table

    def __len__(self) -> int:
        return len(self.table)

    @overload
    def __getitem__(self, index: int) -> Question: ...
    @overload
    def __getitem__(self, index: slice) -> "Questions": ...
    def __getitem__(self, index: int | slice) -> "Question | Questions":
        if isinstance(index, slice):
            return Questions(self.table[index])
        return Question(**self.table.slice(range(len(self))[index], 1).to_pylist()[0])

    def __iter__(self) -> Iterator[Question]:
        for batch in self.table.to_batches(max_chunksize=4096):
            yield from map(Question, *batch.to_pydict().values())

    def __repr__(self) -> str:
        return f"<{len(self):,} questions>"
