"""What the tests of impacts and scenes share."""

import sys

from command_case import ROOT, CommandCase

sys.path.append(str(ROOT / "scripts/figures"))
import scene_output as output  # noqa: E402

__all__ = ["SceneCase", "output", "velocity"]


def velocity(body):
    return [body["vx"], body["vy"], body["omega" if "omega" in body else "omegaz"]]


class SceneCase(CommandCase):
    def assert_near(self, found, wanted, within=1e-5):
        for one, other in zip(found, wanted, strict=True):
            self.assertLessEqual(abs(one - other), within, f"{found} is not {wanted}")
