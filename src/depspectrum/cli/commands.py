"""The commands that people type."""

import json
import logging
import shutil
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, cast

import typer
from typer import Argument, Option
from typer.core import TyperCommand

import depspectrum
from depspectrum.api import Device, RootCount, Rule
from depspectrum.common.errors import InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Force = Annotated[
    bool, Option("--force", help="Replace an output even if you made it or changed it.")
]
ConfigFile = Annotated[Path | None, Option(help="Your settings and catalogue entries, as YAML.")]
StudyName = Annotated[str | None, Option(help="By default, the configured one.")]
Gold = Annotated[Path, Argument(help="The gold annotation.")]
Treebank = Annotated[
    list[Path],
    Argument(help="CoNLL-U, interlinear text, word-a-line files, JSON graphs, folders or exports."),
]
TaskName = Annotated[
    str | None,
    Option(help="parsing, entities, tagging, graphs or glossing. By default, the format decides."),
]
LabelColumn = Annotated[
    int | None, Option(min=1, help="Which column of entity labels to read. By default the first.")
]
Tiers = Annotated[
    list[str] | None,
    Option(
        "--tier",
        metavar="[ROLE=]NAME",
        help="The tier, marker or column of the text, or as in glosses=ge of the words, morphemes, "
        "glosses, tags, lemmas, translation or id. Repeatable.",
    ),
]
Raw = Annotated[
    bool, Option("--raw", help="Running text: let the model find its words and sentences.")
]
Lines = Annotated[
    bool, Option("--lines", help="As --raw, and a line break always ends a sentence.")
]
TextColumn = Annotated[str | None, Option(help="The heading of a table's column of sentences.")]
Port = Annotated[
    int | None, Option(min=0, max=65535, help="By default, the first free one from 8001.")
]
Host = Annotated[str, Option(help="The address to listen on. The default is this machine alone.")]
RootsOption = Annotated[
    RootCount, Option(help="How many words of a sentence may hang from the root.")
]
Scoring = Annotated[
    Rule,
    Option(
        help="For trees, supar skips punctuation, ud cuts labels at a colon, and strict does "
        "neither. For entities the default is conll, and under strict I- cannot begin one."
    ),
]
Texts = Annotated[
    list[Path] | None, Option("--text", help="Unannotated text in the same language. Repeatable.")
]
Trusted = Annotated[
    bool, Option("--trusted", help="Let it run its plug-in or command, or call its endpoint.")
]
Trees = Annotated[
    list[str] | None,
    Option(metavar="USER", help="A user of an export whose trees to prefer, or to trust."),
]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(depspectrum.__version__)
        raise typer.Exit


@app.callback()
def about(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
    plugin: Annotated[
        list[Path] | None,
        Option(help="A plug-in, for a command that has no --configfile. Repeatable."),
    ] = None,
) -> None:
    """Which dependency parser to use for the data you have, and how sure that answer is."""
    if plugin:
        from depspectrum.config import plugins

        plugins.load(plugin)


class _Verbatim(TyperCommand):
    """Hands on every argument. Click's own way to do so swallows `--`."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        if {"--help", "-h"} & set(arguments):
            return super().parse_args(context, ["--help"])
        context.args = arguments
        return []


@app.command(cls=_Verbatim, options_metavar="[TARGET]... [SNAKEMAKE OPTIONS]")
def run(context: typer.Context) -> None:
    """Run the workflow in this folder, such as with `--configfile mine.yaml --cores 4`.

    Every argument goes to Snakemake. With no target, it runs the configured study to its report.
    `-n` lists the jobs and runs none, `--profile slurm` runs them on a cluster, `-p` shows
    Snakemake's own account of each job, and `--snakemake-help` lists all the options.
    """
    from depspectrum.study.workflow.launcher import run_workflow

    run_workflow(["--help" if each == "--snakemake-help" else each for each in context.args])


@app.command()
def plan(
    study: StudyName = None,
    configfile: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Show a study's jobs and why each will run, and its downloads, disk and time."""
    from depspectrum.config.configuration import load_configuration
    from depspectrum.config.yaml_files import read_files
    from depspectrum.reports.plan_text import plan_as_json, plan_as_text

    configuration = load_configuration(read_files([configfile] if configfile else []))
    describe = plan_as_json if as_json else plan_as_text
    print(describe(configuration, study or configuration.chosen_study()))


