#!/usr/bin/env python3
"""Runs `carom tune` several times, quietly and beside a busy process, and judges its choices.

The judge uses none of tune's reasoning. It times every variant afresh under the same load, and
then the best few beside the choices, in long turns. A variant's cost is all its time over all its
calls. Every row counts, confirmed or not. The exit status is 1 if under 19 in 20 are within 5% of
the best, or any is over 25% behind. It takes about eight minutes. Nothing else should be running.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from recorded import ROOT, ask, busy_processes
from store import Machine, Row

FINALISTS, SLACK, MOST_BEHIND = 2, 0.05, 0.25
TURN_SECONDS = 0.025


def measure(
    carom: Path, name: str, names: str, rounds: int, seconds: float, most: int
) -> dict[str, list[dict[str, Any]]]:
    """Each variant's rounds."""
    stage = "solve" if name.startswith("pairs") else "total"
    threads = sorted({most, *(2**k for k in range(most.bit_length()))})
    lists = ["--threads", ",".join(map(str, threads)), "--tile", "0,128,512,2048,8192"]
    lists += ["--placement", "none,compact" + (",spread" if most > 2 else "")]
    options = ["--filter", f"/{stage}/({names})$", "--no-limits", "--repetitions", rounds]
    rows: dict[str, list[dict[str, Any]]] = {}
    for row in ask(carom, "bench", name, *lists, *options, "--min-time", seconds)["benchmarks"]:
        rows.setdefault(row["variant"], []).append(row)
    rows.pop("plain/input/threads:1", None)
    return rows


def mean_cost(rows: list[dict[str, Any]]) -> float:
    time = sum(row["real_time"] * row["iterations"] for row in rows)
    return float(time / sum(row["iterations"] for row in rows))


def shortlist(carom: Path, name: str, most: int) -> set[str]:
    """For each count of threads and placement. Noise only adds time, so the least of two serves."""
    every = "[^/]+/[^/]+/threads:(1|([2-9]|[1-9][0-9]+)(/placement:[a-z]+)?)(/tile:[0-9]+)?"
    teams: dict[tuple[int, str], list[tuple[float, str]]] = {}
    for variant, rows in measure(carom, name, every, 2, 0.002, most).items():
        least = min(row["real_time"] for row in rows)
        teams.setdefault((rows[0]["threads"], rows[0]["placement"]), []).append((least, variant))
    return {variant for team in teams.values() for _, variant in sorted(team)[:FINALISTS]}


def check(arguments: argparse.Namespace, name: str, load: str, most: int) -> Row:
    carom, choices = arguments.carom, list[dict[str, Any]]()
    for _ in range(arguments.trials):
        with tempfile.TemporaryDirectory() as folder:
            profile = Path(folder) / "profile"
            choices += ask(carom, "tune", name, "--budget", arguments.budget, "-o", profile)["sets"]
    finalists = shortlist(carom, name, most)
    finalists |= {choice[key] for choice in choices for key in ("variant", "default")} - {None}
    rounds = min(200, max(3, round(arguments.judging / TURN_SECONDS / len(finalists))))
    names = "|".join(map(re.escape, finalists))
    timed = measure(carom, name, names, rounds, TURN_SECONDS, most)
    costs = {variant: mean_cost(rows) for variant, rows in timed.items()}
    best = min(costs, key=costs.__getitem__)
    lags = [costs[choice["variant"]] / costs[best] for choice in choices]
    row: Row = {
        "Set": choices[0]["name"],
        "Machine": load,
        "Best afresh": best,
        "Trials": len(lags),
        "Confirmed": sum(choice["decided"] for choice in choices),
        "Within 5%": sum(lag <= 1 + SLACK for lag in lags),
        "Worst over the best": max(lags),
    }
    print(", ".join(f"{key}: {value}" for key, value in row.items()), flush=True)
    return row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--carom", type=Path, default=ROOT / "build/carom")
    sets = "pile:4k pile:32k pile:256k"
    parser.add_argument("--sets", default=sets, help="generated pairs or networks")
    parser.add_argument("--trials", type=int, default=12, help="on each set under each load")
    parser.add_argument("--budget", type=float, default=4.5, help="seconds for each trial")
    parser.add_argument("--judging", type=float, default=14, help="seconds for the best few")
    parser.add_argument("--record", action="store_true", help="keep the findings in results/")
    parser.add_argument("--machine", help="the folder there; by default, the processor's name")
    arguments = parser.parse_args()
    if arguments.trials < 1:
        parser.error("--trials must be at least 1")
    context = ask(arguments.carom, "info")
    machine = Machine(context, arguments.machine) if arguments.record else None
    most, rows = context["topology"]["default_threads"], []
    for count, load in enumerate(["quiet", "busy"]):
        with busy_processes(count):
            rows += [check(arguments, name, load, most) for name in arguments.sets.split()]
    if machine:
        trials = f"{arguments.trials} trials of carom tune --budget {arguments.budget:g}"
        machine.save("tune", rows, f"scripts/figures/check_tune.py; {trials}")
    total, good = len(rows) * arguments.trials, sum(int(str(row["Within 5%"])) for row in rows)
    worst = max(float(str(row["Worst over the best"])) for row in rows)
    print(f"{good} of {total} choices were within 5%, and the worst cost {worst:.2f} of the best.")
    return int(20 * good < 19 * total or worst > 1 + MOST_BEHIND)


if __name__ == "__main__":
    sys.exit(main())
