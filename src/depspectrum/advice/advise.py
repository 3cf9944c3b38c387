"""The steps of `advise`. The workflow does the training, so a repeated call resumes."""

import logging
import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from depspectrum.advice import next_round
from depspectrum.advice.advice_outputs import AdviceOutputs, require_inputs_elsewhere
from depspectrum.advice.budget import measured_budget
from depspectrum.advice.cross_validation import CrossValidation
from depspectrum.advice.large_encoder import LARGE, USUAL, judged
from depspectrum.advice.page import headline, render
from depspectrum.advice.progress import ProgressBar
from depspectrum.advice.results import Advice, calibrations, held_out, recommended
from depspectrum.common.errors import InputError
from depspectrum.config.treebanks import RootCount, Text
from depspectrum.config.yaml_files import read_files
from depspectrum.data.leaks import unseen
from depspectrum.data.lint import with_lint
from depspectrum.data.sentences import Sentence
from depspectrum.models.folder import own_files
from depspectrum.models.parser import Parser
from depspectrum.reports.table import to_csv
from depspectrum.storage.files import remove
from depspectrum.storage.hashes import digest, file_hash
from depspectrum.storage.locks import exclusive
from depspectrum.storage.paths import AdviceFolder, ModelFolder
from depspectrum.storage.records import AdviceRecord, Budget, CheckResult, Round
from depspectrum.study.workflow.launcher import default_cores
from depspectrum.tasks.task import Task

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
    root_count: RootCount,
    task: Task,
    load_last: Callable[[], Parser] | None = None,
    texts: Sequence[Text] = (),
    minutes: float | None = None,
    force: bool = False,
) -> Advised:
    """With a way to load the last model, this is a further round."""
    if minutes is not None and load_last:
        raise InputError("--update trains for as many epochs as before. Leave out --minutes.")
    if minutes is not None and not 0 < minutes < math.inf:
        raise InputError(f"--minutes must be a number above 0, but it is {minutes:g}")
    source = ", ".join(map(str, files))
    names = ", ".join(file.resolve().name for file in files)
    read = list(task.read(files, trees))
    sentences, checks = task.usable(read, source, False, "mask", root_count)
    _require_a_fitting_size(sentences, source)
    checks = with_lint(checks, read)
    changes = read_files([configfile] if configfile else [])
    require_inputs_elsewhere(out, [*files, *(Path(text.source.location) for text in texts)])
    options = changes, out, task, root_count, texts
    earlier = AdviceRecord.read(out.record) if out.record.exists() else AdviceRecord()
    if load_last:
        last = _last_round(earlier, out, models)
        folds = CrossValidation.of(sentences, [last.model], *options)
        if not force:
            next_round.require_earlier_sentences(sentences, last, source)
        outputs = AdviceOutputs.claimed(folds, force, with_report=False)
        return _update(folds.within(last.budget), outputs, last, load_last, cores)

    folds, why = CrossValidation.of(sentences, models, *options), ""
    if not models and USUAL in folds.models and not _stands(earlier, folds, minutes):
        folds, why = _with_fitting_encoder(folds, USUAL in changes.get("models", {}), options)
    if minutes:
        folds = folds.within(_budget(folds, minutes, cores or default_cores(), earlier, force))
    if (earlier.fingerprint or out.page.exists()) and not out.results.exists():
        is_whole = out.page.exists() and out.suspects.exists() and _has_model(out)
        if earlier.fingerprint == folds.fingerprint and is_whole:
            log.info("the advice is up to date")
            return Advised(out.page, out.model, earlier.headline)
        log.warning(
            "the sentences, settings or files differ from the last advice's, and %s has been "
            "deleted, so every model is trained again",
            out.work,
        )
    outputs = AdviceOutputs.claimed(folds, force)
    with _at_work(out):
        outputs.begin()
        kept = earlier.last_round
        AdviceRecord(last_round=kept, unfinished=folds.fingerprint, budget=folds.budget).write(
            out.record
        )
        return _advise_in_full(folds, outputs, checks, names, cores, why)


def _stands(earlier: AdviceRecord, folds: CrossValidation, minutes: float | None) -> bool:
    """Whether this very advice has been given, so that no other model need be looked for."""
    if minutes:
        return bool(earlier.budget and earlier.budget.asked == _asked(folds, minutes))
    return earlier.fingerprint == folds.fingerprint


def _with_fitting_encoder(
    folds: CrossValidation, has_own_usual: bool, options: Any
) -> tuple[CrossValidation, str]:
    """With the reason. The large encoder takes the usual one's place, unless that was changed."""
    if not (encoder := folds.catalogue.models[LARGE].settings.pretrained):
        return folds, ""
    verdict = judged(folds.sentences, encoder)
    log.info("%s", verdict.reason)
    if verdict.is_known:
        others = [name for name in folds.models if name != USUAL or has_own_usual]
        folds = CrossValidation.of(folds.sentences, [*others, LARGE], *options)
    return folds, verdict.reason


