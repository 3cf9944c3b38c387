"""From the arguments of `annotate` to an editor that holds its folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from depspectrum.common.errors import InputError
from depspectrum.data.sentences import Sentence
from depspectrum.data.tokeniser.tokeniser import Tokeniser
from depspectrum.models.annotating.documents import Reading
from depspectrum.models.folder import require_whole, stored_settings, stored_tokeniser
from depspectrum.serving.editing.editor import Editor
from depspectrum.serving.editing.folder import AnnotationFolder
from depspectrum.storage.hashes import digest, file_hash
from depspectrum.storage.locks import exclusive
from depspectrum.storage.paths import ModelFolder
from depspectrum.storage.records import ModelRecord, Roots
from depspectrum.tasks import PARSING, task_of
from depspectrum.tasks.task import Task


@contextmanager
def editing(
    inputs: Sequence[Path],
    out: Path | None = None,
    model: Path | None = None,
    trees: Sequence[str] = (),
    reading: Reading = Reading(),  # noqa: B008 (it is frozen)
    trusted: bool = False,
) -> Iterator[Editor]:
    if missing := [path for path in inputs if not path.exists()]:
        raise InputError(f"{missing[0]} does not exist. Check the path.")
    folder = AnnotationFolder.for_inputs(inputs, out)
    given_hash = _hash_of(ModelFolder(model)) if model else None
    is_own = model is not None and model.resolve() == folder.model.resolve()
    is_new = model is not None and not is_own and given_hash != folder.record().start_hash
    task: Task = PARSING
    roots, tokeniser = Roots(), None
    if in_use := model if is_new else folder.model_in_use():
        if not in_use.exists():
            raise InputError(f"{in_use}, with which this work began, is gone. Give --model.")
        settings = stored_settings(in_use, trusted)
        settings.require("return probabilities", "annotate needs a model such as annotator")
        require_whole(ModelFolder(in_use))
        task, tokeniser = task_of(settings), stored_tokeniser(in_use)
        roots = ModelRecord.read(ModelFolder(in_use).record).roots
    folder.hidden.mkdir(parents=True, exist_ok=True)
    with exclusive(
        folder.hidden / "lock", f"annotate is already at work in {folder.path}. Use its page."
    ):
        if model and not is_own:
            rounds = [] if is_new else folder.record().rounds
            folder.update(start=str(model.absolute()), start_hash=given_hash, rounds=rounds)
        reading = replace(reading, tokeniser=tokeniser or Tokeniser())
        at_hand: dict[str, list[Sentence]] = {}
        for path in inputs:
            at_hand |= folder.take_in(path, task, roots, trees, reading)
        editor = Editor(folder, task, at_hand, trusted)
        if not any(sheet.sentences for sheet in editor.sheets):
            raise InputError(f"{folder.path} has no sentence. Name a file to annotate.")
        yield editor


def _hash_of(model: ModelFolder) -> str:
    """Its record tells its settings and its sentences, and its weights the rest."""
    ModelRecord.read(model.record)
    return digest([file_hash(file) for file in (model.record, model.learnt) if file.exists()])
