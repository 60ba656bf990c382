"""The stage `step`, in every command that times."""

import json
import re

from command_case import CAROM, QUICK, CommandCase, is_sanitised, need, read_csv

MEASURES = ("sinking", "overlap", "jitter")
SHARES = ("share_added", "share_removed", "share_set")
ONE = ("--kernel", "scalar", "--schedule", "colour", "--threads", "1")
OWN = "scalar/colour/threads:1"


class Step(CommandCase):
    def bench(self, *arguments):
        return self.json("bench", *arguments, "--no-limits", *QUICK)

    def steps(self, results):
        return {row["variant"]: row for row in results["benchmarks"] if row["stage"] == "step"}

    def peers(self):
        peers = [peer for peer in self.json("info")["peers"] if peer in ("box2d3", "chipmunk")]
        need("chipmunk" in peers, "Chipmunk")
        return peers

    def captured(self):
        self.carom("generate", "heap:200", "-o", "captured")
        return "captured"

    def test_a_step_has_its_own_stages_and_no_baseline(self):
        names = self.json("bench", "pyramid:20k", *ONE, "--list", "--no-limits")["cases"]
        orders = {"box2d3": "colour", "chipmunk": "input"}
        theirs = [f"step/{peer}/{orders[peer]}/threads:1" for peer in self.peers()]
        cases = [f"plan/{OWN}", f"step/{OWN}", *theirs]
        self.assertEqual(names, [f"pyramid/20k/{case}" for case in cases])

    def test_settings_off_their_default_are_named(self):
        flags = ["--substeps", "8", "--hertz", "20", "--ordering", "greedy", "--steps", "3"]
        results = self.bench("pyramid:60", *ONE, *flags)
        ending = "/steps:3/substeps:8/hertz:20/ordering:greedy"
        self.assertEqual(self.steps(results)[OWN]["name"], f"pyramid/60/step/{OWN}{ending}")
        self.assertEqual(results["sets"][0]["ordering"], "greedy")

    def test_a_stored_step_is_not_named_after_its_own_ordering(self):
        self.carom("generate", "pyramid:60", "-o", "stored")
        names = self.json("bench", "stored", *ONE, "--list", "--no-limits")["cases"]
        self.assertEqual([name.split("/", 2)[2] for name in names], [f"plan/{OWN}", f"step/{OWN}"])

    def test_a_scene_with_an_ordering_repeats_one_step_and_says_so(self):
        for ordering in ["hashed", "given"]:
            flags = ["pyramid:60", *ONE, "--steps", "3", "--ordering", ordering]
            results = self.bench(*flags)
            (row,) = self.steps(results).values()
            self.assertEqual(row["name"], f"pyramid/60/step/{OWN}/steps:3/ordering:{ordering}")
            self.assertEqual(results["sets"][0]["ordering"], ordering)
            self.assertFalse({"timed_steps", *MEASURES, *SHARES} & set(row))
        table = self.carom("bench", *flags, "--no-limits", *QUICK).stdout
        self.assertIn("one step repeated", table)

    def test_every_variant_replays_the_last_quarter_of_a_scene_with_the_same_bits(self):
        flags = [
            "--steps",
            "40",
            "--threads",
            "1,2",
            "--filter",
            "step/.*/colour",
            "--repetitions",
            "1",
        ]
        rows = [
            r for r in self.steps(self.bench("tumbler:1500", *flags)).values() if "checksum" in r
        ]
        self.assertGreater(len(rows), 1)
        self.assertEqual(
            {(r["timed_steps"], r["checksum"]) for r in rows}, {(10, rows[0]["checksum"])}
        )
        self.assertTrue(all(0 < rows[0][key] <= 1 for key in SHARES), rows[0])

    def test_a_scene_at_rest_hands_nothing_over(self):
        row = self.steps(self.bench("pyramid:60", *ONE, "--filter", "step/scalar"))[OWN]
        self.assertEqual([row[key] for key in SHARES], [0, 0, 0])
        self.assertLess(row["sleep_step"], 240)

    def test_the_peers_turn_the_tumbler_as_we_do(self):
        rows = self.steps(self.bench("tumbler:400", *ONE, "--steps", "120", "--repetitions", "1"))
        self.assertEqual([row["kernel"] for row in rows.values()], ["scalar", *self.peers()])
        for row in rows.values():
            self.assertEqual(row["timed_steps"], 30)
            self.assertAlmostEqual(
                row["touching_pairs"] / rows[OWN]["touching_pairs"], 1, delta=0.5
            )
            self.assertFalse({"sinking", "jitter", "lean", "sleep_step"} & set(row))
            self.assertTrue(0 < row["overlap"] < 0.0125, row)  # a twentieth of a box

    def test_rows_share_a_divisor_and_say_how_they_compare_with_each_peer(self):
        for scene in ["pyramid:300", "heap:300"]:
            results = self.bench(scene, *ONE, "--csv", "rows.csv")
            rows, lines = self.steps(results), read_csv(self.folder / "rows.csv")
            own = rows.pop(OWN)
            line = [line for line in lines if line["name"] == own["name"]][-1]
            self.assertEqual([row["kernel"] for row in rows.values()], self.peers())
            for row in [own, *rows.values()]:
                divisor = row["real_time"] / row["ns_per_contact"]
                self.assertAlmostEqual(divisor, results["sets"][0]["contacts"], 3)
                self.assertTrue(0 < row["sinking"] < 0.3 and 0 < row["overlap"] < 0.1, row)
            for row in rows.values():
                over, equal = (f"{key}_{row['kernel']}" for key in ["over", "equal_quality"])
                self.assertAlmostEqual(own[over] * own["real_time"] / row["real_time"], 1, 4)
                within = all(
                    own[key] <= max(1.2 * row[key], 1e-3)
                    for key in (*MEASURES, "lean")
                    if key in own
                )
                self.assertEqual((own[equal], line[equal]), (within, json.dumps(within)))
            for key in MEASURES:
                self.assertAlmostEqual(float(line[key]), own[key], 5)

    def test_softer_contacts_lower_our_quality_and_leave_the_peers_alone(self):
        self.peers()
        usual, soft = (
            self.steps(self.bench("pyramid:300", *ONE, *flags)) for flags in [[], ["--hertz", "5"]]
        )
        self.assertGreater(soft[OWN]["sinking"], 5 * usual.pop(OWN)["sinking"])
        self.assertFalse(soft[OWN]["equal_quality_chipmunk"])
        for name, row in usual.items():
            self.assertEqual([row[key] for key in MEASURES], [soft[name][key] for key in MEASURES])
        table = self.carom("bench", "pyramid:300", *ONE, "--hertz", "5", "--no-limits", *QUICK)
        self.assertRegex(table.stdout, r"sinking [\d.]+ mm.*x chipmunk \(lower quality\)")

    def test_box2d_which_has_the_same_method_sinks_as_far(self):
        if "box2d3" not in self.peers():
            self.skipTest("Box2D 3 is not in this build")
        rows = self.steps(self.bench("pyramid:1200", *ONE))
        ratio = rows[OWN]["sinking"] / rows["box2d3/colour/threads:1"]["sinking"]
        self.assertAlmostEqual(ratio, 1, delta=0.2)

    def test_a_captured_step_is_timed_as_it_is(self):
        rows = self.steps(self.bench(self.captured(), *ONE))
        self.assertEqual(list(rows), [OWN])
        self.assertFalse({"timed_steps", *MEASURES} & set(rows[OWN]))
        self.assertEqual(rows[OWN]["checksum"], self.json("solve", "captured")["checksum"])

    def test_experiments_are_left_out_by_name(self):
        kernels = {kernel["name"] for kernel in self.json("info")["kernels"] if kernel["available"]}
        if "avx2_aos" not in kernels:
            self.skipTest("this processor runs no experiment")
        for words, cause in [
            (["heap:100", "--steps", "2"], "cannot step"),
            (["bricks:100", "--ordering", "manifold"], "cannot take manifolds"),
        ]:
            entry = self.bench(*words, *ONE, "--kernel", "avx2_aos")["sets"][0]
            self.assertEqual(entry["failed"], [])
            reasons = [skipped["reason"] for skipped in entry["skipped"]]
            self.assertIn(f"avx2_aos is an experiment, which {cause}", reasons)
            verified = self.json("verify", *words[:1], "--ordering", "manifold", "--threads", "1")
            skipped = {item["what"].split()[0]: item["reason"] for item in verified["skipped"]}
            self.assertIn(cause, skipped["avx2_aos"])

    def test_bricks_are_timed_and_pictured_as_manifolds(self):
        results = self.bench("bricks:200", *ONE, "--ordering", "manifold", "--picture")
        names = {row["name"] for row in results["benchmarks"]}
        for variant in [OWN, "plain/input/threads:1"]:
            self.assertIn(f"bricks/200/solve/{variant}/ordering:manifold", names)
        entry, colours = results["sets"][0], results["pictures"][0]["contacts"]["colour"]
        self.assertEqual(entry["ordering"], "manifold")
        self.assertEqual(colours[0::2], colours[1::2])

    def test_tune_writes_rows_that_serve_steps_alone(self):
        lists = ["--kernel", "scalar", "--threads", "1", "--budget", "0"]
        self.carom("tune", "pyramid:300", self.captured(), "--steps", "2", "--reuse", "2", *lists)
        works = re.findall(r"(?m)^work=(\w+)", (self.folder / "carom.profile").read_text())
        self.assertEqual(works, ["step", "step"])
        for name, follows in [("pyramid:300", True), ("captured", True), ("pile:300", False)]:
            choice = self.json("solve", name, "--profile", "carom.profile")["choice"]
            self.assertEqual("kernel from the profile" in choice, follows, choice)

    def test_run_ranks_steps_and_shows_their_quality(self):
        self.peers()
        flags = ["--no-report"] * is_sanitised()
        text = self.carom("run", "pyramid:100", *ONE, "-o", "r.json", *QUICK, *flags).stdout
        self.assertIn(f"Use {OWN}", text)
        self.assertRegex(text, r"times as fast as chipmunk/input/threads:1, at \w+ quality")
        if not flags:
            need((self.folder / "r.html").exists(), "matplotlib")
            page = (self.folder / "r.html").read_text()
            quality = page.split('<section id="quality">')[1].split("</section>")[0]
            for words in ["pyramid/100", OWN, "chipmunk/input/threads:1", *MEASURES]:
                self.assertIn(words, quality)
            self.assertIn("as fast as chipmunk/input/threads:1 in a step", page)

    def test_compare_gates_steps(self):
        words = ["--input", "heap:100", "--threshold", "1000%", "--filter", "step/scalar/colour"]
        text = self.carom("compare", CAROM, CAROM, *words, "--json").stdout
        self.assertIn(f"heap/100/step/{OWN}", text)

    def test_a_repeated_step_of_an_earlier_release_is_not_compared_with_a_moving_one(self):
        results = self.bench("heap:100", *ONE, "--steps", "4", "--filter", "step/scalar")
        self.write("new.json", json.dumps(results))
        for row in results["benchmarks"]:
            del row["timed_steps"]
        self.write("old.json", json.dumps(results))
        self.refused(["compare", "old.json", "new.json"], "one side repeats a step")
