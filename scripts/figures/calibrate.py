#!/usr/bin/env python3
"""Measures how often the gate is wrong on this machine.

It links a second carom from the objects of a build, with a slowdown to order, and compiles a Google
Benchmark program of five cases, or 100. Trials add up in BUILD/calibrate, so they can be run in
pieces; remove that folder to start again. With the defaults it takes 40 minutes.
"""

import argparse
import itertools
import json
import os
import shlex
import shutil
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recorded import ROOT, ask, busy_processes
from store import Machine, Row

HERE = Path(__file__).resolve().parent
INPUT = "pile:2k"
PROGRAM_CASES = ["arithmetic", "sorting", "allocating", "gathering", "streaming"]
SUBJECTS = {
    "kernels": "3 sweeps",
    "usual": "Carom's default cases",
    "program": "a program of 5",
    "large": "a program of 100",
}
STORED = {
    "kernels": "3 sweeps",
    "stages": "4 or 5 kernels' sweeps and solves",
    "program": "a program of 5",
    "brief": "the same, run briefly",
    "interleaved": "the same, interleaved",
}
ALARM = "false alarm"
SWEEPING_THE_CACHES = {"setup": "block = bytearray(8 << 20)", "work": "bytes(block)"}
Trial = dict[str, Any]


@dataclass(frozen=True)
class Scenario:
    subject: str
    percent: int = 0
    busy: bool = False
    period: int = 1  # the whole loss comes in one call of so many

    @property
    def name(self) -> str:
        return (
            f"{self.subject}-{self.percent}"
            + f"-every-{self.period}" * (self.period > 1)
            + "-busy" * self.busy
        )

    @property
    def threshold(self) -> str:
        return f"{self.percent / 2 if 0 < self.percent < 10 else 2:g}%"


SCENARIOS = [
    Scenario("kernels", busy=True),
    Scenario("kernels", 1),
    Scenario("kernels", 20, busy=True, period=50),
    Scenario("usual", busy=True),
    Scenario("usual", 2),
    Scenario("usual", 20, period=5),
    Scenario("program", busy=True),
    Scenario("program", 5, busy=True),
    Scenario("program", 20, period=5),
    Scenario("program", 20, busy=True, period=1000),
    Scenario("large"),
]


def link_slowed_carom(build: Path, output: Path) -> None:
    """Compiles no kernel: the link of `carom` is repeated, with one more object in front."""
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "commands", "carom"], text=True)
    commands = [shlex.split(line) for line in listing.splitlines()]
    compile_c = next(words for words in commands if words[-1].endswith("cli/serve.c"))
    flags, link, extra = compile_c[: compile_c.index("-MD")], commands[-1], f"{output}.o"
    at = link.index("-o")
    for line in [
        [*flags, "-c", str(HERE / "calibration_slowdown.c"), "-o", extra],
        [*link[:at], "-o", str(output), extra, "-Wl,--wrap=solver_run_stages", *link[at + 2 :]],
    ]:
        subprocess.run(line, cwd=build, check=True)


def build_sides(build: Path, folder: Path) -> None:
    subprocess.run(["ninja", "--quiet", "-C", build, "carom"], check=True)
    folder.mkdir(exist_ok=True)
    link_slowed_carom(build, folder / "new-carom")
    program = [str(HERE / "calibration_program.cpp"), "-O2", "-falign-functions=64", "-lbenchmark"]
    subprocess.run(["c++", *program, "-o", "new-program"], cwd=folder, check=True)
    for kind in ("program", "carom"):  # moved code would be a change of its own
        shutil.copy(folder / f"new-{kind}", folder / f"old-{kind}")


class Rig:
    def __init__(self, folder: Path) -> None:
        self.folder, self.carom = folder, folder / "old-carom"
        self.kernels = [ask(self.carom, "solve", INPUT)["kernel"], "scalar", "autovec"]
        self.sweeps = f"sweep/({'|'.join(self.kernels)})/colour"

    def trials(self, scenario: Scenario) -> list[Trial]:
        path = self.folder / f"{scenario.name}.jsonl"
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        return [json.loads(line) for line in lines]

    def add_trial(self, scenario: Scenario) -> None:
        """Each kernel, or each case of the program, takes its turn to be slowed. The large program
        gets the budget that the gate asks for when it has too little."""
        is_program = scenario.subject in ("program", "large")
        names = PROGRAM_CASES if is_program else self.kernels
        slowed = names[len(self.trials(scenario)) % len(names)]
        kind = "program" if is_program else "carom"
        line = [self.folder / f"{side}-{kind}" for side in ("old", "new")]
        options = ["--threshold", scenario.threshold, "--fail-fast"]
        if scenario.subject == "kernels":
            options += ["--input", INPUT, "--filter", self.sweeps]
        variables = {**os.environ, "SLOWED": slowed, "PERCENT": str(scenario.percent)}
        variables |= {
            "PERIOD": str(scenario.period),
            "COPIES": "20" if scenario.subject == "large" else "1",
        }
        if scenario.subject == "large":
            first = ask(self.carom, "compare", *line, "--budget", 10, env=variables)
            options += ["--budget", str(first["budget_needed"] or 10)]
        result = ask(self.carom, "compare", *line, *options, env=variables)

        def is_slowed(name: str) -> bool:
            return scenario.percent > 0 and (name == f"{slowed}/0" or f"/sweep/{slowed}/" in name)

        failing = [case for case in result["cases"] if case["fails"]]
        alarms = [is_slowed(case["name"]) for case in failing]
        trial = {
            "outcome": result["result"] if not alarms else "caught" if all(alarms) else ALARM,
            "seconds": result["seconds"],
            "ratios": [case["ratio"] for case in failing if is_slowed(case["name"])],
        }
        with (self.folder / f"{scenario.name}.jsonl").open("a", encoding="utf-8") as stream:
            print(json.dumps(trial), file=stream)

    def stored(self, subject: str) -> list[Path]:
        return sorted(self.folder.glob(f"{subject}-run-*.json"))

    def add_stored_runs(self) -> None:
        paths = {
            name: self.folder / f"{name}-run-{len(self.stored(name)):04}.json" for name in STORED
        }
        stages = f"(sweep|solve)/({'|'.join(self.kernels)}|sse2|avx2)/colour"
        for name, cases in [("kernels", self.sweeps), ("stages", stages)]:
            options = ["--filter", cases, "--threads", "1", "--no-limits", "-o", paths[name]]
            ask(self.carom, "bench", INPUT, *options)
        for name, seconds in [("program", 0.03), ("brief", 0.003), ("interleaved", 0.03)]:
            flags = [f"min_time={seconds}", "repetitions=9", f"out={paths[name]}"]
            flags += ["enable_random_interleaving=true"] * (name == "interleaved")
            line = [str(self.folder / "old-program"), *(f"--benchmark_{flag}" for flag in flags)]
            subprocess.run(line, capture_output=True, check=True)

    def planted(self, old: Path, new: Path, name: str, factor: float) -> str:
        """The verdict on one case, whose times in NEW are multiplied."""
        run = json.loads(new.read_text(encoding="utf-8"))
        for row in run["benchmarks"]:
            for key in ("real_time", "cpu_time") if row["run_name"] == name else ():
                row[key] *= factor
        path = self.folder / "planted.json"
        path.write_text(json.dumps(run), encoding="utf-8")
        cases = ask(self.carom, "compare", old, path)["cases"]
        return next(str(case["verdict"]) for case in cases if case["name"] == name)


