"""The end of the page: the machines, every warning, and every case."""

from estimate import byte_size, plural
from exhibits import Exhibits
from model import Machine, TimedSet, grouped
from section import Html, figure, folded, joined, number, tag

# With fewer, the whole range holds the median less than 95 times in 100.
ENOUGH_ROUNDS = 6
WIDE_INTERVAL = 0.5


def warnings_of(machine: Machine) -> list[str]:
    found = []
    for results in machine.files:
        texts = list(results.warnings)
        cases = [case for timed_set in results.timed_sets for case in timed_set.cases]
        rounds = [case.repetitions for case in cases] + [c.repetitions for c in results.external]
        if rounds and min(rounds) < ENOUGH_ROUNDS:
            texts.append(
                f"cases with as few as {plural(min(rounds), 'round')} have intervals whose "
                f"confidence is only {100 * (1 - 2 ** (1 - min(rounds))):.4g}%"
            )
        wide = sum(c.time.high - c.time.low > WIDE_INTERVAL * c.time.median for c in cases)
        if wide > len(cases) / 4:
            texts.append(
                f"the machine was noisy: {wide} of {len(cases)} intervals are wider than half "
                "their median"
            )
        if results.commit.endswith("-dirty"):
            texts.append("the build had changes that were not committed")
        found += [(text, results.name) for text in texts]
    warnings = [
        f"{text} ({', '.join(file for _, file in own)})"
        for text, own in grouped(found, lambda warning: warning[0]).items()
    ]
    commits = sorted({results.commit for results in machine.files if results.commit})
    if len(commits) > 1:
        warnings.append(f"the files come from different commits: {', '.join(commits)}")
    return warnings


def facts_of(machine: Machine) -> dict[str, str]:
    host = machine.host
    facts = {
        "Processor": host.processor,
        "Host": host.host_name,
        "Usable": host.cores,
        "Caches": ", ".join(f"L{level} {byte_size(size)}" for level, size in host.caches),
        "Compiler": f"{host.compiler} {host.flags}".strip(),
    }
    listed = [fact for results in machine.files for fact in results.facts.items()]
    for name, own in grouped(listed, lambda fact: fact[0]).items():
        facts[name] = ", ".join(dict.fromkeys(value for _, value in own))
    for kind, unit in [("bandwidth", "GB/s"), ("arithmetic", "Gop/s")]:
        limits = [case for case in machine.limits if case.kernel == kind]
        for threads, cases in grouped(limits, lambda case: case.threads).items():
            facts[f"{unit}, {plural(threads, 'thread')}"] = joined(
                (joined([case.schedule, " ", figure(case.time.inverse())]) for case in cases),
                "<br>",
            )
    facts["Files"] = joined(
        (joined([r.name, " ", tag("small", f"{r.date} {r.commit}")]) for r in machine.files), "<br>"
    )
    return facts


def facts(machines: list[Machine], exhibits: Exhibits) -> Html:
    columns = [facts_of(machine) for machine in machines]
    names = dict.fromkeys(name for column in columns for name, value in column.items() if value)
    rows = [[name, *(column.get(name) or "–" for column in columns)] for name in names]
    return exhibits.table("Machines", ["", *(machine.label for machine in machines)], rows, "facts")


def warning_card(machine: Machine, exhibits: Exhibits) -> Html:
    items = [tag("li", warning) for warning in warnings_of(machine)]
    skipped = [
        (timed_set.name, why, name)
        for timed_set in machine.timed_sets
        for name, why in timed_set.skipped
    ]
    rows = [
        [name, ", ".join(dict.fromkeys(entry[2] for entry in own)), why]
        for (name, why), own in grouped(skipped, lambda entry: entry[:2]).items()
    ]
    header, title = ["Set", "Subjects", "Why"], "Skipped, because they could not run as named"
    return tag(
        "div",
        tag("h3", machine.label),
        tag("ul", *items) if items else tag("p", "There are no warnings."),
        folded(title, exhibits.table("Skipped", header, rows, "facts")) if rows else "",
    )


def timed_set_table(timed_set: TimedSet, exhibits: Exhibits) -> Html:
    timed = [case for case in timed_set.cases if case.stage != "limit"]
    stages = [
        s
        for s in ("plan", "load", "sweep", "store", "solve", "total", "step", "converge")
        if timed_set.in_stage(s)
    ]
    rows = []
    measures = list(dict.fromkeys(key for case in timed for key in case.errors))
    ordered = sorted(timed, key=lambda case: (case.stage != timed_set.core_stage, case.time.median))
    for variant, own in grouped(ordered, lambda case: case.variant).items():
        times = {case.stage: case.time for case in own}
        errors = [number(own[0].errors.get(key)) for key in measures]
        rows.append([variant, *(figure(times.get(stage)) for stage in stages), *errors])
    summary = (
        f"{plural(timed_set.contacts, 'contact')}, {timed_set.bodies:,} bodies, {timed_set.file}"
    )
    title = joined([timed_set.name, " ", tag("small", summary)])
    header = ["Subject", *stages, *(key.replace("_", " ") for key in measures)]
    table = exhibits.table(f"Cases: {timed_set.name}, {timed_set.file}", header, rows)
    return tag("details", tag("summary", title), table, data_set=timed_set.name)


def every_case(machine: Machine, exhibits: Exhibits) -> Html:
    timed_sets = sorted(
        machine.timed_sets, key=lambda timed_set: (timed_set.family, timed_set.contacts)
    )
    tables = [timed_set_table(timed_set, exhibits) for timed_set in timed_sets]
    return (
        folded(f"{machine.label}: {plural(len(timed_sets), 'table')}", *tables)
        if timed_sets
        else Html()
    )
