from itertools import islice

import numpy as np
import pytest
from torch.utils.data import DataLoader, Subset

import mariogen
from mariogen.learn.datasets import ClipDataset, StreamDataset, collate
from mariogen.pipeline import stream


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_loader_workers_draw_each_questions_own_frames(folder, start):
    dataset, data = ClipDataset(folder, "HT,PAIRS", "test", frames=6), mariogen.load(folder)
    assert dataset[0].video.shape == (6, 120, 160, 3)  # and its files are open before the fork
    some = Subset(dataset, range(0, len(dataset), 20))
    batches = list(DataLoader(some, 4, collate_fn=collate, num_workers=2, multiprocessing_context=start))
    assert sum(len(batch.items) for batch in batches) == len(some)
    for batch in batches:
        for item, video in zip(*batch, strict=True):
            step = (item.end - item.begin) // 6
            assert np.array_equal(video, data.clip(item, half=True)[step // 2 :: step])


def test_loader_workers_stream_different_play(monkeypatch):
    monkeypatch.setattr(stream, "EPISODES_PER_BATCH", 4)
    dataset = StreamDataset(mariogen.stream(subset="NT", frames=2, half=True))
    loader = DataLoader(dataset, 8, collate_fn=collate, num_workers=2, multiprocessing_context="fork")
    first, second = islice(loader, 2)
    assert first.videos.shape == (8, 2, 120, 160, 3)
    assert {item.episode for item in first.items}.isdisjoint(item.episode for item in second.items)
