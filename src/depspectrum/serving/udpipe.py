"""UDPipe's REST protocol: what a request asks for, and its formats of input and output."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

from depspectrum.common.errors import InputError, unknown
from depspectrum.config.settings import ParserSettings
from depspectrum.data.formats.arborator import trusted
from depspectrum.data.formats.conllu import read_sentences, sentence_from_columns
from depspectrum.data.formats.input_files import InputFile
from depspectrum.data.formats.model_lines import FURTHER
from depspectrum.data.marks import marked, peoples_part
from depspectrum.data.sentences import FORM, UPOS, Sentence, Token
from depspectrum.data.tokeniser.chunks import blank_start
from depspectrum.data.tokeniser.running_text import sentence_of, text_of_tokens
from depspectrum.data.tokeniser.tokeniser import Tokeniser
from depspectrum.tasks import task_of
from depspectrum.tasks.confidence import confidence_key
from depspectrum.tasks.task import Task

_DATA = "data"
_TOKENISER_OPTIONS = ("presegmented", "ranges", "normalized_spaces")
_INPUTS = ("conllu", "horizontal", "vertical")
_OUTPUTS = (*_INPUTS, "plaintext")
_NO_BREAK = "\u00a0"


def steps_of(settings: ParserSettings) -> list[str]:
    has_trees = _has_trees(task_of(settings))
    tags = settings.predicted_columns or not has_trees
    return ["tokenizer", *(["tagger"] if tags else []), *(["parser"] if has_trees else [])]


def model_named(asked: str, names: Sequence[str]) -> str:
    """A beginning that ends before a hyphen will do. With none, it is the first."""
    fitting = (name for name in names if name.startswith(f"{asked}-") or not asked)
    if found := asked if asked in names else next(fitting, None):
        return found
    raise InputError(unknown("model", asked[:100], names))


@dataclass(frozen=True)
class Asked:
    data: str
    tokeniser: frozenset[str] | None  # its options
    tags: bool
    parses: bool
    confidence: bool
    input: str
    output: str
    output_options: frozenset[str]

    @classmethod
    def of(cls, fields: Mapping[str, str]) -> Self:
        """A step is switched on by being there, even if it is empty."""
        if _DATA not in fields:
            raise InputError("The parameter `data` is required.")
        tokeniser = _options(fields["tokenizer"]) if "tokenizer" in fields else None
        given = fields.get("input", "conllu").partition("=")[0] or "conllu"
        output, _, options = (fields.get("output") or "conllu").partition("=")
        checks = [("tokenizer option", name, _TOKENISER_OPTIONS) for name in tokeniser or ()]
        checks += [("input format", given, _INPUTS)] if tokeniser is None else []
        for kind, name, known in (*checks, ("output format", output, _OUTPUTS)):
            if name not in known:
                raise InputError(unknown(kind, name[:100], known))
        if "\0" in fields[_DATA]:
            raise InputError("The data is not text in UTF-8.")
        tags, parses, confidence = (name in fields for name in ("tagger", "parser", "confidence"))
        return cls(
            fields[_DATA], tokeniser, tags, parses, confidence, given, output, _options(options)
        )

    def sentences(self, tokeniser: Tokeniser) -> list[Sentence]:
        if self.tokeniser is None and self.input == "conllu":
            read = read_sentences(InputFile(Path(_DATA), self.data.encode()))
            return [trusted(sentence.in_ten_columns(), ()) for sentence in read]
        found = self._tokenised(tokeniser) if self.tokeniser is not None else self._split()
        return [each.with_comments({"sent_id": str(n)}) for n, each in enumerate(found, start=1)]

    def without_other_steps(self, task: Task, given: Sentence, parsed: Sentence) -> Sentence:
        """The columns of a step that was not asked for stay as they came."""
        if self.tags and self.parses:
            return parsed
        own = peoples_part(given)
        whole = given if self.tags else parsed
        for column in (UPOS, *FURTHER):
            whole = whole.with_cells(column, (parsed if self.tags else given).cells(column))
            if whole.cells(column) != given.cells(column):
                own = own.with_cells(column, [None] * len(own))
        if not self.tags:
            own = own.unannotated(tags_too=False)
        elif self.confidence:
            of_the_task = [] if _has_trees(task) else [task.confidence]
            for key in (*map(confidence_key, (UPOS, *FURTHER)), *of_the_task):
                whole = whole.with_misc(key, parsed.misc(key))
        return marked(whole, own, FURTHER)

    def written(self, sentences: Iterable[Sentence]) -> str:
        match self.output:
            case "horizontal":
                return "".join(
                    " ".join(x.replace(" ", _NO_BREAK) for x in s.forms) + "\n" for s in sentences
                )
            case "vertical":
                return "".join("\n".join(each.forms) + "\n\n" for each in sentences)
            case "plaintext" if "normalized_spaces" in self.output_options:
                return "".join(f"{each.surface}\n" for each in sentences)
            case "plaintext":
                return "".join(map(text_of_tokens, sentences))
        return "".join(map(str, sentences))

    def _tokenised(self, tokeniser: Tokeniser) -> Iterator[Sentence]:
        options, before = self.tokeniser or (), blank_start([self.data])
        groups = tokeniser.sentences(self.data, at_lines=False)
        if "presegmented" in options:
            groups = _by_line(tokeniser.tokens(self.data, at_lines=True))
        reached = len(before)
        for number, tokens in enumerate(groups, start=1):
            ranges = []
            for token in tokens:
                ranges.append(f"TokenRange={reached}:{reached + len(token.form)}")
                reached += len(token.form + token.after)
            if "normalized_spaces" in options:
                tokens, before = [x._replace(after=x.after and " ") for x in tokens], ""
            yield sentence_of(tokens, _DATA, number, before, ranges if "ranges" in options else ())
            before = ""

    def _split(self) -> Iterator[Sentence]:
        text = self.data.removeprefix("\ufeff").replace("\r", "")
        if self.input == "horizontal":
            lines = (re.findall(r"[^ \t]+", line) for line in text.split("\n"))
            groups = [[word.replace(_NO_BREAK, " ") for word in line] for line in lines]
        else:
            blocks = re.split(r"\n[ \t]*\n", text)
            groups = [[line.partition("\t")[0] for line in x.split("\n")] for x in blocks]
        for number, group in enumerate(groups, start=1):
            if words := [word.strip() for word in group if word.strip()]:
                yield sentence_from_columns({FORM: words}, _DATA, number)


def _has_trees(task: Task) -> bool:
    return "heads" in task.answer_columns


def _options(text: str) -> frozenset[str]:
    return frozenset(filter(None, (each.partition("=")[0].strip() for each in text.split(";"))))


def _by_line(tokens: Iterable[Token]) -> Iterator[list[Token]]:
    line: list[Token] = []
    for token in chain(tokens, [None]):
        line += [token] if token else []
        if line and (token is None or "\n" in token.after):
            yield line
            line = []
