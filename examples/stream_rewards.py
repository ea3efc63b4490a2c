"""The loop of reinforcement learning, with a random policy. It needs no data folder."""

import random
from itertools import islice

import mariogen


def policy(frames, question, options):
    """Put your model here. `frames` is uint8 [16, 120, 160, 3]."""
    return f"Answer: {random.choice(options)}"


samples = mariogen.stream(seed=0, subset="HT", frames=16, half=True, lexicon="plain")
rewards = [
    mariogen.score(policy(frames, item.question, item.options), item) for item, frames in islice(samples, 200)
]
print(f"The mean reward is {sum(rewards) / len(rewards):.2f}.")
