"""What the page of `annotate` may ask for. A sentence is named by its file's number and its id."""

from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import FastAPI, Response
from pydantic import BaseModel, Field

from depspectrum.common.errors import InputError
from depspectrum.common.wording import metric_label
from depspectrum.data.sentences import DEPREL, HEAD, UPOS, Sentence
from depspectrum.serving.editing import review
from depspectrum.serving.editing.editor import Cut, Editor, Place, UnsoundError
from depspectrum.serving.server import app_with_page
from depspectrum.serving.views import CELLS, view_of

_LISTED_CHARACTERS = 60
_POINTS, _FEWEST_A_POINT = 20, 5  # of the chart, and sentences in each
_STALE = "This sentence has changed since you opened it. Here it is as it stands."

Json = dict[str, Any]


class Named(BaseModel):
    file: int
    name: str


class Change(Named):
    action: Literal["set", "note", "accept"] | Cut
    version: str  # of the sentence that the person saw
    forms: list[str]
    word: int = 1
    column: str = ""
    value: Annotated[str, Field(max_length=2000, pattern=r"^[^\x00-\x08\x0e-\x1f]*$")] = ""


class EditorApp:
    """Its calls are coroutines that never wait, so they run one at a time."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor

    def app(self) -> FastAPI:
        app = app_with_page("annotate.html")
        for call in (self.status, self.sentences, self.choices, self.export):
            app.get(f"/api/{call.__name__}")(call)
        for action in (self.open, self.change, self.undo):
            app.post(f"/api/{action.__name__}", response_model=None)(action)
        return app

    async def status(self) -> Json:
        self.editor.refresh()
        editor, learning = self.editor, self.editor.learning
        last = learning.rounds[-1] if learning.rounds else None
        return {
            "revision": editor.revision,
            "generation": learning.generation,
            "done": len(editor.done),
            "total": sum(len(sheet.sentences) for sheet in editor.sheets),
            "model": "loading" if learning.is_loading else "ready" if learning.parser else "none",
            "training": learning.is_training,
            "nextRound": learning.next_round_at,
            "lastRound": last and last.model_dump() | {"tookOver": last.took_over},
            "metric": metric_label(editor.task.main_metric.name),
            "trouble": learning.trouble,
            "effort": self._effort(),
        }

    async def sentences(self) -> Json:
        editor = self.editor
        listed = [
            (
                *place,
                (x.text or "")[:_LISTED_CHARACTERS],
                place in editor.done,
                bool(x.comment(review.NOTE)),
            )
            for place, x in editor.places()
        ]
        sources = ((x.path, editor.folder.source_of(x.path.name)) for x in editor.sheets)
        return {
            "revision": editor.revision,
            "folder": editor.folder.path.resolve().name,
            "files": [
                {"name": own.name, "source": source and source.name} for own, source in sources
            ],
            "sentences": listed,
            "next": editor.next_to_do(),
        }

    async def choices(self, column: str) -> list[str]:
        return (
            self.editor.memory.choices(column, self.editor.learning.parser)
            if column in CELLS
            else []
        )

    async def export(self, file: int, conllu: bool = False) -> Response:
        self.editor.refresh()
        if not 0 <= file < len(self.editor.sheets):
            raise InputError("There is no such file.")
        sheet = self.editor.sheets[file]
        name, content = self.editor.folder.exported(
            sheet.path.name, sheet.sentences.values(), conllu
        )
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, '')}"}
        return Response(content, media_type="application/octet-stream", headers=headers)

    async def open(self, named: Named) -> Json:
        self.editor.refresh()
        place = Place(named.file, named.name)
        return self._view(place, self.editor.open(place))

    async def undo(self) -> Json:
        self.editor.refresh()
        place = self.editor.undo()
        return self._view(place, self.editor.open(place))

    async def change(self, change: Change) -> Json:
        """A cell means the same in a newer version with the same words. So does a note."""
        editor, place, word = self.editor, Place(change.file, change.name), change.word
        editor.refresh()
        now = editor.at(place)
        is_current = review.version_of(now) == change.version
        is_same_cell = change.action == "set" and list(now.forms) == change.forms
        if not (is_current or is_same_cell or change.action == "note"):
            return self._view(place, editor.open(place)) | {"refusal": _STALE}
        match change.action:
            case "set" if change.column == HEAD and change.value.isdecimal():
                return self._view(place, editor.set_head(place, word, int(change.value)))
            case "set" if change.column in CELLS:
                return self._view(place, editor.set_cell(place, word, change.column, change.value))
            case "set":
                raise InputError("There is no such cell.")
            case "note":
                return self._view(place, editor.set_note(place, change.value))
            case "accept":
                return self._accepted(place)
        return self._view(place, editor.cut(place, change.action, word, change.value))

    def _accepted(self, place: Place) -> Json:
        try:
            following = self.editor.accept(place)
        except UnsoundError as error:
            view = self._view(place, self.editor.open(place))
            return view | {"refusal": f"Not accepted: {error}.", "fault": error.word}
        place = following or place
        return self._view(place, self.editor.open(place)) | {"finished": following is None}

    def _view(self, place: Place, sentence: Sentence) -> Json:
        editor = self.editor
        return view_of(sentence, editor.task, review.own_cells(sentence)) | {
            "file": place.file,
            "name": place.name,
            "version": review.version_of(sentence),
            "generation": editor.learning.generation,
            "done": review.is_done(sentence),
            "note": sentence.comment(review.NOTE) or "",
            "malformed": "".join(f"Line {n}: {fault}" for n, fault in sentence.malformed[:1]),
            "columns": [x for x in CELLS if editor.memory.uses[x] or any(sentence.cells(x))],
            "choices": {
                x: editor.memory.choices(x, editor.learning.parser) for x in (DEPREL, UPOS)
            },
        }

    def _effort(self) -> list[tuple[int, float]]:
        """After so many accepted sentences, the corrections in a hundred words of the last few."""
        timed = ((review.accepted_at(x), x) for x in self.editor.done.values())
        done = [
            x
            for _, x in sorted((pair for pair in timed if pair[0]), key=lambda pair: pair[0] or "")
        ]
        size = max(_FEWEST_A_POINT, len(done) // _POINTS)
        groups = (
            (end, done[max(0, end - size) : end]) for end in reversed(range(len(done), 0, -size))
        )
        return [
            (end, round(100 * sum(map(review.corrections_in, x)) / sum(map(len, x)), 1))
            for end, x in groups
        ]
