import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

# A clone runs without being installed: Snakemake's own environment has all that this file needs.
sources = Path(workflow.current_basedir).parents[1] / "src"
if sources.is_dir():
    sys.path.insert(0, str(sources))

from depspectrum.config.base import FOLDER_PATTERN, NAME_PATTERN
from depspectrum.config.catalogue import PUBLISHED, load_configuration
from depspectrum.jobs import Jobs, plainly, shell_prefix
from depspectrum.plan import TUNING_SEED

configuration = plainly(load_configuration)(config)
# The cluster profile is told by this setting: a dry run hides the executor, and a `config:` in the
# profile would be lost to the user's --config and override the user's --configfile.
on_cluster = "gpu" in workflow.resource_settings.overwrite_resource_scopes
jobs = Jobs(configuration, on_cluster)
catalogue, layout = jobs.catalogue, jobs.layout

# One job at a time on a GPU, and at an endpoint with its rate limit. In a profile, `--resources`
# for one of them would lift the limit on the other.
for scarce in ("gpu", "endpoints"):
    if scarce not in workflow.global_resources:
        workflow.register_resource(scarce, 1)

data = layout.data("{treebank}")
target_data = layout.data("{target}")
trial = layout.trial("{treebank}", "{model}", "{size}", "{trial}")
seeded = layout.run("{treebank}", "{model}", "{size}", "{seed}")
ensemble = layout.ensemble("{treebank}", "{model}", "{size}", "{seeds}")
study = layout.report("{study}")
chosen = layout.report(jobs.chosen.name)

shell.prefix(shell_prefix(DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method))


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


def option(flag, values):
    return [part for value in values for part in (flag, str(value))]


def unchanging(receipts):
    """A download is held to its checksum, so fetching it again is no reason to rerun."""
    return lambda wildcards: [ancient(path) for path in plainly(receipts)(wildcards)]


def once_decided(files):
    """Which optional treebanks there are is known only when their source has been fetched."""

    def decided(wildcards):
        for name in plainly(jobs.undecided)(wildcards):
            checkpoints.look_for_treebank.get(treebank=name)
        return plainly(files)(wildcards)

    return decided


onsuccess:
    if any(job.rule.name in ("all", "default") for job in workflow.dag.targetjobs):
        print("", chosen.headline.read_text(encoding="utf-8"), sep="\n")


onerror:
    print(
        "\nFinished jobs are kept, and the same command continues from here. "
        "For a report on the runs so far, put the target `partial` first in it.",
        file=sys.stderr,
    )
