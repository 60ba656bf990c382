"""Draws the force chains of a 2D set that `carom solve --gravity` wrote: chains.py SET IMAGE"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import LineCollection

folder, image = sys.argv[1:]
bodies, contacts = (
    np.genfromtxt(f"{folder}/{name}.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
    for name in ("bodies", "contacts")
)
loaded = contacts[contacts["regime"] != "open"]

# From each contact's place to both centres, which also serves walls and periodic edges.
point = np.column_stack([loaded["point_x"], loaded["point_y"]])
normal = np.column_stack([loaded["nx"], loaded["ny"]])
ends = [point + normal * loaded["ra"][:, None], point - normal * loaded["rb"][:, None]]
widths = 0.4 + loaded["force_n"] / loaded["force_n"].mean()
colours = np.where(loaded["regime"] == "slide", "orangered", "navy")

figure, axes = plt.subplots(figsize=(7, 4.5))
for body in bodies[bodies["radius"] > 0]:
    axes.add_patch(plt.Circle((body["x"], body["y"]), body["radius"], color="0.87", linewidth=0))
axes.add_collection(LineCollection(np.stack(ends, axis=1), linewidths=widths, colors=colours))
axes.set(aspect="equal", xlabel="x", ylabel="y")
axes.autoscale()
figure.savefig(image, bbox_inches="tight")
