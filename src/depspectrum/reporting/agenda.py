"""The jobs that a study has still to run, and why."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Self

from depspectrum.config.catalogue import Configuration
from depspectrum.plan import Plan, RunKey, TrialKey
from depspectrum.plan.causes import Cause
from depspectrum.plan.kinds import Job, Report, Training
from depspectrum.plan.state import State
from depspectrum.reporting.causes import assumption, job_name, why
from depspectrum.reporting.wording import listed

_TRAINING_RULES = ("tune", "train")
_FOLLOW_FROM_OTHERS = ("subset", "select", "vote", "score", "score_ensemble")
_JOBS_NAMED = 2


@dataclass(frozen=True)
class Agenda:
    jobs: dict[Job, list[Cause]]  # all of the study's, each after those that it needs
    set_aside: set[RunKey | TrialKey]  # which are brought back without training
    assumed: list[str]

    @classmethod
    def of(cls, plan: Plan, state: State) -> Self:
        jobs = {job: state.causes(job) for job in state.everything_before(Report.on(plan))}
        waiting = [job for job, causes in jobs.items() if causes and isinstance(job, Training)]
        assumed = {place for proof in state.adopted.values() for place in proof.assumed}
        return cls(jobs, {job.key for job in waiting if state.set_aside(job)}, sorted(assumed))

    def count(self, rule: str, done: bool) -> int:
        return sum(job.rule == rule and done == (not causes) for job, causes in self.jobs.items())

    def why(self, job: Job) -> str:
        if isinstance(job, Training) and job.key in self.set_aside:
            return f"{why(self.jobs[job])}; an earlier run is brought back, without training"
        return why(self.jobs[job])

    def lines(self) -> Iterator[str]:
        """New jobs need no explanation, and cheap ones follow from the others."""
        groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for job, causes in self.jobs.items():
            if causes and causes[0].kind != "new" and job.rule not in _FOLLOW_FROM_OTHERS:
                groups[job.rule, self.why(job)].append(job_name(job))
        if groups:
            yield "\nTo do again:"
        for (rule, reason), names in groups.items():
            yield f"  {rule} {listed(names, _JOBS_NAMED)}: {reason}"
        yield from (f"\n{assumption(place)}" for place in self.assumed)


def agenda_as_json(configuration: Configuration, name: str) -> str:
    plan = Plan.for_study(configuration, name)
    agenda = Agenda.of(plan, State(plan))
    jobs = [
        {
            "rule": job.rule,
            "job": job_name(job),
            "why": agenda.why(job),
            "causes": list(map(asdict, causes)),
        }
        for job, causes in agenda.jobs.items()
        if causes
    ]
    return json.dumps(
        {
            "study": name,
            "to_do": {rule: agenda.count(rule, done=False) for rule in _TRAINING_RULES},
            "done": {rule: agenda.count(rule, done=True) for rule in _TRAINING_RULES},
            "jobs": jobs,
            "assumed": agenda.assumed,
        }
    )
