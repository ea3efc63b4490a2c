"""`exists`: whether any event is selected."""

from mariogen.qa.asks.base import Ask, Family, Found
from mariogen.qa.programs.tree import SIDES, Relation, Selection
from mariogen.schema.domain import Domain, Pattern


class Exists(Ask):
    name, type = "exists", "yes_no"
    tokens = ("", "no", "yes")
    relations = (Relation.NONE, *SIDES)
    options = 2

    def fits(self, pattern: Pattern) -> bool:
        return True

    def answer(self, found: Found) -> None:
        found.results["value"] = 1 + (found.results["selected"] > 0)
        found.limit_period(self.domain.mark_frames)  # a "no" must not have missed a mark

    def family(self, answers: int, needs_reference: bool) -> Family:
        return Family(self.type)

    def nextqa_type(self, root: Selection) -> str:
        return "DB"


def asks(domain: Domain) -> list[Ask]:
    return [Exists(domain)]
