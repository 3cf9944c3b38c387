"""A model behind an OpenAI-compatible endpoint. The client waits out rate limits, and retries."""

import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from depspectrum.config.language_models import Endpoint
from depspectrum.errors import InputError, needing_extra
from depspectrum.prompting.cache import Keep
from depspectrum.prompting.prompt import Conversation
from depspectrum.records import Reply

log = logging.getLogger(__name__)

_KEPT = "The replies so far are kept, so the same command goes on from here."


@dataclass(frozen=True)
class Remote:
    settings: Endpoint
    max_tokens: int | None

    @property
    def identity(self) -> object:
        return [self.settings.url, self.settings.model, self._options]

    @property
    def _options(self) -> dict[str, Any]:
        """`extra` can change any of them, and leave one out with null."""
        options = {"temperature": 0, "max_completion_tokens": self.max_tokens} | self.settings.extra
        return {name: value for name, value in options.items() if value is not None}

    def key(self) -> str | None:
        if (name := self.settings.key_variable) is None:
            return None
        key = os.environ.get(name, "").strip()
        if not (key and key.isascii() and key.isprintable()):
            raise InputError(f"{self.settings.url} needs a key. Set the variable {name} to it.")
        return key

    def reply(self, conversations: Sequence[Conversation], keep: Keep) -> None:
        with needing_extra("llm"):
            import openai

        settings, key = self.settings, self.key()
        log.info("asking %s at %s", settings.model, settings.url)
        client = openai.OpenAI(
            base_url=settings.url,
            api_key=key or "none",  # or the client would send OPENAI_API_KEY to any address
            max_retries=settings.retries,
            timeout=settings.timeout_seconds,
        )

        def ask(index: int) -> None:
            messages: Any = conversations[index]
            completion = client.chat.completions.create(
                model=settings.model, messages=messages, extra_body=self._options
            )
            keep(index, _reply(completion))

        pool = ThreadPoolExecutor(settings.parallel)
        try:
            for request in as_completed([pool.submit(ask, n) for n in range(len(conversations))]):
                request.result()
        except (openai.OpenAIError, ValueError) as error:
            cause = str(error).replace(key, "[key]") if key else str(error)  # servers repeat it
            if isinstance(error, openai.AuthenticationError):  # or repeat a part of it
                cause = "the key was refused. Check `endpoint.key_variable`, and that variable."
            raise InputError(f"{settings.url}: {shorten(cause, 500)} {_KEPT}") from None
        finally:
            pool.shutdown(cancel_futures=True)  # requests under way are paid for, so they finish
            client.close()


def _reply(completion: Any) -> Reply:
    if not getattr(completion, "choices", None):
        raise ValueError("the answer is not a chat completion. Check `endpoint.url`.")
    choice = completion.choices[0]
    text = getattr(choice.message, "content", None)  # a refusal has none
    storable = text.encode(errors="replace").decode() if isinstance(text, str) else ""
    return Reply(text=storable, cut_off=choice.finish_reason == "length")
