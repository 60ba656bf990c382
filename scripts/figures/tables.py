"""Measures the tables of docs/performance.md into results/MACHINE, and rewrites the manual's.

Nothing else should be running.
"""

import argparse
import json
import math
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import figures
from recorded import ROOT, Estimate, Recording, ask, estimate, take_turns
from store import Machine, Row

Rows = Iterator[Row]
TWO = "/threads:2"
# The first two are the likeliest to get there, and so to cut the others short.
SICONOS = {
    "siconos": "NSGS",
    "siconos_ipm": "interior point",
    "siconos_admm_fixed": "ADMM, fixed",
    "siconos_admm": "ADMM, adaptive",
    "siconos_newton": "Newton",
}
PACKING_SECONDS = 10


class Runner:
    """Runs `carom`, and keeps its command lines as the method of a table."""

    def __init__(self, carom: Path, inputs: list[str]) -> None:
        self.carom, self.inputs = carom, inputs
        self.local_inputs: list[str] = []
        self.other_builds: list[Runner] = []
        self.commands: list[str] = []
        self.info = ask(carom, "info")
        kernels = [kernel["name"] for kernel in self.info["kernels"] if kernel["available"]]
        # The widest that the peers use too.
        self.kernel = next(k for k in ["avx2", "neon", "sse2", "scalar"] if k in kernels)

    def run(self, command: str, *inputs: str, noted: bool = True) -> Recording:
        """`inputs` are paths, which the method names without their folders."""
        if noted:
            self.commands.append(
                " ".join(["carom", command, *(Path(path).name for path in inputs)])
            )
        return Recording(ask(self.carom, *shlex.split(command), *inputs))

    def launch(self, ranks: int, command: str, *files: str) -> int:
        """Returns the peak memory of the largest process. One rank is a lone process."""
        launcher = ["mpiexec", "-n", str(ranks), "--bind-to", "none"] if ranks > 1 else []
        self.commands.append(" ".join([*launcher, "carom", command]))
        launcher[:1] = [os.environ.get("CAROM_MPIEXEC", word) for word in launcher[:1]]
        line = [*launcher, str(self.carom), *shlex.split(command), *files]
        env = os.environ | {"OMPI_MCA_rmaps_base_oversubscribe": "1"}
        with subprocess.Popen(line, stdout=subprocess.DEVNULL, env=env) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{shlex.join(line)} failed")
        return int(usage.ru_maxrss)

    def measurable(self) -> list[str]:
        return [name for name in TABLES if name != "ranks" or self.info["mpi"]]

    def in_turns(self, cases: str, lines: list[str], rounds: int = 9) -> list[Recording]:
        """For settings that one `bench` cannot set against each other."""
        self.commands.append(f"{cases} in turns from carom serve {' and '.join(lines)}")
        return take_turns(self.carom, cases, lines, rounds)

    def solved(self, scene: str, options: str, seeds: int) -> int:
        """How many of the first seeds converge."""
        self.commands.append(f"carom solve {scene},seed=1..{seeds} {options}")
        scenes = (f"{scene},seed={seed + 1}" for seed in range(seeds))

        def converges(each: str) -> bool:
            return bool(ask(self.carom, "solve", each, *options.split())["converged"])

        with ThreadPoolExecutor(2) as pool:
            return sum(pool.map(converges, scenes))

    def collection(self, kind: str, size: str) -> Recording:
        results = self.run(f"bench --collection hard:{kind},{size}", noted=False)
        print(kind, size, *(solver_of(rows[0]) for rows in results.rows.values()), file=sys.stderr)
        return results

    def bench(
        self, cases: str, options: str, *inputs: str, rounds: int = 9, noted: bool = True
    ) -> Recording:
        line = f"bench --filter '{cases}' {options} --repetitions {rounds}"
        return self.run(line, *inputs, noted=noted)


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


