"""The plots and tables of a page, kept as files as they are made."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import svg
from canvas import Canvas
from section import Html, Table, folded, table_markup, tag
from table_files import as_csv, as_latex


@dataclass
class Exhibits:
    for_paper: bool  # whether to keep PDF, CSV and LaTeX as well as SVG
    files: dict[str, bytes] = field(default_factory=dict)
    stems: set[str] = field(default_factory=set)

    def new_stem(self, *words: str) -> str:
        """A file's name without its ending. A plot and its table share one."""
        stem = re.sub(r"[^a-z0-9]+", "-", " ".join(words).lower())[:120].strip("-")
        names = (stem + f"-{k}" * (k > 1) for k in range(1, len(self.stems) + 2))
        name = next(name for name in names if name not in self.stems)
        self.stems.add(name)
        return name

    def plot(self, stem: str, title: str, canvas: Canvas) -> Html:
        canvas.lay_out()
        tree = svg.trimmed(canvas.to_svg(f"{stem}.svg"), title)
        self.files[f"{stem}.svg"] = svg.as_file(tree).encode()
        if self.for_paper:
            self.files[f"{stem}.pdf"] = canvas.to_pdf(title)
        return Html(svg.for_page(tree))

    def keep(self, stem: str, table: Table) -> None:
        if self.for_paper:
            self.files[f"{stem}.csv"] = as_csv(table).encode()
            self.files[f"{stem}.tex"] = as_latex(table).encode()

    def figure(self, stem: str, canvas: Canvas, caption: str, table: Table) -> Html:
        """A plot with its numbers."""
        plot = self.plot(stem, table.title, canvas)
        self.keep(stem, table)
        under = tag("figcaption", caption, folded("Numbers", table_markup(table)))
        return tag("figure", plot, under, data_plot=f"{stem}.svg")

    def table(
        self, title: str, header: Sequence[str], rows: Sequence[Sequence[str]], kind: str = ""
    ) -> Html:
        """One that stands alone, and so is named for its title."""
        table = Table(title, header, rows)
        self.keep(self.new_stem(title), table)
        return table_markup(table, kind)
