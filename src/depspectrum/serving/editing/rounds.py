"""One round of learning, in a process of its own: train, compare, and save the better model."""

import json
import logging
import os
import sys
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from depspectrum.common.errors import InputError
from depspectrum.config.configuration import load_configuration
from depspectrum.config.settings import ParserSettings
from depspectrum.data.about import About
from depspectrum.data.formats.conllu import read_blocks
from depspectrum.data.leaks import unseen, without_copies, wording_hash
from depspectrum.data.sentences import Sentence
from depspectrum.models.calibration import on_dev
from depspectrum.models.engine import Engine, ParseOptions
from depspectrum.models.folder import learnt_by, model_outputs
from depspectrum.models.opening import open_parser
from depspectrum.serving.editing.folder import AnnotationFolder, Round
from depspectrum.serving.editing.review import accepted_at, is_done
from depspectrum.storage.paths import ModelFolder, RunFolder
from depspectrum.study.run import trained
from depspectrum.tasks import task_of
from depspectrum.tasks.training_data import ScoredOn, TrainingData

FIRST_MODEL = "annotator_small"
_FEWEST_HELD_OUT, _MOST_HELD_OUT = 3, 20
_MOST_OF_ITS_DATA = 0.9  # with less, training afresh would forget what the model knows
_FINE_TUNING_EPOCHS, _OF_THE_RATE = 10, 0.125
_CHECKPOINT_SECONDS = 60


def run_round(folder: AnnotationFolder, trusted: bool = False) -> Round:
    """The newest sentences are held out. The next round learns from them too."""
    in_use = folder.model_in_use()
    old = open_parser(in_use, "cpu", trusted)._engine if in_use else None
    settings = old.settings if old else load_configuration().models[FIRST_MODEL].settings
    task, learnt = task_of(settings), learnt_by(in_use)
    files = (folder.path / name for name in folder.record().files)
    done = [x for file in files if file.exists() for x in read_blocks(file) if is_done(x)]
    done.sort(key=lambda sentence: accepted_at(sentence) or "")
    usable = task.check(done, False, "drop", "several" if old and old.roots.several else "one")[0]
    size = min(_MOST_HELD_OUT, max(_FEWEST_HELD_OUT, len(usable) // 10))
    held_out = unseen(usable, learnt)[-size:]
    if not (held_out and (train := without_copies(usable, held_out))):
        raise InputError("there are too few new sentences")
    own, start = _settings_for(settings, train, learnt, in_use)
    task.require_learnable(train, "what you have accepted", own)
    run_folder, data = RunFolder(folder.hidden / "training"), TrainingData(train, [])
    with trained(
        own, data, ScoredOn(held_out), 1, run_folder, "auto", _CHECKPOINT_SECONDS, start
    ) as run:
        new = run.result.engine
        result = Round(
            accepted=len(done),
            held_out=len(held_out),
            before=_score(old, held_out) if old else None,
            after=_score(new, held_out),
        )
        if result.took_over:
            if own.few_shot and settings.schedule:  # or the next round would slow it down again
                new.settings = new.settings.changed({"training": settings.schedule.model_dump()})  # type: ignore[misc]
            run = replace(run, cross_validated=on_dev(new, held_out))
            run.save(model_outputs(ModelFolder(folder.model)), About())
    return result


def _settings_for(
    settings: ParserSettings, train: Sequence[Sentence], learnt: Sequence[str], in_use: Path | None
) -> tuple[ParserSettings, Path | None]:
    """With the model to start from."""
    if not (schedule := settings.schedule):
        return settings.changed({"lexicon": None}), None
    at_hand = len(set(map(wording_hash, train)).intersection(learnt))
    if in_use and at_hand < _MOST_OF_ITS_DATA * max(1, len(learnt)):
        gentle = {"few_shot": True, "epochs": _FINE_TUNING_EPOCHS, "lr": schedule.lr * _OF_THE_RATE}
        return settings.changed({"training": gentle}), in_use
    if settings.task == "parsing" and not settings.inputs.needs_annotation:
        usual = load_configuration().models[FIRST_MODEL].settings.auxiliary_targets
        columns = dict.fromkeys([*settings.auxiliary_targets, *usual])  # the person may add one
        tags = "predicted" if any(any(each.tags) for each in train) else "none"
        if not settings.pretrained:
            settings = settings.changed({"columns.names": list(columns), "inputs.tags": tags})
    return settings, in_use if settings.pretrained else None


def _score(engine: Engine, gold: Sequence[Sentence]) -> float:
    task = task_of(engine.settings)
    parsed = engine.annotate([task.blank(x, engine.settings) for x in gold], ParseOptions())
    counts = task.count(zip(gold, parsed, strict=True), task.rule(task.advice_rule), only_main=True)
    return task.main_metric.of(counts) or 0


def _end_with_the_server() -> None:
    """Its end of the pipe closes even at SIGKILL. The checkpoint lets the round go on later."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    logging.disable()
    torch.set_num_threads(max(1, torch.get_num_threads() - 1))
    try:
        print(
            run_round(
                AnnotationFolder(Path(sys.argv[1])), "trusted" in sys.argv[2:]
            ).model_dump_json()
        )
    except (InputError, OSError) as error:
        print(json.dumps(str(error)))


if __name__ == "__main__":
    main()
