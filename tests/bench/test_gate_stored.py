"""`carom compare` on stored results."""

import itertools
import json
import os
import random
import subprocess
from collections import Counter

from command_case import BUILD, CAROM, QUICK, ROOT, CommandCase

PROGRAM = BUILD / "tests/bench/google_program"
STEP, STEADY = "step<int[2], (a|b)*>/manual_time", "steady/manual_time"


def verdicts(result):
    return {case["name"]: case["verdict"] for case in result["cases"]}


class Files(CommandCase):
    def results(self, name, cases, context=None, unit="ns", **extra):
        rows = [
            {"name": case, "real_time": time, "time_unit": unit, **extra}
            for case, times in cases.items()
            for time in times
        ]
        return self.write(name, json.dumps({"context": context or {}, "benchmarks": rows}))

    def times(self, centre, count=12, spread=0.002):
        return [centre * (1 + spread * self.random.uniform(-1, 1)) for _ in range(count)]

    def setUp(self):
        super().setUp()
        self.random = random.Random(1)

    def test_one_file_a_side_must_clear_the_drift_between_runs(self):
        old = self.results("old.json", {name: self.times(1000) for name in "abcd"})
        centres = {"a": 1, "b": 1.05, "c": 1.3, "d": 0.7}
        new = self.results("new.json", {k: self.times(v) for k, v in centres.items()}, unit="us")
        result = self.json("compare", old, new, status=1)
        self.assertEqual(
            verdicts(result), {"a": "noisy", "b": "noisy", "c": "slower", "d": "faster"}
        )
        self.assertIn("a busy neighbour can slow one case", "".join(result["notes"]))
        result = self.json("compare", old, new, "--drift", "0", status=1)
        self.assertEqual([verdicts(result)[name] for name in "ab"], ["same", "slower"])

    def drifting(self, name, count, factors):
        """A run on a machine that drifts by 3%, in which a case has 1% of luck and some spikes."""
        draw, drift = self.random, self.random.gauss(1, 0.03)
        cases = {}
        for k in range(count):
            centre = 100 * drift * draw.gauss(1, 0.01) * factors.get(k, 1)
            cases[str(k)] = [
                time * (1 + 0.5 * (draw.random() < 0.04)) for time in self.times(centre, 9, 0.02)
            ]
        return self.results(name, cases)

    def trials(self, count, factors, trials=100):
        """The verdicts on case 0 of so many, and how often any other case was called slower."""
        found, alarms = Counter(), 0
        for _ in range(trials):
            sides = self.drifting("old.json", count, {}), self.drifting("new.json", count, factors)
            line = [CAROM, "compare", *sides, "--json"]
            done = subprocess.run(line, cwd=self.folder, capture_output=True, check=False)
            each = verdicts(json.loads(done.stdout))
            found[each.pop("0")] += 1
            alarms += "slower" in each.values()
        return found, alarms

    def test_one_case_that_is_a_fifth_slower_stands_out_from_the_others(self):
        for count in (5, 20):
            found, alarms = self.trials(count, {0: 1.2})
            self.assertTrue(found["slower"] >= 90 and alarms <= 1, (count, found, alarms))

    def test_a_doubled_time_is_slower_even_alone_or_with_all_the_others(self):
        for count, factors in [(2, {0: 2}), (5, {0: 2})]:
            self.assertEqual(self.trials(count, factors, 20)[0], {"slower": 20})
        for names, repetitions in itertools.product(("a", "abcdefg"), (1, 3, 9)):
            old, new = (
                self.results(
                    f"{t}.json",
                    {k: self.times(t, repetitions, 0.04) for k in names},
                    iterations=1e7,
                )
                for t in (100, 200)
            )
            self.assertEqual(
                set(verdicts(self.json("compare", old, new, status=1)).values()), {"slower"}
            )

    def test_drift_never_makes_a_loss_the_same(self):
        for count, factors in [(1, {0: 1.05}), (5, {0: 1.05}), (3, dict.fromkeys(range(3), 1.05))]:
            self.assertEqual(self.trials(count, factors, 50)[0]["same"], 0)
        old = self.results("old.json", {name: self.times(100) for name in "abc"})
        for centres in [(101, 96, 96), (104, 104, 104)]:
            new = self.results("new.json", dict(zip("abc", map(self.times, centres), strict=True)))
            self.assertEqual(verdicts(self.json("compare", old, new, status=3))["a"], "noisy")
        self.json("compare", old, old)
        self.json("compare", old, old, "--drift", "5%", status=3)

    def test_a_gain_in_the_other_cases_is_no_loss_in_this_one(self):
        old = self.results("old.json", {name: self.times(100) for name in "abcd"})
        new = self.results("new.json", {k: self.times(100 if k == "a" else 70) for k in "abcd"})
        self.assertEqual(verdicts(self.json("compare", old, new))["a"], "same")

    def test_a_cost_in_few_repetitions_counts_by_its_mean(self):
        def run(name, slow=()):
            times = [time * (2 if k in slow else 1) for k, time in enumerate(self.times(100, 10))]
            return self.results(name, {"a": times, "b": self.times(100), "c": self.times(100)})

        (case, *_) = self.json("compare", run("old.json"), run("new.json", (4, 9)), status=1)[
            "cases"
        ]
        self.assertAlmostEqual(case["ratio"], 1.2, delta=0.01)
        # One burst could be the machine's, until more runs have it too.
        self.json("compare", "old.json", run("new.json", (3, 4)), status=3)
        for k in range(7):
            run(f"old/{k}.json")
            run(f"new/{k}.json", (4,))
        self.assertEqual(verdicts(self.json("compare", "old", "new", status=1))["a"], "slower")

    def test_time_off_the_core_is_the_machines_if_all_cases_lose_it(self):
        def run(name, real, cpu):
            rows = [
                {
                    "name": case,
                    "real_time": time * waited,
                    "cpu_time": time * ran,
                    "iterations": 1e7,
                }
                for case, waited, ran in zip("abc", real, cpu, strict=True)
                for time in self.times(100, spread=0.05)
            ]
            return self.rows(name, rows)

        old = run("old.json", (1, 1, 1), (1, 1, 1))
        self.json("compare", old, run("busy.json", (2, 2, 2), (1, 1, 1)), status=3)
        for real, cpu in [((2, 1, 1), (1, 1, 1)), ((4, 2, 3), (2, 1, 1))]:
            found = verdicts(self.json("compare", old, run("new.json", real, cpu), status=1))
            self.assertEqual([name for name in found if found[name] == "slower"], ["a"])

    def test_many_files_show_the_drift_themselves(self):
        for run in range(8):
            luck = 1 + 0.05 * run
            cases = {"steady": self.times(100), "lucky": self.times(100 * luck)}
            self.results(f"old/{run}.json", cases)
            cases = {"steady": self.times(105), "lucky": self.times(105 * luck)}
            self.results(f"new/{run}.json", cases)
        result = self.json("compare", "old", "new", status=1)
        self.assertEqual(verdicts(result), {"steady": "slower", "lucky": "noisy"})
        few = self.json("compare", "old/0.json,old/7.json", "new/1.json,new/6.json", status=3)
        self.assertEqual(verdicts(few)["lucky"], "noisy")

    def test_a_machine_that_itself_slowed_down_raises_no_alarm(self):
        def run(name, kernel, probe):
            rows = [
                {"name": "k", "real_time": time, "checksum": "1"} for time in self.times(kernel)
            ]
            rows += [{"name": "limit", "real_time": time} for time in self.times(probe)]
            context = {"executable": "carom", "format_version": 1}
            return self.write(name, json.dumps({"context": context, "benchmarks": rows}))

        old = run("old.json", 100, 10)
        result = self.json("compare", old, run("new.json", 130, 14), status=3)
        self.assertEqual(verdicts(result), {"k": "noisy"})
        self.assertIn("limits moved by 40%", result["notes"][0])
        self.json("compare", old, run("new.json", 130, 10), status=1)

    def test_results_of_the_first_release_still_open(self):
        stored = ROOT / "tests/data/files/version1.json"
        result = self.json("compare", stored, stored, status=3)
        self.assertEqual([case["ratio"] > 0 for case in result["cases"]], [True, True])

    def test_a_byte_order_mark_or_utf_16_changes_nothing(self):
        old = self.results("old.json", {"é": self.times(100)})
        text = (self.folder / old).read_text().replace("\\u00e9", "é")
        for encoding in ("utf-8-sig", "utf-16"):
            result = self.json("compare", old, self.write("new.json", text.encode(encoding)))
            self.assertEqual(verdicts(result), {"é": "same"})

    def test_copies_of_a_file_are_not_more_evidence(self):
        old = self.results("old.json", {"a": self.times(100)})
        new = self.results("new.json", {"a": self.times(105)})
        self.json("compare", ",".join([old] * 9), ",".join([new] * 9), status=3)

    def test_too_few_repetitions_rule_out_no_loss(self):
        old = self.results("old.json", {"a": self.times(100, 3)})
        self.assertIn("too few samples", self.carom("compare", old, old, status=3).stdout)

    def test_another_machine_compiler_or_set_is_said_plainly(self):
        self.carom("bench", "pile:200", "--filter", "sweep/scalar/colour", *QUICK, "-o", "old.json")
        data = json.loads((self.folder / "old.json").read_text())
        self.assertEqual(self.json("compare", "old.json", "old.json", status=3)["result"], "noisy")
        data["context"].update(processor="Z80", compiler="tcc 1")
        data["sets"][0]["checksum"] = data["benchmarks"][0]["checksum"] = "0"
        data["sets"][0]["failed"] = [{"variant": "sse2", "reason": "cone"}]
        text = self.carom("compare", "old.json", self.write("new.json", json.dumps(data)), status=1)
        for words in ("machine differs", "Z80", "compiler differs", "set pile/200 differs", "cone"):
            self.assertIn(words, text.stdout)
        data["context"]["format_version"] = 2
        self.refused(["compare", "old.json", self.write("new.json", json.dumps(data))], "version")

    def test_google_benchmarks_own_files_are_read(self):
        for name, factor, flags in [
            ("old.json", "1", []),
            ("new.json", "1.5", []),
            ("aggregates.json", "1.5", ["--benchmark_report_aggregates_only=true"]),
        ]:
            flags += [f"--benchmark_out={self.folder / name}", "--benchmark_repetitions=9"]
            subprocess.run(
                [PROGRAM, "--benchmark_min_time=0.002", *flags],
                env={**os.environ, "FACTOR": factor},
                capture_output=True,
                check=True,
            )
        self.assertIn("NaN", (self.folder / "old.json").read_text())
        result = self.json("compare", "old.json", "new.json", status=1)
        self.assertEqual(verdicts(result), {STEP: "slower", STEADY: "same"})
        result = self.json("compare", "old.json", "aggregates.json", "--filter", "step", status=1)
        self.assertAlmostEqual(result["cases"][0]["ratio"], 1.5)

    def rows(self, name, rows, **context):
        return self.write(name, json.dumps({"context": context, "benchmarks": rows}))

    def test_scatter_hides_no_loss_while_the_other_cases_hold_still(self):
        others = {"b": self.times(100, spread=0.3), "c": self.times(100)}
        old = self.results("old.json", {"a": self.times(100), **others})
        new = self.results("new.json", {"a": self.times(120), **others})
        self.assertEqual(verdicts(self.json("compare", old, new, status=1))["a"], "slower")
        self.json("compare", old, new, "--filter", "a", status=1)
        moved = self.results("new.json", {**others, "a": self.times(120), "c": self.times(110)})
        self.json("compare", old, moved, status=3)
        self.json("compare", old, moved, "--drift", "10%", status=1)

    def test_neighbouring_runs_of_one_build_on_a_shared_machine_raise_no_alarm(self):
        """Recorded times, in which whole runs differ by a factor of two."""
        runs = json.loads((ROOT / "tests/data/runs-of-one-build.json").read_text())
        files = [self.results(f"{k}.json", run) for k, run in enumerate(runs)]
        self.assertEqual(len(files), 20)
        for old, new in itertools.pairwise(files):
            self.carom("compare", old, new, status=3)
        self.carom("compare", files[7], files[8], "--drift", "10%", status=1)

    def test_the_columns_agree_with_the_ratio(self):
        old = self.results("old.json", {"a": [1, 1, 1, 3, 3, 3, 3]})
        new = self.results("new.json", {"a": [2, 2, 2, 2, 9, 9, 9]})
        (case,) = self.json("compare", old, new, status=3)["cases"]
        self.assertEqual([case[key] for key in ("old", "ratio", "new")], [3, 2, 6])
        self.assertRegex(self.carom("compare", old, new, status=3).stdout, "3.000 ns +6.000 ns")

    def test_namesakes_are_told_apart_in_any_order_and_at_any_age(self):
        def rows(factor, marks):
            return [
                {"name": "a", "real_time": time, **marks(family, k)}
                for family in (0, 1)
                for k, time in enumerate(self.times(100 * factor**family))
            ]

        for marks, order in [
            (lambda family, _: {"family_index": family}, -1),
            (lambda _, k: {"repetition_index": k}, 1),
        ]:
            old = self.rows("old.json", rows(1, marks))
            new = self.rows("new.json", rows(2, marks)[::order])
            result = self.json("compare", old, new, status=1)
            self.assertEqual(verdicts(result), {"a": "same", "a #2": "slower"})

    def test_aggregates_are_never_cases_and_stand_in_for_repetitions(self):
        def aggregates(time, **keys):
            times = {"mean": time, "median": time, "stddev": time / 1000}
            return [{"name": f"a/repeats:9_{k}", "real_time": v, **keys} for k, v in times.items()]

        other = [{"name": "compute_mean", "real_time": time} for time in self.times(5)]
        other += [{"name": "fit_BigO", "real_coefficient": 3}, {"name": "fit_RMS", "rms": 0.1}]
        repeated = [{"name": "a/repeats:9", "real_time": time} for time in self.times(100, 9)]
        old = self.rows("old.json", repeated + aggregates(100) + other)
        for keys in ({}, {"run_type": "aggregate"}):
            new = self.rows("new.json", aggregates(200, **keys) + other)
            result = self.json("compare", old, new, status=1)
            self.assertEqual(verdicts(result), {"a/repeats:9": "slower", "compute_mean": "same"})

    def test_the_time_of_threads_is_compared_across_versions_of_the_library(self):
        def run(name, time, version):
            context = {"library_version": version} if version else {}
            return self.results(name, {"a": self.times(time)}, context, threads=4)

        for version in (None, "v1.8.5"):
            old = run("old.json", 100, version)
            self.json("compare", old, run("new.json", 400, "v1.9.0"))
            self.json("compare", old, run("new.json", 400, "v1.8.4"), status=1)
        self.json("compare", run("old.json", 400, "v1.10.0"), run("new.json", 400, None), status=1)
        result = self.json("compare", old, run("new.json", 400, "v0.0.0"), status=2)
        self.assertIn("which version", result["error"])

    def test_an_error_on_both_sides_is_skipped_in_files_too(self):
        rows = [{"name": "a", "real_time": time} for time in self.times(1)]
        rows.append({"name": "gpu", "error_occurred": True, "error_message": "no device"})
        result = self.json("compare", self.rows("old.json", rows), self.rows("new.json", rows))
        self.assertEqual(verdicts(result), {"a": "same", "gpu": "skipped"})

    def test_an_interval_of_few_rounds_is_given_its_true_level(self):
        line = ["bench", "pile:200", "--filter", "sweep/scalar/col", "--no-limits", *QUICK]
        self.assertIn("intervals is 50%", self.carom(*line, "--summary", "s.json").stdout)
        row = json.loads((self.folder / "s.json").read_text())["benchmarks"][0]
        self.assertEqual(row["real_time_confidence"], 0.5)

    def test_names_stay_text_in_markdown_and_on_a_terminal(self):
        name = "a|b `<img src=x>` @someone\n\x1b[2J"
        old = self.results("old.json", {name: self.times(1), "other": self.times(1)})
        new = self.results("new.json", {name: self.times(2), "other": self.times(1)})
        done = self.carom("compare", old, new, "--markdown", "gate.md", "-o", "gate.json", status=1)
        page = (self.folder / "gate.md").read_text()
        self.assertTrue(page.startswith("### Failed: 1 slower, 1 the same\n"))
        self.assertIn("| **slower** | `` a\\|b `<img src=x>` @someone  [2J `` |", page)
        self.assertNotIn("\x1b", done.stdout)
        self.assertEqual(
            json.loads((self.folder / "gate.json").read_text())["cases"][0]["name"], name
        )
        self.assertEqual(self.carom("compare", old, new, "--markdown", "-", status=1).stdout, page)

    def test_what_is_not_results_is_refused(self):
        good = self.results("good.json", {"a": [1]})
        for content, words in [
            ("", "empty"),
            ('{"benchmarks": [', "bad.json:1:"),
            ("[]", "no list"),
            ('{"benchmarks": [7]}', "no name"),
            ('{"context": {"dry_run": "true"}, "benchmarks": []}', "dry run"),
            ('{"benchmarks": [{"name": "a", "real_time": "x"}]}', "row 1"),
            ('{"benchmarks": [{"name": "a", "real_time": 1, "time_unit": "h"}]}', "time_unit"),
        ]:
            self.refused(["compare", good, self.write("bad.json", content)], "bad.json", words)
        other = self.results("other.json", {"b": [1]})
        self.refused(["compare", good, other, "--allow", "missing"], "nothing was compared")
        self.refused(["compare", good, good, "--instructions"], "two executables")
