"""A table of the page as a file: CSV for a program, and LaTeX for a paper."""

import csv
import io
import re
from collections.abc import Sequence

from estimate import short
from section import NOTHING, Number, Table, plain_text

NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?", re.ASCII)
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
    "–": "--",
    "\ufffd": "?",
}


def spreadsheet_text(cell: str) -> str:
    text = "" if cell == NOTHING else plain_text(cell)
    is_formula = text.lstrip().startswith(tuple("=+-@")) and not NUMBER.fullmatch(text)
    return "'" * is_formula + text


def csv_columns(heading: str, cells: Sequence[str]) -> list[list[str]]:
    """Numbers keep their digits, and the ends of an interval have columns of their own."""
    is_ranged = any(isinstance(cell, Number) and cell.is_measured for cell in cells)
    ends = ["median", "low", "high"] if is_ranged else ["median"]
    return [
        [spreadsheet_text(heading if end == "median" else f"{heading} {end}")]
        + [
            f"{getattr(cell.value, end):.12g}"
            if isinstance(cell, Number)
            else spreadsheet_text(cell) * (end == "median")
            for cell in cells
        ]
        for end in ends
    ]


def as_csv(table: Table) -> str:
    columns = [own for heading, cells in table.columns() for own in csv_columns(heading, cells)]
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


def latex_cell(cell: str) -> str:
    if not isinstance(cell, Number):
        return latex_text(plain_text(cell))
    shown = latex_number(cell.digits) + latex_text(cell.unit)
    if cell.value.low < cell.value.high:
        low, high = (latex_number(short(end)) for end in (cell.value.low, cell.value.high))
        shown += rf" {{\footnotesize[{low}, {high}]}}"
    return shown


def as_latex(table: Table) -> str:
    """Only the tabular, so that the author gives the float, the caption and the label."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(latex_cell, cells)) + r" \\"

    sides = "".join(
        "r" if any(isinstance(c, Number) or NUMBER.fullmatch(c) for c in cells) else "l"
        for _, cells in table.columns()
    )
    lines = [f"% {latex_text(table.title)}", r"% Needs \usepackage{booktabs}."]
    lines += [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", line(table.header), r"\midrule"]
    lines += [*map(line, table.rows), r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"
