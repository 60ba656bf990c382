"""Fills in what the files of earlier releases lack."""

import re

from model import Case, Cost, TimedSet
from typed import must_be

CASE_NAME = re.compile(
    r"(?P<label>.*)/(?P<stage>plan|load|sweep|store|solve|total|limit)/"
    r"(?P<variant>(?P<kernel>[^/]+)/(?P<schedule>[^/]+)/threads:\d+"
    r"(/placement:(?P<placement>[^/]+))?(/tile:\d+)?)"
    r"(?P<suffix>(/[^/]+)*?)(?P<settings>(/(sweeps|bounce_below):[^/]+)*)"
)


def migrate_case(case: Case, entries: dict[str, TimedSet], path: str) -> None:
    """Release 0.1.0 gave the parts of a case in its name alone."""
    if case.stage:
        return
    if not (parts := CASE_NAME.fullmatch(case.name)):
        raise must_be("set/size/stage/kernel/schedule/threads:N", case.name, f"{path}: a name")
    case.set = "" if parts["label"] == "machine/ladder" else parts["label"] + parts["suffix"]
    case.stage, case.variant, case.kernel = parts["stage"], parts["variant"], parts["kernel"]
    case.schedule = case.size = parts["schedule"]
    case.placement = parts["placement"] or "none"
    if entry := entries.get(case.set):
        entry.settings_suffix = entry.settings_suffix or parts["settings"]
        if probe := re.fullmatch(r"(\d{1,15})KiB", case.size):  # it has the set's own size
            entry.footprint_bytes = entry.footprint_bytes or 1024 * int(probe[1])


def migrate_steps(entry: TimedSet, cases: list[Case]) -> None:
    """Releases up to 0.2.0 repeated one step of a scene. That must not join the times of today."""
    steps = [case for case in cases if case.stage == "step"]
    can_move = entry.name.startswith("boxes/") or any(case.overlap is not None for case in steps)
    if steps and can_move and not any(case.timed_steps for case in steps):
        entry.settings_suffix += "/repeated"
        for case in steps:
            case.name += "/repeated"


def migrate_recommendation(entry: TimedSet, cases: list[Case]) -> None:
    """One without a cost was ranked by one stage, and does not set one thread apart."""
    choice = entry.recommendation
    if not choice or choice.cost:
        return
    step, solve = Cost("step", "a whole step with its plan"), Cost("solve", "a solve alone")
    choice.cost = step if entry.dt else solve
    times = {case.variant: case.time for case in cases if case.stage == choice.cost.stage}
    choice.ns_per_contact = times.get(choice.variant)
    if not (choice.one_thread or choice.threaded):
        choice.one_thread, choice.threaded = (
            (None, choice) if choice.threads > 1 else (choice, None)
        )
    kernel, schedule, *settings = [*choice.variant.split("/"), ""]
    words = [f"--kernel {kernel}"] + [f"--schedule {schedule}"] * (schedule != "stream")
    choice.flags = " ".join(words + ["--" + own.replace(":", " ") for own in settings if own])
