#!/usr/bin/env python3
"""Runs `carom tune` several times, quietly and beside a busy process, and judges its choices.

A choice is sound if it is undecided, or costs at most 5% more than the best variant when all are
timed afresh under the same load. The exit status is 1 if under 19 in 20 are. It takes about a
quarter of an hour, or two minutes with --short. Nothing else should be running.
"""

import argparse
import contextlib
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from recorded import ROOT, ask
from store import Machine, Row

FINALISTS, SLACK = 4, 0.05
FULL = {"sets": "pairs:64k pile:1k pile:16k pile:256k", "trials": 20, "budget": 4.5, "rounds": 61}
SHORT = {"sets": "pile:4k pile:32k", "trials": 10, "budget": 2, "rounds": 31}


@contextlib.contextmanager
def busy_process() -> Iterator[None]:
    """It also ends if this script is killed."""
    spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(100000))"
    with subprocess.Popen([sys.executable, "-c", spin]) as process:
        try:
            yield
        finally:
            process.kill()


def measure(
    carom: Path, name: str, names: str, rounds: int, seconds: float, most: int
) -> dict[str, float]:
    """Each variant's mean cost, which is what its user pays in the long run."""
    stage = "solve" if name.startswith("pairs") else "total"
    threads = sorted({most, *(2**k for k in range(most.bit_length()))})
    lists = ["--threads", ",".join(map(str, threads)), "--tile", "0,128,512,2048,8192"]
    lists += ["--placement", "none,compact" + (",spread" if most > 2 else "")]
    options = ["--filter", f"/{stage}/({names})$", "--no-limits", "--repetitions", rounds]
    times: dict[str, list[float]] = {}
    for row in ask(carom, "bench", name, *lists, *options, "--min-time", seconds)["benchmarks"]:
        times.setdefault(row["variant"], []).append(row["real_time"])
    times.pop("plain/input/threads:1", None)
    return {variant: statistics.fmean(own) for variant, own in times.items()}


def check(arguments: argparse.Namespace, name: str, load: str, most: int) -> Row:
    """The best of many noisy times flatters, so the best few are measured once more."""
    carom, choices = arguments.carom, list[dict[str, Any]]()
    for _ in range(arguments.trials):
        with tempfile.TemporaryDirectory() as folder:
            profile = Path(folder) / "profile"
            choices += ask(carom, "tune", name, "--budget", arguments.budget, "-o", profile)["sets"]
    every = "[^/]+/[^/]+/threads:(1|([2-9]|[1-9][0-9]+)(/placement:[a-z]+)?)(/tile:[0-9]+)?"
    costs = measure(carom, name, every, 2, 0.003, most)
    named = {choice[key] for choice in choices for key in ("variant", "runner_up") if choice[key]}
    names = "|".join(map(re.escape, named.union(sorted(costs, key=costs.__getitem__)[:FINALISTS])))
    costs = measure(carom, name, names, arguments.rounds, 0.01, most)
    best = min(costs, key=costs.__getitem__)
    lags = [costs[choice["variant"]] / costs[best] for choice in choices if choice["decided"]]
    row: Row = {
        "Set": choices[0]["name"],
        "Machine": load,
        "Best afresh": best,
        "Within 5%": sum(lag <= 1 + SLACK for lag in lags),
        "Undecided": len(choices) - len(lags),
        "Wrong": sum(lag > 1 + SLACK for lag in lags),
        "Worst winner over the best": max(lags) if lags else "none",
    }
    print(", ".join(f"{key}: {value}" for key, value in row.items()), flush=True)
    return row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--carom", type=Path, default=ROOT / "build/carom")
    parser.add_argument("--short", action="store_true", help="fewer sets, trials and seconds")
    parser.add_argument("--sets", help="generated pairs or networks, with spaces between")
    parser.add_argument("--trials", type=int, help="of tune, on each set under each load")
    parser.add_argument("--budget", type=float, help="seconds for each trial")
    parser.add_argument("--rounds", type=int, help="in which the best few are timed afresh")
    parser.add_argument("--record", action="store_true", help="keep the findings in results/")
    parser.add_argument("--machine", help="the folder there; by default, the processor's name")
    parser.set_defaults(**(SHORT if parser.parse_args().short else FULL))
    arguments = parser.parse_args()
    if arguments.trials < 1:
        parser.error("--trials must be at least 1")
    context = ask(arguments.carom, "info")
    machine = Machine(context, arguments.machine) if arguments.record else None
    most, rows = context["topology"]["default_threads"], []
    for load, neighbour in {"quiet": contextlib.nullcontext(), "busy": busy_process()}.items():
        with neighbour:
            rows += [check(arguments, name, load, most) for name in arguments.sets.split()]
    if machine:
        trials = f"{arguments.trials} trials of carom tune --budget {arguments.budget:g}"
        machine.save("tune", rows, f"scripts/figures/check_tune.py; {trials}")
    trials_in_all, wrong = len(rows) * arguments.trials, sum(int(str(r["Wrong"])) for r in rows)
    print(f"{trials_in_all - wrong} of {trials_in_all} choices were within 5%, or undecided.")
    return int(20 * wrong > trials_in_all)


if __name__ == "__main__":
    sys.exit(main())
