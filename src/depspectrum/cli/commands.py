"""The commands that people type."""

import json
import shutil
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, cast

import typer
from typer import Argument, Option

import depspectrum
from depspectrum.api import Device
from depspectrum.errors import InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
ConfigFile = Annotated[
    Path | None, Option(help="Your own settings and catalogue entries, as YAML.")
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
) -> None:
    """Which dependency parser to use for the data you have, and how sure that answer is."""


@app.command(
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def run(context: typer.Context) -> None:
    """Run the workflow in this folder. Arguments go to Snakemake."""
    from depspectrum.cli.launcher import run_workflow

    run_workflow(context.args)


@app.command()
def plan(
    study: Annotated[str | None, Option(help="By default, the configured one.")] = None,
    configfile: ConfigFile = None,
) -> None:
    """Show a study's jobs, downloads, disk and time, before spending them."""
    from depspectrum.config.catalogue import load_configuration, read_files
    from depspectrum.plan import Plan
    from depspectrum.reporting.forecast import forecast

    configuration = load_configuration(read_files([configfile] if configfile else []))
    chosen = Plan.for_study(configuration, study or configuration.chosen_study())
    print(forecast(chosen, configuration.keep_weights))


@app.command()
def check(
    files: Annotated[list[Path], Argument(help="CoNLL-U files, or folders of them.")],
    as_json: AsJson = False,
) -> None:
    """List the sentences that cannot be trained on. Exits with 1 if there are any."""
    result = depspectrum.check(*files)
    if as_json:
        print(json.dumps(result.model_dump()))
    else:
        print(
            *result.problems,
            f"{result.usable} of {result.sentences} sentences are usable",
            sep="\n",
        )
    if result.problems or not result.usable:
        raise typer.Exit(1)


@app.command()
def train(
    model: Annotated[str, Argument(help="Such as biaffine_small or minilm_small.")],
    train: Annotated[Path, Option(help="CoNLL-U to learn from.")],
    dev: Annotated[Path, Option(help="CoNLL-U that decides when to stop.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    seed: int = 1,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Such as training.epochs=3.")
    ] = None,
    vectors: Annotated[Path | None, Option(help="Static vectors as text, or gzip of it.")] = None,
    device: Annotated[Device | None, Option(help="By default, a GPU if there is one.")] = None,
    configfile: ConfigFile = None,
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
    )
    print(f"Model: {out}")


@app.command()
def parse(
    model: Annotated[Path, Argument(help="A model folder.")],
    file: Annotated[Path, Argument(help="CoNLL-U. Only the predicted cells are changed.")],
    out: Annotated[Path | None, Option("--out", "-o", help="By default, standard output.")] = None,
    device: Device = "auto",
) -> None:
    """Give every sentence of a file a tree."""
    parser = depspectrum.load(model, device=device)
    if out:
        parser.parse_file(file, out)
        return
    with tempfile.TemporaryDirectory() as folder:
        parsed = Path(folder) / "parsed.conllu"
        parser.parse_file(file, parsed)
        with parsed.open("rb") as text:
            shutil.copyfileobj(text, sys.stdout.buffer)


@app.command()
def score(
    gold: Path,
    predicted: Path,
    scoring: Annotated[
        Literal["supar", "ud", "strict"],
        Option(
            help="supar leaves out punctuation, ud cuts labels at a colon, strict does neither."
        ),
    ] = "supar",
    tags: Annotated[bool, Option("--tags", help="Score UPOS too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Attachment scores, as percentages."""
    result = depspectrum.score(gold, predicted, scoring)
    shown = f"UAS {result.uas:.2f}  LAS {result.las:.2f}  ({result.words} words, {scoring} rule)"
    values = {key: value for key, value in asdict(result).items() if tags or key != "upos"}
    if tags:
        if result.upos is None:
            raise InputError(f"{gold} has no UPOS tag to score. Leave out --tags.")
        shown = f"UPOS {result.upos:.2f}  {shown}"
    print(json.dumps(values) if as_json else shown)


@app.command()
def analyse(
    scores: Annotated[
        Path, Argument(help="CSV: treebank, model, las, uas; seed, train_sentences.")
    ],
    treebanks: Annotated[Path, Argument(help="CSV: treebank, train_sentences, mattr.")],
    out: Annotated[Path, Option(help="The folder for the report, its tables and its figures.")],
    baseline: Annotated[str | None, Option(help="By default biaffine, or the first model.")] = None,
    covariate: Annotated[
        str, Option(help="Such as word_entropy: a column of TREEBANKS.")
    ] = "mattr",
    counts: Annotated[
        Path | None, Option(help="A study's counts.csv, so that intervals cover test sentences.")
    ] = None,
) -> None:
    """Write the report for a table of scores."""
    report = depspectrum.analyse(
        scores, treebanks, out, baseline=baseline, covariate=cast(Any, covariate), counts=counts
    )
    print(f"{report.headline}\nReport: {report.page}")


def _setting(text: str) -> tuple[str, Any]:
    import yaml

    key, equals, value = text.partition("=")
    if not (key.strip() and equals and value.strip()):
        raise InputError(f"--set {text}: write KEY=VALUE, such as training.epochs=3")
    try:
        return key.strip(), yaml.safe_load(value)
    except yaml.YAMLError:
        raise InputError(f"--set {text}: the value is not valid YAML. Put it in quotes.") from None
