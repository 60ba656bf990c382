"""The example in every --help runs."""

import re
import shlex
import shutil
import subprocess

from command_case import CAROM, QUICK, ROOT, CommandCase

# What is timed gets a small set and few rounds, and no time decides the status.
CHEAPLY = {
    "run": [*QUICK, "--kernel", "scalar", "--threads", "1", "--no-report"],
    "bench": QUICK,
    "tune": ["--budget", "0", "--kernel", "scalar", "--threads", "1"],
    "compare": ["--threshold", "1000", "--filter", "sweep/scalar/colour"],
}


class Examples(CommandCase):
    def supply_the_readers_own_files(self):
        for name in ("my-packing", "my-capture"):
            shutil.copytree(ROOT / "tests/data/release-0.1.0/capture", self.folder / name)
        for name in ("laptop.json", "server.json"):
            shutil.copy(ROOT / "tests/data/results/run.json", self.folder / name)
        for name in ("before", "build"):
            (self.folder / name).mkdir()
            (self.folder / name / "carom").symlink_to(CAROM)

    def test_every_example_succeeds(self):
        self.supply_the_readers_own_files()
        usage = self.carom("--help").stdout
        commands = re.findall(r"^  (\w+)  ", usage, re.M)
        self.assertGreaterEqual(len(commands), 12)
        for text in [usage, *(self.carom(command, "--help").stdout for command in commands)]:
            example = text.split("Example:\n")[1].strip().removesuffix("</dev/null")
            with self.subTest(example):
                words = shlex.split(example)[1:]
                if words[0] in CHEAPLY:
                    words = [re.sub(r"^(\w+):\d+[kM]", r"\1:300", word) for word in words]
                    words += CHEAPLY[words[0]]
                self.carom(*words, stdin=subprocess.DEVNULL)
