"""What every task offers. The loop, the workflow, the statistics and the report ask only this."""

import logging
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from depspectrum.common.errors import InputError, unknown
from depspectrum.common.registry import Registry
from depspectrum.config.base import Rule
from depspectrum.config.settings import Answers, ParserSettings
from depspectrum.config.studies import USUAL_RULE
from depspectrum.config.treebanks import Partial, RootCount
from depspectrum.data.checks import report_before_training
from depspectrum.data.formats.arborator import PARSER
from depspectrum.data.formats.base import ReadOptions
from depspectrum.data.sentences import Column, Sentence
from depspectrum.data.treebank import read_treebank
from depspectrum.storage.records import CheckResult, Counts, Problem, Roots
from depspectrum.tasks.metrics import Metric, Pair, count_all, counted_names

log = logging.getLogger(__name__)

NO_LABEL = "_"
GOLD_ITEMS = "gold_items"  # among counts whose main metric is out of something else


class Outcome(NamedTuple):
    """What became of a gold item. One that only the model has is under NO_LABEL."""

    label: str
    length: str
    labelled: str | None  # by the model, or None if it has nothing in that place


Tally = Counter[Outcome]


@dataclass(frozen=True)
class Terms:
    """A task's own words, for messages and reports."""

    title: str  # of a model, in full
    model: str
    data: str
    annotation: str  # of one sentence
    item: str  # what is right or wrong
    items: str
    scored: str  # what the main metric is out of
    group: str  # by which errors are counted
    wrong_label: str
    wrong_place: str | None
    wrong_place_key: str  # in CSV and JSON
    input_tags: str | None  # that a model may be given
    explanation: str  # of the main metrics


