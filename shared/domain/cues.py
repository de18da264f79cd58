"""Finding phrases in captions, however the captioner spelled, split or repeated them."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from itertools import accumulate, product
from typing import NamedTuple

from anyascii import anyascii

from shared.domain.spans import Span
from shared.domain.time import SECOND, Instant

# Across a longer pause a phrase does not go on, and the same words are said anew.
LONGEST_PAUSE = 10 * SECOND
MOST_WORDS_ON_SCREEN = 64
ALIKE = 0.75  # the share of its letters that a misspelt word keeps
SEAM_REACH = 6 * SECOND  # how far from a seam the captions that it cut through may begin

_LINE_BREAK = re.compile(r"\\[Nn]|<br\s*/?>", re.IGNORECASE)
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|\{\\[^{}]*\}")
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese mark no word ends
_WORD = re.compile(rf"(?=\w)[{_UNSPACED}]|[^\W_{_UNSPACED}]+")

Caption = tuple[Span, str]


class Wording(IntEnum):
    """How much of the phrase the captions have."""

    ONE_END = 0  # a seam took the other, so another phrase may have been said
    FLAWED = 1  # a word is misspelt, or the middle was lost at a seam
    EXACT = 2


class Mention(NamedTuple):
    at: Instant  # the start of the caption in which the phrase begins
    phrase: str
    wording: Wording = Wording.EXACT


class _Passage(NamedTuple):
    """Words said without a long pause, each once, and when each first showed."""

    words: list[str]
    times: list[Instant]


def words(text: str) -> list[str]:
    """The words of a text in lower-case ASCII. A phrase that has none can never be found."""
    found = _WORD.findall(unicodedata.normalize("NFKC", html.unescape(text)))
    return [plain for word in found if (plain := anyascii(word).lower())]


def mentions(
    phrases: Sequence[str], captions: Iterable[Caption], seams: Sequence[Instant] = ()
) -> list[Mention]:
    """Each time that one of the phrases is said, in order. At `seams` a recording stops or starts again."""
    found: set[Mention] = set()
    for passage, phrase in product(_passages(captions), phrases):
        wanted = words(phrase)
        whole = set(_occurrences("".join(wanted), passage))
        found.update(Mention(at, phrase) for at in whole)
        found.update(
            Mention(at, phrase, Wording.FLAWED) for at in _misspellings(wanted, passage) if at not in whole
        )
        for seam in seams:
            intact = any(abs(at - seam) <= SEAM_REACH for at in whole)
            if not intact and (remains := _remains(phrase, passage, seam)):
                found.add(remains)
    return sorted(found)


def _misspellings(wanted: list[str], passage: _Passage) -> Iterator[Instant]:
    """Where a phrase of four words or more has one of them slightly wrong, as live captions often do."""
    if len(wanted) < 4:
        return
    for index in range(len(passage.words) - len(wanted) + 1):
        said = passage.words[index : index + len(wanted)]
        if said[0] == wanted[0] or said[1] == wanted[1]:
            wrong = [(one, other) for one, other in zip(said, wanted, strict=True) if one != other]
            if len(wrong) == 1 and _is_misspelling(*wrong[0]):
                yield passage.times[index]


def _is_misspelling(said: str, wanted: str) -> bool:
    """A longer word that holds the wanted one, such as `newsroom`, is another word."""
    return wanted not in said and SequenceMatcher(None, said, wanted).ratio() >= ALIKE


def _remains(phrase: str, passage: _Passage, seam: Instant) -> Mention | None:
    """Where a phrase's first and last words stand around a seam, if they make more than half of it."""
    (said, times), wanted = passage, words(phrase)
    sizes = range(1, len(wanted) + 1)
    first, last = bisect_left(times, seam - SEAM_REACH), bisect_right(times, seam + SEAM_REACH)
    # Words are lost between two captions, never inside one.
    edges = {edge(times, at) for at in set(times[first:last]) for edge in (bisect_left, bisect_right)}
    for cut in sorted(edges):
        head = max((size for size in sizes if said[max(0, cut - size) : cut] == wanted[:size]), default=0)
        tail = max((size for size in sizes if said[cut : cut + size] == wanted[-size:]), default=0)
        if 2 * (head + tail) > len(wanted):
            broken = Wording.FLAWED if head and tail else Wording.ONE_END
            # Recordings that overlap repeat some words, and lose none.
            return Mention(times[cut - head], phrase, Wording.EXACT if head + tail >= len(wanted) else broken)
    return None


def _occurrences(letters: str, passage: _Passage) -> Iterator[Instant]:
    """Spaces count only at the phrase's two ends, so that `U.S.` is `US` and `week-end` is `weekend`."""
    said = "".join(passage.words)
    if not letters or letters not in said:
        return
    edges = {offset: index for index, offset in enumerate(accumulate(map(len, passage.words), initial=0))}
    for match in re.finditer(f"(?={re.escape(letters)})", said):
        if match.start() in edges and match.start() + len(letters) in edges:
            yield passage.times[edges[match.start()]]


def _passages(captions: Iterable[Caption]) -> Iterator[_Passage]:
    passage, shown_until = _Passage([], []), 0
    screen: list[list[str]] = []
    for span, text in sorted(captions, key=lambda caption: caption[0].start):
        if not (lines := _lines(text)):
            continue
        if screen and span.start - shown_until > LONGEST_PAUSE:
            yield passage
            passage, screen = _Passage([], []), []
        shown = [word for line in lines for word in line]
        if repeated := _carried_over(screen, shown):
            passage.words[-1] = shown[repeated - 1]  # it may have been half typed
        passage.words.extend(shown[repeated:])
        passage.times.extend([span.start] * (len(shown) - repeated))
        screen, shown_until = lines, span.end
    yield passage


def _lines(text: str) -> list[list[str]]:
    plain = _MARKUP.sub("", _LINE_BREAK.sub("\n", text))
    return [found for line in plain.splitlines() if (found := words(line))]


def _carried_over(screen: list[list[str]], shown: list[str]) -> int:
    """How many words at the start of a caption only repeat the end of the one before, as roll-up does."""
    before = [word for line in screen for word in line]
    for count in range(min(len(before), len(shown), MOST_WORDS_ON_SCREEN), 0, -1):
        if before[-count:-1] == shown[: count - 1] and shown[count - 1].startswith(before[-1]):
            # One shared word is chance, unless it had a line to itself.
            return count if count > 1 or len(screen[-1]) == 1 else 0
    return 0
