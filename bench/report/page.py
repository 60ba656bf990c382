"""Puts the page together."""

from collections.abc import Callable
from pathlib import Path

import answer
import appendix
import converge
import plot_error
import plot_external
import plot_history
import plot_picture
import plot_profile
import plot_quality
import plot_residual
import plot_roofline
import plot_sizes
import plot_stages
import plot_threads
from canvas import Canvas, share_limits
from estimate import plural
from exhibits import Exhibits
from history import History
from model import Machine, Results, grouped
from palette import Palette
from section import Html, Panel, Section, Table, joined, prose, tag

SECTIONS = [
    module.SECTION
    for module in (
        plot_profile,
        plot_error,
        plot_external,
        plot_quality,
        plot_sizes,
        plot_roofline,
        plot_threads,
        plot_stages,
        plot_residual,
        plot_picture,
    )
]
METHOD = (
    "A figure is a median, and brackets, bars and bands hold its 95% interval, unless a "
    "warning gives a lower level. That covers the "
    "noise within one process, not between runs. A ratio is taken within each round; one worked "
    "out from a summary spans the extremes of two intervals, and times to a tolerance are "
    "compared by their medians. `plain` is a well-made loop on one thread, in input order."
)
HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
    "style-src 'unsafe-inline'\">"
)
Row = list[Panel | None]  # one for each machine


def by_key(panels: list[Panel]) -> dict[tuple[str, int], Panel]:
    """Panels that share a key are numbered, so that none is lost."""
    groups = grouped(panels, lambda panel: panel.key)
    return {(p.key, [id(other) for other in groups[p.key]].index(id(p))): p for p in panels}


def rows_of(section: Section, machines: list[Machine]) -> list[Row]:
    """Plots that several machines have come first, then each machine's in turn."""
    found = [by_key(section.panels(machine)) for machine in machines]
    ranked = sorted((rank, k, key) for k, own in enumerate(found) for rank, key in enumerate(own))
    rows = [[own.get(key) for own in found] for key in dict.fromkeys(key for _, _, key in ranked)]
    return sorted(rows, key=lambda row: row.count(None))


def palette_of(machines: list[Machine]) -> Palette:
    files = [results for machine in machines for results in machine.files]
    cases = [
        case for results in files for timed_set in results.timed_sets for case in timed_set.cases
    ]
    kernels = [case.kernel for case in cases if case.stage != "limit"]
    kernels += [record.variant.split("/")[0] for results in files for record in results.convergence]
    for problem in (problem for machine in machines for problem in machine.problems):
        kernels += [solver.kernel for solver in problem.curves]
        kernels += [attempt.solver.kernel for attempt in problem.attempts]
    return Palette(kernels)


def draw_row(
    section: Section, row: Row, machines: list[Machine], palette: Palette, exhibits: Exhibits
) -> list[Html]:
    drawn = [
        (machine, panel, Canvas(panel.title, machine.label, palette))
        for machine, panel in zip(machines, row, strict=True)
        if panel
    ]
    for _, panel, canvas in drawn:
        panel.draw(canvas)
    share_limits([canvas for _, _, canvas in drawn])
    figures = []
    for machine, panel, canvas in drawn:
        stem = exhibits.new_stem(section.name, panel.key, machine.label * (len(row) > 1))
        table = Table(f"{section.title}: {panel.title}", panel.header, panel.rows)
        figures.append(exhibits.figure(stem, canvas, panel.caption, table))
    return figures


def lacking(section: Section, machines: list[Machine], rows: list[Row]) -> Html:
    labels = [m.label for k, m in enumerate(machines) if not any(row[k] for row in rows)]
    if not labels or not section.command:
        return Html()
    whose = f" from {'; '.join(labels)}" if len(machines) > 1 else ""
    words = f"The files{whose} lack the data for this. To record it:"
    return tag("div", tag("p", words), tag("pre", section.command), class_="lacking")


def laid_out(rows: list[list[Html]]) -> Html:
    """Machines that have the same plot share a row. The other plots follow."""
    together = [tag("div", *row, class_="plots side-by-side") for row in rows if len(row) > 1]
    alone = tag("div", *(row[0] for row in rows if len(row) == 1), class_="plots")
    return joined([*together, alone])


def compose(
    machines: list[Machine],
    history: History,
    every_plot: bool,
    exhibits: Exhibits,
    progress: Callable[[int, int], None],
) -> str:
    palette = palette_of(machines)
    cards = [answer.card(m, palette, len(appendix.warnings_of(m))) for m in machines]
    opening = [tag("div", *cards, class_="cards"), answer.same_bits(machines)]
    opening += [answer.by_set(machines, palette, exhibits), tag("p", prose(METHOD), class_="aside")]
    parts = [("answer", "The answer", joined(opening))]
    if past := plot_history.section(history, every_plot, exhibits, progress):
        parts.insert(0, ("history", plot_history.TITLE, past))
    if times := converge.tables(machines, exhibits):
        parts.append(("converge", "Time to the tolerance", times))

    planned = [(section, rows_of(section, machines)) for section in SECTIONS]
    total = sum(len(rows if every_plot else rows[: s.most_shown]) for s, rows in planned)
    done = 0
    for section, rows in planned:
        drawn = []
        for row in rows if every_plot else rows[: section.most_shown]:
            progress(done, total)
            drawn.append(draw_row(section, row, machines, palette, exhibits))
            done += 1
        content = [tag("p", prose(section.introduction))] if rows else []
        content += [lacking(section, machines, rows), laid_out(drawn[: section.most_shown])]
        if more := sum(len(row) - row.count(None) for row in rows[section.most_shown :]):
            words = f"`carom report --svg FOLDER` writes these and {more} more as files."
            content.append(tag("p", prose(words), class_="aside"))
        if rows or section.command:
            parts.append((section.name, section.title, joined(content)))

    warning_cards = tag(
        "div", *(appendix.warning_card(m, exhibits) for m in machines), class_="cards"
    )
    parts += [
        ("machine", "The machine" + "s" * (len(machines) > 1), appendix.facts(machines, exhibits))
    ]
    parts += [("warnings", "Warnings", warning_cards)]
    if any(machine.timed_sets for machine in machines):
        units = tag("p", "Nanoseconds per contact, and per sweep for sweeps.")
        tables = [appendix.every_case(machine, exhibits) for machine in machines]
        parts += [("cases", "Every case", joined([units, *tables]))]
    return framed(machines, history.files, parts)


def framed(
    machines: list[Machine], files: list[Results], parts: list[tuple[str, str, Html]]
) -> str:
    dates = sorted({results.date[:10] for results in files if results.date})
    period = " to ".join(dict.fromkeys(dates[:1] + dates[-1:]))
    about = [plural(len(machines), "machine"), plural(len(files), "file"), period]
    style = Html(Path(__file__).with_name("page.css").read_text(encoding="utf-8"))
    name = "Carom report: " + "; ".join(machine.label for machine in machines)
    header = tag(
        "header",
        tag("h1", "Carom report ", tag("small", ", ".join(filter(None, about)))),
        tag("nav", *(tag("a", title, href=f"#{key}") for key, title, _ in parts[1:])),
    )
    sections = [tag("section", tag("h2", title), content, id=key) for key, title, content in parts]
    head = tag("head", HEAD, tag("title", name), tag("style", style))
    body = tag("body", header, tag("main", joined(sections, "\n")))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"
