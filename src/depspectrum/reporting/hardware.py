"""What a study's jobs need of a machine: memory, cards, and disk for checkpoints."""

from collections.abc import Iterator, Mapping

from depspectrum.config.parsers import ParserSettings
from depspectrum.hashes import digest
from depspectrum.plan import Plan, RunKey, TrialKey
from depspectrum.records import DataFile, Manifest, Rehearsal, RunRecord

Key = RunKey | TrialKey

JOBS_AT_ONCE = 100  # as in the slurm profile
NEAR_THE_REQUEST = 0.9


def rehearsals(plan: Plan) -> dict[str, Rehearsal]:
    """By model, for those whose settings have not changed since."""
    found = {}
    for treebank, model, size in plan.to_rehearse():
        path = plan.layout.rehearsal(treebank, model, size)
        settings = digest(plan.run_settings(treebank, model).decisive())
        if path.exists() and (rehearsal := Rehearsal.read(path)).settings == settings:
            found[model] = rehearsal
    return found


def most_seconds(plan: Plan, job: Key, manifest: Manifest, rehearsal: Rehearsal) -> float:
    """If it runs to its epoch limit, and each step takes as long as it did in the rehearsal."""
    settings = plan.models[job.model].on(job.treebank)
    if isinstance(job, TrialKey):
        settings = plan.trial_settings(job.treebank, job.model, job.trial)
    steps = settings.epochs * _steps(settings, manifest.parts["train"], job)
    parsed = manifest.parts["test"].sentences if isinstance(job, RunKey) else 0
    return (
        rehearsal.start_seconds + steps * rehearsal.step_seconds + parsed * rehearsal.parse_seconds
    )


def _steps(settings: ParserSettings, train: DataFile, job: Key) -> int:
    sentences = train.sentences if job.size == "full" else min(job.size, train.sentences)
    return settings.steps(sentences, train.words * sentences // train.sentences)


def memory(plan: Plan, measured: Mapping[str, Rehearsal]) -> Iterator[str]:
    if measured:
        yield "Rehearsed:"
    for model, each in measured.items():
        asked, used = plan.models[model].resources.memory_gb, (each.peak_memory_mb or 0) / 1000
        line = f"  {model}: {each.step_seconds:.3f} s a step on {each.hardware}, "
        if each.gpu_memory_mb:
            line += f"{each.gpu_memory_mb / 1000:.1f} GB of the card, "
        line += f"{used:.1f} GB of the {asked:g} GB that it asks for."
        yield line + (
            " Raise its `resources.memory_gb`." if used > NEAR_THE_REQUEST * asked else ""
        )
    cards = {name: model.resources.gpu_memory_gb for name, model in plan.models.items()}
    for size in sorted({size for name, size in cards.items() if size and name not in measured}):
        names = ", ".join(name for name in cards if cards[name] == size and name not in measured)
        yield f"Cards: an estimated {size:g} GB or more for {names}."


def checkpoints(
    plan: Plan, jobs: Mapping[Key, RunRecord | None], measured: Mapping[str, Rehearsal]
) -> Iterator[str]:
    weights = {model: each.parameters for model, each in measured.items()}
    weights |= {job.model: record.parameters for job, record in jobs.items() if record}
    waiting = [job for job, record in jobs.items() if record is None]
    sizes = sorted((_checkpoint_mb(plan, job, weights) for job in waiting), reverse=True)
    if sizes and sizes[0] >= 1:
        at_once = sizes[:JOBS_AT_ONCE]
        yield (
            f"Checkpoints: up to {sizes[0]:,.0f} MB for each running job, and twice that while it "
            f"is rewritten; {sum(at_once):,.0f} MB if {len(at_once)} run at once."
        )


def _checkpoint_mb(plan: Plan, job: Key, weights: Mapping[str, int]) -> float:
    """Until a job has counted its weights, a fine-tuned encoder's download stands in for them."""
    settings = plan.models[job.model].on(job.treebank)
    if settings.schedule is None:
        return 0
    if job.model in weights:
        return settings.schedule.checkpoint_megabytes(weights[job.model])
    source = settings.pretrained if settings.trains_pretrained else None
    megabytes = source.megabytes if source and source.megabytes else 0
    return settings.schedule.checkpoint_megabytes(round(megabytes * 1e6 / 4))
