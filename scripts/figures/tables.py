"""Measures the tables of docs/performance.md into results/MACHINE, and rewrites the manual's.

Nothing else should be running.
"""

import argparse
import math
import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import figures
from recorded import ROOT, Estimate, Recording, ask, estimate, take_turns
from store import Machine, Row

Rows = Iterator[Row]
TWO = "/threads:2"


class Runner:
    """Runs `carom`, and keeps its command lines as the method of a table."""

    def __init__(self, carom: Path, inputs: list[str]) -> None:
        self.carom, self.inputs = carom, inputs
        self.commands: list[str] = []
        self.info = ask(carom, "info")
        kernels = [kernel["name"] for kernel in self.info["kernels"] if kernel["available"]]
        # The widest that the peers use too.
        self.kernel = next(k for k in ["avx2", "neon", "sse2", "scalar"] if k in kernels)

    def run(self, command: str, *inputs: str) -> Recording:
        """`inputs` are paths, which the method names without their folders."""
        self.commands.append(" ".join(["carom", command, *(Path(path).name for path in inputs)]))
        return Recording(ask(self.carom, *shlex.split(command), *inputs))

    def in_turns(self, cases: str, lines: list[str], rounds: int = 9) -> list[Recording]:
        """For settings that one `bench` cannot set against each other."""
        self.commands.append(f"{cases} in turns from carom serve {' and '.join(lines)}")
        return take_turns(self.carom, cases, lines, rounds)

    def solved(self, scene: str, options: str, seeds: int) -> int:
        """How many of the first seeds converge."""
        self.commands.append(f"carom solve {scene},seed=1..{seeds} {options}")
        scenes = (f"{scene},seed={seed + 1}" for seed in range(seeds))
        return sum(ask(self.carom, "solve", each, *options.split())["converged"] for each in scenes)

    def bench(self, cases: str, options: str, *inputs: str, rounds: int = 9) -> Recording:
        return self.run(f"bench --filter '{cases}' {options} --repetitions {rounds}", *inputs)


def headline(runner: Runner) -> Rows:
    """The plain loop has one thread, so Carom gets one too."""
    results = runner.run(
        f"run pile:100k --threads 1,2 --no-report --budget 20 -o {os.devnull}", *runner.inputs
    )
    stages = {"Sweeps": "sweep", "Solve": "solve", "With planning": "total"}
    for entry in results.data["sets"]:
        alone, threaded = (entry["recommendation"][key] for key in ["one_thread", "threaded"])
        gains = {title: Estimate(**alone["over_plain"][stage]) for title, stage in stages.items()}
        if threaded:
            gains["Two threads over one"] = Estimate(**threaded["over_one_thread"])
        yield {"Set": entry["name"], "Fastest on one thread": alone["variant"], **gains}


def peers(runner: Runner) -> Rows:
    options = "pile:10k pile:1M bricks:100k --threads 1,2"
    results = runner.bench(f"sweep/({runner.kernel}|box2d3)/", options)
    for name in results.sets:
        prefix, gains = f"{name}/sweep/", {}
        pairs_per_contact = 0.5 if name.startswith("bricks") else 1
        for title, ending in [("Over Box2D 3", ""), ("On two threads", TWO)]:
            if (theirs := f"{prefix}box2d3/colour{ending}") in results.rows:
                own = results.best(prefix + runner.kernel, ending)
                gains[title] = results.ratio(theirs, own, pairs_per_contact)
        yield {"Set": name, "Sweep": results.of(results.best(prefix + runner.kernel)), **gains}


def sweeps_3d(runner: Runner) -> Rows:
    options = "spheres:100k boxes:100k --threads 1 --no-limits"
    results = runner.bench(f"sweep/({runner.kernel}|plain|box3d|bullet)/", options, rounds=7)
    for name in results.sets:
        own = results.best(f"{name}/sweep/{runner.kernel}")
        gains = {"Over plain": results.over_plain(own)}
        pairs_per_contact = 0.25 if name.startswith("boxes") else 1
        for title, peer in [("Over Box3D", "box3d/colour"), ("Over Bullet", "bullet/input")]:
            if (theirs := f"{name}/sweep/{peer}") in results.rows:
                gains[title] = results.ratio(theirs, own, pairs_per_contact)
        yield {"Set": name, "Sweep": results.of(own), **gains}


def chosen_step(results: Recording, threads: int) -> str:
    """The library's own kernel and schedule. Where tiles do not suit, that is `colour`."""
    kernel, schedule, _ = results.data["sets"][0]["recommendation"]["default"].split("/")
    cases = {rows[0]["variant"]: case for case, rows in results.rows.items()}
    return (
        cases.get(f"{kernel}/{schedule}/threads:{threads}")
        or cases[f"{kernel}/colour/threads:{threads}"]
    )


