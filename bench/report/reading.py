"""From the summaries that the command hands over to sets, problems and machines."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from migration import migrate_case, migrate_recommendation, migrate_steps
from model import (
    BASELINE,
    Case,
    Context,
    Curve,
    ErrorPoint,
    Machine,
    Picture,
    Problem,
    Refused,
    Results,
    TimedSet,
    Tolerance,
    grouped,
    with_solver,
    without_solver,
)
from typed import LARGEST, SMALLEST, BadInput, build, must_be, printable

FORMAT_VERSION = 1
TOLERANCE = re.compile(r"/(relative_)?tolerance:(\d+(?:\.\d+)?(?:e[-+]\d\d?)?)(?=/|$)")


@dataclass
class Orders:
    """An entry of `convergence`: Gauss-Seidel's curves in coloured order and in input order."""

    set: str
    variant: str
    points: Sequence[dict[str, object]] = ()


def other_case(row: dict[str, Any], place: str) -> Case:
    """Another program's counters could have any name, and so are left out.

    Threads that wait for each other spin, so their instructions say nothing.
    """
    kept = {key: row[key] for key in row if re.fullmatch("name|repetitions|real_time.*", key)}
    count = row.get("instructions") or row.get("INSTRUCTIONS")
    if row.get("threads", 1) == 1 and isinstance(count, int | float) and SMALLEST < count < LARGEST:
        kept["instructions"] = count
    case: Case = build(Case, kept, place)
    return case


def split_by_solver(entry: TimedSet, cases: list[Case], file: str) -> list[TimedSet]:
    """Methods and precisions are never pooled. The entry describes the first variants' own."""
    first = next((case for case in cases if case.is_variant), cases[0] if cases else Case())

    def way_of(case: Case) -> tuple[str, str]:
        """A peer at a fixed count of sweeps stands beside the first variants."""
        own = first if case.contacts and case.stage != "converge" else case
        return own.method, own.precision

    ways: dict[tuple[str, str], list[Case]] = {way_of(first): []}
    ways |= grouped(cases, way_of)
    found = []
    for way, own in ways.items():
        name = with_solver(entry.name + entry.settings_suffix, *way)
        footprint = entry.footprint_bytes * (way[1] == first.precision)
        found.append(replace(entry, name=name, file=file, cases=own, footprint_bytes=footprint))
    return found[:1] + [replace(s, recommendation=None, skipped=(), failed=()) for s in found[1:]]


def curves_of(orders: Orders, precision: str, place: str) -> list[Curve]:
    def points(order: str) -> Any:
        own = [{key.removeprefix(order): point[key] for key in point} for point in orders.points]
        return build(Sequence[ErrorPoint], own, place)

    return [
        Curve(
            set=orders.set, variant=orders.variant, precision=precision, points=points("coloured_")
        ),
        Curve(set=orders.set, variant=f"{BASELINE}/input/threads:1", points=points("input_")),
    ]


def problem_of(entry: TimedSet, cases: list[Case], curves: list[Curve], file: str) -> Problem:
    attempts = [case for case in cases if case.stage == "converge"] + list(entry.unconverged)
    name, tolerance = (
        entry.name + entry.settings_suffix,
        (entry.tolerance, entry.relative_tolerance),
    )
    # A case's name has the settings of its problem. Those of the set's entry are other stages'.
    named: list[Case | Curve] = [*attempts, *curves]
    if named and named[0].name:
        before, _, after = named[0].name.rpartition(f"/converge/{named[0].variant}")
        name, given = before + TOLERANCE.sub("", after), dict(TOLERANCE.findall(after))
        if not any(tolerance):
            tolerance = float(given.get("", 0)), float(given.get("relative_", 0))
    failed = {case.solver: case for case in entry.failed if case.stage == "converge"}
    for solver, case in failed.items():
        if all(attempt.solver != solver for attempt in attempts):
            attempts.append(replace(case, verdict="failed verification"))
    return Problem(without_solver(name), file, Tolerance(*tolerance), entry, attempts, curves)


def read_results(root: dict[str, Any], name: str) -> Results:
    path = root.get("path", name)

    def listed(kind: Any, key: str) -> Any:
        return build(Sequence[kind], root.get(key) or [], f"{path}: {key}")

    context: Context = build(Context, root["context"], f"{path}: context")
    rows = [(row, f"{path}: the case {row['name']}") for row in root["benchmarks"]]
    if not isinstance(context.format_version, int):
        return Results(name, context, [other_case(*row) for row in rows], [], [], [])
    if context.format_version != FORMAT_VERSION:
        raise must_be(str(FORMAT_VERSION), context.format_version, f"{path}: format_version")

    entries: dict[str, TimedSet] = {entry.name: entry for entry in listed(TimedSet, "sets")}
    cases: list[Case] = [build(Case, *row) for row in rows]
    for case in cases:
        migrate_case(case, entries, path)
        case.instructions *= context.instructions_counted  # else it is a hardware counter's
        if case.set and case.set not in entries:
            raise BadInput(f"{path}: {case.name} is of a set that `sets` does not list")
    by_set = grouped(cases, lambda case: case.set)
    results = Results(name, context, by_set.get("", []), [], [], listed(Picture, "pictures"))
    results.refused = listed(Refused, "refused")
    for key, entry in entries.items():
        migrate_steps(entry, by_set.get(key, []))
        migrate_recommendation(entry, by_set.get(key, []))
        results.timed_sets += split_by_solver(entry, by_set.get(key, []), name)

    followed: list[Curve] = listed(Curve, "error_curves")
    curves = grouped(followed, lambda curve: curve.set)
    for orders in [own for own in listed(Orders, "convergence") if own.set not in curves]:
        first = next((case for case in by_set.get(orders.set, []) if case.is_variant), Case())
        own = curves_of(orders, first.precision, f"{path}: convergence")
        curves.setdefault(orders.set, []).extend(own)
    for key in entries | curves:
        entry = entries.get(key) or TimedSet(key, 0, 0, 0, 0)  # a filter left it untimed
        problem = problem_of(entry, by_set.get(key, []), curves.get(key, []), name)
        results.problems += [problem] if problem.attempts or problem.curves else []
    return results


def read_files(roots: list[dict[str, Any]]) -> list[Results]:
    roots = list({os.path.realpath(root["path"]): root for root in roots}.values())
    names = [Path(root["path"]).name for root in roots]
    found = []
    for root, name in zip(roots, names, strict=True):
        own = read_results(root, printable(name if names.count(name) == 1 else root["path"]))
        if not (own.benchmarks or own.timed_sets or own.problems or own.context.warnings):
            raise BadInput(f"{root['path']}: it holds no timed case")
        found.append(own)
    return found


def machines_of(files: list[Results]) -> list[Machine]:
    """Each is labelled by its processor, and by the first trait that tells it from each other.

    Flags are too long for a label, so each set of them is a numbered build.
    """
    builds = list(dict.fromkeys(results.context.flags for results in files))

    def traits_of(results: Results) -> tuple[str, ...]:
        context = results.context
        processor, *hardware = context.hardware
        name = processor or context.host_name or results.name
        build = f"build {builds.index(context.flags) + 1}"
        return name, context.host_name, context.compiler, *hardware, build

    machines = grouped(sorted(files, key=lambda r: r.context.date, reverse=True), traits_of)
    found = []
    for traits in dict.fromkeys(map(traits_of, files)):
        others = machines.keys() - {traits}
        telling = {0} | {len(os.path.commonprefix([traits, other])) for other in others}
        label = ", ".join(traits[k] for k in sorted(telling) if traits[k])
        found.append(Machine(label, machines[traits]))
    return found