def _asked(folds: CrossValidation, minutes: float) -> str:
    return digest([folds.fingerprint, float(minutes)])


def _budget(
    folds: CrossValidation, minutes: float, cores: int, earlier: AdviceRecord, force: bool
) -> Budget:
    asked = _asked(folds, minutes)
    if earlier.budget and earlier.budget.asked == asked:
        return earlier.budget
    AdviceOutputs.claimed(folds, force)  # so that a refusal does not wait for the measuring
    with _at_work(folds.folder):
        return measured_budget(folds, minutes, cores, asked)


def _advise_in_full(
    folds: CrossValidation,
    outputs: AdviceOutputs,
    checks: CheckResult,
    source: str,
    cores: int | None,
    why: str,
) -> Advised:
    out = folds.folder
    folds.write()
    progress = ProgressBar(folds, cores)
    progress.run(folds.trials(), later=folds.final_runs(folds.models[-1]))
    parses = {name: held_out(folds, name, "full") for name in folds.models}
    best = recommended(parses)
    progress.run(folds.final_runs(best), later=[])
    advice = Advice.of(folds, parses, best, checks)
    fitted = calibrations(folds, folds.runs(best, "full"))
    outputs.take_model(ModelFolder(folds.final_model(best)), fitted)
    # Without a byte-order mark, Excel garbles the words.
    suspects = "\ufeff" + to_csv(advice.suspects_table())
    outputs.report.write({out.suspects: suspects, out.page: render(advice, source, why)})
    last, said = (
        next_round.round_of(best, folds, map(astuple, advice.extrapolations)),
        headline(advice),
    )
    record = AdviceRecord(
        fingerprint=folds.fingerprint, headline=said, last_round=last, budget=folds.budget
    )
    record.write(out.record)
    remove(folds.catalogue.layout.replaced_runs)  # or each round would leave a model behind
    return Advised(out.page, out.model, said)


def _update(
    folds: CrossValidation,
    outputs: AdviceOutputs,
    last: Round,
    load_last: Callable[[], Parser],
    cores: int | None,
) -> Advised:
    out, model = folds.folder, ModelFolder(folds.folder.model)
    if last.had_text and not folds.text:
        log.warning("the last model also learnt from --text. Without it, this one may be worse.")
    with _at_work(out):
        lines = ["There is no new sentence to score the last model on."]
        if file_hash(model.learnt) != last.weights:
            lines = [f"{out.model} is not the model of the last round, so it was not scored."]
        elif new := unseen(folds.sentences, last.sentences):
            unread = next_round.unread_sentences(new, folds) if last.had_text else new
            lines = next_round.how_it_did(load_last(), unread, last, folds.task) if unread else []
            if read := len(new) - len(unread):
                lines.append(
                    f"The last model had read {read:,} of the {len(new):,} new sentences as text, "
                    "so it is not scored on those."
                )
        folds.write()
        calibrating = folds.calibrating_runs(last.model)
        ProgressBar(folds, cores).run([*folds.final_runs(last.model)[:1], *calibrating], later=[])
        fitted = calibrations(folds, calibrating)
        outputs.take_model(ModelFolder(folds.final_model(last.model)), fitted)
        lines += [
            next_round.what_to_expect(len(folds.sentences), last),
            "The report is that of the first round.",
        ]
        now = next_round.round_of(last.model, folds, last.forecast)
        AdviceRecord(headline="\n".join(lines), last_round=now).write(out.record)
        remove(folds.catalogue.layout.replaced_runs)
    return Advised(out.page, out.model, "\n".join(lines))


def _last_round(earlier: AdviceRecord, out: AdviceFolder, models: Sequence[str]) -> Round:
    if not (earlier.last_round and _has_model(out)):
        raise InputError(
            f"{out.path} has no model with a forecast to go on from. Run advise without --update."
        )
    if models and earlier.last_round.model not in models:
        raise InputError(f"--update goes on with {earlier.last_round.model}. Leave out --model.")
    return earlier.last_round


def _at_work(out: AdviceFolder) -> AbstractContextManager[None]:
    out.work.mkdir(parents=True, exist_ok=True)
    return exclusive(out.lock, f"advise is already at work in {out.path}. Let it end.")


def _require_a_fitting_size(sentences: Sequence[Sentence], source: str) -> None:
    distinct = len({sentence.wording for sentence in sentences})
    if distinct < MIN_SENTENCES:
        raise InputError(
            f"{source} has {distinct} different usable sentences, and advice needs "
            f"{MIN_SENTENCES}. `depspectrum check` lists the errors."
        )
    if len(sentences) > MAX_SENTENCES:
        raise InputError(
            f"{source} has {len(sentences):,} sentences, and advise takes up to {MAX_SENTENCES:,}. "
            "With so many, one test set is enough: use a study."
        )


def _has_model(out: AdviceFolder) -> bool:
    files = own_files(ModelFolder(out.model))
    return bool(files) and all(file.exists() for file in files)
