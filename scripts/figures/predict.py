"""Predicts weak scaling on a cluster, into results/smpi, and rewrites the manual's tables.

A rank's time is its computing plus its communication, with no overlap. Computing is timed on this
machine, so nothing else should be running. Communication is simulated by SimGrid's SMPI with the
computing left out, which makes it the same on any machine. That takes minutes, and 8 GB.
"""

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import figures
import numpy as np
from c_caller import BUILD
from recorded import ROOT, ask, estimate
from store import Machine, Row

HERE = Path(__file__).parent
CALLS = {0: "plan", 8: "8 sweeps", 32: "32 sweeps"}
FULL_SIDE = {2: 578, 3: 55}  # a million contacts
RANKS_ON_NODE = 16
SMPI_OPTIONS = {
    "smpi/simulate-computation": "no",
    "smpi/wtime": "0",
    "smpi/coll-selector": "ompi",
    # SMPI's own factors are those of Gigabit Ethernet.
    "network/latency-factor": "1",
    "network/bandwidth-factor": "1",
    "network/TCP-gamma": "0",
    "network/crosstraffic": "0",
    "network/weight-S": "0",
    # A rank spends 0.25 us to send or to receive.
    **{f"smpi/{overhead}": "0:2.5e-7:0" for overhead in ["os", "ois", "or"]},
    "surf/precision": "5e-8",  # which changes a time by 1%, and saves a third of the work
    "contexts/stack-size": "512",
}
# Dimensions, the side of a block, ranks and sweeps. SMPI's own time limits the ranks.
RUNS: dict[str, list[tuple[int, ...]]] = {
    "fit": [
        *[(2, side, ranks, 1) for side, ranks in [(32, 64), (256, 64), (128, 144), (32, 256)]],
        *[(3, side, ranks, 1) for side, ranks in [(8, 64), (28, 64), (16, 125)]],
    ],
    "check": [(2, 128, 64, 8), (2, 96, 400, 1), (2, 32, 1024, 1), (3, 20, 64, 4), (3, 12, 343, 1)],
    "full size": [(2, FULL_SIDE[2], 32, 8, 32), (3, FULL_SIDE[3], 27, 8, 32)],
}
COUNTS = ["Exchanges", "Messages", "Bytes", "Collectives", "All-to-alls"]


def compile_program(compiler: str, folder: Path) -> Path:
    program = folder / f"blocks-{compiler}"
    package = (BUILD / "meson-private/carom-link.pc").read_text().replace("${libdir}", "/")
    libraries = re.findall(r"(?m)^Libs.private: (.*)", package)[0].split()
    flags = ["-O2", "-D_GNU_SOURCE", "-DSMPI_NO_OVERRIDE_MALLOC"]
    flags += [f"-I{ROOT / place}" for place in [".", "src", "src/include"]]
    sources = [HERE / "scaling_blocks.c", ROOT / "src/mpi/mpi_transport.c"]
    line = [compiler, *flags, *sources, BUILD / "src/libinternals.a", *libraries, "-o", program]
    subprocess.run([str(word) for word in line], check=True)
    return program


def launch(*line: object) -> list[dict[str, Any]]:
    done = subprocess.run([str(word) for word in line], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stdout + done.stderr)
    return [json.loads(each) for each in done.stdout.splitlines()]


def simulate(
    program: Path, dimensions: int, side: int, ranks: int, *sweeps: int
) -> list[dict[str, Any]]:
    print(f"Simulating {ranks} ranks with {side}^{dimensions} bodies each", file=sys.stderr)
    hosts = program.with_name("hosts")
    hosts.write_text("".join(f"node{rank // RANKS_ON_NODE}\n" for rank in range(ranks)))
    line = ["smpirun", "-np", ranks, "-platform", HERE / "cluster.xml", "-hostfile", hosts]
    options = [f"--cfg={name}:{value}" for name, value in SMPI_OPTIONS.items()]
    return launch(*line, "-no-privatize", *options, program, dimensions, side, 0, 0, *sweeps)


def simulated_rows(program: Path) -> Iterator[Row]:
    for use, runs in RUNS.items():
        for dimensions, side, ranks, *sweeps in runs:
            for call in simulate(program, dimensions, side, ranks, *sweeps):
                # The model itself counts what an all-to-all sends.
                call["bytes"] -= call["all_to_alls"] * 8 * (ranks - 1)
                yield {
                    "Use": use,
                    "Dimensions": dimensions,
                    "Ranks": ranks,
                    "Contacts": call["contacts"],
                    "Sweeps": call["sweeps"],
                    **{name: call[name.lower().replace("-", "_")] for name in COUNTS},
                    "Simulated, us": 1e6 * call["seconds"],
                }


