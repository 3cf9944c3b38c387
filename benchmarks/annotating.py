"""A simulated annotator's corrections, with a model that learns and with one trained once.

    python -m benchmarks.annotating path/to/treebanks

The annotator reads from the left, corrects the first wrong cell, and reads again once the rest has
been predicted anew. A head, a label, a tag and a lemma are one correction each. The words are the
treebank's. Each training ends before the next sentence.
"""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import depspectrum
from benchmarks.samples import CHOSEN_ON, Sample
from benchmarks.small_runs import shared_options
from depspectrum.data.formats.conllu import sentence_from_columns, write_sentences
from depspectrum.data.sentences import DEPREL, FORM, HEAD, LEMMA, UPOS, Sentence
from depspectrum.serving.editing.editor import Editor, Place
from depspectrum.serving.editing.session import editing

SENTENCES, FIRST = 400, 50
COLUMNS = (HEAD, DEPREL, UPOS, LEMMA)


def corrections(editor: Editor, place: Place, gold: Sentence) -> Iterator[str]:
    """Makes them, and names the column of each."""
    shown = editor.open(place)
    while True:
        cells = ((n, x, gold.cells(x)[n]) for n in range(len(gold)) for x in COLUMNS)
        wrong = next((x for x in cells if x[2] and shown.cells(x[1])[x[0]] != x[2]), None)
        if not wrong:
            editor.accept(place)
            return
        word, column, value = wrong
        if column == HEAD:
            shown = editor.set_head(place, word + 1, int(value))
        else:
            shown = editor.set_cell(place, word + 1, column, value)
        yield column


def annotated(gold: Sequence[Sentence], folder: Path, model: Path | None) -> list[list[str]]:
    """With a model, that one stays in use."""
    bare = (sentence_from_columns({FORM: each.forms}, "", 1) for each in gold)
    write_sentences(text := folder / "text.conllu", bare)
    with editing([text], model=model) as editor:
        if model:
            editor.learning.train_if_due = lambda accepted: None
        editor.refresh()
        found = []
        for (place, _), sentence in zip(list(editor.places()), gold, strict=True):
            editor.learning.wait()
            found.append(list(corrections(editor, place, sentence)))
        rounds = editor.learning.rounds
        assert not editor.learning.trouble, editor.learning.trouble
        if rounds:
            print(f"{sum(x.took_over for x in rounds)} of {len(rounds)} new models took over")
    return found


def main() -> None:
    given = shared_options(__doc__).parse_args()
    print("| Treebank | Model | Sentences | Corrections a hundred words | Of heads and labels |")
    for name in given.treebanks or CHOSEN_ON:
        gold = Sample.shuffled(given.folder / name).pool[:SENTENCES]
        with tempfile.TemporaryDirectory() as scratch:
            learning = annotated(gold, Path(scratch, "learning"), None)
            files = Path(scratch, "learning/text.annotated/text.conllu")
            first = files.read_text(encoding="utf-8").split("\n\n")[:FIRST]
            (train := Path(scratch, "first.conllu")).write_text("\n\n".join([*first, ""]), "utf-8")
            model = Path(scratch, "model")
            depspectrum.train("annotator_small", train, None, model, calibration=False)
            once = learning[:FIRST] + annotated(gold[FIRST:], Path(scratch, "once"), model)
        for start, end in ((0, FIRST), (FIRST, SENTENCES), (SENTENCES - 100, SENTENCES)):
            for label, found in {"learning": learning, "trained once": once}.items():
                made = [column for each in found[start:end] for column in each]
                counts = len(made), made.count(HEAD) + made.count(DEPREL)
                shares = (f"{100 * x / sum(map(len, gold[start:end])):.1f}" for x in counts)
                print(
                    f"| {name}", label, f"{start + 1} to {end}", *shares, "", sep=" | ", flush=True
                )


if __name__ == "__main__":
    main()
