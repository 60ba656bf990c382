"""Results of many commits: what is marked, in what order, and the summary for dashboards."""

import json
import math
import random
import sys
import unittest

from command_case import QUICK, ROOT, CommandCase, need

sys.path.insert(0, str(ROOT / "bench/report"))
from reading import read_results  # noqa: E402

try:
    from changes import course_of_counts, course_of_times
    from history import history_of, revision_of
except ImportError:
    history_of = None

HOSTILE = "$\\frac$ <img src=x onerror=a()>"
RAMP = [0.01 * k for k in range(21)]


def setUpModule():
    need(history_of, "NumPy")


def noise(kind, draw, count):
    """Of 2%, as a logarithm."""
    values = [draw.gauss(0, 0.02) for _ in range(count)]
    for k in range(count):
        if kind == "spikes" and draw.random() < 0.1:
            values[k] += draw.uniform(0.1, 0.5)
        if kind == "slow days" and k:
            values[k] = 0.5 * values[k - 1] + 0.866 * values[k]
    return values


def courses(shape, kind="normal"):
    draw = random.Random(1)
    return [
        course_of_times([math.exp(a + b) for a, b in zip(shape, errors, strict=True)])
        for errors in (noise(kind, draw, len(shape)) for _ in range(100))
    ]


class Marks(unittest.TestCase):
    """Each count is out of 100 seeded series. docs/history.md quotes the bounds."""

    def test_noise_is_seldom_marked(self):
        for kind, most in [("normal", 2), ("spikes", 2), ("slow days", 5)]:
            for count in (10, 60):
                marked = sum(bool(c.steps or c.creep) for c in courses([0] * count, kind))
                self.assertLessEqual(marked, most, (kind, count))

    def test_a_step_is_marked_at_its_commit(self):
        for size, slack, least in [(0.1, 0, 95), (-0.1, 0, 95), (0.04, 2, 85)]:
            found = [c.steps for c in courses([0] * 30 + [size] * 30) if len(c.steps) == 1]
            right = [s for (s,) in found if s.before - slack < 30 <= s.after + slack]
            self.assertGreaterEqual(len(right), least, size)
            mean = sum(math.log(step.ratio) for step in right) / len(right)
            self.assertAlmostEqual(mean, size, delta=0.004)

    def test_twenty_changes_of_one_per_cent_are_creep(self):
        found = courses([0] * 20 + RAMP + [0.2] * 19)
        self.assertTrue(all(course.creep or course.steps for course in found))
        creeps = [math.log(c.creep.ratio) for c in found if c.creep and not c.steps]
        self.assertGreaterEqual(len(creeps), 85)
        self.assertAlmostEqual(sum(creeps) / len(creeps), 0.2, delta=0.01)

    def test_creep_is_not_hidden_by_a_gain(self):
        for judge in (course_of_times, course_of_counts):
            course = judge([math.exp(x) for x in [0.2] * 10 + RAMP])
            self.assertEqual([step[:2] for step in course.steps], [(9, 10)])
            self.assertAlmostEqual(math.log(course.creep.ratio), 0.2, delta=0.01)

    def test_a_last_time_that_stands_apart_is_unconfirmed(self):
        course = course_of_times([100] * 9 + [150])
        self.assertEqual((course.steps, course.creep), ([], None))
        self.assertAlmostEqual(course.unconfirmed.ratio, 1.5)

    def test_any_series_is_taken(self):
        draw = random.Random(2)
        for _ in range(200):
            times = draw.choices([1e-50, 1, 1, 1.03, 2, 1e50], k=draw.randrange(14))
            for step in course_of_times(times).steps:
                self.assertLess(step.before, step.after)


def name(k):
    return f"{random.Random(k).getrandbits(160):040x}"


def run(k, times, counts=None, **context):
    """A user's file for the commit k. The later commits were measured first."""
    rows = [{"name": case, "real_time": 1000 * time} for case, time in times.items()]
    for row in rows if counts else []:
        row["instructions"] = counts
    own = {"commit": name(k), "commit_number": str(k + 1), "date": f"{2100 - k}-01-01T00:00:00Z"}
    return {"context": own | {"num_cpus": 4, "host_name": "a"} | context, "benchmarks": rows}


def history(runs):
    return history_of([read_results(own, f"{k}.json") for k, own in enumerate(runs)])


