"""The cases of other Google Benchmark programs."""

from functools import partial

from canvas import Canvas
from estimate import exactly
from model import ExternalCase, Machine, grouped
from section import Panel, Section, figure, prose

CASES_IN_A_PLOT = 20


def draw(cases: list[ExternalCase], canvas: Canvas) -> None:
    canvas.label("ns per iteration", "", logarithmic="x")
    canvas.series("", [(c.time, exactly(row)) for row, c in enumerate(cases)], linestyle="none")
    low, high = canvas.axes.get_xlim()
    canvas.axes.set_xlim(low / 1.5, high * 1.5)
    canvas.name_rows([case.name for case in cases], 0.2)
    canvas.axes.grid(True, axis="y")


def panel(part: int, cases: list[ExternalCase]) -> Panel:
    caption = ""
    if all(case.time.low == case.time.high for case in cases):
        caption = prose("Intervals need a row for each repetition: `--benchmark_repetitions=9`.")
    rows = [[case.name, figure(case.time), str(case.repetitions), case.file] for case in cases]
    header = ["Case", "ns", "Repetitions", "File"]
    return Panel(
        f"part {part}", f"Benchmarks, part {part}", partial(draw, cases), caption, header, rows
    )


def panels(machine: Machine) -> list[Panel]:
    """A case in several files has a row for each, the latest first."""
    found = [case for results in machine.files for case in results.external]
    cases = [case for own in grouped(found, lambda case: case.name).values() for case in own]
    starts = range(0, len(cases), CASES_IN_A_PLOT)
    return [panel(k + 1, cases[at : at + CASES_IN_A_PLOT]) for k, at in enumerate(starts)]


SECTION = Section(
    "benchmarks",
    "Other benchmarks",
    "Wall-clock times from plain Google Benchmark files, which Carom has not verified.",
    "",
    panels,
    most_shown=10,
)
