"""The keys that only a history needs. docs/history.md lists them."""

import contextlib
import re
import statistics
from datetime import datetime, timezone

from document import LARGEST, SMALLEST, Node
from model import Revision, grouped

DATE_FORMS = ["%Y-%m-%d %H:%M:%S%z", "%Y-%m-%d %H:%M:%S.%f%z", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d"]


def whole_in(node: Node) -> int | None:
    """Google Benchmark writes all of a user's context as text."""
    text = str(node.value).strip()
    return int(text) if re.fullmatch(r"[0-9]{1,18}", text) else None


def seconds_in(node: Node) -> float | None:
    text = re.sub(r" (?=[-+])", "", str(node.value).strip().replace("T", " "))
    for form in DATE_FORMS:
        with contextlib.suppress(ValueError):
            moment = datetime.strptime(text, form)
            return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
    return whole_in(node)


def read_revision(context: Node) -> Revision:
    date, number = context["commit_date"], context["commit_number"]
    revision = Revision(seconds_in(date), whole_in(number), seconds_in(context["date"]))
    if date.value and revision.committed is None:
        raise date.must_be("a date as `git log -1 --format=%cI` prints it")
    if number.value and revision.number is None:
        raise number.must_be("a whole number, as `git rev-list --count HEAD` prints it")
    return revision


def read_instructions(root: Node) -> dict[str, float]:
    """In an iteration. Threads that wait for each other spin, so their counts say nothing."""
    if root["context"]["format_version"] and not root["context"]["instructions_counted"].value:
        return {}  # there the key is a hardware counter's, in another unit
    found = []
    for row in root["benchmarks"].items():
        count = (row["instructions"] or row["INSTRUCTIONS"]).value
        is_typical = row["aggregate_name"].value in (None, "", "median")
        is_alone = row["threads"].value in (None, 1)
        if (
            is_typical
            and is_alone
            and isinstance(count, int | float)
            and SMALLEST < count < LARGEST
        ):
            found.append(((row["run_name"] or row["name"]).text(), count))
    return {
        name: statistics.median(count for _, count in own)
        for name, own in grouped(found, lambda pair: pair[0]).items()
    }
