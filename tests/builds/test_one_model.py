"""The command in a build with -Dmodels=rigid_2d."""

from command_case import QUICK, ROOT, CommandCase


class OneModel(CommandCase):
    def test_its_own_model_gives_the_usual_bits(self):
        for line in (ROOT / "tests/data/checksums.txt").read_text().splitlines():
            recipe, checksum = line.split()
            others = ("spheres", "fcc", "boxes", "pyramid", "heap", "mixed", "tumbler")
            if not recipe.startswith(others) and "local=1" not in recipe:
                self.assertEqual(self.json("solve", recipe)["checksum"], checksum, recipe)

    def test_it_verifies_and_times_that_model(self):
        self.carom("verify", "pile:999", "bricks:999", "pairs:999")
        self.carom("run", "pile:999", "--no-report", *QUICK)

    def test_each_missing_model_is_named_with_the_option_that_brings_it_back(self):
        for model, arguments in {
            "rigid_2d_double": ["pile:99", "--precision", "double"],
            "soft_2d": ["pyramid:99"],
            "rigid_3d": ["spheres:99"],
            "soft_3d": ["spheres:99,state=step"],
            "local_2d": ["pile:99,local=1"],
        }.items():
            for command in (["solve"], ["verify"], ["bench", *QUICK]):
                with self.subTest(model=model, command=command[0]):
                    self.refused([*command, *arguments], f"no model {model};", "-Dmodels")

    def test_so_are_those_of_pairs_and_of_scenes(self):
        self.refused(["solve", "spheres:99,state=pairs"], "no model rigid_3d;", "-Dmodels")
        simulate = ["simulate", "pile:99", "--steps", "1", "--scheme", "soft"]
        self.refused(simulate, "no model soft_2d;", "-Dmodels")

    def test_plain_verify_never_passes_what_it_could_not_check(self):
        self.refused(["verify"], "-Dmodels")
