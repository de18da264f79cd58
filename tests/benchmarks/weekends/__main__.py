"""How well shifted shows are archived, on weekends generated from real music and speech."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from tests.benchmarks.weekends import library, season
from tests.benchmarks.weekends.airing import PROMOS
from tests.benchmarks.weekends.recorder import UNREADABLE

COLUMNS = ("Aired", "Found", "Review", "Unreadable", "Other", "Pre-empted", "Wrong", "Taken back")


def main():
    options = _options()
    sounds, trials = library.load(options.music, options.speech), []
    seeds = range(options.first_seed, options.first_seed + options.seasons)
    for seed in seeds:
        with tempfile.TemporaryDirectory() as root:
            rng = np.random.default_rng(seed)
            played = season.play(rng, sounds, PROMOS[options.promos], options.weekends, Path(root))
        for trial in played:
            if trial.was_wrong or trial.outcome not in ("found", "review"):
                print(
                    seed, trial.opens.date(), trial.channel, trial.outcome, *sorted(trial.traits), sep=" | "
                )
        trials += played
    print(f"\nSeeds {seeds[0]} to {seeds[-1]}, {options.weekends} weekends each, {len(sounds.tracks)} tracks")
    _table("Signs", {name: [trial for trial in trials if trial.channel == name] for name in season.SIGNS})
    both = [trial for trial in trials if trial.channel == "both"]
    traits = sorted(set().union(*(trial.traits for trial in both)))
    _table("With both", {trait: [trial for trial in both if trait in trial.traits] for trait in traits})


def _options():
    parser = argparse.ArgumentParser(description=__doc__)
    library.add_options(parser)
    add = parser.add_argument
    add("--first-seed", type=int, default=6000, help="seeds below 6000 are for tuning")
    add("--seasons", type=int, default=4, help="each has its own seed, theme and empty archive")
    add("--weekends", type=int, default=25, help="in a season")
    add("--promos", choices=PROMOS, default="theme", help="the most that promos share with the opening")
    return parser.parse_args()


def _table(title, rows):
    print(f"\n| {title} | {' | '.join(COLUMNS)} |")
    print("|---" * (len(COLUMNS) + 1) + "|")
    for name, trials in rows.items():
        counts = Counter(column for trial in trials for column in _columns(trial))
        print(f"| {name} | {' | '.join(str(counts[column]) for column in COLUMNS)} |")


def _columns(trial):
    """Those that a trial counts in. Unreadable captions are a review by rule, so they stand apart."""
    yield "Aired" if trial.aired else "Pre-empted"
    if trial.outcome == "wrong":
        yield "Wrong"
    elif trial.was_wrong:
        yield "Taken back"
    if trial.aired and trial.outcome == "review":
        yield "Unreadable" if UNREADABLE in trial.traits and trial.channel != "theme" else "Review"
    elif trial.aired and trial.outcome != "wrong":
        yield "Found" if trial.outcome == "found" else "Other"


if __name__ == "__main__":
    main()