def listed(row: dict[str, Any], scale: float, *keys: str) -> str:
    """A dash stands for a measure that means nothing in the scene."""
    values = (scale * row[key] if key in row else None for key in keys)
    return " / ".join("-" if v is None else f"{v:.{0 if abs(v) >= 100 else 1}f}" for v in values)


def quality(row: dict[str, Any]) -> str:
    sleep = row.get("sleep_step", "-")
    sleep = f"{sleep:.0f}" if isinstance(sleep, float) else sleep or "never"
    return f"{listed(row, 1e3, 'sinking', 'overlap', 'jitter', 'lean')} / {sleep}"


def step(runner: Runner) -> Rows:
    """The other engines run each scene afresh in each round, so the rounds are few."""
    scenes = {"tumbler:8k": 5, "pyramid:1200": 7, "pyramid:5k": 3, "pyramid:20k": 5}
    for scene, rounds in (
        scenes | {"heap:5k": 3, "heap:20k": 3, "boxes:10k,state=step": 3}
    ).items():
        rival = "box3d" if scene.startswith("boxes") else "box2d3"
        options = f"{scene} --threads 1,2 --no-limits"
        results = runner.bench(f"step/({runner.kernel}|avx512|{rival})/", options, rounds=rounds)
        one, two = (chosen_step(results, threads) for threads in (1, 2))
        own, name = results.rows[one][0], results.sets[0].removesuffix("/state:step")
        row: dict[str, str | Estimate] = {"Scene": name, "ms": results.of(one, "real_time", 1e-6)}
        row["Changes, %"] = listed(own, 100, "share_added", "share_removed", "share_set")
        for title, case in [("Over Box", one), ("On two threads", two)]:
            if f"over_{rival}" in results.rows[case][0]:
                row[title] = results.of(case, f"over_{rival}")
        row["Quality"] = quality(own)
        if rivals := [each for each in results.data["benchmarks"] if each["kernel"] == rival]:
            row["Box's"] = quality(rivals[0])
        if scene == "heap:5k" and "chipmunk" in runner.info["peers"]:
            (theirs,) = runner.bench("step/chipmunk/", options, rounds=1).data["benchmarks"]
            row["Chipmunk's"] = quality(theirs)
        yield row


def orderings(runner: Runner) -> Rows:
    options = f"--kernel {runner.kernel} --threads 1,2"
    lines = [f"pile:1M {options} --ordering {name}" for name in ["greedy", "hashed"]]
    greedy, hashed = runner.in_turns("/total/", lines)
    for schedule in ["colour", "tiled"]:
        one = f"{greedy.sets[0]}/total/{runner.kernel}/{schedule}"
        row: dict[str, str | Estimate] = {"Schedule": schedule}
        if one in greedy.rows and one in hashed.rows:
            times = zip(
                hashed.values(one, "real_time"), greedy.values(one, "real_time"), strict=True
            )
            row["Hashed, ms"] = hashed.of(one, "real_time", 1e-6)
            row["Its cost over greedy's"] = estimate(a / b for a, b in times)
            for title, results in [("Hashed", hashed), ("Greedy", greedy)]:
                if one + TWO in results.rows:
                    row[f"{title}, two threads over one"] = results.ratio(
                        one, one + TWO, key="real_time"
                    )
            yield row


def stages(runner: Runner) -> Rows:
    options = "pile:1M pile:100k,shuffle=1 --threads 1 --no-limits"
    results = runner.bench(f"/({runner.kernel}|plain)/", options, rounds=7)
    for name in results.sets:
        for schedule in ["colour", "tiled"]:
            case = f"{name}/{{}}/{runner.kernel}/{schedule}".format
            yield {
                "Set": name,
                "Schedule": schedule,
                **{
                    s.title(): results.of(case(s)).median
                    for s in ["plan", "load", "sweep", "store"]
                },
                "Over plain": results.over_plain(case("total")),
                "Bytes": results.of(case("solve"), "solver_bytes_per_contact").median,
            }


def against_plain(results: Recording, case: str) -> Row:
    return {"Case": case, "Time": results.of(case), "Over plain": results.over_plain(case)}


def sizes(runner: Runner) -> Rows:
    cases = f"sweep/({runner.kernel}/tiled|plain)|pairs.*/({runner.kernel}|plain)/"
    results = runner.bench(cases, "pile:10k pile:10M pairs:10k pairs:10M --threads 1", rounds=7)
    for case, (first, *_) in results.rows.items():
        if f"/{runner.kernel}/" in case:
            share = f"{first['limit_share']:.0%} of {first['limit']}"
            yield {**against_plain(results, case), "Share of its limit": share}


