"""Lines for solvers, which can be told apart without colour."""

from collections.abc import Sequence
from typing import Any

from model import METHOD, PRECISION, Solver, grouped
from palette import SPARE_MARKERS, look_of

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


def titled(title: str, part: int) -> str:
    return title + f", part {part + 1}" * (part > 0)


def short_name(solver: Solver, solvers: Sequence[Solver]) -> str:
    """Without the parts that all of our variants share. The kernel and the method stay."""
    kernel, *parts = solver.variant.split("/")
    kin = [s for s in solvers if (s.is_variant if solver.is_variant else s.kernel == kernel)]
    own = [part for part in parts if not all(part in other.variant.split("/") for other in kin)]
    words = ["/".join([f"Carom {kernel}" if solver.is_variant else solver.program, *own])]
    words += [solver.method] * (solver.method != "own")
    words += [solver.precision] * (len({s.precision for s in solvers}) > 1)
    return ", ".join(filter(None, words))


def line_styles(solvers: Sequence[Solver]) -> dict[Solver, dict[str, Any]]:
    """Arguments for Canvas.series. Only a kernel's first variant has the kernel's marker."""
    # In an order of their own, so that plots of the same solvers agree.
    ordered = sorted(solvers, key=lambda s: ("/colour/" in s.variant, s))
    forms = grouped(ordered, lambda s: (s.variant, s.method if s.method != "momentum" else METHOD))
    markers: dict[Solver, str] = {}
    reserved = {look_of(solver.kernel).marker for solver in solvers}
    for own in forms.values():
        choices = [look_of(own[0].kernel).marker]
        choices += [marker for marker in SPARE_MARKERS + "<>d*PX" if marker not in reserved]
        markers |= dict.fromkeys(own, next(m for m in choices if m not in markers.values()))
    return {
        solver: {
            "label": short_name(solver, solvers),
            "hollow": solver.method == METHOD and solver.is_variant,
            "marker": markers[solver],
            "linestyle": DASHES[solver.method == METHOD, solver.precision == PRECISION],
        }
        for solver in solvers
    }


def shared_by(solvers: Sequence[Solver], cap: str) -> str:
    """What their short names leave out."""
    ours = [solver.variant.split("/")[1:] for solver in solvers if solver.is_variant]
    words = ["/".join(p for p in ours[0] if all(p in other for other in ours))] if ours else []
    precisions = {solver.precision for solver in solvers}
    words += [f"{precision} precision" for precision in precisions if len(precisions) == 1]
    return ", ".join(filter(None, [*words, cap]))
