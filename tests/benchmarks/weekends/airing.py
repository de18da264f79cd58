"""What went on air one weekend: the sound, the words, and when the show really began. Times are seconds."""

from dataclasses import dataclass, field

import numpy as np

from tests.benchmarks.weekends.library import RATE, count, levelled

CUE = "This is the Weekend News"
TEASE = "Stay with us for the Weekend News"
USUAL_START = 0.3  # of the latest start that fits the window
WORDS = (  # noqa: SIM905
    "this is the a weekend news tonight game after score weather and with from on we back more par putt "
    "lead storm city says report next week world first half coach now live here that was"
).split()
SECONDS_A_WORD = 0.35

# How often each thing happens
PREEMPTED = 0.15
OVERRUN = 0.7
VOICE_OVER = 0.7
BREAK_REPRISE = 0.5
CUE_MISSPELT = 0.03
PROMO_MUSIC = {"part": 0.5, "whole": 0.25, "other bars": 0.25}
CLOSING_MUSIC = {"none": 0.4, "other bars": 0.25, "part": 0.2, "whole": 0.15}


@dataclass(frozen=True)
class Promos:
    """How a network makes them."""

    music: dict
    speak_cue: float = 0


PROMOS = {
    "theme": Promos(PROMO_MUSIC),
    "excerpts": Promos({"part": 0.75, "other bars": 0.25}),
    "theme-and-cue": Promos(PROMO_MUSIC, speak_cue=0.15),
}


@dataclass
class Airing:
    sound: np.ndarray
    start: float | None = None  # None if the show was pre-empted
    words: list = field(default_factory=list)  # (when, word)
    traits: set = field(default_factory=set)


class Director:
    """Makes the airings of one show, which keeps its theme."""

    def __init__(self, rng, library, window, length, promos=PROMOS["theme"]):
        self.rng, self.library, self.window, self.length, self.promos = rng, library, window, length, promos
        chosen = rng.integers(len(library.tracks))
        self.others = [track for index, track in enumerate(library.tracks) if index != chosen]
        self.track = library.tracks[chosen][count(rng.uniform(0, 4)) :]
        self.theme_seconds = rng.uniform(6, 20)
        self.theme = self.track[: count(self.theme_seconds)]
        self.usual_start = round(USUAL_START * (window - length))

    def direct(self):
        self.airing = Airing(np.zeros(count(self.window), np.float32))
        self._other_programmes()
        if self._chance(PREEMPTED, "pre-empted"):
            self._promos(self.window, least=1)
        else:
            overrun = self._chance(OVERRUN, "overrun")
            start = (
                self.rng.uniform(self.usual_start, self.window - self.length) if overrun else self.usual_start
            )
            self._promos(start, least=0)
            self._show(start)
        self.airing.words.sort()
        return self.airing

    def _other_programmes(self):
        rng, at = self.rng, 0.0
        while at < self.window:
            seconds = rng.uniform(10, 40)
            music = self.others[rng.integers(len(self.others))][count(rng.uniform(0, 10)) :][: count(seconds)]
            crowd = rng.standard_normal(count(seconds), np.float32)
            bed, level = ((music, 0), (music, -12), (crowd, -15), (crowd, -40))[rng.integers(4)]
            sound = levelled(bed, level) + (self.library.talk(rng, seconds) if level else 0)
            self._play(at, sound)
            at += seconds
        times = np.arange(0, self.window, SECONDS_A_WORD)
        self.airing.words = list(zip(times, rng.choice(WORDS, len(times)), strict=True))

    def _promos(self, before, least):
        slots = np.arange(0, before - 30, 30)
        for at in self.rng.choice(slots, min(len(slots), self.rng.integers(least, 4)), replace=False):
            music = self._pick(self.promos.music)
            self._music(at + self.rng.uniform(0, 8), music)
            speaks = self._chance(self.promos.speak_cue, "promo speaks the cue")
            self._say(at + self.rng.uniform(8, 12), CUE if speaks else TEASE)
            self.airing.traits.add("promo plays the whole theme" if music == "whole" else "promo plays some")

    def _show(self, start):
        self.airing.start = start
        runs_on = self.rng.uniform(0, 10)
        if self._voiced(start, self.track[: count(self.theme_seconds + runs_on)]):
            self.airing.traits.add("opening under a voice")
        misspelt = self._chance(CUE_MISSPELT, "cue misspelt")
        self._say(start + self.rng.uniform(0.5, 4), CUE.replace("Weekend", "weakened") if misspelt else CUE)
        if self._chance(BREAK_REPRISE, "reprise at a break"):
            self._music(start + self.length * self.rng.uniform(0.3, 0.7), "part")
        if (closing := self._pick(CLOSING_MUSIC)) != "none":
            self._music(start + self.length - self.theme_seconds, closing)
            self.airing.traits.add(
                "closes with the whole theme" if closing == "whole" else "closes with some"
            )

    def _music(self, at, kind):
        seconds = self.theme_seconds * (self.rng.uniform(0.25, 0.7) if kind == "part" else 1)
        first = {
            "whole": 0,
            "part": self.rng.choice([0, self.rng.uniform(0, self.theme_seconds - seconds)]),
            "other bars": self.rng.uniform(self.theme_seconds, 30),
        }[kind]
        self._voiced(at, self.track[count(first) : count(first + seconds)])

    def _voiced(self, at, music):
        """Plays music at some level, perhaps ducked under a voice. Returns whether it was."""
        rng, sound = self.rng, levelled(music)
        if voiced := rng.random() < VOICE_OVER:
            under = sound[count(rng.uniform(0, 2)) :]
            under *= 10 ** (-rng.uniform(0, 15) / 20)
            under += self.library.talk(rng, len(under) / RATE + 1)[: len(under)]
        self._play(at, levelled(sound, rng.uniform(-12, 3)))
        return voiced

    def _play(self, at, sound):
        room = self.airing.sound[count(at) : count(at) + len(sound)]
        room[:] = sound[: len(room)]

    def _say(self, at, phrase):
        said = [(at + index * SECONDS_A_WORD, word) for index, word in enumerate(f"{phrase},".split())]
        self.airing.words = [word for word in self.airing.words if not at <= word[0] <= said[-1][0]] + said

    def _chance(self, odds, trait):
        if happens := self.rng.random() < odds:
            self.airing.traits.add(trait)
        return happens

    def _pick(self, odds):
        return self.rng.choice(list(odds), p=list(odds.values()))
