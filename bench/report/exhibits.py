"""The plots and tables of a page, kept as files as they are made."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import svg
from canvas import Canvas, share_limits
from tables import Table, as_csv, as_latex


class Panel(NamedTuple):
    """A plot that is yet to be drawn, with the table of what it shows."""

    table: Table
    draw: Callable[[Canvas], None]
    caption: str
    key: str = ""  # names its files, if its title does not


class Figure(NamedTuple):
    stem: str
    svg: str
    panel: Panel


Row = list[tuple[str, Panel]]  # the same plot for each machine that has it


@dataclass
class Exhibits:
    scope: str  # as main.py takes it
    progress: Callable[[int, int], None]
    files: dict[str, bytes] = field(default_factory=dict)
    stems: set[str] = field(default_factory=set)

    def keep(self, table: Table, name: str = "") -> str:
        """Returns the name of its files without their endings. A plot shares its table's."""
        base = re.sub(r"[^a-z0-9]+", "-", (name or table.title).lower())[:120].strip("-")
        stems = (base + f"-{k}" * (k > 1) for k in range(1, len(self.stems) + 2))
        stem = next(stem for stem in stems if stem not in self.stems)
        self.stems.add(stem)
        if self.scope == "paper":
            self.files[f"{stem}.csv"] = as_csv(table).encode()
            self.files[f"{stem}.tex"] = as_latex(table).encode()
        return stem

    def draw_row(self, section: str, row: Row) -> list[Figure]:
        canvases = [Canvas(panel.table.title, label) for label, panel in row]
        for (_, panel), canvas in zip(row, canvases, strict=True):
            panel.draw(canvas)
        share_limits(canvases)
        figures = []
        for (label, panel), canvas in zip(row, canvases, strict=True):
            title = panel.table.title
            stem = self.keep(
                panel.table, f"{section} {panel.key or title} {label * (len(row) > 1)}"
            )
            canvas.lay_out()
            tree = svg.trimmed(canvas.to_svg(stem), f"{section}: {title}")
            if self.scope != "shown":
                self.files[f"{stem}.svg"] = svg.as_file(tree).encode()
            if self.scope == "paper":
                self.files[f"{stem}.pdf"] = canvas.to_pdf(title)
            figures.append(Figure(stem, svg.for_page(tree), panel))
        return figures

    def draw(self, section: str, rows: Sequence[Row], most_shown: int) -> list[list[Figure]]:
        """Returns those for the page. The others are drawn only if they are wanted as files."""
        wanted, drawn = rows[:most_shown] if self.scope == "shown" else rows, []
        for done, row in enumerate(wanted):
            self.progress(done, len(wanted))
            drawn.append(self.draw_row(section, row))
        return drawn[:most_shown]
