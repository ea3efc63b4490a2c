"""`target`, `means`, `place` and `actor`: that column of the selected event."""

from mariogen.arrays import Ints
from mariogen.qa.asks.base import MOST_OPTIONS, Ask, ColumnAsk, Family, Found
from mariogen.qa.log import Log
from mariogen.qa.programs.tree import Selection
from mariogen.schema.domain import Domain, Pattern


class ArgumentAsk(ColumnAsk):
    def __init__(self, domain: Domain, name: str) -> None:
        super().__init__(domain)
        self.name, self.tokens = name, ("", *domain.arguments[name])

    @classmethod
    def all_in(cls, domain: Domain) -> list[Ask]:
        return [cls(domain, name) for name in domain.arguments]

    def fits(self, pattern: Pattern) -> bool:
        return (
            self.name in self.domain.actions[pattern.action].arguments and self.name not in pattern.tokens()
        )

    def column(self, log: Log) -> Ints:
        return log.words[self.name]

    def check(self, found: Found) -> None:
        self.require_dwell(found, self.name)

    def family(self, answers: int, needs_reference: bool) -> Family:
        if answers < MOST_OPTIONS:
            return Family("few_answers_needs_reference" if needs_reference else "few_answers", limited=True)
        return Family("needs_reference" if needs_reference else "place" if self.name == "place" else "target")

    def nextqa_type(self, root: Selection) -> str:
        timeless = {"means": "CH", "place": "DL"}.get(self.name, "DO")
        return super().nextqa_type(root) if root.relation else timeless
