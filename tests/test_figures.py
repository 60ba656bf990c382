"""The manual's figures, and the scripts that measure them."""

import json
import re
import sys
from unittest import mock

from command_case import BUILD, CAROM, ROOT, CommandCase

sys.path.insert(0, str(ROOT / "scripts/figures"))
import calibrate  # noqa: E402
import figures  # noqa: E402
import store  # noqa: E402
import tables  # noqa: E402
from recorded import Estimate, Recording, estimate  # noqa: E402

SMALLER = {"10k": "2k", "100k": "3k", "500k": "4k", "1M": "8k", "2M": "8k", "10M": "9k"}
SMALLER |= {"5k": "200", "20k": "300", "200k": "400", "3k": "400", "30k": "1k", "8k": "400"}


def smaller(command):
    return re.sub(r"\b\d+[kM]\b", lambda size: SMALLER.get(size[0], size[0]), command)


class QuickRunner(tables.Runner):
    def run(self, command, *inputs, noted=True):
        quick = "--repetitions 1 --min-time 0" + " --sweeps 400" * ("--relative-tol" in command)
        quick += " --steps 8" * ("'step/" in command)
        return super().run(f"{smaller(command)} {quick}", *inputs, noted=noted)

    def bench(self, cases, options, *inputs, **others):
        if "--time-limit" in options:
            options = re.sub(r"\b\d+k\b", "24", options) + " --time-limit 0.02"
        return super().bench(cases, options, *inputs, **others)

    def launch(self, ranks, command, *files):
        quick = " --repetitions 1 --min-time 0 --kernel scalar" * command.startswith("bench")
        return super().launch(ranks, smaller(command) + quick, *files)

    def collection(self, kind, size):
        """Small sets under the members' names."""
        name = f"{kind}:24,state=rest"
        data = self.bench("converge/scalar/colour", f"{name} --relative-tolerance 1e-2").data
        return Recording(json.loads(json.dumps(data).replace(f"{kind}/24", f"{kind}/{size}")))

    def in_turns(self, cases, lines, rounds=1):
        return super().in_turns(cases, [smaller(line) for line in lines], rounds)

    def solved(self, scene, options, seeds):
        return super().solved(smaller(scene), f"{options} --sweeps 400", 1)


class Manual(CommandCase):
    def test_the_pages_show_the_stored_tables_and_each_has_its_method(self):
        for path, text in figures.updated_documents().items():
            self.assertEqual(path.read_text("utf-8"), text, "run scripts/figures/figures.py")
        for folder in store.RESULTS.iterdir():
            stored = {p for p in folder.iterdir() if p.stem not in ("machine", "methods")}
            methods = [row["Table"] for row in store.read(folder / "methods.csv")]
            self.assertCountEqual(methods, [path.stem for path in stored])


class Measuring(CommandCase):
    def setUp(self):
        super().setUp()
        patch = mock.patch.object(store, "RESULTS", self.folder)
        patch.start()
        self.addCleanup(patch.stop)

    def test_every_table_can_be_measured(self):
        runner = QuickRunner(CAROM, [])
        runner.info["peers"] = [name for name in runner.info["peers"] if "siconos_" not in name]
        machine = store.Machine(runner.info, "here")
        names = [name for name in tables.TABLES if name != "ranks" or runner.info["mpi"]]
        tables.measure(runner, machine, runner.measurable())
        self.assertEqual([row["Table"] for row in machine.rows("methods")], names)
        for name in names:
            self.assertRegex(figures.markdown(machine.folder / f"{name}.csv"), r"\| \d[\d.]* \|")

    def test_an_interval_follows_the_binomial_table(self):
        for count, low in [(1, 1), (5, 1), (8, 1), (9, 2), (12, 3), (20, 6), (100, 40)]:
            expected = Estimate((count + 1) / 2, low, count + 1 - low)
            self.assertEqual(estimate(range(count, 0, -1)), expected)

    def test_a_table_keeps_its_intervals_and_another_machine_does_not_join_it(self):
        context = self.json("info")
        rows = [{"Case": "a/b", "Time": 1.234}, {"Case": "c|d", "Time": Estimate(20, 10, 300)}]
        store.Machine(context, "here").save("step", rows, "carom bench")
        self.assertEqual(
            figures.markdown(self.folder / "here/step.csv"),
            "| Case | Time |\n| --- | --- |\n| `a/b` | 1.23 |\n| c\\|d | 20.0 [10.0, 300] |\n",
        )
        with self.assertRaisesRegex(SystemExit, "another 1.0.*--machine"):
            store.Machine(context | {"compiler": "another 1.0"}, "here")

    def test_the_slowdown_that_calibrates_the_gate_still_links_and_reaches_one_sweep(self):
        slowed = self.folder / "new-carom"
        calibrate.link_slowed_carom(BUILD, slowed)
        options = ["--input", "pile:200", "--filter", "sweep/(scalar|autovec)/colour"]
        options += ["--threshold", "300%"]
        variables = {"SLOWED": "scalar", "PERCENT": "3000"}
        cases = self.json("compare", CAROM, slowed, *options, env=variables, status=1)["cases"]
        self.assertEqual(
            [(case["name"].split("/")[3], case["verdict"]) for case in cases],
            [("scalar", "slower"), ("autovec", "same")],
        )
