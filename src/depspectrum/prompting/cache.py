"""Every reply is kept as it comes, so that no prompt is paid for twice."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from filelock import FileLock

from depspectrum.hashes import digest
from depspectrum.prompting.prompt import Conversation
from depspectrum.records import Reply

log = logging.getLogger(__name__)

Keep = Callable[[int, Reply], None]


class Speaker(Protocol):
    @property
    def identity(self) -> object:
        """All that decides a reply beside its prompt, as JSON values."""

    @property
    def version_1_identity(self) -> object:
        """What its replies were first kept under."""

    def reply(self, conversations: Sequence[Conversation], keep: Keep) -> None:
        """Calls `keep` with each one's index and reply, in any order and from any thread."""


def reply_file(folder: Path, identity: object, conversation: Conversation) -> Path:
    name = digest([identity, conversation])
    return folder / name[:2] / f"{name}.json"


def replies_to(
    conversations: Sequence[Conversation], speaker: Speaker, folder: Path
) -> list[Reply]:
    identity = speaker.identity
    files = [reply_file(folder, identity, each) for each in conversations]
    # Without examples every seed sends the same prompts: one job asks, and the others wait for it.
    with FileLock(folder / "locks" / digest([file.name for file in files])[:3]):
        waiting, earlier_identity = {}, speaker.version_1_identity
        for file, conversation in zip(files, conversations, strict=True):
            if file.exists():
                continue
            if (earlier := reply_file(folder, earlier_identity, conversation)).exists():
                Reply.read(earlier).write(file)
            else:
                waiting[file] = conversation
        log.info("%d sentences need %d new replies", len(files), len(waiting))
        if places := list(waiting):
            speaker.reply(list(waiting.values()), lambda index, reply: reply.write(places[index]))
    return [Reply.read(file) for file in files]
