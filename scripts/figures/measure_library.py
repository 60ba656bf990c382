#!/usr/bin/python3
"""Times the library through its Python package, for docs/performance.md.

A table takes up to two minutes. Build first, and run it with the Python that the build chose.
"""

import argparse
import bisect
import importlib
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from c_caller import BUILD, DT, VELOCITIES, Table, compile_caller
from recorded import ask, busy_processes, estimate
from store import Machine, Row, cells

sys.path.insert(0, str(BUILD / "src/python"))
carom = importlib.import_module("carom")

Call = Callable[[], None]


def read(path: Path, known: tuple[str, ...]) -> Table:
    names = path.read_text().partition("\n")[0].split(",")
    empty_as_zero: Any = dict.fromkeys(range(len(names)), lambda cell: float(cell or 0))
    rows = np.loadtxt(path, delimiter=",", skiprows=1, converters=empty_as_zero)
    columns = zip(names, rows.T, strict=True)
    return {
        k: v.astype("i4" if k in ("a", "b") else "f4")
        for k, v in columns
        if k in known and k != "id"
    }


def generate(name: str) -> tuple[Table, Table]:
    with tempfile.TemporaryDirectory() as folder:
        ask(BUILD / "carom", "generate", name, "-o", place := Path(folder, "set"))
        bodies = read(place / "bodies.csv", carom.BODY_COLUMNS)
        return bodies, read(place / "contacts.csv", carom.CONTACT_COLUMNS)


def planned_call(bodies: Table, contacts: Table, replans: bool = True, **options: Any) -> Call:
    """A plan and a solve or a step, which leave their inputs as they were."""
    solver = carom.Solver(**options)
    moving = [name for name in bodies if name.startswith(("v", "omega"))]
    bodies = bodies | {f"out_{name}": np.empty_like(bodies[name]) for name in moving}

    def call() -> None:
        if replans:
            solver.plan(bodies, contacts)
        if "separation" in contacts:
            solver.step(bodies, contacts, DT)
        else:
            solver.solve(bodies, contacts)

    solver.plan(bodies, contacts)
    call()
    return call


def mean_time(call: Call, seconds: float) -> float:
    start, count = time.perf_counter(), 0
    while count == 0 or time.perf_counter() - start < seconds:
        call()
        count += 1
    return (time.perf_counter() - start) / count


def load(bodies: Table, contacts: Table) -> Iterator[Row]:
    """The default threads over one. These are means, for a median would hide the stalls."""
    ratios = {}
    for busy, condition in enumerate(["Quiet", "One busy process", "Two"]):
        calls = [planned_call(bodies, contacts, threads=threads) for threads in (None, 1)]
        with busy_processes(busy):
            times = np.mean([[mean_time(call, 0.2) for call in calls] for _ in range(8)], axis=0)
        ratios[condition] = float(times[0] / times[1])
    yield ratios


def with_loose_balls(bodies: Table, contacts: Table) -> tuple[Table, Table]:
    """Adds a ball for each hundred contacts. Each copies one that lies on a wall."""
    count = len(contacts["a"]) // 100
    row = np.flatnonzero(bodies["inv_mass"][contacts["b"]] == 0)[0]
    first, ball = len(bodies["vx"]), contacts["a"][row]
    bodies = {k: np.append(v, np.repeat(v[ball], count)) for k, v in bodies.items()}
    contacts = {k: np.append(v, np.repeat(v[row], count)) for k, v in contacts.items()}
    contacts["a"][-count:] = np.arange(first, first + count)
    return bodies, contacts | {"restitution": np.full_like(contacts["nx"], 0.5)}


def struck(bodies: Table, contacts: Table, rows: Any) -> Table:
    """Body A of each row is thrown at its body B."""
    bodies = {name: column.copy() for name, column in bodies.items()}
    for axis in "xyz" if "nz" in contacts else "xy":
        bodies[f"v{axis}"][contacts["a"][rows]] = -2 * contacts[f"n{axis}"][rows]
    return bodies


def struck_to_share(bodies: Table, contacts: Table, rows: Any, share: float) -> Table:
    """Throws only as many of the rows as make that share of the contacts approach."""
    a, b, axes = contacts["a"], contacts["b"], "xyz" if "nz" in contacts else "xy"

    def share_with(count: int) -> float:
        thrown = struck(bodies, contacts, rows[:count])
        speed = sum((thrown[f"v{x}"][a] - thrown[f"v{x}"][b]) * contacts[f"n{x}"] for x in axes)
        return float(np.mean(speed < -1))

    count = bisect.bisect_left(range(len(rows)), share, lo=1, key=share_with)
    return struck(bodies, contacts, rows[:count])