@app.command()
def check(
    files: Treebank,
    trees: Trees = None,
    roots: RootsOption = "one",
    unreviewed: Annotated[
        bool, Option("--unreviewed", help="List the trees that may be a parser's.")
    ] = False,
    model: Annotated[
        Path | None, Option(help="A model folder: name the characters that it never saw.")
    ] = None,
    task: TaskName = None,
    label_column: LabelColumn = None,
    tiers: Tiers = None,
    as_json: AsJson = False,
) -> None:
    """List the errors in annotated data. Exits with 1 if any annotation is invalid or partial."""
    from depspectrum.data.checks import flaws_in_words, unreviewed_notice

    result = depspectrum.check(
        *files,
        trees=trees or (),
        roots=roots,
        unreviewed=unreviewed,
        model=model,
        task=task,
        label_column=label_column,
        tiers=tiers or (),
    )
    lines = [*result.problems, f"{result.usable} of {result.sentences} sentences are usable"]
    if result.partial:
        lines.append(f"{result.partial} more are partially annotated, and can be trained on too")
    if flaws := flaws_in_words(result):
        lines.append(flaws)
    if result.unreviewed:
        lines.append(unreviewed_notice(result.unreviewed))
    print(json.dumps(result.model_dump()) if as_json else "\n".join(map(str, lines)))
    if not result.usable or any(problem.severity == "error" for problem in result.problems):
        raise typer.Exit(1)


@app.command()
def advise(
    files: Treebank,
    out: Annotated[Path, Option(help="The folder for the report and the recommended model.")],
    models: Annotated[
        list[str] | None,
        Option("--model", help="A model to try in place of the usual ones. Repeatable."),
    ] = None,
    trees: Trees = None,
    cores: Annotated[int | None, Option(min=1, help="By default all, up to 4.")] = None,
    configfile: ConfigFile = None,
    roots: RootsOption = "one",
    task: TaskName = None,
    label_column: LabelColumn = None,
    tiers: Tiers = None,
    update: Annotated[
        bool,
        Option("--update", help="Score the last model on the new sentences, and train only it."),
    ] = False,
    text: Texts = None,
    minutes: Annotated[float | None, Option(help="About how long it may take.")] = None,
    force: Force = False,
) -> None:
    """Find the model for a small data set. Repeat an interrupted command to resume it."""
    advised = depspectrum.advise(
        *files,
        out=out,
        models=models or (),
        trees=trees or (),
        cores=cores,
        configfile=configfile,
        roots=roots,
        task=task,
        label_column=label_column,
        tiers=tiers or (),
        update=update,
        text=text or (),
        minutes=minutes,
        force=force,
    )
    print(f"{advised.headline}\nReport: {advised.page}\nModel: {advised.model}")