class Task(ABC):
    name: ClassVar[str]
    terms: ClassVar[Terms]
    columns: ClassVar[tuple[Column, ...]]  # that it learns from, beside the words
    predicts: ClassVar[Answers]
    answer_columns: ClassVar[Mapping[Column, str]]  # each with its column of CoNLL-U
    metrics: ClassVar[Registry[Metric]]  # the first decides
    rules: ClassVar[Mapping[Rule, str]]  # each in words; training goes by the first
    advice_rule: ClassVar[Rule] = USUAL_RULE
    candidates: ClassVar[tuple[str, ...]]  # the models that `advise` tries
    confidence: ClassVar[str]  # the key of MISC that it is written under
    has_uploads: ClassVar[bool] = False  # whether ArboratorGrew can take its output
    label_column = 1  # among several in a file
    tiers: Sequence[str] = ()  # of interlinear text, each NAME or ROLE=NAME

    # Its files.

    def reading(self, label_column: int | None) -> "Task":
        """Itself, for files that have its answers in several columns."""
        if label_column is not None:
            raise InputError(f"a label column is for entities, and the task is {self.name}")
        return self

    def with_tiers(self, tiers: Sequence[str]) -> "Task":
        if not tiers:
            return self
        task = copy(self)
        task.tiers = [tiers] if isinstance(tiers, str) else tiers
        return task

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(self.predicts, label_column=self.label_column, tiers=self.tiers)

    def recognises(self, path: Path) -> bool:
        """Whether a file is annotated for this task, and says so by its format."""
        return False

    def adapted(self, sentence: Sentence) -> Sentence:
        """With its annotation where this task keeps it."""
        return sentence

    def read(self, paths: Iterable[Path], trees: Sequence[str] = ()) -> Iterator[Sentence]:
        return map(self.adapted, read_treebank(paths, replace(self.read_options, trees=trees)))

    def read_parse(self, path: Path) -> Iterator[Sentence]:
        """With a model's cells as it wrote them."""
        options = replace(self.read_options, trees=[PARSER], as_predicted=True)
        return map(self.adapted, read_treebank([path], options))

    # What a model learns from and fills in.

    @abstractmethod
    def check(
        self, sentences: Sequence[Sentence], need_tags: bool, partial: Partial, roots: RootCount
    ) -> tuple[list[Sentence], CheckResult]:
        """The usable sentences, and an account of all of them."""

    def usable(
        self,
        sentences: Iterable[Sentence],
        source: object,
        need_tags: bool = True,
        partial: Partial = "drop",
        roots: RootCount = "one",
    ) -> tuple[list[Sentence], CheckResult]:
        usable, result = self.check(list(sentences), need_tags, partial, roots)
        report_before_training(result, source, partial, self.terms.annotation)
        return usable, result

    @abstractmethod
    def require_learnable(
        self, train: Sequence[Sentence], source: object, settings: ParserSettings
    ) -> None: ...

    @abstractmethod
    def answers(self, sentence: Sentence) -> Sequence[Any]:
        """Each word's annotation, or None where any of it is blank."""

    def is_complete(self, sentence: Sentence) -> bool:
        return None not in self.answers(sentence)

    def heads(self, sentence: Sentence) -> Sequence[int | None]:
        """Those that are part of its answers."""
        return [None] * len(sentence)

    def labels(self, sentence: Sentence) -> Sequence[str | None]:
        return self.targets(sentence)

    def conflict(self, sentence: Sentence, roots: Roots) -> Problem | None:
        """Why no whole annotation can have the cells that are there."""
        return None

    def targets(self, sentence: Sentence) -> Sequence[Any]:
        """Its answers as a model learns and gives them."""
        return self.answers(sentence)

    @abstractmethod
    def blank(self, sentence: Sentence, settings: ParserSettings) -> Sentence:
        """Without the cells that this model predicts."""

    def from_tags(self, sentence: Sentence) -> Sentence:
        """For a sentence whose labels have come in as its `tags`."""
        return sentence

    @abstractmethod
    def vote(self, parses: Sequence[Sentence]) -> Sentence:
        """Ties go to the earlier."""

    # Its scores.

    @abstractmethod
    def outcomes(self, gold: Sentence, predicted: Sentence, rule: Rule) -> Iterator[Outcome]: ...

    def count(self, pairs: Iterable[Pair], rule: Rule, only_main: bool = False) -> Counts:
        metrics = self.main_metrics if only_main else self.metrics.values()
        return count_all(metrics, self.scorable(pairs, rule), rule)

    def tally(self, pairs: Iterable[Pair], rule: Rule) -> Tally:
        return Counter(x for pair in self.scorable(pairs, rule) for x in self.outcomes(*pair, rule))

    def scorable(self, pairs: Iterable[Pair], rule: Rule) -> Iterable[Pair]:
        """As this rule sees them."""
        return pairs

    def own_counts(self, counts: Counts, is_predicted: Callable[[str], bool]) -> Counts:
        """Without those that rest on a column which the model only copies, or leaves blank."""
        own = counted_names(x for x in self.metrics.values() if all(map(is_predicted, x.needs)))
        return {name: counts[name] for name in own if name in counts}

    def scores(self, counts: Counts) -> dict[str, float | None]:
        return {name: metric.of(counts) for name, metric in self.metrics.items()}

    def gold(self, counts: Counts) -> list[int]:
        """Each sentence's gold items, which are the same for every model."""
        return counts.get(GOLD_ITEMS) or counts[self.main_metric.out_of[0]]

    @property
    def main_metric(self) -> Metric:
        return next(iter(self.metrics.values()))

    @property
    def main_metrics(self) -> list[Metric]:
        """As scores are listed, with the one that decides last."""
        return [metric for metric in reversed(self.metrics.values()) if metric.role == "main"]

    def metrics_as(self, *roles: str) -> list[str]:
        return [name for name, metric in self.metrics.items() if metric.role in roles]

    def rule(self, asked: Rule = USUAL_RULE) -> Rule:
        if asked in self.rules:
            return asked
        if asked != USUAL_RULE:
            raise InputError(f"{self.name}: {unknown('scoring rule', asked, self.rules)}")
        return next(iter(self.rules))
