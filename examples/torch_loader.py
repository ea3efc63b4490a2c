"""Batches of clips for your own training loop. Usage: python torch_loader.py DATA_FOLDER"""

import sys

from torch.utils.data import DataLoader

from mariogen.learn.datasets import ClipDataset, collate

if __name__ == "__main__":
    dataset = ClipDataset(sys.argv[1], "NT,ET,HT", "train", half=True)
    loader = DataLoader(dataset, batch_size=16, shuffle=True, num_workers=2, collate_fn=collate)
    items, videos = next(iter(loader))
    print(tuple(videos.shape), items[0].question, items[0].answer)
