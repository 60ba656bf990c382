"""Fills the template, page.html, which has the page's words and escapes everyone else's."""

# mypy: disable-error-code="import"
from pathlib import Path

import answer
import appendix
import jinja2
import plot_error
import plot_history
import plot_picture
import plot_profile
import plot_ranks
import plot_roofline
import plot_sizes
import plot_stages
import plot_threads
import race
from estimate import exactly, plural, short
from exhibits import Exhibits, Row
from history import History
from model import Machine, grouped
from tables import text_of

PLOTS = {
    "profile": plot_profile.panels,
    "sizes": plot_sizes.panels,
    "roofline": plot_roofline.panels,
    "threads": plot_threads.panels,
    "ranks": plot_ranks.panels,
    "stages": plot_stages.panels,
    "error": plot_error.panels,
    "picture": plot_picture.panels,
}


def rows_of(section: str, machines: list[Machine]) -> list[Row]:
    """Plots that several machines have come first, then each machine's in turn."""
    ranked = []
    for machine in machines:
        namesakes = grouped(PLOTS[section](machine), lambda panel: panel.key or panel.table.title)
        for rank, (key, panels) in enumerate(namesakes.items()):
            ranked += [(rank, (key, k), machine.label, panel) for k, panel in enumerate(panels)]
    rows = grouped(sorted(ranked, key=lambda entry: entry[0]), lambda entry: entry[1]).values()
    return sorted(([entry[2:] for entry in row] for row in rows), key=len, reverse=True)


def compose(machines: list[Machine], history: History, exhibits: Exhibits) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        extensions=["jinja2.ext.do"],
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"exactly": exactly, "plural": plural, "short": short, "text": text_of}
    plots = {section: rows_of(section, machines) for section in PLOTS}
    plots["history"] = [[("", panel)] for panel in plot_history.panels(history)]
    modules = {"answer": answer, "appendix": appendix, "race": race, "past": plot_history}
    templates.globals |= {"exhibits": exhibits, "machines": machines, "plots": plots, **modules}
    return str(templates.get_template("page.html").render(history=history)).lstrip()
