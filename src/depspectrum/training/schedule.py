"""What each step trains on, and at which rate. Both follow from the step, so resuming is exact."""

import random
from collections.abc import Sequence
from itertools import accumulate
from operator import attrgetter

from depspectrum.config.settings import Training
from depspectrum.networks.learner import Item


def rate_factor(settings: Training, step: int, total_steps: int) -> float:
    """The share of the full learning rate for update `step`, counted from 0."""
    if step < settings.warmup_steps:
        return (step + 1) / settings.warmup_steps
    done = step - settings.warmup_steps
    if settings.schedule == "linear":
        return 1 - done / (total_steps - settings.warmup_steps)
    return settings.decay ** (done / settings.decay_steps)


def epoch_batches(
    examples: Sequence[Item], settings: Training, shuffler: random.Random
) -> list[list[Item]]:
    """Batches of similar length, each in rising order. Their number is the same in every epoch."""
    length = attrgetter("targets" if settings.batch_words else "tokens")
    ordered = sorted(shuffler.sample(examples, len(examples)), key=length)
    costs = [1 if settings.batch_sentences else length(example) for example in ordered]
    total = sum(costs)
    count = settings.batches(len(ordered), total)
    batches: dict[int, list[Item]] = {}
    for example, before in zip(ordered, accumulate(costs, initial=0), strict=False):
        batches.setdefault(before * count // total, []).append(example)
    rising = [sorted(batch, key=attrgetter("tokens")) for batch in batches.values()]
    return shuffler.sample(rising, len(rising))
