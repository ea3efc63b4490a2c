import signal
import time
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch
from folders import broken_blocks, is_within_reach
from torch.utils.data import DataLoader, Subset

import mariogen
from mariogen.learn.datasets import ClipDataset, StreamDataset, collate
from mariogen.pipeline import stream


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_loader_workers_draw_each_questions_own_frames(folder, start):
    dataset, data = ClipDataset(folder, "HT,PAIRS", "test", frames=12), mariogen.load(folder)
    assert dataset[0].video.shape == (12, 120, 160, 3)  # and its files are open before the fork
    some = Subset(dataset, range(0, len(dataset), 8))
    batches = list(DataLoader(some, 4, collate_fn=collate, num_workers=2, multiprocessing_context=start))
    assert sum(len(batch.items) for batch in batches) == len(some)
    for batch in batches:
        for item, video in zip(*batch, strict=True):
            step = (item.end - item.begin) // 12
            assert np.array_equal(video, data.clip(item, half=True)[step // 2 :: step])


def test_loader_workers_stream_different_play(monkeypatch):
    monkeypatch.setattr(stream, "EPISODES_PER_BATCH", 4)
    dataset = StreamDataset(mariogen.stream(subset="NT", frames=8, half=True))
    loader = DataLoader(dataset, 8, collate_fn=collate, num_workers=2, multiprocessing_context="fork")
    first, second = islice(loader, 2)
    assert first.videos.shape == (8, 8, 120, 160, 3)
    assert {item.episode for item in first.items}.isdisjoint(item.episode for item in second.items)


def test_by_default_every_question_has_the_frames_that_it_needs(folder):
    dataset = ClipDataset(folder, split="test")
    assert len(dataset) == len(mariogen.load(folder).questions("NT,ET,HT", "test"))
    examples = [dataset[index] for index in range(0, len(dataset), 4)]
    assert all(is_within_reach(item, len(video)) for item, video in examples)
    short, long = (pick(examples, key=lambda example: len(example.video)) for pick in (min, max))
    stretched, kept = collate([short, long]).videos
    assert len(short.video) == 32 < len(kept) and torch.equal(kept, long.video)
    assert torch.equal(stretched.unique_consecutive(dim=0), short.video.unique_consecutive(dim=0))


def test_a_fixed_number_of_frames_leaves_out_whole_blocks(folder, capsys):
    data, dataset = mariogen.load(folder), ClipDataset(folder, frames=8)
    everything = len(data.questions("NT,ET,HT", "train"))
    assert all(is_within_reach(item, 8) for item in dataset.questions)
    assert broken_blocks(data, dataset.questions) == 0
    assert f"Left out {everything - len(dataset):,} of {everything:,}" in capsys.readouterr().err


class SlowToSend:
    """A batch that keeps the worker's sending thread among tensors while the worker exits."""

    def __init__(self, examples):
        pass

    def __reduce__(self):
        until = time.monotonic() + 0.3
        while time.monotonic() < until:
            torch.zeros(1)
        return int, ()


def test_a_spawned_worker_exits_cleanly_when_the_loop_ends_early(folder, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    from test_datasets import SlowToSend  # by the name that the worker can import

    loader = DataLoader(
        ClipDataset(folder), collate_fn=SlowToSend, num_workers=1, multiprocessing_context="spawn"
    )
    batches = iter(loader)
    [worker] = batches._workers
    next(batches)
    del batches
    worker.join()
    assert worker.exitcode != -signal.SIGABRT
