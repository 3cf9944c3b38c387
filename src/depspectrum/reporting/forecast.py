"""What a study still has to do, and what that should cost, judged by the jobs that have ended."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from depspectrum.config.catalogue import SMALL_WEIGHTS_MB, Configuration
from depspectrum.config.families import parser_settings
from depspectrum.errors import InputError
from depspectrum.files import megabytes
from depspectrum.plan import Plan, RunKey, TrialKey
from depspectrum.plan.kinds import Predict, Split, Train, Tune
from depspectrum.plan.state import State
from depspectrum.records import Manifest, RunRecord
from depspectrum.reporting import hardware
from depspectrum.reporting.agenda import Agenda
from depspectrum.reporting.requests import requests
from depspectrum.reporting.wording import duration, listed, number, plural

Job = RunKey | TrialKey
_RUN_MEGABYTES = 1  # records, logs and predictions


def forecast(configuration: Configuration, name: str) -> str:
    plan = Plan.for_study(configuration, name)
    study, state = plan.study, State(plan)
    trials = {key: state.record(Tune(key)) for key in plan.trials()}
    runs = {key: state.record(Train(key)) for key in plan.every_run()}
    manifests = {
        name: Manifest.read(plan.layout.data(name).manifest)
        for name in plan.present(plan.treebanks)
        if state.is_up_to_date(Split(name))
    }
    sizes = {name: manifest.parts["train"].sentences for name, manifest in manifests.items()}
    measured, is_a_bound = hardware.rehearsals(plan), False
    agenda = Agenda.of(plan, state)
    rows = [("model", "rule", "done", "to do", "time to go")]
    total, unknown = 0.0, 0
    for model in dict.fromkeys(map(_row, runs)):
        for rule, jobs in (("tune", trials), ("train", runs)):
            own: dict[Job, RunRecord | None] = {k: r for k, r in jobs.items() if _row(k) == model}
            if not own:
                continue
            waiting = [job for job, record in own.items() if record is None]
            known = [r for r in own.values() if r] or [
                r for k, r in trials.items() if r and k.model == model
            ]
            to_train = [job for job in waiting if job not in agenda.set_aside]
            seconds = _seconds(plan, to_train, known, sizes)
            shown = "unknown" if seconds is None else duration(seconds)
            if (
                seconds is None
                and model in measured
                and all(j.treebank in manifests for j in to_train)
            ):
                seconds = sum(
                    hardware.most_seconds(plan, job, manifests[job.treebank], measured[model])
                    for job in to_train
                )
                shown, is_a_bound = f"up to {duration(seconds)}", True
            total, unknown = total + (seconds or 0), unknown + (seconds is None) * len(waiting)
            rows.append((model, rule, str(len(own) - len(waiting)), str(len(waiting)), shown))
    for rule, records in (("tune", trials.values()), ("train", runs.values())):
        done = sum(record is not None for record in records)
        rows.append(("all", rule, str(done), str(len(records) - done), ""))
    zero_shot = [each for each in plan.transfers() if each.target != each.run.treebank]
    if zero_shot:
        done = sum(state.is_up_to_date(Predict(each.run, each.target)) for each in zero_shot)
        rows.append(("all", "predict", str(done), str(len(zero_shot) - done), ""))
    factors = (plan.present(study.treebanks), study.models, study.sizes, study.seeds)
    shape = map(plural, map(len, factors), ("treebank", "model", "size", "seed"))
    width = max(len(row[0]) for row in rows)
    return "\n".join(
        [
            f"Study {plan.name}: {' x '.join(shape)}\n",
            *(f"  {a:{width}}  {b:7}  {c:>5}  {d:>5}  {e:>15}".rstrip() for a, b, c, d, e in rows),
            *agenda.lines(),
            f"\nTime: {_time(total, unknown, is_a_bound)}",
            *hardware.memory(plan, measured),
            *requests(plan, state, runs),
            *_downloads(plan),
            _disk(plan, runs, configuration),
            *hardware.checkpoints(plan, dict([*trials.items(), *runs.items()]), measured),
            *absences(plan),
            *_absent_sources(plan),
        ]
    )


def absences(plan: Plan) -> Iterator[str]:
    undecided, present = plan.undecided(plan.treebanks), plan.present(plan.treebanks)
    for name, treebank in plan.treebanks.items():
        about = f"{treebank.language} ({name})"
        if name in undecided:
            yield f"{about} is optional, and is counted once its source has been fetched."
        elif name not in present:
            yield f"{about} is left out: {treebank.source.location} has none of its files."


def _row(job: Job) -> str:
    """A model's few-shot followers, one for each source, share a row."""
    model, follows, _ = job.model.partition(".from.")
    return f"{model}, few-shot" if follows else model


