"""What is predicted, and how a prediction is judged. The rule files import this, so it needs no
library beyond theirs until a method is called.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from depspectrum.common.errors import InputError
from depspectrum.common.file_names import is_named_conllu
from depspectrum.common.registry import Registry
from depspectrum.common.wording import listed
from depspectrum.config import plugins
from depspectrum.config.families import families
from depspectrum.config.settings import ParserSettings
from depspectrum.config.sources import EXPORT_PATTERNS
from depspectrum.data.treebank import IN_INTERLINEAR, files_in
from depspectrum.tasks.entities import Entities
from depspectrum.tasks.glossing import Glossing
from depspectrum.tasks.graphs import Graphs
from depspectrum.tasks.parsing import Parsing
from depspectrum.tasks.tagging import Tagging, word_lines_in
from depspectrum.tasks.task import Task

PARSING, GLOSSING = Parsing(), Glossing()
# Where a file or a table could be of two tasks, it is of the earlier.
TASKS = Registry[Task]("task", PARSING, Entities(), Tagging(), Graphs(), GLOSSING)


def task_of(settings: ParserSettings, where: str = "task") -> Task:
    task = TASKS.named(settings.task, where)
    if task.predicts not in settings.ANSWERS:
        able = (name for name, x in families().items() if task.predicts in x.settings.ANSWERS)
        raise InputError(
            f"{where}: {task.name} needs a model of the family {listed(able, joiner='or')}"
            f", such as {task.candidates[0]}, and this one is of {settings.family}"
        )
    return task


def task_of_files(
    paths: Sequence[Path],
    name: str | None = None,
    label_column: int | None = None,
    tiers: Sequence[str] = (),
) -> Task:
    """The one that is named, or else the one that the first file is made for."""
    plugins.installed()
    found = next(filter(None, map(_recognised, paths)), None) if name is None else TASKS.named(name)
    return (found or (GLOSSING if tiers else PARSING)).reading(label_column).with_tiers(tiers)


def task_scored_by(columns: Iterable[str]) -> Task | None:
    names = set(columns)
    return next((task for task in TASKS.values() if task.main_metric.name in names), None)


def require_task(path: Path, task: Task) -> None:
    """For a file that a model is to learn from."""
    found = _recognised(path)
    if found is GLOSSING and task.predicts in IN_INTERLINEAR:
        return
    if found and not any(map(task.recognises, files_in(path))):
        raise InputError(
            f"{path} is made for the task {found.name}, and this model is for {task.name}. Use one "
            f"such as {found.candidates[0]}."
        )


def _recognised(path: Path) -> Task | None:
    files = files_in(path)
    if path.is_dir() and _holds_trees(path, files):  # whatever notes lie beside them
        return None
    return next((task for task in TASKS.values() if any(map(task.recognises, files))), None)


def _holds_trees(folder: Path, files: Iterable[Path]) -> bool:
    exported = (file for pattern in EXPORT_PATTERNS for file in folder.glob(pattern))
    named = (file for file in chain(files, exported) if is_named_conllu(file))
    return not all(map(word_lines_in, named))


def require_same_task(first: Path, second: Path) -> None:
    one, other = _recognised(first), _recognised(second)
    if one and other and one is not other and GLOSSING not in (one, other):
        raise InputError(f"{first} is made for the task {one.name}, and {second} for {other.name}")