@app.command()
def train(
    train: Annotated[Path, Option(help="What to learn from: a file, a folder or an export.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    dev: Annotated[
        Path | None, Option(help="A dev set, for early stopping. Without it, every epoch is run.")
    ] = None,
    model: Annotated[str | None, Argument(help="Such as annotator or entities_small.")] = None,
    start_from: Annotated[
        Path | None, Option("--from", help="A model folder to start from, such as a related one's.")
    ] = None,
    partial: Annotated[
        Literal["drop", "mask"],
        Option(help="Skip partially annotated trees, or learn from what they have."),
    ] = "drop",
    trees: Trees = None,
    seed: Annotated[int, Option(help="Decides every random choice.")] = 1,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Such as training.epochs=3.")
    ] = None,
    vectors: Annotated[Path | None, Option(help="Static vectors, as text or binary.")] = None,
    device: Annotated[Device | None, Option(help="By default, a GPU if there is one.")] = None,
    configfile: ConfigFile = None,
    roots: RootsOption = "one",
    text: Texts = None,
    label_column: LabelColumn = None,
    tiers: Tiers = None,
    lexicon: Annotated[
        Path | None, Option(help="Further morphemes for glosser: LIFT, Toolbox or a table.")
    ] = None,
    calibration: Annotated[
        bool, Option(help="Without --dev, cross-validate so that it can give confidences.")
    ] = True,
    language: Annotated[
        str | None, Option(help="The language's name, for the model's card.")
    ] = None,
    trusted: Trusted = False,
    force: Force = False,
) -> None:
    """Train one model. Repeat an interrupted command to resume it."""
    depspectrum.train(
        model,
        train,
        dev,
        out,
        seed=seed,
        settings=dict(map(_setting, changes or ())),
        vectors=vectors,
        device=device,
        configfile=configfile,
        start_from=start_from,
        partial=partial,
        trees=trees or (),
        roots=roots,
        text=text or (),
        label_column=label_column,
        tiers=tiers or (),
        lexicon=lexicon,
        calibration=calibration,
        language=language,
        trusted=trusted,
        force=force,
    )
    print(f"Model: {out}")


@app.command()
def parse(
    model: Annotated[Path, Argument(help="A model folder, or owner/name on the Hugging Face hub.")],
    file: Annotated[
        Path,
        Argument(
            help="CoNLL-U, an export, text, a table, interlinear text, or a folder. "
            "By default, standard input."
        ),
    ] = Path("-"),
    out: Annotated[
        Path | None,
        Option("--out", "-o", help="Its ending chooses the format. By default, standard output."),
    ] = None,
    keep: Annotated[
        bool, Option("--keep", help="Keep existing annotation, even if it is complete.")
    ] = False,
    replace: Annotated[
        bool, Option("--replace", help="Predict everything, even in partially annotated input.")
    ] = False,
    confidence: Annotated[
        bool, Option("--confidence", help="Write each answer's chance of being right in MISC.")
    ] = False,
    rank: Annotated[
        bool, Option("--rank", help="Rank the sentences by uncertainty, highest first.")
    ] = False,
    upload: Annotated[
        bool,
        Option(
            "--upload", help="Prepare it for ArboratorGrew, as --keep, --confidence and --rank do."
        ),
    ] = False,
    raw: Raw = False,
    lines: Lines = False,
    column: TextColumn = None,
    tiers: Tiers = None,
    trees: Trees = None,
    device: Annotated[Device, Option(help="By default, a GPU if there is one.")] = "auto",
    trusted: Trusted = False,
    force: Force = False,
) -> None:
    """Give every sentence of a file its tree, glosses, tags or entities."""
    from depspectrum.models.annotating.destination import Destination
    from depspectrum.models.annotating.documents import Reading
    from depspectrum.models.annotating.request import Asked, ParseRequest
    from depspectrum.models.folder import stored_settings, stored_tokeniser
    from depspectrum.models.hub import model_folder
    from depspectrum.storage.files import scratch_folder
    from depspectrum.storage.outputs import Outputs
    from depspectrum.storage.paths import ModelFolder
    from depspectrum.storage.records import ModelRecord

    model = model_folder(model)
    settings, roots = (
        stored_settings(model, trusted),
        ModelRecord.read(ModelFolder(model).record).roots,
    )
    reading = Reading(stored_tokeniser(model), raw, lines, column, tiers or ())
    with scratch_folder() as folder:
        parsed, asked = (
            out or folder / "parsed.conll",
            Asked(keep, replace, confidence, rank, upload),
        )
        outputs = (
            Outputs.among_users_files(out, "parse", force) if out else Outputs.in_scratch(folder)
        )
        file = _standard_input(folder) if file == Path("-") else file
        # Loading a model takes seconds, and a refusal should not wait for it.
        request = ParseRequest.checked(
            file, settings, roots, asked, trees or (), reading, Destination(parsed, outputs)
        )
        depspectrum.load(model, device=device, trusted=trusted)._fulfil(request)
        if not out:
            with parsed.open("rb") as text:
                shutil.copyfileobj(text, sys.stdout.buffer)


