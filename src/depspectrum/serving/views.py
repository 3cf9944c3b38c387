"""A sentence as the pages draw it."""

import unicodedata
from collections import Counter
from typing import Any

from depspectrum.data.formats.model_lines import FURTHER
from depspectrum.data.sentences import DEPREL, HEAD, MORPHEME_GLOSSES, UPOS, Sentence
from depspectrum.tasks.confidence import confidence_key, head_key
from depspectrum.tasks.task import Task

CELLS = (DEPREL, UPOS, *FURTHER)
_LEAST_SHOWN = 0.01  # chance of a head
_MAIN_COLUMN = {"glosses": MORPHEME_GLOSSES, "tags": UPOS, "entities": "NER"}


def view_of(sentence: Sentence, task: Task, own: Sentence | None = None) -> dict[str, Any]:
    """`own` has the cells that people gave. The others are a model's."""
    cells = {name: sentence.cells(name) for name in (HEAD, *CELLS)}
    given = {name: own.cells(name) if own else [None] * len(sentence) for name in cells}
    keys = {name: confidence_key(name) for name in CELLS}
    keys[_MAIN_COLUMN.get(task.predicts, DEPREL)] = task.confidence
    chances = {name: x for name, key in keys.items() if (x := sentence.confidences.get(key))}
    heads = {n: x for n in range(len(sentence) + 1) if (x := sentence.confidences.get(head_key(n)))}
    words = [
        {
            "form": form,
            "head": sentence.heads[n],
            "cells": {name: cells[name][n] for name in CELLS if cells[name][n]},
            "guessed": [name for name in cells if cells[name][n] and not given[name][n]],
            "chances": {
                name: round(p, 3) for name, x in chances.items() if (p := x[n]) is not None
            },
            "heads": {h: round(p, 3) for h, x in heads.items() if (p := x[n] or 0) >= _LEAST_SHOWN},
        }
        for n, form in enumerate(sentence.forms)
    ]
    directions = Counter(map(unicodedata.bidirectional, "".join(sentence.forms)))
    return {
        "text": sentence.text or sentence.surface,
        "translation": sentence.translation,
        "rightToLeft": directions["R"] + directions["AL"] > directions["L"],
        "words": words,
    }
