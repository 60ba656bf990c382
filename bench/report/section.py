"""What a section of plots gives the page, and the pieces of HTML that sections share."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape, unescape

from canvas import Canvas
from estimate import Estimate, exactly, short
from model import Machine
from palette import Palette


class Html(str):
    """Markup that is safe as it stands. Any other text is escaped on its way into the page."""


class Number(Html):
    """A cell that keeps its value, for the files that a table is saved in."""

    value: Estimate
    digits: str  # the median as it is shown
    unit: str
    is_measured: bool  # so that it has an interval, though that may be empty


NOTHING = Html("–")


def plain_text(cell: str) -> str:
    if not isinstance(cell, Html):
        return cell
    spaced = re.sub(r'<\w+ class="under">', " ", cell.replace("<br>", "; "))
    return unescape(re.sub(r"<[^>]*>", "", spaced)).strip()


def joined(parts: Iterable[str], between: str = "") -> Html:
    return Html(between.join(part if isinstance(part, Html) else escape(part) for part in parts))


def tag(name: str, /, *content: str, **attributes: str) -> Html:
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
    )
    return Html(f"<{name}{listed}>{joined(content)}</{name}>")


def prose(text: str) -> Html:
    """For our own words, in which backticks mark code."""
    return joined(tag("code", part) if k % 2 else part for k, part in enumerate(text.split("`")))


def interval_of(value: Estimate) -> Html:
    return tag("small", f"[{short(value.low)}, {short(value.high)}]" * (value.low < value.high))


def number_cell(value: Estimate, digits: str, unit: str, is_measured: bool) -> Number:
    shown = joined([digits, unit])
    if value.low < value.high:
        shown = tag("span", shown, " ", interval_of(value), class_="figure")
    cell = Number(shown)
    cell.value, cell.digits, cell.unit, cell.is_measured = value, digits, unit, is_measured
    return cell


def figure(value: Estimate | None, unit: str = "") -> Html:
    return NOTHING if value is None else number_cell(value, short(value.median), unit, True)


def number(value: float | None, unit: str = "") -> Html:
    """One that has no interval."""
    if value is None:
        return NOTHING
    return number_cell(exactly(value), short(value) if unit else f"{value:.3g}", unit, False)


def tile(margin: Estimate, meaning: str) -> Html:
    size = tag("b", short(margin.median), "×")
    return tag("div", size, " ", interval_of(margin), tag("p", meaning), class_="tile")


def variant_chip(variant: str, palette: Palette) -> Html:
    look = palette.looks.get(variant.split("/")[0])
    dot = tag("i", class_="dot", style=f"background:{look.colour}") if look else ""
    return tag("span", dot, tag("code", variant), class_="chip")


@dataclass
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def columns(self) -> list[tuple[str, list[str]]]:
        return [(name, [row[k] for row in self.rows]) for k, name in enumerate(self.header)]


def table_markup(table: Table, kind: str = "") -> Html:
    header, rows = table.header, table.rows
    head = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in header)))

    def cells(row: Sequence[str]) -> list[Html]:
        """On a phone, the table of choices puts each heading over its cell."""
        if kind != "choices":
            return [tag("td", cell) for cell in row]
        return [tag("td", cell, data_heading=name) for name, cell in zip(header, row, strict=True)]

    body = tag("tbody", *(tag("tr", *cells(row)) for row in rows))
    return tag("div", tag("table", head, body, class_=kind), class_="scroll", tabindex="0")


def folded(summary: str, *content: str) -> Html:
    return tag("details", tag("summary", summary), *content)


@dataclass
class Panel:
    key: str  # panels of different machines that share a key stand side by side
    title: str
    draw: Callable[[Canvas], None]
    caption: str
    header: Sequence[str]  # of the table of what it shows
    rows: Sequence[Sequence[str]]


@dataclass
class Section:
    name: str
    title: str
    introduction: str
    command: str  # that records what it needs; a section without one is left out when empty
    panels: Callable[[Machine], list[Panel]]  # those that matter most come first
    most_shown: int = 4
