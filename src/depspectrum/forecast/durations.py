"""How long a study's trainings will take, judged by those that have ended or were rehearsed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from depspectrum.config.families import parser_settings
from depspectrum.forecast.pending import PendingJobs
from depspectrum.forecast.rehearsed import Key, most_seconds, rehearsals
from depspectrum.plan import Plan, RunKey, TrialKey
from depspectrum.plan.jobs import Splitting
from depspectrum.plan.state import State
from depspectrum.records import Manifest, RunRecord


@dataclass(frozen=True)
class Workload:
    """One model's trials, or its runs."""

    model: str
    few_shot: bool  # a model's few-shot runs from every source count together
    rule: str
    done: int
    to_do: int
    seconds: float | None
    is_upper_bound: bool  # it rests on the rehearsal, and no job is taken to stop early


def workloads(
    plan: Plan, state: State, records: Mapping[Key, RunRecord | None], pending: PendingJobs
) -> Iterator[Workload]:
    split = [name for name in plan.present(plan.treebanks) if state.is_up_to_date(Splitting(name))]
    manifests = {name: Manifest.read(plan.layout.data(name).manifest) for name in split}
    sizes = {name: manifest.parts["train"].sentences for name, manifest in manifests.items()}
    measured = rehearsals(plan)
    groups: dict[tuple[str, bool], dict[str, list[Key]]] = {}
    for key in sorted(records, key=lambda key: isinstance(key, TrialKey)):
        source = plan.few_shot_source(key.model)
        group = (source.model, True) if source else (key.model, False)
        by_rule = groups.setdefault(group, {"tune": [], "train": []})
        by_rule["tune" if isinstance(key, TrialKey) else "train"].append(key)
    for (model, few_shot), by_rule in groups.items():
        for rule, keys in by_rule.items():
            waiting = [key for key in keys if records[key] is None]
            to_train = [key for key in waiting if key not in pending.set_aside]
            known = _finished(keys, records) or _finished(by_rule["tune"], records)
            seconds = _seconds(plan, to_train, known, sizes)
            is_split = all(key.treebank in manifests for key in to_train)
            is_bound = seconds is None and is_split and model in measured and not few_shot
            if is_bound:
                seconds = sum(most_seconds(plan, k, manifests, measured[model]) for k in to_train)
            if keys:
                done = len(keys) - len(waiting)
                yield Workload(model, few_shot, rule, done, len(waiting), seconds, is_bound)


def _finished(keys: Sequence[Key], records: Mapping[Key, RunRecord | None]) -> list[RunRecord]:
    return [record for key in keys if (record := records[key])]


def _seconds(
    plan: Plan, waiting: Sequence[Key], known: Sequence[RunRecord], sizes: dict[str, int]
) -> float | None:
    """Each job from the finished ones nearest to it in size."""
    if waiting and not known:
        return None
    total = 0.0
    for job in waiting:
        limits = [size for size in (sizes.get(job.treebank), job.size) if isinstance(size, int)]
        sentences = min(limits) if limits else fmean(run.train.sentences for run in known)
        nearest = min((run.train.sentences for run in known), key=lambda n: abs(n - sentences))
        epochs = plan.models[job.model].on(job.treebank).epochs if isinstance(job, RunKey) else 0
        alike = [run for run in known if run.train.sentences == nearest]
        total += fmean(_scaled_seconds(run, sentences, epochs) for run in alike)
    return total


def _scaled_seconds(run: RunRecord, sentences: float, epochs: int) -> float:
    dev = run.dev.sentences / 3  # evaluation is a third of training's work
    seconds = run.seconds * (sentences + dev) / (run.train.sentences + dev)
    if epochs:
        seconds *= epochs / parser_settings(run.settings).epochs
    return seconds + run.parse_seconds
