"""A table of the page, and the same as CSV for a program and as LaTeX for a paper."""

import csv
import io
import re
from collections.abc import Sequence
from typing import NamedTuple

from estimate import Estimate, short

# Besides TeX's own signs, those that its first font lacks or joins, and those that `\\` or a rule
# would take for its argument at the start of a row.
LATEX = {sign: "\\" + sign for sign in "#$%&_{}"} | {sign: "{" + sign + "}" for sign in "[]*("}
LATEX |= {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r'\texttt{"}',
    "×": r"$\times$",
    "\ufffd": "?",
}


class Noted(NamedTuple):
    """A cell with some small words under it."""

    cell: str | Estimate | None
    note: str


Cell = str | int | float | Estimate | Noted | None


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def columns(self) -> list[tuple[str, list[Cell]]]:
        return [(name, [row[k] for row in self.rows]) for k, name in enumerate(self.header)]


def text_of(cell: Cell) -> str:
    if isinstance(cell, Noted):
        return f"{text_of(cell.cell)} {cell.note}".strip()
    return "" if cell is None else f"{cell:.3g}" if isinstance(cell, float) else str(cell)


def csv_cell(cell: Cell, end: str = "median") -> str:
    """Numbers keep their digits, and text that a spreadsheet would run follows a quote."""
    if isinstance(cell, Estimate):
        return f"{getattr(cell, end):.12g}"
    if end != "median":
        return ""
    if isinstance(cell, int | float):
        return f"{cell:.12g}"
    return "'" * text_of(cell).lstrip().startswith(tuple("=+-@")) + text_of(cell)


def as_csv(table: Table) -> str:
    """The ends of an interval have columns of their own."""
    columns = []
    for heading, cells in table.columns():
        columns.append([csv_cell(heading), *map(csv_cell, cells)])
        for end in ("low", "high") if any(isinstance(cell, Estimate) for cell in cells) else ():
            columns.append([csv_cell(f"{heading} {end}"), *(csv_cell(c, end) for c in cells)])
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(zip(*columns, strict=True))
    return stream.getvalue()


def latex_text(text: str) -> str:
    """Hyphens are kept apart, or they would make a dash."""
    return "-{}".join("".join(LATEX.get(c, c) for c in part) for part in re.split("-(?=-)", text))


def latex_number(text: str) -> str:
    digits, _, power = text.partition("e")
    if power:
        return rf"${digits}\times10^{{{int(power)}}}$"
    return f"${text}$" if text.startswith("-") else text


def latex_cell(cell: Cell) -> str:
    if isinstance(cell, Estimate):
        median, low, high = (latex_number(short(x)) for x in (cell.median, cell.low, cell.high))
        return median + rf" {{\footnotesize[{low}, {high}]}}" * (cell.low < cell.high)
    if isinstance(cell, float):
        return latex_number(text_of(cell))
    return "--" if cell is None else latex_text(text_of(cell))


def as_latex(table: Table) -> str:
    """Only the tabular, so that the author gives the float, the caption and the label."""

    def line(cells: Sequence[Cell]) -> str:
        return " & ".join(map(latex_cell, cells)) + r" \\"

    sides = "".join(
        "r" if any(isinstance(cell, int | float | Estimate) for cell in cells) else "l"
        for _, cells in table.columns()
    )
    lines = [f"% {latex_text(table.title)}", r"% Needs \usepackage{booktabs}."]
    lines += [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", line(table.header), r"\midrule"]
    lines += [*map(line, table.rows), r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"
