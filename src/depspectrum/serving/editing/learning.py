"""The model in use, and when to train its successor."""

import json
import logging
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from depspectrum.common.errors import InputError
from depspectrum.models.opening import open_parser
from depspectrum.models.parser import Parser
from depspectrum.serving.editing.folder import AnnotationFolder, Round

log = logging.getLogger(__name__)

FIRST_ROUND = 10  # accepted sentences
_GROWTH, _FEWEST_MORE, _MOST_MORE = 0.2, 5, 50
_ON_WINDOWS = ("IDLE_PRIORITY_CLASS", "CREATE_NEW_PROCESS_GROUP")
_ROUND = "depspectrum.serving.editing.rounds"


class Learning:
    def __init__(self, folder: AnnotationFolder, trusted: bool, accepted: int) -> None:
        self.folder, self.trusted = folder, trusted
        self.parser: Parser | None = None
        self.generation = 0  # rises whenever another model takes over
        self.rounds, self.trouble = folder.record().rounds, ""
        self.is_loading = folder.model_in_use() is not None
        # A model that was given may know the sentences that were done before.
        self._tried_at = self.rounds[-1].accepted if self.rounds else accepted * self.is_loading
        self._thread: threading.Thread | None = None

    @property
    def is_training(self) -> bool:
        return not self.is_loading and self._thread is not None and self._thread.is_alive()

    @property
    def next_round_at(self) -> int:
        more = min(_MOST_MORE, max(_FEWEST_MORE, round(_GROWTH * self._tried_at)))
        return max(FIRST_ROUND, self._tried_at + more)

    def load(self) -> None:
        """In the background, since importing torch takes longer than opening the page."""
        if self.is_loading and self._thread is None:
            self._thread = threading.Thread(target=self._take_over, daemon=True)
            self._thread.start()

    def train_if_due(self, accepted: int) -> None:
        if accepted >= self.next_round_at and not (self.is_training or self.is_loading):
            self._tried_at = accepted
            self._thread = threading.Thread(target=self._train, daemon=True)
            self._thread.start()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _train(self) -> None:
        reply = _run_gently(self.folder.path, self.trusted)
        if isinstance(reply, str):
            self.trouble = f"The model could not learn: {reply}"
            log.warning("%s", self.trouble)
            return
        self.rounds, self.trouble = [*self.rounds, reply], ""
        self.folder.update(rounds=self.rounds)
        if reply.took_over:
            self._take_over()

    def _take_over(self) -> None:
        try:
            if path := self.folder.model_in_use():
                parser = open_parser(path, "cpu", self.trusted)
                sys.modules["torch"].set_num_threads(1)  # a sentence is too little to share out
                self.parser, self.generation = parser, self.generation + 1
        except (InputError, OSError) as error:
            self.trouble = f"The model could not be opened: {error}"
            log.warning("%s", self.trouble)
        finally:
            self.is_loading = False


def _run_gently(folder: Path, trusted: bool) -> Round | str:
    """At a low priority, so that corrections are answered first. A text says what went wrong."""
    command = [sys.executable, "-m", _ROUND, str(folder), *(["trusted"] if trusted else [])]
    # In a group of its own, Ctrl-C does not reach it. It ends when the server does.
    flags = sum(getattr(subprocess, name, 0) for name in _ON_WINDOWS)
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, creationflags=flags, process_group=0
    ) as process:
        if hasattr(os, "setpriority"):
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, 19)
        assert process.stdout
        lines = process.stdout.read().splitlines()
    if process.returncode or not lines:
        return "its process ended early. The terminal may say why."
    reply = json.loads(lines[-1])
    return reply if isinstance(reply, str) else Round.model_validate(reply)
