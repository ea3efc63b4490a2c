"""`exists`: whether any event is selected."""

from mariogen.qa.asks.base import Ask, Found
from mariogen.qa.programs.tree import SIDES, Relation, Selection


class ExistsAsk(Ask):
    name, type, family_name = "exists", "yes_no", "yes_no"
    tokens = ("", "no", "yes")
    relations = (Relation.NONE, *SIDES)
    options = 2

    def answer(self, found: Found) -> None:
        found.results["value"] = 1 + (found.results["selected"] > 0)
        found.limit_period(self.domain.mark_frames)  # a "no" must not have missed a mark

    def nextqa_type(self, root: Selection) -> str:
        return "DB"