def bounce(bodies: Table, contacts: Table) -> Iterator[Row]:
    """A step in which some contacts bounce, over the same step at rest."""
    bodies, contacts = with_loose_balls(bodies, contacts)
    count = len(contacts["a"])
    loose = np.arange(count - count // 101, count)
    inside = np.random.default_rng(1).permutation(loose[0])
    resting, costs = planned_call(bodies, contacts, threads=1), {}
    for title, rows, share in [
        ("1%, on the floor", loose, 0.0099),
        ("1%, in the pile", inside, 0.01),
        ("25%, in the pile", inside, 0.25),
    ]:
        call = planned_call(struck_to_share(bodies, contacts, rows, share), contacts, threads=1)
        costs[title] = estimate(mean_time(call, 0.02) / mean_time(resting, 0.02) for _ in range(21))
    yield costs


def part(bodies: Table, contacts: Table, rows: Any, unused: list[str]) -> tuple[Table, Table]:
    """Those rows, with only the bodies that they touch."""
    contacts = {name: column[rows] for name, column in contacts.items() if name not in unused}
    kept = np.union1d(contacts["a"], contacts["b"])
    contacts |= {end: np.searchsorted(kept, contacts[end]).astype("i4") for end in "ab"}
    return {name: column[kept] for name, column in bodies.items()}, contacts


def mixed(bodies: Table, contacts: Table) -> Iterator[Row]:
    """A step of the whole, over the sum of its round contacts alone and its others alone."""
    is_round = (contacts["ra"] != 0) | (contacts["rb"] != 0)
    warm_start = ["jn", "jt", "out_warm_jn", "out_warm_jt"]
    contacts = contacts | {name: np.zeros(len(is_round), "f4") for name in warm_start}
    discs = part(bodies, contacts, is_round, [f"r{end}{axis}" for end in "ab" for axis in "xyz"])
    sets = [(bodies, contacts), discs, part(bodies, contacts, ~is_round, ["ra", "rb"])]
    for ordering in ["greedy", "manifold"]:
        costs = {}
        for title, replans in [("Step alone", False), ("With the plan", True)]:
            calls = [planned_call(*each, replans, threads=1, ordering=ordering) for each in sets]
            rounds = [[mean_time(call, 0.03) for call in calls] for _ in range(21)]
            costs[title] = estimate(whole / sum(parts) for whole, *parts in rounds)
        yield {"Ordering": ordering, **costs}


def race(call: str, tables: list[Table]) -> Row:
    """From C and from Python in turns, each from the same velocities."""
    method, from_c = getattr(carom.Solver(threads=1), call), compile_caller(call, tables)
    arguments = [*tables, DT] if call == "step" else tables
    written = [table[name] for table in tables[:-1] for name in VELOCITIES]
    initial = [column.copy() for column in written]

    def from_python() -> int:
        start = time.perf_counter_ns()
        method(*arguments)
        return time.perf_counter_ns() - start

    def afresh(caller: Callable[[], int]) -> float:
        for column, values in zip(written, initial, strict=True):
            column[:] = values
        return caller() / 1000

    answers = {afresh(each) > 0 and np.hstack(written).tobytes() for each in (from_c, from_python)}
    if len(answers) != 1:
        raise SystemExit(f"{call} gives other bits from Python than from C")
    rounds = [(afresh(from_c), afresh(from_python)) for _ in range(101)]
    return {
        "From C, µs": estimate(c for c, _ in rounds).median,
        "Python over C": estimate(python / c for c, python in rounds),
    }


def python(bodies: Table, contacts: Table) -> Iterator[Row]:
    sides = [{name: column[contacts[side]] for name, column in bodies.items()} for side in "ab"]
    for call, tables in {
        "solve": [bodies, contacts],
        "step": [bodies, contacts | {"separation": np.zeros_like(contacts["nx"])}],
        "solve_pairs": [*sides, carom.columns(contacts, ignore=["a", "b"])],
    }.items():
        copies = [{name: column.copy() for name, column in table.items()} for table in tables]
        yield {"Call": f"`{call}`", **race(call, copies)}


TABLES = {
    "load": (load, [f"{s}:{n}" for s in ["pile", "heap"] for n in ["5k", "10k", "100k", "1M"]]),
    "bounce": (bounce, ["heap:20k", "heap:100k", "spheres:50k,state=step"]),
    "mixed": (mixed, [f"mixed:{n}" for n in ["5k", "20k", "100k", "1M"]]),
    "python": (python, ["pile:100k"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("sets", nargs="*", help="generated sets, in place of the table's own")
    parser.add_argument("--record", action="store_true", help="keep the findings in results/")
    parser.add_argument("--machine", help="the folder there; by default, the processor's name")
    options = parser.parse_args()
    machine = Machine(ask(BUILD / "carom", "info"), options.machine) if options.record else None
    measure, usual_sets = TABLES[options.table]
    table: list[Row] = []
    for name in options.sets or usual_sets:
        for row in measure(*generate(name)):
            table.append({"Set": name.partition(",")[0].replace(":", "/"), **row})
            print(cells(table[-1]), flush=True)
    if machine:
        words = ["scripts/figures/measure_library.py", options.table, *options.sets]
        machine.save(options.table, table, " ".join(words))


if __name__ == "__main__":
    main()
