"""Dolan-Moré performance profiles."""

import math
from functools import partial

from canvas import Canvas
from estimate import exactly, plural
from model import Machine
from race import Race, Standing, races
from section import Panel, Section, joined
from solver_lines import in_parts, line_styles, shared_by, titled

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
    canvas.detail = shared_by(solvers)

    def draw_lines() -> None:
        """Lines often coincide, so each has its markers at places of its own."""
        right, styles = canvas.axes.get_xlim()[1], line_styles(solvers, canvas.palette)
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


def row_of(standing: Standing) -> list[str]:
    counts = [standing.within(factor) for factor in (1, *FACTORS, math.inf)]
    counts += [standing.ratios.count(math.inf), standing.ratios.count(None)]
    return [*standing.solver, *map(str, counts)]


def caption_of(race: Race) -> list[str]:
    files = dict.fromkeys(problem.file for problem in race.problems)
    source = ", ".join(files) if len(files) < 4 else f"{len(files)} files"
    words = [f"From {source}."]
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
    return words


def panels_of(race: Race) -> list[Panel]:
    by_solver = {standing.solver: standing for standing in race.standings}
    parts = [[by_solver[solver] for solver in part] for part in in_parts(list(by_solver))]
    header = ["Variant", "Method", "Precision", "Fastest"]
    header += [*(f"Within {factor}×" for factor in FACTORS), "Solved", "Failed", "Not run"]
    title = f"{plural(len(race.problems), 'problem')} to {race.tolerance}"
    note = f"Ratios are to the fastest of all {len(by_solver)} solvers."
    return [
        Panel(
            titled(str(race.tolerance), k, len(parts) if k else 1),
            titled(title, k, len(parts)),
            partial(draw, race, part),
            joined(caption_of(race) + [note] * (len(parts) > 1), " "),
            header,
            [row_of(standing) for standing in part],
        )
        for k, part in enumerate(parts)
    ]


def panels(machine: Machine) -> list[Panel]:
    found = [panels_of(race) for race in races(machine)]
    return [own[0] for own in found] + [panel for own in found for panel in own[1:]]


SECTION = Section(
    "profile",
    "Performance profiles",
    "A line gives the share of the problems that a solver finished within τ times the time of the "
    "fastest solver on each, so higher is better. It starts at the share on which it was fastest, "
    "with ties counting for all who tie, and ends at the share that it solved. A problem is one "
    "set with its settings, at one tolerance. It counts once, from the file that ran most solvers "
    "on it, or else the latest, and its ratios are of medians within that file. A solver is a "
    "variant, `plain` or a peer, with one method and one precision. One that failed on a problem, "
    "or was not run on it, has an infinite ratio there. Problems that no solver finished stay in "
    "the count.",
    "",
    panels,
    most_shown=8,
)
