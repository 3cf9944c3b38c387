"""A word's candidate analyses, and what speaks for each in its sentence."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from depspectrum.data.morphemes import UNKNOWN, parts_of
from depspectrum.models.glossing.morphology import Analysis, Composed, Entry, Morpheme, Morphology

Features = dict[str, float]

_WELL_KNOWN = 4  # uses, from which a word gets no new analysis
_REMEMBERED_WORDS = 20_000
_REACH = 4  # words on each side, for agreement


class Candidate(NamedTuple):
    analysis: Analysis
    stems: tuple[str, ...]  # their glosses
    affixes: tuple[str, ...]  # likewise
    pattern: str  # its glosses, with * for a stem
    word_class: str
    features: Features  # those that hold in any sentence


class Candidates:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.morphology, self.seen = Morphology(entries), defaultdict[str, list[Entry]](list)
        for entry in entries:
            if entry.uses:
                self.seen[entry.word].append(entry)
        self.of = lru_cache(_REMEMBERED_WORDS)(self._of)

    def _of(self, word: str) -> list[Candidate]:
        """The likeliest come first."""
        seen = sorted(self.seen.get(word, ()), key=lambda entry: -entry.uses)
        total, found = sum(entry.uses for entry in seen), dict[str, Candidate]()
        band = min(total, _WELL_KNOWN)
        for entry in seen:
            uses = sum(each.uses for each in seen if each.glosses == entry.glosses)
            features = {f"seen {band}": 1.0, "share": math.log(uses / total), "once": uses == 1}
            analysis = Analysis(entry.morphemes, entry.glosses)
            parts = entry.parts if entry.pieces else [Morpheme(*analysis)]
            found.setdefault(entry.glosses, self._candidate(analysis, parts, features))
        composed = (
            self.morphology.compose(word)
            if total < _WELL_KNOWN and any(map(str.isalpha, word))
            else []
        )
        composed.sort(key=lambda each: -each.score)
        for path in composed:
            analysis = self.morphology.written(path.parts)
            known = found.setdefault(analysis.glosses, self._candidate(analysis, path.parts, {}))
            if "composed" not in known.features:
                known.features.update(self._of_path(path, composed[0].score, bool(seen)))
        return list(found.values())

    def _of_path(self, path: Composed, best: float, is_seen: bool) -> Features:
        uses = [self.morphology.uses[part] for part in path.parts if part.gloss != UNKNOWN]
        features = {
            "composed": 1.0,
            f"behind {is_seen}": (path.score - best) / 3,
            "new allomorphs": path.new_allomorphs,
            "parts": len(path.parts),
            "rarest": math.log(min(uses, default=1)) / 2,
            f"stems {sum(part in self.morphology.stems for part in path.parts)}": 1,
        }
        for part in path.parts:
            if part.gloss == UNKNOWN:
                features |= {"unknown": 1, f"unknown of {min(len(part.form), 8)}": 1}
            elif part in self.morphology.stems:
                features[f"stem of {min(len(part.form), 6)}"] = 1
        return features

    def _candidate(
        self, analysis: Analysis, parts: Sequence[Morpheme], features: Features
    ) -> Candidate:
        stems = [x for x in parts if x in self.morphology.stems or x.gloss == UNKNOWN]
        pattern = "-".join("*" if x in stems else x.gloss for x in parts)
        affixes = tuple(x.gloss for x in parts if x not in stems)
        word_class = self.morphology.classes.get(stems[0], "") if stems else ""
        glosses = tuple(x.gloss for x in stems)
        return Candidate(analysis, glosses, affixes, pattern, word_class, features)


class Context:
    """A sentence, in which each neighbour is taken to have its likeliest analysis."""

    def __init__(self, words: Sequence[str], translation: str, candidates: Candidates) -> None:
        self.words, self.candidates = words, candidates
        self.translated = sorted(set(words_of(translation)))
        self.beginnings = {word[:4] for word in self.translated}

    def choices(self, place: int) -> list[Candidate]:
        return self.candidates.of(self.words[place])

    def likeliest_glosses(self, place: int) -> str:
        return next((each.analysis.glosses for each in self.choices(place)), "")

    def features(self, place: int) -> Iterator[Features]:
        """Of each candidate of one word."""
        before, after = self._neighbour(place - 1), self._neighbour(place + 1)
        near = [*(f"-1 {x}" for x in before), *(f"+1 {x}" for x in after)]
        near += (f"{n:+} {self._neighbour(place + n)[1]}" for n in (-2, 2))
        near.append(f"to the end {min(len(self.words) - place, 4)}")
        others = range(max(0, place - _REACH), min(len(self.words), place + _REACH + 1))
        firsts = [self.choices(n)[0] for n in others if n != place and self.choices(n)]
        around = sorted({x for each in firsts for x in (*each.stems, *each.affixes)})
        shared = set.intersection(*(set(each.affixes) for each in self.choices(place)))
        for each in self.choices(place):
            names = [f"pattern\t{each.pattern}", f"class\t{each.word_class}\t{each.pattern}"]
            names.append(f"gloss\t{each.analysis.glosses}")
            names += (f"{each.pattern}\t{x}" for x in near)
            names += (f"{stem}\t{x}" for stem in each.stems for x in near)
            wide = []
            for affix in (x for x in each.affixes if x not in shared):
                names += (f"affix {affix}\t{x}" for x in (*near, *each.stems, ""))
                wide += [f"{affix}\tnear {x}" for x in around]
                wide += [f"{affix}\tmeans {x}" for x in self.translated]
            wide += [f"{stem}\tmeans {x}" for stem in each.stems for x in self.translated]
            found = each.features | dict.fromkeys(names, 1.0) | dict.fromkeys(wide, 0.5)
            yield found | self._in_translation(each.stems)

    def _neighbour(self, place: int) -> list[str]:
        if not 0 <= place < len(self.words):
            return ["", ""]
        if not self.choices(place):
            return [self.words[place]] * 2
        first = self.choices(place)[0]
        kind = first.pattern if first.affixes else first.analysis.glosses
        last = parts_of(first.analysis.glosses)[-1]
        return [self.words[place], f"is {kind}", f"ends {last}", f"class {first.word_class}"]

    def _in_translation(self, stems: Iterable[str]) -> Features:
        meant = [word for stem in stems for word in words_of(stem)]
        if not (meant and self.translated):
            return {}
        return {
            "translated": any(word in self.translated for word in meant),
            "nearly translated": any(word[:4] in self.beginnings for word in meant),
            "translatable": 1,
        }


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())
