"""The answer that both analyses give: at what size one model overtakes another."""

from dataclasses import dataclass
from typing import NamedTuple

CONFIDENCE_LEVEL = 0.95


class Contrast(NamedTuple):
    baseline: str
    rival: str
    metric: str


@dataclass(frozen=True)
class Crossover:
    """In training sentences. None is a value that the data do not give."""

    size: float | None = None
    low: float | None = None
    high: float | None = None
    rival_gains: bool = True  # whether it is the rival that leads above the crossover
