"""The glosser, which needs no network."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from depspectrum.config.glosser_settings import GlosserSettings
from depspectrum.data.formats.lexicons import read_lexicon
from depspectrum.data.sentences import GLOSS, Sentence
from depspectrum.models.engine import ParseOptions
from depspectrum.models.families.contract import Runtime, TrainingJob, TrainingResult
from depspectrum.models.glossing.glosser import Glossed, Glosser
from depspectrum.storage.paths import ModelFolder
from depspectrum.storage.records import Epoch, Roots
from depspectrum.tasks import task_of
from depspectrum.tasks.confidence import ANNOTATION_CHANCE
from depspectrum.tasks.predictions import dev_scores


@dataclass(frozen=True)
class GlosserEngine:
    settings: GlosserSettings
    glosser: Glosser

    @property
    def roots(self) -> Roots:
        return Roots()

    @property
    def characters(self) -> Collection[str]:
        return {*self.glosser.characters, *self.glosser.characters.upper()}

    def annotate(self, sentences: Sequence[Sentence], options: ParseOptions) -> list[Sentence]:
        return [self._glossed(each, options) if len(each) else each for each in sentences]

    def write(self, folder: ModelFolder) -> None:
        self.glosser.write(folder.vocabulary)

    def _glossed(self, sentence: Sentence, options: ParseOptions) -> Sentence:
        choices, key = self.glosser.choices(sentence), task_of(self.settings).confidence
        # A word's own gloss would pass for the model's wherever that gives none.
        given = sentence if options.keep else sentence.with_misc(GLOSS, None)
        glossed = self.glosser.filled(given, choices, options.keep, key)
        if not options.examine:
            return glossed
        doubted = [
            choice.chance_of(gold) if choice and gold and gold != choice.glosses else None
            for choice, gold in zip(choices, sentence.glosses, strict=True)
        ]
        return glossed.with_confidences(ANNOTATION_CHANCE, doubted)


def train(settings: GlosserSettings, job: TrainingJob) -> TrainingResult:
    started, lexicon = (
        time.perf_counter(),
        read_lexicon(settings.lexicon) if settings.lexicon else [],
    )
    sentences = list(map(Glossed.by_morpheme, job.data.train))
    penalty = settings.ranking.penalty if settings.context else None
    engine = GlosserEngine(settings, Glosser.learnt(sentences, lexicon, penalty))
    parse = partial(engine.annotate, options=ParseOptions())
    dev = dev_scores(job.data.dev, parse, task_of(settings))
    history = [Epoch(epoch=1, loss=0, dev=dev, seconds=time.perf_counter() - started)]
    if job.on_epoch:
        job.on_epoch(history)
    megabytes, weights = len(engine.glosser.as_json()) / 1e6, len(engine.glosser.weights)
    return TrainingResult(engine, megabytes, weights, history=history)


def load(settings: GlosserSettings, folder: ModelFolder, runtime: Runtime) -> GlosserEngine:
    return GlosserEngine(settings, Glosser.read(folder.vocabulary))
