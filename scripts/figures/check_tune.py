#!/usr/bin/env python3
"""Runs the default `carom tune`, then measures every variant afresh to see what its choice lost.

It takes about five minutes. Nothing else should be running.
"""

import argparse
import re
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from recorded import ROOT, ask, estimate
from store import Machine, Row

FINALISTS = 4


def measure(
    carom: Path, name: str, names: str, rounds: int, threads: list[int]
) -> dict[str, list[float]]:
    """Each variant's time in every round, with planning."""
    stage = "solve" if name.startswith("pairs") else "total"
    lists = ["--threads", ",".join(map(str, threads)), "--tile", "0,128,512,2048,8192"]
    lists += ["--placement", "none,compact" + (",spread" if threads[-1] > 2 else "")]
    options = ["--filter", f"/{stage}/({names})$", "--no-limits", "--repetitions", rounds]
    times: dict[str, list[float]] = {}
    for row in ask(carom, "bench", name.replace("/", ":"), *lists, *options)["benchmarks"]:
        times.setdefault(row["name"].split("/", 3)[3], []).append(row["real_time"])
    return times


def check(carom: Path, choice: dict[str, Any], threads: list[int]) -> Row:
    """The best of many noisy medians flatters, so the best few are measured once more."""
    every = "[^/]+/[^/]+/threads:(1|([2-9]|[1-9][0-9]+)(/placement:[a-z]+)?)(/tile:[0-9]+)?"
    times = measure(carom, choice["name"], every, 3, threads)
    times.pop("plain/input/threads:1", None)
    finalists = {*sorted(times, key=lambda name: statistics.median(times[name]))[:FINALISTS]}
    names = "|".join(re.escape(name) for name in finalists | {choice["variant"]})
    final = measure(carom, choice["name"], names, 41, threads)
    ratios = {
        name: estimate([a / b for a, b in zip(final[choice["variant"]], own, strict=True)])
        for name, own in final.items()
    }
    best = max(ratios, key=lambda name: ratios[name].median)
    row: Row = {
        "Set": choice["name"],
        "Choice": choice["variant"],
        "Best afresh": "the same" if best == choice["variant"] else best,
        "Of": len(times),
        "Choice's time over the best's": ratios[best],
    }
    print(*row.values(), flush=True)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--carom", type=Path, default=ROOT / "build/carom")
    parser.add_argument("--record", action="store_true", help="keep the findings in results/")
    parser.add_argument("--machine", help="the folder there; by default, the processor's name")
    arguments = parser.parse_args()
    machine = Machine(ask(arguments.carom, "info"), arguments.machine) if arguments.record else None
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        tuned = ask(arguments.carom, "tune", "-o", Path(folder) / "profile")
    seconds = round(time.monotonic() - began, 1)
    print(f"tune took {seconds} s; then each set, the choice, the best, of how many, their ratio")
    most = tuned["context"]["topology"]["default_threads"]
    threads = sorted({most, *(2**k for k in range(most.bit_length()))})
    rows = [check(arguments.carom, choice, threads) for choice in tuned["sets"]]
    if machine:
        machine.save("tune", rows, f"scripts/figures/check_tune.py; carom tune took {seconds} s")


if __name__ == "__main__":
    main()
