"""Conversations for fine-tuning, in three trainers' layouts that share one folder of videos."""

import json
from collections.abc import Iterator
from typing import Any

from mariogen.exchange.exports.layout import PROMPT_SWITCHES, Layout, json_list
from mariogen.exchange.replies import LETTERS
from mariogen.qa.question import Question

PLACEHOLDERS = {"llava-video": "<image>", "qwen-vl": "<video>"}
EXPLAIN = "First explain what happens, and then put the answer between <answer> and </answer>."
SHAREGPT = {
    "formatting": "sharegpt",
    "columns": {"messages": "messages", "videos": "videos"},
    "tags": {"role_tag": "role", "content_tag": "content", "user_tag": "user", "assistant_tag": "assistant"},
}


class Chat(Layout):
    takes = "no storyboards"
    switches = (*PROMPT_SWITCHES, "--explanations")

    def holds(self, item: Question) -> bool:
        return item.keyframes is None

    def write(self) -> None:
        info = {}
        for split, items in self.splits.items():
            for trainer, placeholder in PLACEHOLDERS.items():
                rows = (self._conversation(item, placeholder) for item in items)
                self.save(f"{trainer}-{split}.json", json_list(rows))
            name = f"llama-factory-{split}.json"
            self.save(name, json_list(map(self._messages, items)))
            info[f"mariogen_{split}"] = {"file_name": name, **SHAREGPT}
        self.save("dataset_info.json", [json.dumps(info, indent=1)])

    def notes(self) -> Iterator[str]:
        if self.settings.fps is None:
            yield (
                "These trainers sample 1 or 2 frames a second unless told otherwise, and miss short events. "
                "Raise their rate, and give it as --fps to leave out what it can't show."
            )

    def _conversation(self, item: Question, placeholder: str) -> dict[str, Any]:
        prompt, reply = self._turns(item)
        turns = [{"from": "human", "value": f"{placeholder}\n{prompt}"}, {"from": "gpt", "value": reply}]
        return {"id": item.id, "video": self.video(item), "conversations": turns}

    def _messages(self, item: Question) -> dict[str, Any]:
        prompt, reply = self._turns(item)
        turns = [{"role": "user", "content": f"<video>{prompt}"}, {"role": "assistant", "content": reply}]
        return {"id": item.id, "messages": turns, "videos": [self.video(item)]}

    def _turns(self, item: Question) -> tuple[str, str]:
        answer = item.answer if self.settings.open_ended else LETTERS[item.answer_index]
        if self.settings.explanations:
            return f"{self.prompt(item)}\n{EXPLAIN}", f"{item.explanation}\n<answer>{answer}</answer>"
        return self.prompt(item), answer
