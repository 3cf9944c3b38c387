"""Tables that only a study's own records can fill: data, tuning, cost, and the rerun's fidelity."""

import pandas as pd

from depspectrum.analysis.evidence import read_evidence
from depspectrum.config.families import parser_settings
from depspectrum.paths import PARTS, PUBLISHED_SCALING, PUBLISHED_SCORES, PUBLISHED_TREEBANKS
from depspectrum.reporting.subject import StudyRecords, Subject
from depspectrum.reporting.table import Table, Text
from depspectrum.reporting.wording import ABSENT, duration, listed, number


def data_checks(study: StudyRecords) -> Table:
    rows = []
    for name, manifest in study.manifests.items():
        entry, coverage = study.plan.treebanks[name], study.coverages.get(name)
        vectors = "none"
        if coverage:
            vectors = (
                f"{coverage.token_coverage:.1f}% of words, {coverage.type_coverage:.1f}% of types"
            )
        if text := study.texts.get(name):
            vectors += (
                f"; trained on {text.words:,} words, without {text.lines_left_out:,} lines that "
                "overlap dev or test"
            )
        rows.append(
            [
                name,
                entry.credit or entry.source.location,
                entry.source.licence or ABSENT,
                number(manifest.checks.sentences),
                number(manifest.checks.sentences - manifest.checks.usable),
                number(manifest.test_sentences_in_train),
                vectors,
            ]
        )
    headings = [Text("Treebank"), Text("Source"), Text("Licence"), "Read", "Dropped"]
    caption = "Sentences that are not whole trees are dropped; manifest.json lists each of them."
    return Table("data", "Data", caption, [*headings, "Test also in train", Text("Vectors")], rows)


def tuning(subject: Subject, study: StudyRecords) -> Table:
    rows = []
    for (treebank, model, size), selection in study.selections.items():
        scores = [trial.dev_las for trial in selection.trials.values() if trial.dev_las is not None]
        best = selection.best_values
        rows.append(
            [
                *(subject.treebank(treebank), subject.model(model), str(size)),
                ", ".join(f"{key.removeprefix('training.')} = {best[key]}" for key in best),
                f"{min(scores):.1f} to {max(scores):.1f}",
                *map(number, (len(selection.trials), len(selection.trials) - len(scores))),
            ]
        )
    headings = [Text("Treebank"), Text("Model"), "Sentences, at most", Text("Chosen"), "Dev LAS"]
    caption = "Each trial has one seed, a quarter of the epochs and half the patience."
    return Table("tuning", "Grid search", caption, [*headings, "Trials", "Diverged"], rows)


def costs(subject: Subject, study: StudyRecords) -> Table:
    rows = []
    for model in subject.models:
        runs = [record for key, record in study.runs.items() if key.model == model]
        if not runs:
            continue
        unfinished = [r for r in runs if 0 < len(r.history) == parser_settings(r.settings).epochs]
        rows.append(
            [
                subject.model(model),
                number(len(runs)),
                number(len(unfinished)),
                number(max(run.parameters for run in runs) / 1e6, 1),
                duration(sum(run.seconds + run.parse_seconds for run in runs)),
                number(max(run.peak_memory_mb or 0 for run in runs) / 1000 or None, 1),
                listed(sorted({f"{run.hardware}, threads: {run.threads}" for run in runs})),
            ]
        )
    headings = [Text("Model"), "Runs", "At epoch limit", "Trained weights (M)", "Time", "Peak GB"]
    caption = (
        "Time, to train and to parse the test set, is summed over runs. Weights and memory are the "
        "largest of any run. A run that reached its epoch limit might have improved further. "
        f"Trials took another {duration(study.trial_seconds)}."
    )
    return Table("costs", "Training cost", caption, [*headings, Text("Hardware")], rows)


def hashes(subject: Subject) -> Table:
    rows = [[name, digest] for name, digest in subject.sources.items()]
    for name, manifest in subject.study.manifests.items() if subject.study else ():
        rows += [[f"{name}: {part}", manifest.parts[part].sha256] for part in PARTS]
        rows += [[f"{name}: source {file}", sha] for file, sha in manifest.source_files.items()]
    return Table("hashes", "Data hashes", "", [Text("File"), Text("SHA-256")], rows)


def beside_published(subject: Subject) -> list[Table]:
    tables = [_scores_beside(subject), _crossovers_beside(subject)]
    return [table for table in tables if table.rows]


def size_differences(study: StudyRecords) -> list[str]:
    published = read_evidence(PUBLISHED_SCORES, PUBLISHED_TREEBANKS).treebanks
    differences = []
    for name in [name for name in study.manifests if name in published.index]:
        ours = [study.manifests[name].parts[part].sentences for part in PARTS]
        theirs = [int(published.loc[name, f"{part}_sentences"]) for part in PARTS]
        if ours != theirs:
            differences.append(
                f"{name} has {listed(map(number, ours))} train, dev and test sentences, where the "
                f"paper's Table 1 has {listed(map(number, theirs))}."
            )
    return differences


def _scores_beside(subject: Subject) -> Table:
    published = read_evidence(PUBLISHED_SCORES, PUBLISHED_TREEBANKS).scores
    ours = subject.findings.means.pivot_table(
        "mean", ["treebank", "train_sentences", "model"], "metric", sort=False
    )
    data = ours.reset_index().merge(
        published[["treebank", "model", "las", "uas"]],
        on=["treebank", "model"],
        suffixes=("", "_published"),
    )
    rows = []
    for row in data.to_dict("records"):
        cells = [subject.treebank(row["treebank"]), subject.model(row["model"])]
        for metric in ("las", "uas"):
            rerun, theirs = row[metric], row[f"{metric}_published"]
            cells += [number(rerun, 2), number(theirs, 2), number(rerun - theirs, 2, signed=True)]
        rows.append(cells)
    headings = [f"{m} {kind}" for m in ("LAS", "UAS") for kind in ("rerun", "published", "gap")]
    return Table(
        "beside_published",
        "The rerun beside the published scores",
        "The test sentences differ, so small gaps are expected.",
        [Text("Treebank"), Text("Model"), *headings],
        rows,
        data,
    )


def _crossovers_beside(subject: Subject) -> Table:
    published = pd.read_csv(PUBLISHED_SCALING).set_index(["model", "metric"])
    rows = []
    for trend in subject.findings.trends:
        key = (trend.contrast.rival, trend.contrast.metric)
        if key in published.index and trend.line is not None:
            rows.append(
                [
                    *(subject.model(key[0]), key[1].upper()),
                    *(number(trend.line[1], 3), number(published.loc[key, "slope"], 3)),
                    *(number(trend.crossover.size), number(published.loc[key, "crossover"])),
                ]
            )
    headings = [
        f"{what} {kind}" for what in ("Slope", "Crossover") for kind in ("rerun", "published")
    ]
    return Table(
        "crossovers_beside_published",
        "The rerun beside the published fits",
        "The published fits count French as 13,074 sentences.",
        [Text("Model"), Text("Metric"), *headings],
        rows,
    )