def timed_rows(program: Path, rounds: int) -> Iterator[Row]:
    """Two ranks make a chequerboard, so each has all the boundary that a rank of a cluster has."""
    for dimensions, side in FULL_SIDE.items():
        calls = launch("mpiexec", "-n", 2, program, dimensions, side, rounds + 1, *CALLS)
        for sweeps in CALLS:
            own = [call for call in calls if call["sweeps"] == sweeps][2:]  # the first are cold
            alone = [1e9 * call["seconds"] / call["contacts"] for call in own[::2]]
            shared = [1e9 * call["computing"] / call["contacts"] for call in own[1::2]]
            yield {
                "Dimensions": dimensions,
                "Sweeps": sweeps,
                "Alone, ns a contact": estimate(alone),
                "A rank's computing over that": estimate(
                    a / b for a, b in zip(shared, alone, strict=True)
                ),
            }


def terms(run: dict[str, str], ranks: int) -> dict[str, float]:
    """What communication costs in proportion to, if that run had this many ranks."""
    counts = {name: float(run[name]) for name in COUNTS}
    # A plan's rounds of colouring grow more slowly than the logarithm of the contacts.
    growth = math.log(ranks * int(run["Contacts"]), int(run["Ranks"]) * int(run["Contacts"]))
    growth = growth if run["Sweeps"] == "0" else 1
    # Bruck's all-to-all sends half of its words in each of log2(ranks) steps.
    all_to_all_bytes = 8 * ranks / 2 * math.log2(ranks)
    doublings = math.log2(ranks / RANKS_ON_NODE)
    return {
        "a message": growth * counts["Messages"],
        "a megabyte": (counts["Bytes"] + counts["All-to-alls"] * all_to_all_bytes) / 1e6,
        "a collective, for each doubling of the nodes": growth * counts["Collectives"] * doublings,
    }


def fit(runs: list[dict[str, str]]) -> dict[str, float]:
    """Microseconds for each term, by least squares on the relative error."""
    rows = [(terms(run, int(run["Ranks"])), float(run["Simulated, us"])) for run in runs]
    matrix = np.array([[term / time for term in each.values()] for each, time in rows])
    costs = np.linalg.lstsq(matrix, np.ones(len(rows)), rcond=None)[0]
    return dict(zip(rows[0][0], map(float, costs), strict=True))


def modelled(costs: dict[str, float], run: dict[str, str], ranks: int) -> float:
    return sum(cost * terms(run, ranks)[name] for name, cost in costs.items())


def error_rows(costs: dict[str, float], runs: list[dict[str, str]]) -> Iterator[Row]:
    for run in runs:
        time = modelled(costs, run, int(run["Ranks"]))
        yield {
            **{name: value for name, value in run.items() if name not in COUNTS},
            "Modelled, us": time,
            "Error": f"{time / float(run['Simulated, us']) - 1:+.0%}",
        }


def predicted_rows(costs: dict[str, float], machine: Machine) -> Iterator[Row]:
    runs = [run for run in machine.rows("runs") if run["Use"] == "full size"]
    for run, timed in zip(runs, machine.rows("computing"), strict=True):
        alone = float(timed["Alone, ns a contact"]) * int(run["Contacts"]) / 1e6
        computing = alone * float(timed["A rank's computing over that"])
        talking = {power: modelled(costs, run, 10 ** (power - 6)) / 1e3 for power in [8, 9, 10]}
        yield {
            "Call": f"{run['Dimensions']}D, {CALLS[int(run['Sweeps'])]}",
            "Alone, ms": alone,
            "A rank computes, ms": computing,
            "Its messages at 1e10, ms": talking[10],
            **{f"At 1e{k}": f"{alone / (computing + time):.0%}" for k, time in talking.items()},
        }


def main() -> None:
    parser = argparse.ArgumentParser("scripts/predict", description=__doc__)
    steps = ["computing", "runs"]
    parser.add_argument("--only", nargs="*", choices=steps, default=steps, help="keep the rest")
    parser.add_argument("--rounds", type=int, default=9, help="of the timing")
    parser.add_argument("--machine", default="smpi", help="the folder's name")
    arguments = parser.parse_args()
    machine = Machine(ask(BUILD / "carom", "info"), arguments.machine)
    with tempfile.TemporaryDirectory() as folder:
        if "computing" in arguments.only:
            rows = timed_rows(compile_program("mpicc", Path(folder)), arguments.rounds)
            method = (
                f"scaling_blocks.c on two ranks, less their waits, in {arguments.rounds} rounds"
            )
            machine.save("computing", rows, method)
        if "runs" in arguments.only:
            rows = simulated_rows(compile_program("smpicc", Path(folder)))
            version = subprocess.check_output(["smpirun", "-version"], text=True).strip()
            method = f"scaling_blocks.c on cluster.xml, without its computing, by {version}"
            machine.save("runs", rows, f"{method}; counts are a rank's, and 0 sweeps is the plan")
    runs = machine.rows("runs")
    if not runs or not machine.rows("computing"):
        return
    costs = fit([run for run in runs if run["Use"] == "fit"])
    model: Iterator[Row] = ({"For": name, "Microseconds": cost} for name, cost in costs.items())
    machine.save("model", model, "least squares on the relative error of the runs marked fit")
    machine.save("errors", error_rows(costs, runs), "the model against each run")
    method = "a prediction of weak scaling: computing, and the model on the runs of full size"
    machine.save("prediction", predicted_rows(costs, machine), method)
    figures.main()


if __name__ == "__main__":
    main()