def overflow(runner: Runner) -> Rows:
    """A star, whose contacts are all on one body."""
    bodies = [f"{k},{math.sin(k):.3f},{math.cos(3 * k):.3f},1,2\n" for k in range(20001)]
    contacts = [
        f"{k},0,{math.cos(k):.6f},{math.sin(k):.6f},0.5,0.5,0.4,0.25\n" for k in range(1, 20001)
    ]
    with tempfile.TemporaryDirectory() as folder:
        (star := Path(folder, "star")).mkdir()
        (star / "bodies.csv").write_text("id,vx,vy,inv_mass,inv_inertia\n" + "".join(bodies))
        (star / "contacts.csv").write_text(
            "a,b,nx,ny,ra,rb,friction,restitution\n" + "".join(contacts)
        )
        own = f"total/{ask(runner.carom, 'solve', star, '--threads', 1)['kernel']}/colour"
        results = runner.bench(
            f"{own}|total/plain", "--threads 1 --no-limits", str(star), rounds=15
        )
    yield against_plain(results, f"{results.sets[0]}/{own}")


def precision(runner: Runner) -> Rows:
    options = "pile:30k --precision single,double --method gauss-seidel,momentum --threads 1"
    results = runner.bench(f"sweep/{runner.kernel}/colour", f"{options} --no-limits")
    usual = f"{results.sets[0]}/sweep/{runner.kernel}/colour"
    others = {"Double": "precision:double", "Momentum": "method:momentum"}
    ratios = {t: results.ratio(f"{usual}/threads:1/{other}", usual) for t, other in others.items()}
    yield {"Set": results.sets[0], **ratios}


def sweeps_taken(results: Recording, solver: str) -> str:
    """Or the relative residual at which it ended, if that misses the tolerance."""
    for entry in results.data["sets"][0]["unconverged"]:
        if solver in entry["name"]:
            return f"fails, at {entry['relative_residual']:.1e}"
    cases = [case for case in results.rows if solver in case]
    return f"{results.of(cases[0], 'sweeps').median:.0f}" if cases else ""


def converge(runner: Runner) -> Rows:
    options = "--relative-tolerance 1e-4 --precision double --method gauss-seidel,momentum"
    options += f" --kernel {runner.kernel} --threads 1 --no-limits"
    easy = ["hex:3k", "hex:10k", "bricks:3k", "islands:10k"]
    hard = ["pile:3k", "pile:3k,seed=4", "spheres:3k", "heavy:3k"]
    siconos = "Siconos " + runner.info["peer_builds"].get("siconos", {}).get("version", "")
    solvers = {"Sweeps": "momentum", "Gauss-Seidel's": "gauss-seidel", "Siconos's": "/siconos/"}
    for scene in [*runner.inputs, *easy, *hard]:
        words, paths = ("", [scene]) if scene in runner.inputs else (f"{scene},state=rest", [])
        results = runner.bench(
            "converge/.*(colour|siconos)", f"{options} {words}", *paths, rounds=3
        )
        row: dict[str, str | Estimate] = {"Set": results.sets[0]}
        row |= {title: sweeps_taken(results, solver) for title, solver in solvers.items()}
        for fast in (case for case in results.rows if "momentum" in case):
            row["ms"] = results.of(fast, "real_time", 1e-6)
            for title, key in [("Gauss-Seidel", "over_gauss_seidel"), (siconos, "over_siconos")]:
                if key in results.rows[fast][0]:
                    row[f"Over {title}"] = results.of(fast, key)
        yield row


def solved(runner: Runner) -> Rows:
    options = "--relative-tolerance 1e-4 --precision double --threads 1"
    for name in ["hex", "bricks", "boxes", "drum", "pile", "spheres", "heavy"]:
        counts = {
            size: runner.solved(f"{name}:{size},state=rest", options, 10) for size in ["3k", "30k"]
        }
        yield {"Set": name, **{f"Of 10 seeds, at {size}": count for size, count in counts.items()}}


MAKERS = [headline, peers, sweeps_3d, step, orderings, stages, sizes, overflow, precision]
MAKERS += [converge, solved]
TABLES = {maker.__name__: maker for maker in MAKERS}


def measure(runner: Runner, machine: Machine, names: list[str]) -> None:
    for name in names:
        print(f"Measuring {name}", file=sys.stderr)
        runner.commands.clear()
        rows = list(TABLES[name](runner))
        machine.save(name, rows, "; ".join(runner.commands))


def main() -> None:
    parser = argparse.ArgumentParser("scripts/measure", description=__doc__)
    parser.add_argument("inputs", nargs="*", help="more sets for the tables headline and converge")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--machine", help="the folder's name; by default, the processor's")
    arguments = parser.parse_args()
    runner = Runner(ROOT / "build/carom", arguments.inputs)
    measure(runner, Machine(runner.info, arguments.machine), arguments.only)
    figures.main()


if __name__ == "__main__":
    main()
