"""Each case against the commit, with its steps and its creep."""

from functools import partial

from canvas import Canvas, clipped
from changes import FEWEST_TIMES
from estimate import count
from exhibits import Panel
from history import INSTRUCTIONS, TIME, Finding, History, Line, findings_in
from model import grouped
from palette import INK, MUTED, look_of
from tables import Cell, Table

MOST_LABELS = 6
SLOWER, FASTER = "#d6453d", "#1f9d55"
# A machine borrows a kernel's look. These are far from the colours of the marks.
LOOKS = [look_of(name) for name in ("avx2", "scalar", "neon", "avx2_aos", "autovec", "plain")]


def brief(commit: str) -> str:
    is_hash = not commit.strip("0123456789abcdef")
    return commit[:7] if is_hash else clipped(commit, 12)


def unit_of(line: Line) -> str:
    return f"{'ns' if line.measure == TIME else INSTRUCTIONS} {line.unit}"


def draw_line(line: Line, machine: int, canvas: Canvas) -> None:
    look = LOOKS[machine % len(LOOKS)]
    size = 4 if len(line.points) < 40 else 2.5
    style = {"color": look.colour, "marker": look.marker, "markersize": size, "linestyle": "none"}
    for points, fill in [(line.points, "full"), (line.dirty, "none")]:
        values = [(point.place, point.value) for point in points]
        bars = [((x, y.low), (x, y.high)) for x, y in values if y.low < y.high]
        canvas.strokes(bars, color=look.colour, linewidth=0.8, alpha=0.4)
        canvas.axes.plot(
            [x for x, _ in values], [y.median for _, y in values], fillstyle=fill, **style
        )
    fitted = [(line.points[k].place, level) for k, level in line.course.levels.items()]
    if fitted:
        canvas.axes.plot(*zip(*fitted, strict=True), color=look.colour, linewidth=1.1)
    canvas.key_line(line.machine, **style)


def mark(found: Finding, rank: int, canvas: Canvas) -> None:
    colour = SLOWER if found.change.ratio > 1 else FASTER
    start, end = found.places
    if found.kind == "creep":
        canvas.axes.axvspan(start, end, color=colour, alpha=0.12, linewidth=0)
    else:
        dashes = "-" if found.kind == "step" else ":"
        canvas.axes.axvline(end, color=colour, linewidth=1, linestyle=dashes)
    if rank < MOST_LABELS:
        at = start if found.kind == "creep" else end
        is_late = at > 0.7 * canvas.axes.get_xlim()[1]
        canvas.note(
            f"{found.change.ratio - 1:+.1%} {found.kind}",
            (at, 1),
            (-3 if is_late else 3, -9 - 10 * rank),
            xycoords=("data", "axes fraction"),
            ha="right" if is_late else "left",
            color=INK,
        )


def draw(lines: list[Line], history: History, canvas: Canvas) -> None:
    machines = list(dict.fromkeys(line.machine for line in history.lines))
    for line in lines:
        draw_line(line, machines.index(line.machine), canvas)
    if len(lines) == 1:
        canvas.keys.clear()  # the machine is under the title
    if any(line.dirty for line in lines):
        hollow = {"marker": "o", "fillstyle": "none", "linestyle": "none", "color": MUTED}
        canvas.key_line("not committed, so not judged", **hollow)
    canvas.label("commit", unit_of(lines[0]))
    whose = lines[0].machine if len(lines) == 1 else f"{len(lines)} machines, each judged alone"
    canvas.subtitle = f"{lines[0].measure}; {whose}"
    canvas.axes.grid(False, axis="x")
    last = len(history.commits) - 1
    canvas.axes.set_xlim(-0.04 * last, 1.04 * last)
    ticks = sorted({round(last * k / 4) for k in range(5)})
    canvas.axes.set_xticks(ticks, [brief(history.commits[k]) for k in ticks])
    findings = findings_in(lines)
    # At least a tenth of the cost, so that a steady case looks steady, and room for the labels.
    low, high = canvas.axes.get_ylim()
    spare = max(0, 0.1 * high - (high - low)) / 2
    headroom = 0.07 * min(len(findings), MOST_LABELS) * (high - low + 2 * spare)
    canvas.axes.set_ylim(max(0, low - spare), high + spare + headroom)
    canvas.axes.yaxis.set_major_formatter(lambda value, _: count(value))
    canvas.left, canvas.right, canvas.height = 0.75, 0.35, 2.0
    for rank, found in enumerate(findings):
        mark(found, rank, canvas)


def caption(lines: list[Line]) -> str:
    words = []
    for line in lines:
        whose = f"On {line.machine}, the" if len(lines) > 1 else "The"
        if line.measure == TIME and line.course.levels:
            words.append(f"{whose} noise between commits is {100 * line.course.noise:.1f}%.")
        elif line.measure == TIME:
            words.append(f"{whose} times are not judged: that takes {FEWEST_TIMES} clean commits.")
    return " ".join(words)


def panel(lines: list[Line], history: History) -> Panel:
    rows: list[list[Cell]] = [
        [history.commits[point.place] + state, line.machine, point.value, len(point.runs)]
        for line in lines
        for points, state in [(line.points, ""), (line.dirty, "-dirty")]
        for point in points
    ]
    table = Table(lines[0].case, ["Commit", "Machine", unit_of(lines[0]), "Runs"], rows)
    key = f"{lines[0].measure} {lines[0].case}"
    return Panel(table, partial(draw, lines, history), caption(lines), key)


def panels(history: History) -> list[Panel]:
    """Those that changed most come first."""
    changed = [found.line for found in findings_in(history.lines)]
    plots = grouped(history.lines, lambda line: (line.case, line.measure, line.unit))
    keys = dict.fromkeys([*((line.case, line.measure, line.unit) for line in changed), *plots])
    return [panel(plots[key], history) for key in keys]


def table_of_changes(history: History) -> Table:
    rows: list[list[Cell]] = [
        [
            found.line.case,
            found.kind,
            100 * (found.change.ratio - 1),
            "..".join(brief(history.commits[place]) for place in found.places),
            found.line.measure,
            found.line.machine,
            ", ".join(found.line.other_causes(found.change)) or None,
        ]
        for found in findings_in(history.lines)
    ]
    header = ["Case", "Kind", "Change, %", "Commits", "Measure", "Machine", "Also changed"]
    return Table("Changes", header, rows)


def tally(history: History) -> dict[str, int]:
    """Counts of cases."""
    sure = [found for found in findings_in(history.lines) if found.kind != "unconfirmed"]
    return {
        "all": len({line.case for line in history.lines}),
        "judged": len({line.case for line in history.lines if len(line.course.levels) > 1}),
        "rose": len({found.line.case for found in sure if found.change.ratio > 1}),
        "fell": len({found.line.case for found in sure if found.change.ratio < 1}),
    }
