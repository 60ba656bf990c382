"""Solvers ranked by their time to a tolerance, as in Dolan and Moré's performance profiles."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from model import Machine, Problem, Solver, Tolerance, grouped


def ratios_on(problem: Problem) -> dict[Solver, float]:
    """Each time over the least. It is infinite for a solver that did not get there."""
    times = {attempt.solver: attempt.real_time or math.inf for attempt in problem.attempts}
    least = min(times.values(), default=math.inf)
    return {solver: time / least if time < math.inf else time for solver, time in times.items()}


def caps_in_words(problems: Sequence[Problem]) -> str:
    """Old files do not record them."""
    caps = dict.fromkeys(str(own.entry.caps) for own in problems if own.entry.caps)
    return f"A solve was capped at {'; or at '.join(caps)}." * bool(caps)


def cap_in_brief(problems: Sequence[Problem]) -> str:
    """For the plot itself, which goes into a paper without its caption."""
    caps = [own.entry.caps for own in problems]
    briefs = {c and (f"{c.seconds:g} s" if c.seconds else f"{c.sweeps:,} sweeps") for c in caps}
    return f"cap {briefs.pop()}" if len(briefs) == 1 and all(caps) else ""


@dataclass
class Standing:
    """One solver's record."""

    solver: Solver
    ratios: list[float | None]  # for each problem; None where it was not run

    @property
    def solved(self) -> list[float]:
        return sorted(ratio for ratio in self.ratios if ratio and ratio < math.inf)

    def within(self, factor: float) -> int:
        return sum(ratio <= factor for ratio in self.solved)

    def lead_over(self, other: "Standing") -> list[float]:
        """The other's time over its own, on each problem that both solved."""
        both = zip(self.ratios, other.ratios, strict=True)
        return [its / own for own, its in both if own and its and max(own, its) < math.inf]


@dataclass
class Race:
    """One machine's problems at one tolerance."""

    tolerance: Tolerance
    problems: list[Problem]  # each once
    repeats: list[Problem]  # other timings of them, which have no say
    # The most solved first, and then the least mean ratio. On one problem, the variant that was
    # recommended leads ours.
    standings: list[Standing]

    @property
    def unsolved(self) -> int:
        return sum(not any(a.real_time for a in problem.attempts) for problem in self.problems)

    def margins(self) -> list[tuple[Solver, float, int]]:
        """The winner's least lead over each peer, and over our variants with another method.

        A lead is the geometric mean over the problems that both solved, which are counted.
        """

        def kind(solver: Solver) -> str:
            return solver.method if solver.is_variant else solver.kernel

        winner = self.standings[0]
        leads = [
            (rival.solver, statistics.geometric_mean(ratios), len(ratios))
            for rival in self.standings
            if kind(rival.solver) != kind(winner.solver) and (ratios := winner.lead_over(rival))
        ]
        kinds = grouped(leads, lambda lead: kind(lead[0])).values()
        return [min(own, key=lambda lead: lead[1]) for own in kinds]


def share_set(one: Problem, other: Problem) -> bool:
    """Checksums in different precisions differ for the same set, and so say nothing."""

    def precisions(problem: Problem) -> set[str]:
        solvers = [own.solver for own in (*problem.attempts, *problem.curves)]
        return {solver.precision for solver in solvers if solver.is_variant}

    if precisions(one) == precisions(other):
        return one.entry.checksum == other.entry.checksum
    return one.entry.contacts == other.entry.contacts


def timings_of_each(problems: Sequence[Problem]) -> list[list[Problem]]:
    """Sets of one name can differ, as when they come from two folders."""
    found: list[list[Problem]] = []
    for namesakes in grouped(problems, lambda problem: (problem.name, problem.tolerance)).values():
        distinct: list[list[Problem]] = []
        for problem in namesakes:
            same = next((own for own in distinct if all(share_set(problem, p) for p in own)), None)
            if same:
                same.append(problem)
            else:
                distinct.append([problem])
        found += distinct
    return found


def race_of(problems: list[Problem]) -> Race:
    """A problem counts from the file that ran most solvers on it, or else from the latest."""
    timings = [
        sorted(own, key=lambda problem: -len(problem.attempts)) for own in timings_of_each(problems)
    ]
    ratios = [ratios_on(own[0]) for own in timings]
    solvers = dict.fromkeys(solver for own in ratios for solver in own)
    standings = [Standing(solver, [own.get(solver) for own in ratios]) for solver in solvers]
    standings.sort(key=lambda s: (-len(s.solved), statistics.geometric_mean(s.solved or [1])))
    if len(timings) == 1 and standings[0].solver.is_variant:
        choice = timings[0][0].entry.recommendation_to_tolerance
        standings.sort(key=lambda standing: not choice or standing.solver != choice.solver)
    repeats = [problem for own in timings for problem in own[1:]]
    return Race(problems[0].tolerance, [own[0] for own in timings], repeats, standings)


def races(machine: Machine) -> list[Race]:
    """The one with most problems first."""
    tried = [problem for problem in machine.problems if problem.attempts]
    found = map(race_of, grouped(tried, lambda problem: problem.tolerance).values())
    return sorted(found, key=lambda race: -len(race.problems))
