"""The card that goes with a model folder, with the Hugging Face hub's front matter."""

import re
from collections.abc import Sequence

import yaml

from depspectrum.common.wording import listed, metric_label, plural, setting_value
from depspectrum.config.families import parser_settings
from depspectrum.config.settings import ParserSettings
from depspectrum.data.about import About
from depspectrum.models.descriptions import inputs_in_words, pretrained_name, training_in_words
from depspectrum.storage.records import DataFile, RunRecord
from depspectrum.storage.sharing import for_sharing
from depspectrum.tasks import task_of

_HUB_LICENCE = re.compile(
    r"cc-by(-sa|-nc|-nc-sa|-nc-nd)?-[34]\.0|cc0-1\.0|apache-2\.0|mit|gpl-[23]\.0|lgpl-lr"
)


def model_card(run: RunRecord, treebank: About, learnt_columns: Sequence[str]) -> str:
    """It has no time or date, so that one seed gives one folder."""
    settings = parser_settings(for_sharing(run.settings))
    task = task_of(settings)
    dev = {
        metric_label(k): v for k, v in (run.best.dev if run.best else {}).items() if v is not None
    }
    scores = listed(f"{score:.2f} {metric}" for metric, score in reversed(dev.items()))
    facts = {
        task.terms.model.capitalize(): settings.description,
        "Language": treebank.language or "not given",
        task.terms.data.capitalize(): treebank.credit or "not given",
        "Its licence": treebank.licence or "not given",
        "Its authors": "; ".join(treebank.authors),
        "Plug-ins": listed(each.name for each in settings.plugins),
        "Their settings": ", ".join(
            f"{key} {setting_value(value)}" for key, value in settings.plugin_settings.items()
        ),
        "Reads": listed(inputs_in_words(settings, run.has_vectors)),
        "Also predicts": listed(learnt_columns),
        "Training set": _size(run.train),
        "Unannotated text": run.text and _size(run.text, "line"),
        "Dev set": _size(run.dev) if run.dev.sentences else "none",
        "Trained": training_in_words([settings]),
        "Seed": str(run.seed) if settings.is_seeded else "",
        "Started from the model with SHA-256": run.started_from,
        "Dev score": f"{scores}, under the {task.rule(settings.DEV_RULE)} rule"
        if run.dev_score is not None
        else "not measured",
        "Hardware": run.hardware,
        "Software": ", ".join(f"{name} {version}" for name, version in run.versions.items()),
    }
    needs = [
        "words (give `--raw` for running text)",
        *([f"its {task.terms.input_tags}"] if settings.inputs.tags == "gold" else []),
    ]
    needs += ["its lemmas"] if settings.inputs.lemmas else []
    needs += ["its morphological features"] if settings.inputs.reads_feats else []
    origins = [f"the {task.terms.data}", *(["the vectors"] if run.has_vectors else [])]
    origins += ["the unannotated text"] if run.text else []
    origins += ["the model that it started from"] if run.started_from else []
    origins += filter(None, [pretrained_name(settings)])
    has_address = settings.prompting and settings.prompting.endpoint
    flag = " --trusted" if settings.RUNS_COMMANDS or has_address or settings.plugins else ""
    kind = "conllu" if task.has_uploads or task.predicts == "glosses" else "txt"
    lines = [
        _front_matter(settings, treebank, dev),
        f"# A {task.terms.title}, made with depspectrum\n",
        *(f"- **{name}:** {_as_text(fact)}" for name, fact in facts.items() if fact),
        "\n`parser.json` has every setting.\n",
        "## Use\n",
        f"It needs {listed(needs)}.\n",
        f"```sh\ndepspectrum parse THIS_FOLDER input.{kind} -o parsed.{kind}{flag}\n```\n",
        "## Limits\n",
        "Expect more errors on another language, genre or spelling than it was trained on."
        + (" A dev score is likely to be higher than one on new text.\n" if dev else "\n"),
        "## Before you share it\n",
        f"Check the terms of {_as_text(listed(origins))}. {_what_it_holds(settings)}",
    ]
    return "\n".join(lines) + "\n"


def _front_matter(settings: ParserSettings, treebank: About, dev: dict[str, float]) -> str:
    """The hub refuses a language or a licence that is not in its own lists."""
    task, licence = task_of(settings), "-".join((treebank.licence or "").lower().split())
    result = {
        "task": {"type": "token-classification", "name": task.name},
        "dataset": {"type": "treebank", "name": treebank.credit or "not given", "split": "dev"},
        "metrics": [{"type": k.lower(), "name": k, "value": round(v, 2)} for k, v in dev.items()],
    }
    values = {
        "library_name": "depspectrum",
        "pipeline_tag": "token-classification",
        "tags": [task.terms.title.replace(" ", "-")],
        "language": [treebank.code] if treebank.code else None,
        "license": licence if _HUB_LICENCE.fullmatch(licence) else None,
        "model-index": [{"name": task.terms.title, "results": [result]}] if dev else None,
    }
    given = {key: value for key, value in values.items() if value}
    return f"---\n{yaml.safe_dump(given, sort_keys=False, allow_unicode=True)}---\n"


def _what_it_holds(settings: ParserSettings) -> str:
    said = (
        "The folder holds sorted lists of the training set's words, with any lemmas and glosses, "
        "and of pairs of words around punctuation. With glosses, it has pairs of a gloss and a "
        "word near it or in its translation. It also has a hash of each training sentence, "
        "by which someone who has a sentence can tell that it was used."
    )
    said += (
        " `plugins/` has its plug-ins' code, and any files that they read."
        if settings.plugins
        else ""
    )
    if settings.RUNS_COMMANDS:
        return (
            f"{said} `outside/` has whatever the train command left, which may be training "
            "sentences, and `parser.json` has the parse command."
        )
    if settings.prompting and (examples := settings.prompting.prompt.examples):
        return (
            f"{said} `examples.conllu` holds {plural(examples, 'whole sentence')} of the training "
            "data's dev set, without their comments."
        )
    return f"{said} It holds no sentence."


def _size(data: DataFile, unit: str = "sentence") -> str:
    counts = f"{plural(data.sentences, unit)}, {plural(data.words, 'word')}"
    return f"{counts}, SHA-256 {data.sha256}"


def _as_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&])", r"\\\1", " ".join(text.split()))
