"""From a file's `converge` rows, `unconverged` lists and `error_curves` to its problems."""

import re

from document import LARGEST, Node
from estimate import Estimate, estimate, exactly
from model import (
    METHOD,
    PRECISION,
    Attempt,
    ErrorPoint,
    Problem,
    Solver,
    Tolerance,
    grouped,
    without_solver,
)


def read_interval(median: Node, low: Node, high: Node) -> Estimate:
    if not low and not high:
        return exactly(median.positive())
    if not low.positive() <= median.positive() <= high.positive():
        raise median.fault("lies outside its interval")
    return Estimate(median.positive(), low.positive(), high.positive())


def read_way(node: Node) -> tuple[str, str]:
    """Its method and its precision."""
    return node["method"].text(METHOD), node["precision"].text(PRECISION)


def read_solver(node: Node) -> Solver:
    variant = node["variant"].text("") or (
        f"{node['kernel'].text()}/{node['schedule'].text()}/threads:{node['threads'].whole()}"
    )
    return Solver(without_solver(variant), *read_way(node))


def read_size(node: Node) -> float | None:
    """A solver that diverges can reach any size, and one that overflows writes null."""
    if not node or (isinstance(node.value, float) and not node.value < LARGEST):
        return None
    if node.number() < 0:
        raise node.must_be("at least 0")
    return node.number()


def read_tolerance(entry: Node) -> Tolerance:
    return Tolerance(*(read_size(entry[key]) or 0 for key in ("tolerance", "relative_tolerance")))


def read_attempt(node: Node, seconds: Estimate | None) -> Attempt:
    verdict = node["verdict"].text("converged" if seconds else "unfinished")
    return Attempt(
        read_solver(node),
        seconds if verdict == "converged" else None,
        verdict,
        node["sweeps"].whole() if node["sweeps"] else None,
        read_size(node["residual"]),
        read_size(node["relative_residual"]),
    )


def read_seconds(rows: list[Node]) -> Estimate:
    """The whole time, since a peer's time per contact may have a divisor of its own."""
    if rows[0]["real_time_low"]:
        ends = (rows[0][f"real_time{end}"] for end in ("", "_low", "_high"))
        return read_interval(*ends).times(1e-9)
    return estimate([row["real_time"].positive() for row in rows]).times(1e-9)


def read_point(node: Node) -> ErrorPoint:
    return ErrorPoint(
        node["sweeps"].whole(),
        read_interval(*(node[f"seconds{end}"] for end in ("", "_low", "_high"))),
        read_size(node["residual"]),
        read_size(node["relative_residual"]),
    )


def problem_name(entry: Node) -> str:
    """With the settings that change the work, but not those of the solver or the tolerance."""
    suffix = re.sub(r"/(relative_)?tolerance:[^/]*", "", entry["settings_suffix"].text(""))
    return without_solver(entry["name"].text() + suffix)


def read_problems(root: Node, file: str) -> list[Problem]:
    """A set has an entry for each precision, and they make one problem."""
    problems: dict[str, Problem] = {}
    refused: list[tuple[Problem, Node]] = []
    for entry in root["sets"].items():
        fresh = Problem(problem_name(entry), file, entry["contacts"].whole(), read_tolerance(entry))
        problem = problems.setdefault(without_solver(entry["name"].text()), fresh)
        problem.checksums[read_way(entry)[1]] = entry["checksum"].text()
        problem.attempts += [read_attempt(node, None) for node in entry["unconverged"].items()]
        refused += [(problem, node) for node in entry["failed"].items() if any(problem.tolerance)]

    def problem_of(node: Node) -> Problem:
        name = without_solver(node["set"].text())
        if name not in problems:
            raise node.fault(f'is of the set "{name}", which `sets` does not list')
        return problems[name]

    timed = [row for row in root["benchmarks"].items() if row["stage"].value == "converge"]
    for rows in grouped(timed, lambda row: row["name"].text()).values():
        problem_of(rows[0]).attempts.append(read_attempt(rows[0], read_seconds(rows)))
    for problem, node in refused:
        if all(attempt.solver != read_solver(node) for attempt in problem.attempts):
            problem.attempts.append(Attempt(read_solver(node), None, "failed verification"))
    for node in root["error_curves"].items():
        if points := [read_point(point) for point in node["points"].items()]:
            problem_of(node).curves[read_solver(node)] = points
    return [problem for problem in problems.values() if problem.attempts or problem.curves]
