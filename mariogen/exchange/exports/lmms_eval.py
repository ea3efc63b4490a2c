"""A task for lmms-eval, which needs nothing from outside its folder."""

import json
from importlib.resources import files

from mariogen.exchange import replies
from mariogen.exchange.exports.layout import PROMPT_SWITCHES, Layout
from mariogen.qa.question import Question

TASK = """\
task: mariogen
dataset_path: json
dataset_kwargs:
  data_files:
    test: questions.jsonl
test_split: test
output_type: generate_until
doc_to_visual: !function utils.doc_to_visual
doc_to_text: prompt
doc_to_target: answer
process_results: !function utils.process_results
generation_kwargs:
  max_new_tokens: 64
  temperature: 0
  do_sample: false
metadata:
  version: 1
metric_list:
"""
METRIC = "  - {{metric: '{name}', aggregation: {aggregation}, higher_is_better: true}}\n"
CARRIED = {"utils.py": "exports/lmms_hooks.py", "replies.py": "replies.py"}


class LmmsEval(Layout):
    takes = "no storyboards"
    switches = PROMPT_SWITCHES
    default_split = "test"

    def holds(self, item: Question) -> bool:
        return item.keyframes is None

    def write(self) -> None:
        subsets = list(dict.fromkeys(self.items.table["subset"].to_pylist()))
        self.save("questions.jsonl", map(self._line, self.items))
        self.save("names.json", [json.dumps({name: self.prompts[name].names for name in subsets}, indent=1)])
        for name, source in CARRIED.items():
            self.save(name, [files("mariogen.exchange").joinpath(source).read_bytes()])
        metrics = dict.fromkeys(["accuracy", *subsets], "mean")
        if "PAIRS" in subsets:
            metrics["both_of_pair"] = "!function utils.both_right"
        lines = (METRIC.format(name=name, aggregation=aggregation) for name, aggregation in metrics.items())
        self.save("mariogen.yaml", [TASK, *lines])

    def _line(self, item: Question) -> str:
        row = {name: getattr(item, name) for name in ("id", "subset", "type", "answer", *replies.FIELDS)}
        # The loader infers types from the first rows, so no column may be null there.
        more = {"pair": item.pair or "", "video": self.video(item), "prompt": self.prompt(item)}
        return json.dumps(row | more) + "\n"

    def notes(self) -> list[str]:
        return ["Run it with `lmms-eval --tasks mariogen --include_path THAT_FOLDER --model MODEL`."]
