"""Each case against the commit, with its steps and its creep."""

import math
from collections.abc import Callable
from typing import NamedTuple

from canvas import Canvas, clipped
from changes import FEWEST_TIMES, Change
from estimate import count, exactly, plural
from exhibits import Exhibits
from history import INSTRUCTIONS, TIME, History, Line
from model import grouped
from palette import INK, KNOWN, MUTED, Palette
from section import NOTHING, Html, Table, figure, folded, joined, number_cell, prose, tag

TITLE = "Over time"
MOST_PLOTS, MOST_ROWS, MOST_LABELS = 24, 20, 6
SLOWER, FASTER = "#d6453d", "#1f9d55"
# A machine borrows a kernel's look. These are far from the colours of the marks.
LOOKS = [KNOWN[name] for name in ("avx2", "scalar", "neon", "avx2_aos", "autovec", "plain")]
INTRODUCTION = (
    "An upright line marks a step: the cost changed by over 2% at that commit, and stayed. "
    "A dotted one marks a change at the end, which later commits have yet to confirm. "
    "A shaded band marks creep: smaller changes that add up to over 2%. Red is slower and green "
    "is faster. Times from different runs also move with the machine, so confirm a mark with "
    "`carom compare`."
)


class Finding(NamedTuple):
    line: Line
    kind: str
    change: Change

    @property
    def places(self) -> tuple[int, int]:
        return self.line.points[self.change.before].place, self.line.points[self.change.after].place

    @property
    def percent(self) -> str:
        return f"{100 * (self.change.ratio - 1):+.1f}"


def findings_in(lines: list[Line]) -> list[Finding]:
    """The largest first, and those that may be noise last."""
    found = [Finding(line, *change) for line in lines for change in line.changes()]
    return sorted(found, key=lambda f: (f.kind == "unconfirmed", -abs(math.log(f.change.ratio))))


def as_json(history: History) -> list[dict[str, object]]:
    return [
        {
            "name": found.line.case,
            "kind": found.kind,
            "ratio": found.change.ratio,
            "from": history.commits[found.places[0]],
            "to": history.commits[found.places[1]],
            "measure": found.line.measure,
            "machine": found.line.machine,
            "also_changed": found.line.other_causes(found.change),
        }
        for found in findings_in(history.lines)
    ]


def brief(commit: str) -> str:
    is_hash = not commit.strip("0123456789abcdef")
    return commit[:7] if is_hash else clipped(commit, 12)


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
            f"{found.percent}% {found.kind}",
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
    unit = "ns" if lines[0].measure == TIME else INSTRUCTIONS
    canvas.label("commit", f"{unit} {lines[0].unit}")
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


def plot(lines: list[Line], history: History, exhibits: Exhibits) -> Html:
    case, measure = lines[0].case, lines[0].measure
    whose = lines[0].machine if len(lines) == 1 else f"{len(lines)} machines, each judged alone"
    canvas = Canvas(case, f"{measure}; {whose}", Palette([]))
    draw(lines, history, canvas)
    rows = [
        [
            history.commits[point.place] + state,
            line.machine,
            figure(point.value),
            str(len(point.runs)),
        ]
        for line in lines
        for points, state in [(line.points, ""), (line.dirty, "-dirty")]
        for point in points
    ]
    header = ["Commit", "Machine", canvas.axes.get_ylabel(), "Runs"]
    table = Table(f"{TITLE}: {case}, {measure}", header, rows)
    return exhibits.figure(
        exhibits.new_stem("history", measure, case), canvas, caption(lines), table
    )


def table_of(findings: list[Finding], title: str, history: History, exhibits: Exhibits) -> Html:
    rows = [
        [
            found.line.case,
            found.kind,
            number_cell(exactly(100 * (found.change.ratio - 1)), found.percent, "%", False),
            tag("code", "..".join(brief(history.commits[place]) for place in found.places)),
            found.line.measure,
            found.line.machine,
            ", ".join(found.line.other_causes(found.change)) or NOTHING,
        ]
        for found in findings
    ]
    header = ["Case", "Kind", "Cost", "Commits", "Measure", "Machine", "Also changed"]
    return exhibits.table(title, header, rows) if rows else Html()


def verdict(history: History, findings: list[Finding]) -> Html:
    def cases(lines: list[Line]) -> int:
        return len({line.case for line in lines})

    sure = [found for found in findings if found.kind != "unconfirmed"]
    rose = cases([found.line for found in sure if found.change.ratio > 1])
    fell = cases([found.line for found in sure if found.change.ratio < 1])
    judged = cases([line for line in history.lines if len(line.course.levels) > 1])
    lead = (
        f"{plural(rose, 'case')} rose in cost, and {fell} fell."
        if sure
        else "No step or creep shows."
    )
    held = plural(cases(history.lines), "case")
    words = f" The files hold {held} over {len(history.commits)} commits."
    if unjudged := cases(history.lines) - judged:
        lead = lead if judged else "Nothing is judged yet."
        words += f" There are too few clean commits on one machine to judge {unjudged} of them."
    tone = "bad" if rose else "doubt" if unjudged or len(sure) < len(findings) else "good"
    return tag("div", tag("b", lead), words, class_=f"status {tone}")


def section(
    history: History, every_plot: bool, exhibits: Exhibits, progress: Callable[[int, int], None]
) -> Html:
    if not history.lines:
        return Html()
    findings = findings_in(history.lines)
    plots = grouped(history.lines, lambda line: (line.case, line.measure, line.unit))
    changed = [(found.line.case, found.line.measure, found.line.unit) for found in findings]
    keys = list(dict.fromkeys([*changed, *plots]))
    figures: list[Html] = []
    for key in keys if every_plot else keys[:MOST_PLOTS]:
        progress(len(figures), len(keys) if every_plot else min(len(keys), MOST_PLOTS))
        figures.append(plot(plots[key], history, exhibits))
    parts = [
        verdict(history, findings),
        table_of(findings[:MOST_ROWS], "Changes", history, exhibits),
    ]
    if rest := table_of(findings[MOST_ROWS:], "Smaller changes", history, exhibits):
        parts.append(folded(plural(len(findings) - MOST_ROWS, "smaller change"), rest))
    parts += [tag("p", prose(words)) for words in [INTRODUCTION, *history.notes]]
    parts.append(tag("div", *figures[:MOST_PLOTS], class_="plots"))
    ending = "The rest of this page leaves out the files that later commits replace."
    if (more := len(keys) - MOST_PLOTS) > 0:
        ending = f"`carom report --svg FOLDER` writes these and {more} more as files. {ending}"
    return joined([*parts, tag("p", prose(ending), class_="aside")])
