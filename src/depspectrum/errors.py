"""The one exception that means "mend your input", and help in wording it."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """A mistake that the user can mend. The message names the place, the cause and the mend."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """The message for a name that does not exist, offering the nearest one that does."""
    choices = sorted(valid)
    nearest = get_close_matches(str(name).lower(), choices, n=1, cutoff=0.6)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(choices)}."
    return f"unknown {kind} {name!r}. {hint}"
