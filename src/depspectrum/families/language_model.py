"""A language model as a parser: prompted here or at an endpoint, or fine-tuned here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from depspectrum.config.language_models import LanguageModelSettings
from depspectrum.data.downloads import encoder_folder
from depspectrum.data.sentences import Sentence, read_sentences, write_sentences
from depspectrum.families.contract import Outcome, Place, Task
from depspectrum.families.learning import fit
from depspectrum.files import megabytes
from depspectrum.parsers.annotation import Wishes
from depspectrum.parsers.causal import LocalModel, Student
from depspectrum.paths import ModelFolder
from depspectrum.prompting.cache import replies_to
from depspectrum.prompting.endpoint import Remote
from depspectrum.prompting.prompt import conversation, draw_examples
from depspectrum.prompting.replies import annotated
from depspectrum.scoring import warn_of_faults


@dataclass(frozen=True)
class Prompted:
    settings: LanguageModelSettings
    speaker: LocalModel | Remote
    examples: Sequence[Sentence]
    replies: Path
    is_tuned: bool  # so its folder needs the weights

    def annotate(self, sentences: Sequence[Sentence], wishes: Wishes) -> list[Sentence]:
        scheme = self.settings.prompt.scheme
        prompts = [conversation(each, self.examples, scheme) for each in sentences if len(each)]
        replies = iter(replies_to(prompts, self.speaker, self.replies))
        parsed = [annotated(each, next(replies)) if len(each) else each for each in sentences]
        warn_of_faults(parsed)
        return parsed

    def write(self, folder: ModelFolder) -> None:
        write_sentences(folder.examples, self.examples)
        if self.is_tuned and isinstance(self.speaker, LocalModel):
            self.speaker.write(folder.transformer)


def train(settings: LanguageModelSettings, task: Task) -> Outcome:
    """Generating dev's replies each epoch would cost more than training, so the last is kept."""
    start = task.start_from
    if start and settings.training and settings.few_shot:  # it may see no more of its target
        examples = list(read_sentences(start.examples))
    else:
        examples = draw_examples(task.data.dev, settings.prompt, task.seed)
    tuned = start.transformer if start and start.transformer.is_dir() else None
    speaker = _speaker(settings, tuned, task.place)
    engine = Prompted(
        settings, speaker, examples, task.place.replies, bool(tuned or settings.training)
    )
    if not (settings.training and isinstance(speaker, LocalModel)):
        return Outcome(engine, megabytes=megabytes(tuned) if tuned else 0)
    student = Student(speaker, settings.training)
    outcome = fit(student, engine, task, dev=[])
    student.graduate()
    return outcome


def load(settings: LanguageModelSettings, folder: ModelFolder, place: Place) -> Prompted:
    tuned = folder.transformer if settings.training or folder.transformer.is_dir() else None
    examples = list(read_sentences(folder.examples))
    return Prompted(
        settings, _speaker(settings, tuned, place), examples, place.replies, bool(tuned)
    )


def _speaker(
    settings: LanguageModelSettings, tuned: Path | None, place: Place
) -> LocalModel | Remote:
    if local := settings.local:
        return LocalModel(
            local, settings.prompt, tuned or encoder_folder(local.source), place.device
        )
    assert settings.endpoint
    return Remote(settings.endpoint, settings.prompt.max_tokens)