class Lines(unittest.TestCase):
    def test_commits_go_by_number_then_by_date_then_by_when_they_were_measured(self):
        forward = [name(k) for k in range(3)]
        self.assertEqual(history([run(k, {"a": 1}) for k in (1, 2, 0)]).commits, forward)
        dates = ["2026-01-01T12:00:00+09:00", "2026-01-01 04:00:00 +0000", "1767243600"]
        shallow = [run(k, {"a": 1}, commit_number="1", commit_date=dates[k]) for k in (1, 2, 0)]
        self.assertEqual((history(shallow).commits, history(shallow).notes), (forward, []))
        bare = history([run(k, {"a": 1}, commit_number=None) for k in range(3)])
        self.assertEqual(bare.commits, forward[::-1])
        self.assertIn("first measured", bare.notes[0])

    def test_repeats_are_one_point_and_dirty_trees_and_gaps_are_not_judged(self):
        runs = [run(k, {"a": 1} | ({"b": 2} if k % 2 else {})) for k in range(12)]
        runs += [run(3, {"a": t}, commit=f"v1-3-g{name(3)[:n]}") for t, n in [(2, 7), (9, 9)]]
        runs += [run(k, {"a": 5}, commit=name(k) + "-dirty") for k in range(6, 12)]
        found = history([*runs, run(0, {"a": 7}, commit="unknown")])
        a, b = found.lines
        self.assertEqual((len(found.commits), a.points[3].value.median), (12, 2000))
        self.assertEqual((a.changes(), len(a.dirty)), ([], 6))
        self.assertEqual([point.place for point in b.points], [1, 3, 5, 7, 9, 11])
        self.assertIn("name no commit", found.notes[0])

    def test_another_machine_has_its_own_times_but_shares_the_counts(self):
        runs = [
            run(k, {"a": 1 + k // 6}, 50 + k // 9 * 10, processor=f"P{k // 6}", architecture="x")
            for k in range(12)
        ]
        counts, *times = history(runs).lines
        self.assertEqual(counts.changes(), [("step", (8, 9, 1.2))])
        self.assertEqual([(t.machine, t.changes()) for t in times], [("P0, a", []), ("P1, a", [])])

    def test_one_run_from_each_of_several_machines_is_no_history(self):
        found = history([run(k, {"a": 1}, processor=f"P{k}") for k in range(4)])
        self.assertEqual((found.lines, len(found.current)), ([], 4))

    def test_hosts_that_stay_are_kept_apart_and_those_of_one_job_are_said_to_be_mixed(self):
        lasting = history([run(k, {"a": 1}, host_name=f"h{k % 2}") for k in range(8)])
        self.assertEqual([line.machine for line in lasting.lines], ["h0", "h1"])
        hosted = history([run(k, {"a": 1}, host_name=f"h{k}") for k in range(8)])
        self.assertEqual([line.machine for line in hosted.lines], ["8 hosts of one kind"])
        self.assertEqual([file.name for file in hosted.current], ["7.json"])

    def test_flags_that_change_with_a_commit_are_named_as_a_cause(self):
        (line,) = history([run(k, {"a": 1 + k // 4}, flags=f"-O{k // 4}") for k in range(8)]).lines
        self.assertEqual(line.other_causes(*line.course.steps), ["compiler's flags"])
        both = [run(k, {"a": 1}, flags=flags) for k in range(3) for flags in ("-O2", "-O3")]
        self.assertEqual([line.machine for line in history(both).lines], ["a, -O2", "a, -O3"])


class Command(CommandCase):
    def test_the_page_and_the_terminal_name_the_step_and_the_creep(self):
        for k in range(21):
            times = {HOSTILE: 1 + 0.5 * (k >= 8), "slow": 1.01**k}
            self.write(f"runs/{name(k)}.json", json.dumps(run(k, times, host_name="<b>")))
        printed = self.carom("report", "runs", "-o", "r.html").stdout
        self.assertIn(f"+50.0%  {HOSTILE}, in time, {name(7)}..{name(8)} (<b>)\n", printed)
        self.assertRegex(printed, r"creep +\+22.0%  slow")
        page = (self.folder / "r.html").read_text()
        for words in ("+50.0% step</text>", "+22.0% creep</text>", "2 cases rose", "&lt;img"):
            self.assertIn(words, page)
        self.assertNotRegex(page, "<img|<b></")
        self.write("runs/bad.json", json.dumps(run(0, {"a": 1}, commit_date="May")))
        self.refused(["report", "runs", "-o", "r.html"], "bad.json: context.commit_date")

    def assert_suits_dashboards(self, path):
        """What github-action-benchmark's `googlecpp` and Bencher's `cpp_google` read."""
        summary = json.loads((self.folder / path).read_text(), parse_constant=self.fail)
        self.assertIsInstance(summary["context"]["caches"], list)
        for row in summary["benchmarks"]:
            self.assertGreater(row["real_time"], 0)
            self.assertEqual(row["time_unit"], "ns")
        times = {row["name"]: row["real_time"] for row in summary["benchmarks"]}
        self.assertEqual(len(times), len(summary["benchmarks"]))
        return times

    def test_our_own_results_make_a_history_and_a_summary(self):
        words = ["hex:99", "--filter", "sweep/scalar/colour", "--threads", "1", "--no-limits"]
        self.carom("bench", *words, *QUICK, "-o", "r.json", "--summary", "direct.json")
        self.carom("report", "r.json", "--summary", "s.json")
        direct, later = map(self.assert_suits_dashboards, ["direct.json", "s.json"])
        self.assertEqual(list(direct), list(later))
        self.assertAlmostEqual(sum(direct.values()) / sum(later.values()), 1)
        own = json.loads((self.folder / "s.json").read_text())
        if own["context"]["commit"] != "unknown":
            self.assertIsNotNone(revision_of(read_results(own, "f")).committed or None)
        runs = [own | {"context": own["context"] | run(k, {})["context"]} for k in range(3)]
        self.assertEqual([line.case for line in history(runs).lines][-1:], list(direct))

    def test_a_summary_has_medians_and_leaves_out_what_a_dashboard_would_misread(self):
        rows = [{"name": "a", "real_time": t, "share": math.nan} for t in (3.0, 1.0, 8.0)]
        rows += [{"name": "a_stddev", "run_name": "a", "aggregate_name": "stddev", "real_time": 4}]
        rows += [{"name": "b_median", "run_name": "b", "aggregate_name": "median", "real_time": 2}]
        rows += [{"name": "c", "error_occurred": True, "real_time": 0}]
        rows += [{"name": "d_BigO", "run_name": "d", "aggregate_name": "BigO"}]
        rows = [row | {"time_unit": "us"} for row in rows]
        self.write("r.json", json.dumps({"context": {}, "benchmarks": rows}))
        self.carom("report", "r.json", "--summary", "s.json")
        self.assertEqual(self.assert_suits_dashboards("s.json"), {"a": 3000, "b": 2000})
        self.refused(["report", "r.json", "--summary", "r.json"], "r.json")
        self.refused(["report", "r.json", "r.json", "--summary", "s.json"], "one file")