def _absent_sources(plan: Plan) -> Iterator[str]:
    for name in plan.present(plan.treebanks):
        vectors = (treebank := plan.treebanks[name]).vectors
        for entry in (treebank, vectors, *(vectors.texts if vectors else ())):
            try:
                if entry and entry.source and entry.source.path:
                    entry.files()
            except InputError as error:
                yield f"Problem with {name}: {error}"


def _seconds(
    plan: Plan, waiting: Sequence[Job], known: Sequence[RunRecord], sizes: dict[str, int]
) -> float | None:
    """Each job from the finished ones nearest to it in size, scaled by sentences and by epochs."""
    if waiting and not known:
        return None
    total = 0.0
    for job in waiting:
        sentences = _sentences(job, sizes) or fmean(run.train.sentences for run in known)
        nearest = min((run.train.sentences for run in known), key=lambda n: abs(n - sentences))
        is_run = isinstance(job, RunKey)
        epochs = plan.models[job.model].on(job.treebank).epochs
        total += fmean(
            run.seconds
            * (sentences + run.dev.sentences / 3)  # evaluation is a third of training's work
            / (nearest + run.dev.sentences / 3)
            * (epochs / parser_settings(run.settings).epochs if is_run and epochs else 1)
            + run.parse_seconds
            for run in known
            if run.train.sentences == nearest
        )
    return total


def _sentences(job: Job, sizes: dict[str, int]) -> int | None:
    limits = [sizes[job.treebank]] if job.treebank in sizes else []
    return min([*limits, *([] if job.size == "full" else [job.size])], default=None)


def _time(seconds: float, unknown: int, is_a_bound: bool) -> str:
    if unknown and not seconds:
        return "unknown until a job of each model has finished, or `depspectrum run rehearse`."
    rest = f", and {plural(unknown, 'job')} of models with none finished" if unknown else ""
    if is_a_bound:
        return f"up to {duration(seconds)}, summed over jobs, if none stops early{rest}."
    return f"about {duration(seconds)} of training, summed over jobs{rest}."


def _downloads(plan: Plan) -> Iterator[str]:
    sources = {key: each.source for key, each in plan.downloads().items()}
    waiting = [s for key, s in sources.items() if not plan.layout.download(key).receipt.exists()]
    size = sum(source.megabytes or 0 for source in waiting)
    done = len(sources) - len(waiting)
    yield f"Downloads: {done} done, {len(waiting)} to do" + (
        f", about {size:,.0f} MB:" if waiting else "."
    )
    for source in waiting:
        licence = source.licence or "no licence given"
        yield f"  {number(source.megabytes):>6} MB  {source.location}  ({licence})"


def _disk(plan: Plan, runs: dict[RunKey, RunRecord | None], configuration: Configuration) -> str:
    layout = plan.layout
    more = sum(
        each.source.megabytes or 0
        for key, each in plan.downloads().items()
        if not layout.download(key).receipt.exists()
    )
    unknown = []
    for model in plan.models:
        own = {key: record for key, record in runs.items() if key.model == model}
        done = [megabytes(layout.run(*key).path) for key, record in own.items() if record]
        kept = {configuration.weights_kept(key.treebank, model) for key in own}
        allowance = _RUN_MEGABYTES + SMALL_WEIGHTS_MB * ("small" in kept)
        more += (len(own) - len(done)) * (fmean(done) if done else allowance)
        if "all" in kept and not done:
            unknown.append(model)
    used = megabytes(layout.results) + megabytes(layout.downloads)
    text = f"Disk: {used:,.0f} MB in use, and up to about {more:,.0f} MB more"
    text += f", with the weights of {listed(unknown, 6)} on top." if unknown else "."
    if layout.shelves.is_dir():
        text += f" Replaced runs take {megabytes(layout.shelves):,.0f} MB, in {layout.shelves}."
    return text