def ranks(runner: Runner) -> Rows:
    """Each side has its best schedule."""

    def ratio(row: dict[str, float], key: str) -> Estimate:
        return Estimate(row[key], row[key + "_low"], row[key + "_high"])

    def inverse(scale: float, of: Estimate) -> Estimate:
        return Estimate(scale / of.median, scale / of.high, scale / of.low)

    for scene in ["pile:2M", "spheres:1M"]:
        bench = f"bench {scene} --threads 1,2 --filter '/(plan|solve)/' --repetitions 21"
        with tempfile.NamedTemporaryFile(suffix=".json") as summary:
            runner.launch(2, bench, "--summary", summary.name)
            rows = json.loads(Path(summary.name).read_text(encoding="utf-8"))["benchmarks"]
        best = {row["stage"]: row for row in rows if row.get("ranks") == 2 and "scaling" in row}
        row: dict[str, str | float | Estimate] = {
            "Set": scene.replace(":", "/"),
            "Solve, two ranks over one": ratio(best["solve"], "scaling"),
        }
        if "over_threads" in best["solve"]:
            row["Its time over two threads'"] = inverse(1, ratio(best["solve"], "over_threads"))
        row["Plan's cost over one's"] = inverse(2, ratio(best["plan"], "scaling"))
        solve = f"solve {scene} --threads 1 --ordering hashed"
        row["Memory of one of four"] = runner.launch(4, solve) / runner.launch(1, solve)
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


def times_to_converge(results: Recording) -> dict[str, Estimate]:
    """In milliseconds. Carom's solvers are named by their methods, and Siconos's by their names."""
    return {
        solver_of(rows[0]): results.of(case, "real_time", 1e-6)
        for case, rows in results.rows.items()
    }


def solver_of(row: dict[str, Any]) -> str:
    return str(row["kernel"] if row["kernel"] in SICONOS else row["method"])


def lead_over(results: Recording, peer: str) -> Estimate | None:
    """Momentum's, within each round."""
    own = [case for case, rows in results.rows.items() if f"over_{peer}" in rows[0]]
    return results.of(own[0], f"over_{peer}") if own else None


def converge(runner: Runner) -> Rows:
    """A first race finds Siconos's best solver, and only that one is timed in more rounds."""
    options = "--relative-tolerance 1e-4 --precision double --sweeps 1M --threads 1 --no-limits"
    runner.commands.append(f"each of Siconos's solvers once, within {PACKING_SECONDS} s")
    own = f"{runner.kernel}/colour"
    scenes = ["hex:3k", "hex:10k", "bricks:3k", "boxes:3k", "pile:3k", "spheres:3k"]
    for scene in [*scenes, *runner.inputs]:
        words, paths = ("", [scene]) if scene in runner.inputs else (f"{scene},state=rest", [])
        fields: list[tuple[float, str, Runner]] = []
        for peer in [name for name in SICONOS if name in runner.info["peers"]]:
            for build in [runner, *runner.other_builds * ("admm" in peer and bool(fields))]:
                # There is no need to wait for one that has lost.
                seconds = min([PACKING_SECONDS, *(time for time, _, _ in fields)])
                line = f"{options} --time-limit {seconds:.3g} {words}"
                first = build.bench(f"converge/{peer}/", line, *paths, rounds=1, noted=False)
                print(scene, peer, *times_to_converge(first).values(), file=sys.stderr)
                fields += [
                    (1e-3 * t.median, peer, build) for t in times_to_converge(first).values()
                ]
        _, best, build = min(fields, key=lambda each: each[0], default=(0, "none", runner))
        line = f"{options} --time-limit {2 * PACKING_SECONDS} {words}"
        results = build.bench(f"converge/({own}|{best})/", line, *paths, rounds=3)
        times = times_to_converge(results)
        sweeps = [row["sweeps"] for row in results.data["benchmarks"] if row["kernel"] != best]
        yield {
            "Set": results.sets[0].removesuffix("/state:rest"),
            "Sweeps": sweeps[0] if sweeps else "fails",
            "ms": times.get("momentum", ""),
            "Siconos's best": SICONOS.get(best, "all fail"),
            "Its ms": times[best].median if best in times else "",
            "Over it": lead_over(results, best) or "",
        }


