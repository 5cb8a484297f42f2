"""Plays random sequences against the binary that $BACKHAUL names, and shrinks one that breaks a promise."""

import argparse
import functools
import itertools
import math
import os
import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from pathlib import Path
from typing import TypeVar

from support.backhaul import default_binary

from .move import Move, parse_moves
from .oracle.verdicts import Breach
from .playing import Played, Totals, play, with_true_promise
from .reporting import describe, summarise
from .sequences import draw
from .shrinking import shrink

Outcome = TypeVar("Outcome")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev simulate", description=__doc__)
    add = parser.add_argument
    add("seconds", type=float, nargs="?", help="start no sequence after this long; by default 60")
    add("--seed", type=int, help="the first seed, by default a new one; alone, it is the only one")
    add("--sequences", type=int, help="play this many")
    add("--moves", type=int, default=30, help="the least number of moves in a sequence")
    add("--promise", type=int, choices=range(6), help="report only breaches of this one; 0 is a crash")
    add("--focus", type=int, choices=range(1, 6), help="draw only episodes that are about this promise")
    add(
        "--keep-going", action="store_true", help="go on after a breach; show the first of each check in full"
    )
    add("--no-shrink", action="store_true", help="print a failing sequence as it is")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="by default one for each core")
    add("--replay", metavar="MOVES", help="play these moves, and show what each command printed")
    add(
        "--keep", metavar="FOLDER", type=Path, help="with --replay: leave the repositories in this new folder"
    )
    return parser.parse_args()


def _play_seed(options: argparse.Namespace, seed: int) -> tuple[int, Played]:
    try:
        return seed, play(default_binary(), draw(seed, options.moves, options.focus))
    except Exception as error:
        raise RuntimeError(f"the simulation itself failed on seed {seed}") from error


def _in_parallel(job: Callable[[int], Outcome], seeds: Iterable[int], jobs: int) -> Iterator[Outcome]:
    """Takes a seed only when a process is free."""
    if jobs == 1:
        yield from map(job, seeds)
        return
    with ProcessPoolExecutor(jobs) as pool:
        running: set[Future[Outcome]] = set()
        for seed in seeds:
            running.add(pool.submit(job, seed))
            if len(running) == jobs:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        yield from (future.result() for future in running)


def _seeds(options: argparse.Namespace) -> Iterator[int]:
    first = random.SystemRandom().randrange(10**6, 10**12) if options.seed is None else options.seed
    count = options.sequences or (1 if options.seed is not None and options.seconds is None else None)
    deadline = time.monotonic() + (options.seconds or (math.inf if count else 60))
    print(f"Playing seeds from {first} on {default_binary()}", flush=True)
    seeds = itertools.islice(itertools.count(first), count)
    return itertools.takewhile(lambda _: time.monotonic() < deadline, seeds)


def _report(options: argparse.Namespace, seed: int, moves: list[Move], breach: Breach) -> None:
    if not options.no_shrink:
        print(f"Seed {seed} fails the check `{breach.check}`. Shrinking it.", flush=True)
        moves, breach = shrink(default_binary(), moves, breach)
    focus = f" --focus {options.focus}" if options.focus else ""
    print(describe(moves, breach, f"--seed {seed} --moves {options.moves}{focus}"), flush=True)


def _search(options: argparse.Namespace) -> int:
    totals, failures, reported = Totals(), Counter[str](), set[tuple[str, int]]()
    for seed, played in _in_parallel(functools.partial(_play_seed, options), _seeds(options), options.jobs):
        totals.add(played.totals)
        moves = draw(seed, options.moves, options.focus)
        for found in played.breaches.values():
            breach = with_true_promise(default_binary(), moves, found)
            if options.promise not in (None, breach.promise):
                continue
            failures[breach.check] += 1
            if (breach.check, breach.promise) not in reported and (options.keep_going or not reported):
                reported.add((breach.check, breach.promise))
                _report(options, seed, moves, breach)
            else:
                print(f"Seed {seed} fails too. {breach.check}: {breach.message}", flush=True)
        if failures and not options.keep_going:
            break
    print(summarise(totals, failures, sum(os.times()[:4])))
    return 1 if failures else 0


def _replay(text: str, keep: Path | None) -> int:
    moves = parse_moves(text)
    moves = moves if moves[0].name == "policy" else [Move("policy"), *moves]
    played = play(default_binary(), moves, keep and keep.resolve())
    print(*played.log, sep="\n")
    for breach in played.breaches.values():
        print(describe(moves, with_true_promise(default_binary(), moves, breach)))
    return 1 if played.breaches else 0


if __name__ == "__main__":
    given = _arguments()
    if not default_binary().exists():
        sys.exit(f"{default_binary()} is missing: run tools/dev build, or set BACKHAUL")
    sys.exit(_replay(given.replay, given.keep) if given.replay else _search(given))
