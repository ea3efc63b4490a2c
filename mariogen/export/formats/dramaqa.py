"""DramaQA's questions, with its visual annotations and its script."""

from typing import Any

from mariogen.annotations import BOX
from mariogen.export.layout import OPTION_COUNT, SPLIT_NAMES, Layout, json_list, json_object, video_name
from mariogen.schema import FPS
from mariogen.schema.question import Question

STEP = FPS // 3  # DramaQA annotates three frames a second
FIRST_SCENE_LEVEL = 3


class DramaQA(Layout):
    takes = f"only questions with {OPTION_COUNT} options"

    def holds(self, item: Question) -> bool:
        return len(item.options) == OPTION_COUNT

    def write(self) -> None:
        clips = {video_name(item): item for item in self.items}
        self.save("visual.json", json_object((vid, self._visual(item)) for vid, item in clips.items()))
        self.save("script.json", json_object((vid, self._script(item)) for vid, item in clips.items()))
        for split in self.splits:
            rows = (self._question(qid, item) for qid, item in enumerate(self.items) if item.split == split)
            self.save(f"qa_{SPLIT_NAMES[split]}_set.json", json_list(rows))

    def _question(self, qid: int, item: Question) -> dict[str, Any]:
        is_scene = (item.difficulty or 0) >= FIRST_SCENE_LEVEL
        return {
            "qid": qid,
            "que": item.question,
            "answers": item.options,
            "correct_idx": item.answer_index,
            "vid": video_name(item),
            "videoType": "scene" if is_scene else "shot",
            "shot_contained": [1, 1] if is_scene else [1],  # play has no cuts
            "q_level_logic": item.difficulty,
            "q_level_mem": 3 if is_scene else 2,
            "id": item.id,
            "video": self.video(item),
        }

    def _visual(self, item: Question) -> list[dict[str, Any]]:
        prompts = self.prompts[item.subset]
        persons: dict[int, list[Any]] = {frame: [] for frame in range(item.begin, item.end, STEP)}
        for row in self.data.characters(item.episode, item.begin, item.end, STEP).to_pylist():
            info = {
                "behavior": row["behaviour"],
                "emotion": prompts.names.get(row["form"], "neutral"),
                "full_rect": {side: row[side] for side in BOX},
            }
            name = prompts.names.get(row["name"], prompts.wording.lexicon.hero)
            persons[row["frame"]].append({"person_id": name, "object": row["object"], "person_info": info})
        return [
            {"frame_id": f"{video_name(item)}_IMAGE_{frame - item.begin:010}", "persons": present}
            for frame, present in persons.items()
        ]

    def _script(self, item: Question) -> dict[str, Any]:
        lexicon = self.settings.lexicon or self.data.settings(item.subset).lexicon
        subtitles = [
            {"st": f"{remark.start:.3f}", "et": f"{remark.end:.3f}", "speaker": "None", "utter": remark.text}
            for remark in self.data.commentary(item.episode, item.begin, item.end, lexicon, item.subset)
        ]
        return {"st": "0.000", "et": f"{(item.end - item.begin) / FPS:.3f}", "contained_subs": subtitles}