def local(runner: Runner) -> Rows:
    """Generated ones stand in if no files are given."""
    options = "--relative-tolerance 1e-6 --precision double --sweeps 1M --time-limit 5"
    options += " --threads 1 --no-limits"
    cases = f"/[0-9]{{3,}}/converge/({runner.kernel}/colour|siconos)/"
    files = runner.local_inputs or ["hex:300,state=rest,local=1"]
    data = runner.bench(cases, options, *files, rounds=3).data
    rows = []
    for entry in (entry for entry in data["sets"] if "blocks" in entry):
        own = [row for row in data["benchmarks"] if row["set"] == entry["name"]]
        results = Recording({"sets": [entry], "benchmarks": own})
        rows.append((entry["name"], times_to_converge(results), lead_over(results, "siconos")))
        print(*rows[-1], file=sys.stderr)
    leads = sorted(lead.median for _, _, lead in rows if lead)
    yield {
        "Problems": len(rows),
        "Carom solves": sum("momentum" in times for _, times, _ in rows),
        "NSGS solves": sum("siconos" in times for _, times, _ in rows),
        "Both": len(leads),
        "Over NSGS, at the median": statistics.median(leads) if leads else "",
        "Least": min(leads, default=""),
        "Most": max(leads, default=""),
    }


def hard(runner: Runner) -> Rows:
    """Its parts are raced two at a time."""
    kinds, sizes = ["pile", "spheres", "heavy", "boxes"], ["3k", "10k", "30k", "100k"]
    with ThreadPoolExecutor(2) as pool:
        parts = list(pool.map(lambda part: runner.collection(*part), product(kinds, sizes)))
    runner.commands.append("carom bench --collection hard, in parts, two at a time")
    sets = [name.split("/")[:2] for part in parts for name in part.sets]
    solvers = {"momentum": "Carom, momentum", "gauss-seidel": "Carom, Gauss-Seidel"}
    solvers |= {
        name: f"Siconos, {SICONOS[name]}" for name in SICONOS if name in runner.info["peers"]
    }
    for solver, title in solvers.items():
        firsts = [rows[0] for part in parts for rows in part.rows.values()]
        solved = [row["set"].split("/")[:2] for row in firsts if solver_of(row) == solver]
        row: dict[str, str | int] = {"Solver": title, f"Of {len(sets)}": len(solved)}
        row["Share"] = f"{len(solved) / len(sets):.0%}"
        for word in kinds + sizes:
            row[f"{word}, of {sum(word in s for s in sets)}"] = sum(word in s for s in solved)
        yield row


def solved(runner: Runner) -> Rows:
    options = "--relative-tolerance 1e-5 --sweeps 40000 --precision double --threads 1"
    for name in ["pile", "spheres"]:
        counts = {
            f"Of {seeds} seeds, at {size}": runner.solved(
                f"{name}:{size},state=rest", options, seeds
            )
            for size, seeds in [("3k", 60), ("30k", 6)]
        }
        yield {"Set": name, **counts}


MAKERS = [headline, peers, sweeps_3d, step, orderings, ranks, stages, sizes, overflow, precision]
MAKERS += [converge, local, hard, solved]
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
    parser.add_argument("--only", nargs="+", choices=TABLES)
    parser.add_argument("--machine", help="the folder's name; by default, the processor's")
    parser.add_argument("--local", nargs="+", default=[], help="the files for the table local")
    parser.add_argument(
        "--carom",
        nargs="+",
        type=Path,
        default=[ROOT / "build/carom"],
        help="the command; for converge, also builds whose Siconos has another sparse solver",
    )
    arguments = parser.parse_args()
    runner, *others = (Runner(path.absolute(), arguments.inputs) for path in arguments.carom)
    runner.local_inputs, runner.other_builds = arguments.local, others
    for other in others:
        other.commands = runner.commands
    measure(runner, Machine(runner.info, arguments.machine), arguments.only or runner.measurable())
    figures.main()


if __name__ == "__main__":
    main()
