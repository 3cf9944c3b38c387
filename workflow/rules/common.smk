import gc
import json
import re
import shlex
import sys
from pathlib import Path

from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

# A clone runs without being installed: Snakemake's own environment has all that this file needs.
sources = Path(workflow.current_basedir).parents[1] / "src"
if sources.is_dir():
    sys.path.insert(0, str(sources))

from depspectrum.config.base import FOLDER_PATTERN, NAME_PATTERN
from depspectrum.config.configuration import PUBLISHED, load_configuration
from depspectrum.forecast.rehearsed import rehearsals
from depspectrum.paths import BUILT_ENVIRONMENTS
from depspectrum.plan import TUNING_SEED, EnsembleKey
from depspectrum.reporting.job_messages import Announcer, memory
from depspectrum.workflow.lookups import Lookups, exit_on_error, shell_prefix
from depspectrum.workflow.queue import retry_vanished_jobs
from depspectrum.workflow.resources import WHOLE_CARD, JobResources, has_cluster_profile
from depspectrum.workflow.scheduling import Scheduler
from depspectrum.workflow.stale_locks import clear_stale_lock

gc.set_threshold(100_000)  # a study's many jobs all stay alive, so looking for garbage is wasted
configuration = exit_on_error(load_configuration)(config)
in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
lookup = exit_on_error(Lookups)(configuration, has_cluster_profile(workflow), in_conda)
catalogue, layout, plan = lookup.catalogue, lookup.layout, lookup.chosen

model_needs = JobResources(configuration, catalogue, workflow)
scheduler = Scheduler(catalogue, workflow, Announcer())
# Snakemake's notes on its own memory of earlier jobs, which is never asked.
logger.addFilter(lambda line: not re.search("no backup found|provenance/metadata", str(line.msg)))

if workflow.is_main_process:
    sign_of_life = clear_stale_lock()

if slurm := sys.modules.get("snakemake_executor_plugin_slurm"):
    retry_vanished_jobs(slurm.Executor)

# One job at a time at an endpoint with its rate limit, and few at a host. In a profile,
# `--resources` for one of these would lift the limits on the others.
for scarce, limit in {"gpu": 1, "endpoints": 1, "downloads": 2}.items():
    if scarce not in workflow.global_resources:
        workflow.register_resource(scarce, limit)
workflow.register_resource("gpu_shares", WHOLE_CARD * int(workflow.global_resources["gpu"].value))


# The limit on GPUs is one machine's, and must not hold back a whole cluster.
resource_scopes:
    gpu="local",


shell.prefix(shell_prefix(in_conda))
# A cluster's executor writes this path into its commands without quoting it.
sys.executable = shlex.quote(sys.executable)


wildcard_constraints:
    treebank=NAME_PATTERN,
    target=NAME_PATTERN,
    model=NAME_PATTERN,
    study=rf"(?!{PUBLISHED}/){NAME_PATTERN}",
    size=r"full|[1-9][0-9]*",
    seed=r"[0-9]{1,10}",
    seeds=r"[0-9]+(-[0-9]+)+",
    trial=FOLDER_PATTERN,
    key=FOLDER_PATTERN,


def flags(**values):
    """`--name value` for each of a list's values, so an empty list gives nothing."""
    parts = []
    for name, each in values.items():
        for value in each:
            parts += [f"--{name.replace('_', '-')}", str(value)]
    return parts


def by_content(rule, **inputs):
    """A rule's named inputs. Its job runs if it is out of date, whatever their times are."""

    def named_files(wildcards):
        files = {name: files_of(each, wildcards) for name, each in inputs.items()}
        if not workflow.is_main_process:
            return files
        decision = scheduler.decide(lookup.identify(rule, wildcards))
        if decision.is_up_to_date:  # making a missing one again would make this job run too
            files = {name: filter(Path.exists, paths) for name, paths in files.items()}
        timeless = {name: list(map(ancient, paths)) for name, paths in files.items()}
        return {"after": decision.after, **timeless}

    return unpack(exit_on_error(named_files))


def files_of(patterns, wildcards):
    """`patterns` is a path, a list of paths, or a function that gives either."""
    found = patterns(wildcards) if callable(patterns) else patterns
    paths = found if isinstance(found, list) else [found]
    return paths if callable(patterns) else [Path(str(p).format(**wildcards)) for p in paths]


def force_option(rule):
    return lambda w: scheduler.force(lookup.identify(rule, w))


def after_optional_treebanks(files):
    """Which optional treebanks there are is known only when their source has been fetched."""

    def decided(wildcards):
        for name in exit_on_error(lookup.undecided)(wildcards):
            scheduler.look_again(name)
            checkpoints.look_for_treebank.get(treebank=name)
        return exit_on_error(files)(wildcards)

    return decided


onsuccess:
    if any(job.rule.name in ("all", "default") for job in workflow.dag.targetjobs):
        print("", layout.report(plan.name).headline.read_text(encoding="utf-8"), sep="\n")
    if any(job.rule.name == "rehearse" for job in workflow.dag.targetjobs):
        print("\nThe rehearsal passed.", *memory(plan, rehearsals(plan)), sep="\n")
        print("`depspectrum plan` now has times for the whole study.")


onerror:
    print(
        "\nFinished jobs are kept, and the same command continues from here. "
        "For a report on the runs so far, put the target `partial` first in it.",
        file=sys.stderr,
    )
