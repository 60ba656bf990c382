"""Lines for solvers, which can be told apart without colour."""

from collections.abc import Sequence
from typing import Any

from model import METHOD, PRECISION, Solver, grouped
from palette import SPARE_MARKERS, Palette
from race import short_names

MOST_LINES = 8
# By whether the method, and the precision, are the library's default.
DASHES = {
    (False, True): "-",
    (False, False): (0, (6, 1.2, 1, 1.2)),
    (True, True): (0, (3.5, 1.8)),
    (True, False): (0, (1, 1.3)),
}


def in_parts(ranked: Sequence[Solver]) -> list[list[Solver]]:
    """A plot's worth each. The first has the best of each method and precision, and the peers."""
    kinds = grouped(ranked, lambda s: (s.is_variant or s.kernel, s.method, s.precision))
    leaders = {own[0] for own in kinds.values()}
    ordered = sorted(ranked, key=lambda solver: solver not in leaders)
    starts = range(0, len(ordered), MOST_LINES)
    return [sorted(ordered[at : at + MOST_LINES], key=ranked.index) for at in starts]


def titled(title: str, part: int, parts: int) -> str:
    return title + f", part {part + 1}" * (parts > 1)


def line_styles(solvers: Sequence[Solver], palette: Palette) -> dict[Solver, dict[str, Any]]:
    """Arguments for Canvas.series. Only a kernel's first variant has the kernel's marker."""
    names = short_names(solvers)
    # In an order of their own, so that plots of the same solvers agree.
    ordered = sorted(solvers, key=lambda s: ("/colour/" in s.variant, s))
    forms = grouped(ordered, lambda s: (s.variant, s.method if s.method != "momentum" else METHOD))
    markers: dict[Solver, str] = {}
    reserved = {palette[solver.kernel].marker for solver in solvers}
    for own in forms.values():
        choices = [palette[own[0].kernel].marker]
        choices += [marker for marker in SPARE_MARKERS + "<>d*PX" if marker not in reserved]
        markers |= dict.fromkeys(own, next(m for m in choices if m not in markers.values()))
    return {
        solver: {
            "label": names[solver],
            "hollow": solver.method == METHOD and solver.is_variant,
            "marker": markers[solver],
            "linestyle": DASHES[solver.method == METHOD, solver.precision == PRECISION],
        }
        for solver in solvers
    }


def shared_by(solvers: Sequence[Solver]) -> str:
    """What their short names leave out."""
    ours = [solver.variant.split("/")[1:] for solver in solvers if solver.is_variant]
    words = ["/".join(p for p in ours[0] if all(p in other for other in ours))] if ours else []
    precisions = {solver.precision for solver in solvers}
    words += [f"{precision} precision" for precision in precisions if len(precisions) == 1]
    return ", ".join(filter(None, words))
