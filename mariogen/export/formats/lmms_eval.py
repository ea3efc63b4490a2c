"""A task for lmms-eval, which needs nothing from outside its folder."""

import json
import shlex
from importlib.resources import files

from mariogen.evaluation import replies
from mariogen.evaluation.scoring.reward import known_lexicons
from mariogen.export.layout import PROMPT_SWITCHES, ExportSettings, VideoLayout, spanning
from mariogen.qa.reach import frames_needed
from mariogen.schema.question import Question

# Most model wrappers sample 32 frames, from a video's first to its last, which is as close as 31 of ours.
DEFAULT_FRAMES = 31
# Without `until`, lmms-eval ends a reply at its first blank line.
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
  until: []
  max_new_tokens: 16384
  temperature: 0
  do_sample: false
metadata:
  version: 2
metric_list:
"""
METRIC = "  - {{metric: '{name}', aggregation: {aggregation}, higher_is_better: true}}\n"
CARRIED = {"utils.py": files(__package__) / "lmms_hooks.py"}
CARRIED |= {f"replies/{file.name}": file for file in files(replies).iterdir() if file.name.endswith(".py")}


class LmmsEval(VideoLayout):
    switches = PROMPT_SWITCHES

    @classmethod
    def with_defaults(cls, settings: ExportSettings) -> ExportSettings:
        frames = settings.frames if settings.sets_reach else DEFAULT_FRAMES
        return settings.model_copy(update={"split": settings.split or "test", "frames": frames})

    def write(self) -> None:
        subsets = list(dict.fromkeys(self.items.table["subset"].to_pylist()))
        self.save("questions.jsonl", map(self._line, self.items))
        lexicons = {name: known_lexicons(self.prompts[name].names) for name in subsets}
        self.save("lexicons.json", [json.dumps(lexicons, indent=1)])
        for name, source in CARRIED.items():
            self.save(name, [source.read_bytes()])
        metrics = dict.fromkeys(["accuracy", *subsets], "mean")
        if self.items.table["pair"].null_count < len(self.items):
            metrics["both_of_pair"] = "!function utils.both_right"
        lines = (METRIC.format(name=name, aggregation=aggregation) for name, aggregation in metrics.items())
        self.save("mariogen.yaml", [TASK, *lines])

    def _line(self, item: Question) -> str:
        row = {name: getattr(item, name) for name in ("id", "subset", "type", "answer", *replies.FIELDS)}
        # The loader infers types from the first rows, so no column may be null there.
        more = {"pair": item.pair or "", "video": self.video(item), **self.prompted(item)}
        return json.dumps(row | more) + "\n"

    def notes(self) -> list[str]:
        needed = spanning(int(frames_needed(self.items.table).max()))
        return [
            "Run it with `lmms-eval --tasks mariogen --include_path THAT_FOLDER --model MODEL`.",
            f"The model must sample at least {needed} frames of a video. Most wrappers take 32, but `openai` "
            f"takes 10 unless it is given `--model_args max_frames_num={needed}`.",
            "To change what is left out, export with another --frames.",
            f"`mariogen score` chooses the same questions with `{shlex.join(self.settings.choice())}`.",
        ]