def tally(outcomes: list[str]) -> str:
    words = {"caught": "caught", "passed": "passed", "noisy": "too noisy"}
    counts = Counter(outcomes)
    parts = [f"{counts[key]} {word}" for key, word in words.items() if counts[key]]
    return f"of {len(outcomes)}: {', '.join([*parts, f'{counts[ALARM]} false alarms'])}"


def executables_table(rig: Rig) -> Iterator[Row]:
    for scenario in SCENARIOS:
        trials = rig.trials(scenario)
        if not trials:
            continue
        ratios = [ratio for trial in trials for ratio in trial["ratios"] if ratio]
        change = "unchanged"
        if scenario.percent:
            change = f"{scenario.percent}% slower"
            change += f" (measured {statistics.median(ratios) - 1:.1%})" if ratios else ""
            change += f", in one call of {scenario.period}" * (scenario.period > 1)
        yield {
            "Cases": SUBJECTS[scenario.subject],
            "NEW": change + (", beside a busy process" if scenario.busy else ""),
            "Threshold": scenario.threshold,
            "Trials": tally([trial["outcome"] for trial in trials]),
            "Mean seconds": f"{statistics.mean(trial['seconds'] for trial in trials):.1f}",
        }


def stored_table(rig: Rig) -> Iterator[Row]:
    """Each case takes its turn to have a loss planted in it."""
    for subject, description in STORED.items():
        pairs = list(itertools.pairwise(rig.stored(subject)))
        pairs += [(new, old) for old, new in pairs]
        if not pairs:
            continue
        results, found, still = [], Counter[tuple[float, str]](), []
        for turn, (old, new) in enumerate(pairs):
            unchanged = ask(rig.carom, "compare", old, new)
            results.append(unchanged["result"].replace("failed", ALARM))
            ratios = {case["name"]: case["ratio"] for case in unchanged["cases"]}
            name = sorted(ratios)[turn % len(ratios)]
            verdicts = {factor: rig.planted(old, new, name, factor) for factor in (1.05, 1.2, 2)}
            found.update(verdicts.items())
            if all(1 / 1.05 < ratios[other] < 1.05 for other in ratios.keys() - {name}):
                still.append(verdicts[1.2])
        yield {
            "Cases": description,
            "Unchanged": tally(results),
            "One 5% slower": f"{found[1.05, 'same']} passed",
            "One 20% slower": f"{found[1.2, 'slower']} caught",
            "One doubled": f"{found[2, 'slower']} caught",
            "20%, the others within 5%": f"of {len(still)}: {still.count('slower')} caught",
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [*(scenario.name for scenario in SCENARIOS), "stored"]
    parser.add_argument("--only", nargs="*", choices=names, default=names, help="the scenarios")
    parser.add_argument("--seconds", type=float, default=180, help="to start trials of each")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--record", action="store_true", help="keep the findings in results/")
    parser.add_argument("--machine", help="the folder there; by default, the processor's name")
    arguments = parser.parse_args()
    folder = arguments.build.resolve() / "calibrate"
    if not (folder / "old-carom").exists():
        build_sides(arguments.build, folder)
    rig = Rig(folder)
    machine = Machine(ask(rig.carom, "info"), arguments.machine) if arguments.record else None
    for name in arguments.only:
        scenario = next((each for each in SCENARIOS if each.name == name), None)
        end = time.monotonic() + arguments.seconds
        with busy_processes(scenario is not None and scenario.busy, **SWEEPING_THE_CACHES):
            while time.monotonic() < end:
                if scenario:
                    rig.add_trial(scenario)
                else:
                    rig.add_stored_runs()
    for table, rows, how in [
        ("gate", list(executables_table(rig)), "--fail-fast"),
        ("gate_stored", list(stored_table(rig)), "on files"),
    ]:
        for row in rows:
            print(*row.values(), sep="; ")
        if machine and rows:
            machine.save(table, rows, f"scripts/figures/calibrate.py: carom compare {how}")


if __name__ == "__main__":
    main()
