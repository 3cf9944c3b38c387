"""Whether the large encoder is worth trying, judged by its vocabulary alone.

A vocabulary that was made for a language spells its words in far fewer pieces than the same words
backwards. That holds in any script, and however long the words are.
"""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from depspectrum.common.wording import number
from depspectrum.config.sources import Source
from depspectrum.data.characters import letters
from depspectrum.data.sentences import Sentence, word_key

log = logging.getLogger(__name__)

USUAL, LARGE = "annotator", "annotator_large"
KNOWN_BELOW = 0.75  # of the pieces that the words take backwards
_MOST_WORDS, _SHORTEST = 3000, 3


@dataclass(frozen=True)
class Verdict:
    is_known: bool
    reason: str


def judged(sentences: Sequence[Sentence], encoder: Source) -> Verdict:
    try:
        vocabulary = _vocabulary_of(encoder)
    except Exception as error:  # the hub's errors share no base class
        log.debug("%s", error)
        return Verdict(False, f"{LARGE} was not tried, since {encoder.location} is out of reach.")
    share = share_of_pieces(sentences, vocabulary)
    seen = f"It spells your words in {share:.0%} of the pieces that it needs for them backwards"
    if share < KNOWN_BELOW:
        cost = f"its download of {number(encoder.megabytes)} MB" if encoder.hub else "loading it"
        return Verdict(
            True,
            f"The large encoder knows your language, or one like it. {seen}, and under "
            f"{KNOWN_BELOW:.0%} is worth {cost} and half again the training time.",
        )
    return Verdict(
        False,
        f"The large encoder does not know your language in this spelling, so it was not fetched. "
        f"{seen}, where a language that it knows needs under {KNOWN_BELOW:.0%}.",
    )


def share_of_pieces(sentences: Sequence[Sentence], vocabulary: Path) -> float:
    """What stands between spaces counts as a word, so that a script without them has long ones."""
    from tokenizers import Tokenizer

    chunks = {word_key(chunk) for sentence in sentences for chunk in sentence.surface.split()}
    words = [x for x in map(letters, sorted(chunks)) if sum(y[0].isalpha() for y in x) >= _SHORTEST]
    words = random.Random(0).sample(words, min(len(words), _MOST_WORDS))
    encode = Tokenizer.from_file(str(vocabulary)).encode
    forwards, backwards = (
        sum(len(encode("".join(word[::step]), add_special_tokens=False)) for word in words)
        for step in (1, -1)
    )
    return forwards / backwards if backwards else 1


def _vocabulary_of(encoder: Source) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    name = "tokenizer.json"
    if encoder.path:
        return (encoder.path / name).resolve(strict=True)
    cached = try_to_load_from_cache(encoder.location, name, revision=encoder.revision)
    if isinstance(cached, str):
        return Path(cached)
    return Path(hf_hub_download(encoder.location, name, revision=encoder.revision))
