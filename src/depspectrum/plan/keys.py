"""What tells one job from another."""

from itertools import product
from typing import NamedTuple

from depspectrum.config.models import Origin, Size
from depspectrum.config.studies import Study

TUNING_SEED = 0


class RunKey(NamedTuple):
    treebank: str
    model: str
    size: Size
    seed: int


class TrialKey(NamedTuple):
    treebank: str
    model: str
    size: Size
    trial: str


class EnsembleKey(NamedTuple):
    treebank: str
    model: str
    size: Size
    seeds: str

    @property
    def members(self) -> list[RunKey]:
        return [RunKey(*self[:3], int(seed)) for seed in self.seeds.split("-")]


class Transfer(NamedTuple):
    """A run tested on a target, after training on `shots` of the target's sentences."""

    source: RunKey
    target: str
    shots: int

    @property
    def run(self) -> RunKey:
        """The one that parses the target."""
        if not self.shots:
            return self.source
        treebank, model, size, seed = self.source
        follower = Origin(treebank=treebank, model=model, size=size).follower
        return RunKey(self.target, follower, self.shots, seed)


def few_shot_origins(study: Study) -> list[Origin]:
    every = product(study.treebanks, study.models, study.sizes) if any(study.shots) else ()
    return [Origin(treebank=treebank, model=model, size=size) for treebank, model, size in every]
