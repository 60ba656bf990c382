#!/usr/bin/env python3
"""Measures how often the gate is wrong on this machine, beside Google Benchmark's compare.py.

It builds the working tree three times: as it is, with a harmless change that moves the code, and
with extra work in one kernel's sweep. With the defaults it takes about half an hour.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recorded import ROOT, ask
from store import Machine, Row

INPUT = "pile:2k"
THRESHOLD = 0.02

UNUSED_FUNCTION = """
__attribute__((used)) static int unused_by_calibration(const volatile int *x)
{
    return x[0] * x[1] + x[2] / (x[3] | 1) - x[4] % (x[5] | 1);
}
"""

# A share of the blocks have their residual worked out too. That is work of the sweep's own kind,
# so it keeps its proportion when the machine's speed changes, and it alters no bit. The text is put
# after the header that defines run_blocks, so it depends on names alone, and on no line of the
# source. The build defines MODEL for all but the first model, which is the one that is timed.
ASK_FOR_EXTRA_WORK = "#ifndef MODEL\n#define EXTRA_WORK\n#endif\n"
EXTRA_WORK = """
#ifdef EXTRA_WORK
#undef EXTRA_WORK
#include <stdlib.h>
static volatile double extra_sink;
static double extra_share, extra_owed;
__attribute__((constructor)) static void read_extra_share(void)
{
    extra_share = atof(getenv("EXTRA_SHARE") ? getenv("EXTRA_SHARE") : "0");
}
static size_t extra_slots(size_t slots)
{
    extra_owed += extra_share * (double)slots;
    size_t due = (size_t)extra_owed / LANES * LANES;
    due = due < slots ? due : slots;
    extra_owed -= (double)due;
    return due;
}
#define run_blocks(form, update, net, begin, end) \\
    (run_blocks(form, update, net, begin, end), \\
     extra_sink = fastest_approach(form, net, begin, (begin) + extra_slots((end) - (begin))))
