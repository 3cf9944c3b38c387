"""Every reply is kept as it comes, so that no prompt is paid for twice."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from filelock import FileLock

from depspectrum.prompting.prompt import Conversation
from depspectrum.records import Reply

log = logging.getLogger(__name__)

Keep = Callable[[int, Reply], None]


class Speaker(Protocol):
    @property
    def identity(self) -> object:
        """All that decides a reply beside its prompt, as JSON values."""

    def reply(self, conversations: Sequence[Conversation], keep: Keep) -> None:
        """Calls `keep` with each one's index and reply, in any order and from any thread."""


def reply_file(folder: Path, identity: object, conversation: Conversation) -> Path:
    digest = _digest([identity, conversation])
    return folder / digest[:2] / f"{digest}.json"


def replies_to(
    conversations: Sequence[Conversation], speaker: Speaker, folder: Path
) -> list[Reply]:
    identity = speaker.identity
    files = [reply_file(folder, identity, each) for each in conversations]
    # Without examples every seed sends the same prompts: one job asks, and the others wait for it.
    with FileLock(folder / "locks" / _digest([file.name for file in files])[:3]):
        asked = zip(files, conversations, strict=True)
        waiting = {file: conversation for file, conversation in asked if not file.exists()}
        log.info("%d sentences need %d new replies", len(files), len(waiting))
        if places := list(waiting):
            speaker.reply(list(waiting.values()), lambda index, reply: reply.write(places[index]))
    return [Reply.read(file) for file in files]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
