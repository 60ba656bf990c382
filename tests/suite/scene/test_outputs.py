"""No output replaces an input or another output, however it is spelt."""

import os

from command_case import CommandCase

BALL = "x,y,radius,length,mass\n0,0,0,10,inf\n0,2,1,0,1\n"


class Outputs(CommandCase):
    def setUp(self):
        super().setUp()
        self.write("scene/bodies.csv", BALL)

    def link(self, name, target):
        (self.folder / name).symlink_to(target)
        return name

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def refused_at_once(self, flags, *words):
        before = self.files()
        self.refused(["simulate", *flags.split(), "--steps", "1G"], *words)
        self.assertEqual(self.files(), before)

    def test_a_table_of_the_input_is_never_an_output(self):
        os.link(self.folder / "scene/bodies.csv", self.folder / "hard")
        self.link("soft", "scene/bodies.csv")
        self.link("door", "scene")
        self.link("scene/box.csv", "../elsewhere")
        tables = ["bodies.csv", "../scene/./bodies.csv", "contacts.csv", "Settings.CSV.gz"]
        others = ["hard", "soft", "door/bodies.csv", "elsewhere"]
        for path in [f"scene/{table}" for table in tables] + others:
            self.refused_at_once(f"scene --energy {path}", path, "would replace an input")
        self.refused_at_once("door/ --trajectory scene/bodies.csv", "would replace an input")
        self.refused_at_once("scene/bodies.csv --energy hard", "would replace an input")
        self.refused_at_once("scene/bodies.csv -o scene", "would replace an input")

    def test_the_timing_commands_spare_an_input_folder_too(self):
        for command in ["bench", "run"]:
            for option in ["--csv", "-o"]:
                self.refused([command, "scene", option, "scene/bodies.csv"], "replace an input")
        self.assertEqual((self.folder / "scene/bodies.csv").read_text(), BALL)

    def test_two_outputs_are_never_one_file(self):
        os.link(self.folder / self.write("old", "kept"), self.folder / "hard")
        self.link("here", ".")
        self.link("first", self.link("second", self.folder / "new"))
        for one, other in [
            ("old", "hard"),
            ("new", "./new"),
            ("new", "scene/..//new"),
            ("new", "here/here/new"),
            ("first", "new"),
            ("first", "second"),
        ]:
            self.refused_at_once(f"scene --energy {one} --trajectory {other}", "are both")

    def test_no_output_is_part_of_the_last_state(self):
        (self.folder / "out").mkdir()
        self.link("later", "new/contacts.csv")
        for flags in [
            "-o out --energy out/bodies.csv",
            "-o ./out/ --trajectory out/box.csv",
            "-o new --energy new/bodies.csv",
            "-o new --energy later",
            "-o new/ --energy new",
            "-o state.h5 --energy ./state.h5",
        ]:
            self.refused_at_once(f"scene {flags}", "are both")
        self.refused_at_once("scene -o new/last --energy new", "both a file", "new/last")

    def test_other_files_may_lie_beside_a_set_and_devices_may_be_shared(self):
        for _ in range(2):
            self.carom("simulate", "scene", "--energy", "scene/energy.csv", "-o", "scene")
        names = sorted(os.listdir(self.folder / "scene"))
        self.assertEqual(names, ["bodies.csv", "contacts.csv", "energy.csv"])
        self.carom("simulate", "scene", "--energy", os.devnull, "--trajectory", os.devnull)

    def test_a_link_to_a_file_not_yet_made_makes_that_file(self):
        self.link("first", self.link("scene/second", "../made.csv"))
        self.carom("simulate", "scene", "--energy", "first", "-o", self.link("last", "state"))
        self.assertTrue((self.folder / "made.csv").read_text().startswith("step,"))
        self.assertTrue((self.folder / "state/bodies.csv").is_file())
        for name in ["first", "scene/second", "last"]:
            self.assertTrue((self.folder / name).is_symlink())

    def test_a_link_that_leads_nowhere_is_refused_and_kept(self):
        self.refused_at_once(f"scene --energy {self.link('loop', 'loop')}", "loop", "levels")
        self.refused_at_once(f"scene --energy {self.link('lost', 'no/file')}", "No such file")
