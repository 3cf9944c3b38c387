"""Making Snakemake run exactly the jobs that `State` finds out of date.

Snakemake runs a job whose outputs are forced, and then those that depend on it. So the outputs of a
job that is out of date are forced, and every other input is marked as too old to matter.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from depspectrum.plan import Catalogue
from depspectrum.plan.causes import Cause
from depspectrum.plan.jobs import Job, Splitting, StudyReport, Train, TrialOrRun
from depspectrum.plan.state import State

# A job on a cluster reads the rules again, and this is how it learns what the user has forced.
FORCED_RULES = "DEPSPECTRUM_FORCED_RULES"


@dataclass(frozen=True)
class Decision:
    is_up_to_date: bool
    after: list[Path]  # a result of each earlier job that will run


class Scheduler:
    """`workflow` is Snakemake's. Its DAG exists by the time that a rule's inputs are asked for."""

    def __init__(
        self,
        catalogue: Catalogue,
        workflow: Any,
        announce: Callable[[Job, Sequence[Cause], Iterable[str]], None],
    ) -> None:
        self.catalogue, self.workflow, self.announce = catalogue, workflow, announce
        self._forced_files: set[str] | None = None
        self._state: State | None = None
        self._undecided: list[str] = []
        self._waits: dict[Job, dict[Job, None]] = {}
        if workflow.is_main_process:
            os.environ[FORCED_RULES] = ""

    def decide(self, job: Job) -> Decision:
        if isinstance(job, Splitting | StudyReport):  # which wait to learn of optional treebanks
            self._notice_new_treebanks()
        state = self._current_state()
        causes = state.causes(job)
        after = self._runs_before(job) if causes else {}
        if causes and isinstance(job, Splitting):
            state.adopt_all(job.treebank)
        adopted, state.adopted = state.adopted, {}
        self.announce(job, causes, (name for proof in adopted.values() for name in proof.assumed))
        if self.workflow.executor_plugin and not self.workflow.dryrun:  # it is going to run jobs
            for path, proof in adopted.items():
                proof.write(path)
        if causes:
            self.workflow.dag.forcefiles.update(map(str, self._outputs(job)))
        if isinstance(job, TrialOrRun) and state.is_forced(job):
            rules = {job.rule, *os.environ[FORCED_RULES].split()}
            os.environ[FORCED_RULES] = " ".join(sorted(rules))
        return Decision(not causes, [each.results(state.layout)[0] for each in after])

    def look_again(self, treebank: str) -> None:
        """An optional treebank's download may have been deleted since it was last looked for."""
        self.workflow.dag.forcefiles.add(str(self.catalogue.layout.data(treebank).fetched))

    def force(self, job: Job) -> list[str]:
        """A training job first checks that it is needed, unless it gets this option."""
        if self.workflow.is_main_process:
            is_forced = self._current_state().is_forced(job)
        else:
            is_forced = job.rule in os.environ.get(FORCED_RULES, "").split()
        return ["--force"] if is_forced else []

    def _notice_new_treebanks(self) -> None:
        if self._undecided != self.catalogue.undecided(self._undecided):
            self._state = None

    def _current_state(self) -> State:
        dag = self.workflow.dag
        if self._forced_files is None:
            self._take_over()
            self._forced_files = {os.path.abspath(file) for file in dag.forcefiles}  # noqa: PTH100
        if self._state is None:
            self._undecided = self.catalogue.undecided(self.catalogue.treebanks)
            rules = {rule.name for rule in dag.forcerules}
            is_any_forced = bool(rules or self._forced_files)
            self._state = State(self.catalogue, self._by_user(rules) if is_any_forced else None)
            self._waits = {}
        return self._state

    def _take_over(self) -> None:
        """Set here, and not in a profile, so that it holds however Snakemake was started."""
        workflow = self.workflow
        triggers = workflow.dag_settings.rerun_triggers
        workflow.dag_settings.rerun_triggers = {each for each in triggers if each.name == "MTIME"}
        # Every file is written whole or not at all, so a failed job leaves nothing to delete.
        workflow.dag.ignore_incomplete = True
        if workflow.execution_settings:
            workflow.execution_settings.keep_incomplete = True

    def _by_user(self, rules: set[str]) -> Callable[[Job], bool]:
        def is_forced(job: Job) -> bool:
            outputs = {os.path.abspath(path) for path in self._outputs(job)}  # noqa: PTH100
            return job.rule in rules or not outputs.isdisjoint(self._forced_files or ())

        return is_forced

    def _outputs(self, job: Job) -> list[Path]:
        outputs = job.results(self.catalogue.layout)
        if isinstance(job, TrialOrRun):
            outputs.append(job.folder(self.catalogue.layout).history)
        if isinstance(job, Train):
            outputs.append(job.folder(self.catalogue.layout).predictions(job.key.treebank))
        return outputs

    def _runs_before(self, job: Job) -> dict[Job, None]:
        """Snakemake would neither wait for a job behind an up-to-date one, nor look past it."""
        state = self._state
        assert state
        if job not in self._waits:
            found: dict[Job, None] = {}
            for need in state.needs(job):
                found |= {need: None} if state.causes(need) else self._runs_before(need)
            self._waits[job] = found
        return self._waits[job]
