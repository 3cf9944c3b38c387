"""The steps of `advise`. The workflow does the training, so a repeated call resumes."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout

from depspectrum.advice.cross_validation import CANDIDATES, CrossValidation
from depspectrum.advice.page import headline, render
from depspectrum.advice.progress import Progress
from depspectrum.advice.results import Advice, held_out, recommended
from depspectrum.config.configuration import read_files
from depspectrum.data.checks import usable_sentences
from depspectrum.data.lint import with_lint
from depspectrum.data.sentences import Sentence
from depspectrum.data.treebank import read_treebank
from depspectrum.errors import InputError
from depspectrum.files import atomic, remove, write_text
from depspectrum.locks import locked
from depspectrum.paths import AdviceFolder, ModelFolder
from depspectrum.records import Calibration, ModelRecord
from depspectrum.reporting.table import to_csv

log = logging.getLogger(__name__)

MIN_SENTENCES, MAX_SENTENCES = 20, 5000


@dataclass(frozen=True)
class Advised:
    page: Path
    model: Path
    headline: str


def advise(
    files: Sequence[Path],
    out: AdviceFolder,
    models: Sequence[str],
    trees: Sequence[str],
    cores: int | None,
    configfile: Path | None,
) -> Advised:
    source = ", ".join(map(str, files))
    read = list(read_treebank(files, trees))
    sentences, checks = usable_sentences(read, source, need_tags=False, partial="mask")
    _require_a_fitting_size(sentences, source)
    checks = with_lint(checks, read)
    changes = read_files([configfile] if configfile else [])
    folds = CrossValidation.of(sentences, models or CANDIDATES, changes, out)
    _refuse_to_replace_others_work(out, files)

    out.work.mkdir(parents=True, exist_ok=True)
    try:
        with locked(out.lock, wait_seconds=0):
            folds.write()
            progress = Progress(folds, cores)
            progress.run(folds.trials(), later=folds.final_runs(folds.models[-1]))
            parses = {model: held_out(folds, model, "full") for model in folds.models}
            best = recommended(parses)
            progress.run(folds.final_runs(best), later=[])
            advice = Advice.of(folds, parses, best, checks)
            _publish_model(folds.final_model(best), out.model, advice.calibration)
            # Without a byte-order mark, Excel garbles the words.
            write_text(out.suspects, "\ufeff" + to_csv(advice.suspects_table()))
            write_text(out.page, render(advice, source))
            remove(folds.catalogue.layout.replaced_runs)  # or each round would leave a model behind
    except Timeout:
        raise InputError(f"advise is already at work in {out.path}. Let it end.") from None
    return Advised(out.page, out.model, headline(advice))


def _require_a_fitting_size(sentences: Sequence[Sentence], source: str) -> None:
    distinct = len({sentence.wording for sentence in sentences})
    if distinct < MIN_SENTENCES:
        raise InputError(
            f"{source} has {distinct} different usable sentences, and advice needs "
            f"{MIN_SENTENCES}. `depspectrum check` lists what to mend."
        )
    if len(sentences) > MAX_SENTENCES:
        raise InputError(
            f"{source} has {len(sentences):,} sentences, and advise takes up to {MAX_SENTENCES:,}. "
            "With so many, one test set is enough: use a study."
        )


def _refuse_to_replace_others_work(out: AdviceFolder, files: Sequence[Path]) -> None:
    for file in files:
        if any(file.resolve().is_relative_to(own.resolve()) for own in (out.work, out.model)):
            raise InputError(f"{file} is where advise writes. Move it, or choose another --out.")
    for path in (out.model, out.page, out.suspects, out.treebank):
        if path.exists() and not out.configuration.exists():
            raise InputError(f"{path} is not from advise, and would be lost. Choose another --out.")


def _publish_model(trained: Path, out: Path, calibration: Calibration) -> None:
    """It was trained on everything, so its confidence is calibrated on the folds."""
    with atomic(out) as scratch:
        record = ModelFolder(shutil.copytree(trained, scratch)).record
        ModelRecord.read(record).model_copy(update={"calibration": calibration}).write(record)
