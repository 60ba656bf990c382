"""Runs `carom`, and reads what it prints as medians and intervals."""

import contextlib
import itertools
import json
import math
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]


class Estimate(NamedTuple):
    median: float
    low: float
    high: float


def estimate(values: Iterable[float]) -> Estimate:
    """With the command's own 95% interval: the count of values below the median is binomial."""
    ordered = sorted(values)
    tails = itertools.accumulate(math.comb(len(ordered), k) for k in range(len(ordered)))
    cut = max(sum(40 * tail <= 2 ** len(ordered) for tail in tails) - 1, 0)
    return Estimate(statistics.median(ordered), ordered[cut], ordered[-1 - cut])


def ask(carom: Path, *arguments: object, env: dict[str, str] | None = None) -> Any:
    """Runs a command with --json. Any verdict of `compare` or `solve` is an answer."""
    line = [str(word) for word in (carom, *arguments, "--json")]
    done = subprocess.run(line, capture_output=True, text=True, env=env, check=False)
    if done.returncode not in {"compare": (0, 1, 3), "solve": (0, 1)}.get(str(arguments[0]), (0,)):
        raise SystemExit(f"{' '.join(line)} failed: {done.stderr}")
    return json.loads(done.stdout)


@contextlib.contextmanager
def busy_processes(count: int, work: str = "sum(range(100000))", setup: str = "") -> Iterator[None]:
    """Others that compete for the cores. They also end if the script is killed."""
    spin = f"import os\n{setup}\nwhile os.getppid() == {os.getpid()}: {work}"
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", spin]))
            stack.callback(process.kill)
        yield


class Recording:
    """The results of one command. A case is named without "threads:1", the usual ending."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self.sets: list[str] = [entry["name"] for entry in data["sets"]]
        self.rows: dict[str, list[dict[str, Any]]] = {}
        for row in data["benchmarks"]:
            self.rows.setdefault(row["name"].removesuffix("/threads:1"), []).append(row)

    def values(self, case: str, key: str = "ns_per_contact") -> list[float]:
        return [row[key] for row in self.rows[case]]

    def of(self, case: str, key: str = "ns_per_contact", scale: float = 1) -> Estimate:
        return estimate(scale * value for value in self.values(case, key))

    def ratio(
        self, slow: str, fast: str, scale: float = 1, key: str = "ns_per_contact"
    ) -> Estimate:
        """Taken within each round."""
        rounds = zip(self.values(slow, key), self.values(fast, key), strict=True)
        return estimate([scale * a / b for a, b in rounds])

    def best(self, prefix: str, ending: str = "") -> str:
        """The faster schedule of a kernel."""
        cases = [f"{prefix}/{schedule}{ending}" for schedule in ("colour", "tiled")]
        return min((case for case in cases if case in self.rows), key=self.of)

    def over_plain(self, case: str) -> Estimate:
        return self.ratio("/".join(case.split("/")[:3]) + "/plain/input", case)


def take_turns(carom: Path, cases: str, lines: list[str], rounds: int) -> list[Recording]:
    """Starts `carom serve` with each line, and times their verified cases in the same rounds.

    A case is named without its settings, and has only a `real_time`.
    """

    def answer(server: "subprocess.Popen[str]", **request: object) -> Any:
        assert server.stdin and server.stdout
        if request:
            print(json.dumps(request), file=server.stdin, flush=True)
        found = json.loads(server.stdout.readline() or '{"failed": "it ended"}')
        if "failed" in found:
            raise SystemExit(f"{server.args!r} failed: {found['failed']}")
        return found

    with contextlib.ExitStack() as stack:
        turns: list[tuple[str, subprocess.Popen[str], list[dict[str, Any]]]] = []
        pipe = subprocess.PIPE
        tables: list[list[dict[str, Any]]] = [[] for _ in lines]
        for line, rows in zip(lines, tables, strict=True):
            words = [str(carom), "serve", *line.split()]
            server = stack.enter_context(
                subprocess.Popen(words, stdin=pipe, stdout=pipe, text=True)
            )
            names = [name for name in answer(server)["cases"] if cases in name]
            turns += [(n, server, rows) for n in names if "skipped" not in answer(server, check=n)]
        for name, server, rows in sorted(turns, key=lambda turn: turn[0]) * rounds:
            time = answer(server, time=name, seconds=0, cpu=-1)["ns"]
            rows.append({"real_time": time, "name": re.sub(r"(/threads:\d+).*", r"\1", name)})
    sets = [{"name": turns[0][0].partition(cases)[0]}]
    return [Recording({"sets": sets, "benchmarks": rows}) for rows in tables]