@app.command()
def annotate(
    files: Annotated[
        list[Path], Argument(help="Anything that parse reads, or the folder of earlier work.")
    ],
    model: Annotated[
        Path | None,
        Option(help="A model folder to start from. Without one, it starts from nothing."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(help="The folder for your work. By default, NAME.annotated beside the file."),
    ] = None,
    port: Port = None,
    host: Host = "127.0.0.1",
    browser: Annotated[bool, Option(help="Open the page.")] = True,
    raw: Raw = False,
    lines: Lines = False,
    column: TextColumn = None,
    tiers: Tiers = None,
    trees: Trees = None,
    trusted: Trusted = False,
) -> None:
    """Correct trees in the browser while the model learns. Repeat the command to go on."""
    depspectrum.annotate(
        *files,
        model=model,
        out=out,
        port=port,
        host=host,
        browser=browser,
        raw=raw,
        lines=lines,
        column=column,
        tiers=tiers or (),
        trees=trees or (),
        trusted=trusted,
    )


@app.command()
def serve(
    models: Annotated[list[Path], Argument(help="Model folders, or owner/name on the hub.")],
    port: Port = None,
    host: Host = "127.0.0.1",
    device: Annotated[Device, Option(help="By default, a GPU if there is one.")] = "auto",
    trusted: Trusted = False,
) -> None:
    """Answer UDPipe's REST protocol, and serve a page to try text on."""
    depspectrum.serve(*models, port=port, host=host, device=device, trusted=trusted)


@app.command()
def score(
    gold: Gold,
    predicted: Annotated[Path, Argument(help="A model's output for the same text.")],
    scoring: Scoring = "supar",
    tags: Annotated[
        bool, Option("--tags", help="Score UPOS, lemmas, features and glosses too.")
    ] = False,
    errors: Annotated[bool, Option("--errors", help="Add errors by label and arc length.")] = False,
    trees: Annotated[
        list[str] | None,
        Option(metavar="USER", help="As in check; or gold=USER, or predicted=USER, of an export."),
    ] = None,
    task: TaskName = None,
    label_column: LabelColumn = None,
    tiers: Tiers = None,
    as_json: AsJson = False,
) -> None:
    """Score a model's output: attachment scores, accuracy or F1, as percentages."""
    from depspectrum.reports.score_text import score_as_text
    from depspectrum.tasks import task_of_files
    from depspectrum.tasks.columns import SCORE_NAMES

    chosen = task_of_files([gold], task, label_column, tiers or ())
    result = depspectrum.score(
        gold,
        predicted,
        scoring,
        trees=trees or (),
        task=task,
        label_column=label_column,
        tiers=tiers or (),
    )
    left_out = [] if tags else [*chosen.metrics_as("side"), *SCORE_NAMES.values()]
    values = {k: v for k, v in vars(result).items() if v is not None and k not in left_out}
    if tags and "upos" not in values:
        raise InputError(
            f"there is no UPOS tag to score: {gold} has none, or {predicted} only copies them. "
            "Leave out --tags, or use `parse --replace` with a model that predicts tags."
        )
    shown = score_as_text(values, chosen, scoring)
    if errors:
        from depspectrum.reports import error_groups
        from depspectrum.tasks.score_files import read_pairs

        if "words_f1" in values:
            raise InputError(f"`--errors` needs the gold words, and {predicted} has others")
        logging.disable()  # scoring has said it all once
        pairs = read_pairs(gold, predicted, trees or (), chosen)
        outcomes = chosen.tally(pairs, chosen.rule(scoring))
        values |= error_groups.as_json(outcomes, chosen)
        shown += f"\n\n{error_groups.as_text(outcomes, chosen)}"
    print(json.dumps(values) if as_json else shown)


@app.command()
def compare(
    gold: Gold,
    parses: Annotated[list[Path], Argument(help="The baseline's parse, and then its rivals'.")],
    scoring: Scoring = "supar",
    trees: Trees = None,
    task: TaskName = None,
    label_column: LabelColumn = None,
    tiers: Tiers = None,
    as_json: AsJson = False,
) -> None:
    """Test whether one parse of a gold file is better than another."""
    from depspectrum.reports.terminal import comparisons_as_text
    from depspectrum.tasks import task_of_files

    chosen = task_of_files([gold], task, tiers=tiers or ())
    found = depspectrum.compare(
        gold,
        *parses,
        scoring=scoring,
        trees=trees or (),
        task=task,
        label_column=label_column,
        tiers=tiers or (),
    )
    rows = list(map(asdict, found))
    values = {**{metric: rows[0][metric] for metric in found[0].leads}, "comparisons": rows}
    print(json.dumps(values) if as_json else comparisons_as_text(found, chosen.rule(scoring)))


@app.command()
def agree(
    files: Annotated[
        list[Path], Argument(help="An ArboratorGrew export, or a file or folder for each person.")
    ],
    sentences: Annotated[int, Option(min=0, help="How many to list for discussion.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Measure how far annotators of the same sentences agree."""
    from depspectrum.reports.terminal import agreement_as_text

    found = depspectrum.agree(*files)
    print(json.dumps(asdict(found)) if as_json else agreement_as_text(found, sentences))


@app.command()
def analyse(
    scores: Annotated[Path, Argument(help="CSV: treebank, model, las or f1; seed and more.")],
    treebanks: Annotated[Path, Argument(help="CSV: treebank, train_sentences, mattr.")],
    out: Annotated[Path, Option(help="The folder for the report, its tables and its figures.")],
    baseline: Annotated[str | None, Option(help="By default biaffine, or the first model.")] = None,
    covariate: Annotated[
        str, Option(help="Such as word_entropy: a column of TREEBANKS.")
    ] = "mattr",
    counts: Annotated[
        Path | None, Option(help="A study's counts.csv, so that intervals cover test sentences.")
    ] = None,
    force: Force = False,
) -> None:
    """Write the report for a table of scores."""
    report = depspectrum.analyse(
        scores,
        treebanks,
        out,
        baseline=baseline,
        covariate=cast(Any, covariate),
        counts=counts,
        force=force,
    )
    print(f"{report.headline}\nReport: {report.page}")


@app.command()
def export(
    out: Annotated[Path, Option("--out", "-o", help="The folder to write.")],
    study: StudyName = None,
    configfile: ConfigFile = None,
    force: Force = False,
) -> None:
    """Write a study's splits, for a parser that you run yourself."""
    print(*depspectrum.export(out, study=study, configfile=configfile, force=force), sep="\n")


@app.command()
def bundle(
    out: Annotated[Path, Option("--out", "-o", help="The zip file to write.")],
    study: StudyName = None,
    configfile: ConfigFile = None,
    force: Force = False,
) -> None:
    """Write one archive from which anyone can rebuild a study's report."""
    depspectrum.bundle(out, study=study, configfile=configfile, force=force)
    print(f"Bundle: {out}")


@app.command()
def rebuild(
    bundle: Annotated[Path, Argument(help="What `bundle` wrote, zipped or not.")],
    out: Annotated[Path, Option("--out", "-o", help="The folder for the report.")],
    trusted: Trusted = False,
    force: Force = False,
) -> None:
    """Write a bundle's report, without training."""
    report = depspectrum.rebuild(bundle, out, force=force, trusted=trusted)
    print(f"{report.headline}\nReport: {report.page}")


def _standard_input(folder: Path) -> Path:
    """As a file, since the input is checked as a whole before it is parsed."""
    if sys.stdin.isatty():
        raise InputError("name a file to parse, or pipe text into the command")
    with (path := folder / "standard input").open("wb") as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
    return path


def _setting(text: str) -> tuple[str, Any]:
    from depspectrum.config.yaml_files import parse_yaml

    key, equals, value = text.partition("=")
    if not (key.strip() and equals and value.strip()):
        raise InputError(f"--set {text}: write KEY=VALUE, such as training.epochs=3")
    try:
        return key.strip(), parse_yaml(value)
    except ValueError:
        raise InputError(f"--set {text}: the value is not valid YAML. Put it in quotes.") from None
