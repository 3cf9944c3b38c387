"""What a job asks of its machine: threads, memory, time, and a GPU or a share of one."""

import math
import shutil
from collections.abc import Callable
from typing import Any

from depspectrum.config.configuration import Configuration
from depspectrum.config.models import Resources
from depspectrum.plan import Catalogue
from depspectrum.workflow.lookups import Wildcards

MEMORY_GROWTH, TIME_GROWTH = 1.5, 2  # for each further attempt
WHOLE_CARD = 120  # shares, which most small numbers divide


def has_cluster_profile(workflow: Any) -> bool:
    """Our own profile is told by this setting, which is known before the executor is.

    A `config:` in it would be lost to the user's --config, and override their --configfile.
    """
    return "gpu" in workflow.resource_settings.overwrite_resource_scopes


class JobResources:
    """`workflow` is Snakemake's."""

    def __init__(self, configuration: Configuration, catalogue: Catalogue, workflow: Any) -> None:
        self.wanted, self.catalogue, self.workflow = configuration.device, catalogue, workflow
        self.has_a_driver = shutil.which("nvidia-smi") is not None

    @property
    def on_cluster(self) -> bool:
        """Under any profile. A dry run hides the executor."""
        workflow = self.workflow
        is_submitting = workflow.executor_plugin is not None and workflow.non_local_exec
        return is_submitting or workflow.remote_exec or has_cluster_profile(workflow)

    def threads(self, job: Wildcards) -> int:
        return 1 if self._jobs_a_card(job) > 1 else self._of(job).threads

    def memory_mb(self, job: Wildcards, attempt: int) -> int:
        return round(1000 * self._of(job).memory_gb * MEMORY_GROWTH ** (attempt - 1))

    def minutes(self, job: Wildcards, attempt: int) -> int:
        return self._of(job).minutes * TIME_GROWTH ** (attempt - 1)

    def a_third_of_the_minutes(self, job: Wildcards, attempt: int) -> int:
        return max(10, self.minutes(job, attempt) // 3)

    def device(self, job: Wildcards) -> str:
        """A job that holds a GPU must use it, and not fall back on the CPU."""
        if self.wanted != "auto":
            return self.wanted
        if not self._of(job).gpu:
            return "cpu"
        return "cuda" if self.on_cluster or self.has_a_driver else "auto"

    def gpus(self, job: Wildcards) -> int:
        return int(self.device(job) == "cuda")

    def own_gpus(self, job: Wildcards) -> int | None:
        return None if self._jobs_a_card(job) > 1 else self.gpus(job)

    def shared_gpu(self, job: Wildcards) -> str | None:
        """Snakemake adds up a group's numbers, but passes on text that its jobs agree on."""
        return "gpu:1" if self.on_cluster and self._jobs_a_card(job) > 1 else None

    def gpu_shares(self, job: Wildcards) -> int:
        """On one machine."""
        if self.on_cluster:
            return 0
        return self.gpus(job) * math.ceil(WHOLE_CARD / self._jobs_a_card(job))

    def endpoints(self, job: Wildcards) -> int:
        prompting = self.catalogue.models[job.model].settings.prompting
        return 1 if prompting and prompting.endpoint else 0

    def group(self, rule: str) -> Callable[[Wildcards], str | None]:
        """On a cluster, a grid's trials or a run's seeds go to one card in one submission."""

        def name_of(job: Wildcards) -> str | None:
            settings = self.workflow.group_settings
            if not (settings and self.shared_gpu(job)):
                return None
            name = "-".join((rule, job.treebank, job.model, job.size))
            if name not in settings.group_components:
                settings.group_components = {
                    **settings.group_components,
                    name: self._jobs_a_card(job),
                }
            return name

        return name_of

    def _jobs_a_card(self, job: Wildcards) -> int:
        return self._of(job).jobs_per_gpu if self.gpus(job) else 1

    def _of(self, job: Wildcards) -> Resources:
        return self.catalogue.models[job.model].resources