#endif
"""


def build(folder: Path, edits: dict[str, str]) -> Path:
    print(f"Building {folder}", file=sys.stderr)
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    for name in {*filter(None, listing.split("\0")), *edits}:
        content = edits[name].encode() if name in edits else (ROOT / name).read_bytes()
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.read_bytes() != content:
            path.write_bytes(content)
    if not (folder / "build/build.ninja").exists():
        setup = ["meson", "setup", "build", "-Dtests=disabled", "-Dpeers=disabled"]
        subprocess.run(setup, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    subprocess.run(
        ["ninja", "--quiet", "-C", folder / "build", "carom"], stdout=sys.stderr, check=True
    )
    return folder / "build/carom"


def source(name: str) -> str:
    return (ROOT / name).read_text(encoding="utf-8")


def harmless_edits(kernel: str) -> dict[str, str]:
    """In the kernels, and in the first file of the library and of the command."""
    firsts = [min(ROOT.glob(f"src/{part}/**/*.c")).relative_to(ROOT) for part in ["lib", "cli"]]
    names = [f"kernels/{kernel}.c", "kernels/scalar.c", *map(str, firsts)]
    return {name: UNUSED_FUNCTION + source(name) for name in names}


def slowing_edits(kernel: str) -> dict[str, str]:
    headers = (str(path.relative_to(ROOT)) for path in ROOT.glob("kernels/**/*.h"))
    loops = [name for name in headers if "void run_blocks(" in source(name)]
    if len(loops) != 1:
        raise SystemExit(f"no one header of kernels/ defines run_blocks; mend {__file__}")
    own = f"kernels/{kernel}.c"
    return {loops[0]: source(loops[0]) + EXTRA_WORK, own: ASK_FOR_EXTRA_WORK + source(own)}


@dataclass
class Rig:
    old: Path
    kernel: str
    budget: float
    folder: Path

    @property
    def cases(self) -> str:
        return f"sweep/(scalar|autovec|{self.kernel})/colour"

    @property
    def slowed(self) -> str:
        return f"sweep/{self.kernel}/colour"

    def compare(self, new: Path, share: float, *options: object) -> Any:
        environment = {**os.environ, "EXTRA_SHARE": str(share)}
        return ask(self.old, "compare", self.old, new, "--input", INPUT, *options, env=environment)

    def true_slowdown(self, new: Path, share: float, seconds: float) -> float:
        """The median of many pairs. --threshold sits on the answer, so sampling goes on."""
        estimate, ratios, weights = 0.0, 0.0, 0
        while seconds > 0:
            threshold = f"{100 * abs(estimate):.4f}%"
            options = ["--filter", self.slowed, "--threshold", threshold, "--budget", seconds + 1]
            result = self.compare(new, share, *options)
            (case,) = result["cases"]
            ratios += case["ratio"] * case["samples"]
            weights += case["samples"]
            estimate = ratios / weights - 1
            seconds -= result["seconds"]
        return estimate

    def share_for(self, new: Path, slowdown: float, guess: float) -> tuple[float, float]:
        """The share of extra work that costs this much, and what it was then measured to cost."""
        share, measured = guess, self.true_slowdown(new, guess, 2)
        for _ in range(8):
            share *= min(2, slowdown / max(1e-3, measured))
            measured = self.true_slowdown(new, share, 10)
            if 0.9 * slowdown <= measured <= 1.02 * slowdown:  # more would flatter the gate
                break
        return share, measured

    def gate(self, new: Path, share: float) -> tuple[str, float]:
        result = self.compare(new, share, "--filter", self.cases, "--budget", self.budget)
        alarms = [case["name"] for case in result["cases"] if case["fails"]]
        return self.outcome(alarms, share) or result["result"], result["seconds"]

    def outcome(self, alarms: list[str], share: float) -> str:
        if share and any(self.slowed in name for name in alarms):
            return "caught"
        return "false alarm" if alarms else ""

    def peer(self, compare_py: list[str], new: Path, share: float) -> tuple[str, float]:
        """Each side gets half the budget, all of it timed. compare.py passes no verdict, so an
        alarm is its U test below 0.05 with a median that is over the threshold."""
        repetitions, cases = 30, 3
        seconds = self.budget / 2 / repetitions / cases
        files = [self.folder / name for name in ("old.json", "new.json", "difference.json")]
        for carom, path in zip((self.old, new), files, strict=False):
            options = ["--filter", self.cases, "--threads", 1, "--no-limits", "-o", path]
            timing = ["--repetitions", repetitions, "--min-time", seconds]
            environment = {**os.environ, "EXTRA_SHARE": str(share)}
            ask(carom, "bench", INPUT, *options, *timing, env=environment)
        line = [*compare_py, "--dump_to_json", files[2], "benchmarks", *files[:2]]
        subprocess.run([str(word) for word in line], stdout=subprocess.DEVNULL, check=True)
        alarms = [
            row["name"]
            for row in json.loads(files[2].read_text(encoding="utf-8"))
            if row["utest"].get("time_pvalue", 1) < 0.05
            and sorted(each["time"] for each in row["measurements"])[repetitions // 2] > THRESHOLD
        ]
        return self.outcome(alarms, share) or "passed", self.budget


def find_compare_py(path: Path) -> list[str]:
    for python in filter(None, [sys.executable, shutil.which("python3"), "/usr/bin/python3"]):
        line = [python, "-B", str(path)]
        if subprocess.run([*line, "--help"], capture_output=True, check=False).returncode == 0:
            return line
    raise SystemExit(f"{path} does not run; install libbenchmark-tools, or give --compare-py")


@contextmanager
def neighbour(busy: bool) -> Iterator[None]:
    """A process that keeps a core busy, and sweeps through the caches."""
    work = "block = bytearray(8 << 20)\nwhile True: bytes(block)"
    process = subprocess.Popen([sys.executable, "-c", work if busy else ""])
    try:
        yield
    finally:
        process.kill()
        process.wait()


def tally(trials: list[tuple[str, float]], **labels: object) -> dict[str, Any]:
    seconds = sum(taken for _, taken in trials) / len(trials)
    outcomes = dict(Counter(outcome for outcome, _ in trials))
    row = {**labels, "runs": len(trials), "outcomes": outcomes, "seconds": round(seconds, 2)}
    print(json.dumps(row), flush=True)
    return row


def outcomes(row: dict[str, Any]) -> str:
    words = {"caught": "caught", "passed": "passed", "noisy": "too noisy"}
    counts = [
        f"{row['outcomes'][key]} {word}" for key, word in words.items() if key in row["outcomes"]
    ]
    if not row["slowdown"] or "false alarm" in row["outcomes"]:
        counts.append(f"{row['outcomes'].get('false alarm', 0)} false alarms")
    return f"of {row['runs']}: {', '.join(counts)}"


def table(tallies: list[dict[str, Any]]) -> Iterator[Row]:
    """The tallies come in twos: the gate's, then compare.py's."""
    for ours, theirs in zip(tallies[::2], tallies[1::2], strict=True):
        change = "harmless" + (", beside a busy process" if ours["busy"] else "")
        if ours["slowdown"]:
            change = f"{ours['slowdown']:g}% slower (measured {ours['measured']:.1f}%)"
        yield {
            "NEW": change,
            "carom compare": outcomes(ours),
            "Mean seconds": f"{ours['seconds']:.1f}",
            "compare.py": outcomes(theirs),
        }


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="of the gate, harmless and at 5%%")
    parser.add_argument("--ladder-runs", type=int, default=20, help="of everything else")
    parser.add_argument("--ladder", type=float, nargs="*", default=[3, 4, 5, 10, 20])
    parser.add_argument("--budget", type=float, default=5, help="seconds for one run")
    parser.add_argument("--compare-py", type=Path, default=Path("/usr/share/benchmark/compare.py"))
    parser.add_argument("--record", action="store_true", help="keep the findings in results/")
    parser.add_argument("--machine", help="the folder there; by default, the processor's name")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    compare_py = find_compare_py(arguments.compare_py)
    folder = ROOT / "build-calibrate"
    old = build(folder / "old", {})
    rig = Rig(old, ask(old, "solve", INPUT)["kernel"], arguments.budget, folder)
    harmless = build(folder / "harmless", harmless_edits(rig.kernel))
    slower = build(folder / "slower", slowing_edits(rig.kernel))
    machine = Machine(ask(old, "info"), arguments.machine) if arguments.record else None

    rows = []
    for busy in (False, True):
        with neighbour(busy):
            trials = [rig.gate(harmless, 0) for _ in range(arguments.runs)]
            rows.append(tally(trials, tool="carom", slowdown=0, busy=busy))
            trials = [rig.peer(compare_py, harmless, 0) for _ in range(arguments.ladder_runs)]
            rows.append(tally(trials, tool="compare.py", slowdown=0, busy=busy))
    for percent in sorted({*arguments.ladder, 5}):
        share, measured = rig.share_for(slower, percent / 100, percent / 100)
        labels = {"slowdown": percent, "measured": round(100 * measured, 2), "busy": False}
        runs = arguments.runs if percent == 5 else arguments.ladder_runs
        rows.append(tally([rig.gate(slower, share) for _ in range(runs)], tool="carom", **labels))
        trials = [rig.peer(compare_py, slower, share) for _ in range(arguments.ladder_runs)]
        rows.append(tally(trials, tool="compare.py", **labels))
    if machine:
        method = f"carom compare --input {INPUT} --filter '{rig.cases}' --budget {rig.budget:g}"
        machine.save("gate", table(rows), f"scripts/figures/calibrate.py: {method}")


if __name__ == "__main__":
    main()
