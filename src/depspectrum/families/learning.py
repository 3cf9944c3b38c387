"""A task done by our own training loop."""

from collections.abc import Iterable, Sequence
from typing import Any

from torch import Tensor

from depspectrum.data.sentences import Sentence
from depspectrum.families.contract import Outcome, Task
from depspectrum.parsers.engine import Engine, Learner
from depspectrum.training.loop import Trainer


def fit(learner: Learner[Any], engine: Engine, task: Task, dev: Sequence[Sentence]) -> Outcome:
    trainer = Trainer(learner, task.data.train, dev, task.seed)
    trainer.fit(task.checkpoint)
    earlier = trainer.history[: max(trainer.resumed_after, default=0)]
    return Outcome(
        engine,
        megabytes=megabytes_of(learner.state_dict().values()),
        parameters=sum(parameter.numel() for parameter in trainer.parameters.values()),
        history=trainer.history,
        diverged=trainer.diverged,
        resumed_after=trainer.resumed_after,
        earlier_seconds=sum(epoch.seconds for epoch in earlier),
    )


def megabytes_of(weights: Iterable[Tensor]) -> float:
    return sum(weight.nbytes for weight in weights) / 1e6
