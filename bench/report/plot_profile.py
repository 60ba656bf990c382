"""Dolan-Moré performance profiles."""

import math
from functools import partial

from canvas import Canvas
from estimate import exactly, plural
from exhibits import Panel
from model import Machine
from race import Race, Standing, cap_in_brief, caps_in_words, races
from solver_lines import in_parts, line_styles, shared_by, titled
from tables import Cell, Table

FACTORS = (2, 10)
MARKS = 4  # on each line


def draw(race: Race, shown: list[Standing], canvas: Canvas) -> None:
    total = len(race.problems)
    canvas.label("τ, the time over the fastest solver's", "share of problems solved within τ", "x")
    worst = max((ratio for standing in shown for ratio in standing.solved), default=1)
    canvas.axes.set(xlim=(1, max(2, 1.2 * worst**1.1)), ylim=(-0.04, 1.04))
    canvas.axes.spines["left"].set_position(("outward", 4))  # which would hide a rise at 1
    canvas.left, canvas.key_length = 0.68, 3.4
    solvers = [standing.solver for standing in shown]
    canvas.detail = shared_by(solvers, cap_in_brief(race.problems))

    def draw_lines() -> None:
        """Lines often coincide, so each has its markers at places of its own."""
        right, styles = canvas.axes.get_xlim()[1], line_styles(solvers)
        for index, standing in enumerate(shown):
            marks = [right ** ((k + (index + 0.5) / len(shown)) / MARKS) for k in range(MARKS)]
            places = sorted({1, right, *marks, *standing.solved})
            canvas.series(
                standing.solver.kernel,
                [(exactly(at), exactly(standing.within(at) / total)) for at in places],
                drawstyle="steps-post",
                markevery=[places.index(at) for at in marks],
                **styles[standing.solver],
            )

    canvas.finishing.append(draw_lines)


def row_of(standing: Standing) -> list[Cell]:
    counts = [standing.within(factor) for factor in (1, *FACTORS, math.inf)]
    counts += [standing.ratios.count(math.inf), standing.ratios.count(None)]
    return [*standing.solver, *counts]


def caption_of(race: Race) -> str:
    files = dict.fromkeys(problem.file for problem in race.problems)
    source = ", ".join(files) if len(files) < 4 else f"{len(files)} files"
    words = [f"From {source}.", caps_in_words(race.problems)]
    if race.unsolved:
        words.append(f"Problems that no solver finished: {race.unsolved}.")
    if absent := sum(None in standing.ratios for standing in race.standings):
        words.append(f"Not run on every problem, and so held down: {plural(absent, 'solver')}.")
    if race.repeats:
        words.append(f"Left out: {plural(len(race.repeats), 'other timing')} of these problems.")
    others = {attempt.solver for problem in race.repeats for attempt in problem.attempts}
    if missing := others - {standing.solver for standing in race.standings}:
        names = "; ".join(sorted(" ".join(solver) for solver in missing))
        words.append(f"To compare these too, time them in the same run as the rest: {names}.")
    return " ".join(filter(None, words))


def panels_of(race: Race) -> list[Panel]:
    by_solver = {standing.solver: standing for standing in race.standings}
    parts = [[by_solver[solver] for solver in part] for part in in_parts(list(by_solver))]
    header = ["Variant", "Method", "Precision", "Fastest"]
    header += [*(f"Within {factor}×" for factor in FACTORS), "Solved", "Failed", "Not run"]
    title = f"{plural(len(race.problems), 'problem')} to {race.tolerance}"
    return [
        Panel(
            Table(titled(title, k), header, [row_of(standing) for standing in part]),
            partial(draw, race, part),
            caption_of(race),
            titled(str(race.tolerance), k),
        )
        for k, part in enumerate(parts)
    ]


def panels(machine: Machine) -> list[Panel]:
    return [panel for race in races(machine) for panel in panels_of(race)]
