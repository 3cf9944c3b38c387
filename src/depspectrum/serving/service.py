"""What `serve` answers: UDPipe's two calls, and the trees for its own page."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from fastapi import FastAPI, HTTPException, Request
from starlette.concurrency import run_in_threadpool

from depspectrum.common.errors import InputError
from depspectrum.data.checks import check_parsable
from depspectrum.data.sentences import Sentence
from depspectrum.data.tokeniser.tokeniser import Tokeniser
from depspectrum.models.annotating.streaming import annotate_in_chunks
from depspectrum.models.engine import ParseOptions
from depspectrum.models.parser import Parser
from depspectrum.serving.batching import Batcher
from depspectrum.serving.guard import MAX_BODY
from depspectrum.serving.server import app_with_page
from depspectrum.serving.udpipe import Asked, model_named, steps_of
from depspectrum.serving.views import view_of
from depspectrum.tasks.confidence import written

MOST_WAITING, MOST_BYTES_WAITING = 64, 2 * MAX_BODY
_DRAWN_SENTENCES = 200
_MOST_FIELDS = 20
_URLENCODED, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


class Service:
    def __init__(self, parsers: Mapping[str, Parser]) -> None:
        self.parsers, self.batcher = parsers, Batcher()
        self.waiting: list[int] = []  # the size of each request

    def app(self) -> FastAPI:
        app = app_with_page("try.html")
        app.api_route("/models", methods=["GET", "POST"])(self.models)
        app.api_route("/process", methods=["GET", "POST"])(self.process)
        app.post("/trees")(self.trees)
        return app

    async def models(self) -> dict[str, Any]:
        steps = {name: steps_of(parser._settings) for name, parser in self.parsers.items()}
        return {"models": steps, "default_model": next(iter(steps))}

    async def process(self, request: Request) -> dict[str, Any]:
        with self._place_in_the_queue(request):
            name, asked, sentences = await self._annotated(request)
            result = await run_in_threadpool(asked.written, sentences)
        return {"model": name, "acknowledgements": [], "result": result}

    async def trees(self, request: Request) -> dict[str, Any]:
        with self._place_in_the_queue(request):
            name, asked, sentences = await self._annotated(request)
        views = [view_of(each, self.parsers[name]._task) for each in sentences[:_DRAWN_SENTENCES]]
        return {"result": asked.written(sentences), "count": len(sentences), "sentences": views}

    @contextmanager
    def _place_in_the_queue(self, request: Request) -> Iterator[None]:
        """Before its body is read. One of unknown length counts as the longest."""
        unknown = MAX_BODY if "transfer-encoding" in request.headers else len(request.url.query)
        size = int(request.headers.get("content-length", unknown))
        if len(self.waiting) >= MOST_WAITING or sum(self.waiting) + size > MOST_BYTES_WAITING:
            raise HTTPException(503, "The queue is full. Try again soon.", {"Retry-After": "1"})
        self.waiting.append(size)
        try:
            yield
        finally:
            self.waiting.remove(size)

    async def _annotated(self, request: Request) -> tuple[str, Asked, list[Sentence]]:
        fields = await _fields(request)
        name, asked = model_named(fields.get("model", ""), list(self.parsers)), Asked.of(fields)
        parser = self.parsers[name]
        given = await run_in_threadpool(_checked, asked, parser)
        if not (given and (asked.tags or asked.parses)):
            return name, asked, given
        confidence = asked.confidence and bool(parser._calibrations)
        annotate = partial(_annotate, parser, confidence)
        parsed = await asyncio.wrap_future(self.batcher.submit((name, confidence), annotate, given))
        as_asked = map(partial(asked.without_other_steps, parser._task), given, parsed)
        return name, asked, await run_in_threadpool(list, as_asked)


async def _fields(request: Request) -> dict[str, str]:
    kind = request.headers.get("content-type", _URLENCODED).lower()
    if request.method == "POST" and not kind.startswith((_URLENCODED, _MULTIPART)):
        raise InputError(f"Send the parameters as {_URLENCODED} or {_MULTIPART}.")
    try:
        fields = _unquoted(request.scope["query_string"])
        if not kind.startswith(_MULTIPART):
            return fields | _unquoted(await request.body())
        limits = {"max_files": _MOST_FIELDS, "max_fields": _MOST_FIELDS, "max_part_size": MAX_BODY}
        async with request.form(**limits) as form:
            for name, x in form.items():
                fields[name] = x if isinstance(x, str) else (await x.read()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("The parameters are not text in UTF-8.") from None
    return fields


def _unquoted(encoded: bytes) -> dict[str, str]:
    """Starlette would read as Latin-1 the letters that curl leaves unescaped."""
    if encoded.count(b"&") >= _MOST_FIELDS:
        raise InputError("There are too many parameters. Write & in the data as %26.")
    return dict(parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict"))


def _checked(asked: Asked, parser: Parser) -> list[Sentence]:
    sentences = asked.sentences(parser._tokeniser or Tokeniser())
    if asked.tags or asked.parses:
        check_parsable(sentences, "data", parser._settings.inputs)
    return sentences


def _annotate(parser: Parser, confidence: bool, sentences: Sequence[Sentence]) -> list[Sentence]:
    """As `parse --replace` does, without its notes on the input."""
    calibrations = parser._calibrations
    parsed = annotate_in_chunks(
        parser._engine, sentences, ParseOptions(confidence=confidence), calibrations
    )
    return [written(each, calibrations if confidence else ()) for each in parsed]
