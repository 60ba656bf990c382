"""Every kind of array is solved where it lies, or refused with its name."""

import copy
import re
import sys
import tracemalloc
from collections import OrderedDict

import carom
import numpy as np
import pandas as pd
from command_case import ROOT
from problems import VELOCITIES, PackageCase, results, structured, vector


class Layouts(PackageCase):
    def setUp(self):
        super().setUp()
        self.solve = carom.Solver().solve
        solved = vector()
        self.solve(*solved)
        self.expected = results(*solved)
        self.bodies, self.contacts = vector()
        self.assertNotEqual(results(self.bodies, self.contacts), self.expected)

    def check(self, bodies, contacts):
        self.solve(bodies, contacts)
        self.assertEqual(results(bodies, contacts), self.expected)

    def test_structured_arrays_of_every_type_need_no_alignment(self):
        for real, index in zip(["f4", "f8"] * 4, np.typecodes["AllInteger"][:8], strict=True):
            with self.subTest(real + index):
                self.check(structured(self.bodies, real), structured(self.contacts, real, index))
        self.check(structured(self.bodies).view(np.recarray), structured(self.contacts))

    def test_any_stride_serves_and_the_rows_between_are_left_alone(self):
        for stride in (-1, 3, -2):
            wholes = []

            def spread(column, stride=stride, wholes=wholes):
                wholes.append(np.full(len(column) * abs(stride), 77, column.dtype))
                wholes[-1][::stride] = column
                return wholes[-1][::stride]

            self.check(*({k: spread(v) for k, v in table.items()} for table in vector()))
            for whole in wholes:
                whole[::stride] = 77
                self.assertTrue((whole == 77).all())

    def test_the_columns_of_a_matrix_are_solved_in_it(self):
        for order in "CF":
            bodies, contacts = vector()
            matrix = np.array(np.transpose([bodies[name] for name in VELOCITIES]), order=order)
            self.check(bodies | dict(zip(VELOCITIES, matrix.T, strict=True)), contacts)

    def test_a_number_stands_for_all_rows(self):
        rows = len(self.contacts["a"])
        for half in (0.5, np.float32(0.5), np.array(0.5), np.broadcast_to(0.5, rows)):
            bodies, contacts = vector()
            self.check(bodies, contacts | {"restitution": half, "bias": 0, "rax": None})

    def test_any_mapping_and_any_string_serve(self):
        named = OrderedDict((np.str_(name), column) for name, column in self.bodies.items())
        self.check(named, {np.str_(name): column for name, column in self.contacts.items()})

    def test_a_file_is_solved_through_its_map(self):
        np.save(self.folder / "vx.npy", self.bodies["vx"])
        self.check(self.bodies | {"vx": np.load(self.folder / "vx.npy", "r+")}, self.contacts)

    def test_a_dataframe_is_written_unless_pandas_forbids_it(self):
        bodies, contacts = pd.DataFrame(self.bodies), pd.DataFrame(self.contacts)
        if bodies["vx"].to_numpy().flags.writeable:
            self.solve(carom.columns(bodies), contacts)
            self.assertEqual(results(bodies, contacts), self.expected)
        else:
            self.refusal("vx is read-only", self.solve, bodies, contacts)

    def test_integers_are_read_as_their_values(self):
        for kind in np.typecodes["AllInteger"] + "?":
            ones = np.ones(2, kind)
            bodies = dict(vx=np.array([1, 0], kind), inv_mass=ones, inv_inertia=ones)
            contacts = pd.DataFrame(dict(a=[0], b=1, nx=-1, ny=0, ra=1, rb=1, restitution=0.5))
            self.solve(bodies | {"out_vx": (after := np.zeros(2))}, contacts)
            self.assertEqual(after.tolist(), [0.25, 0.75])

    def test_a_named_output_keeps_the_input(self):
        before = self.bodies["vx"].copy(), self.bodies["vy"].copy()
        self.bodies["vx"].flags.writeable = False
        new = np.zeros(len(before[0]), "f4")
        self.solve(self.bodies | {"out_vx": new, "out_vy": None}, self.contacts)
        np.testing.assert_array_equal([self.bodies["vx"], self.bodies["vy"]], before)
        self.assertEqual(new.tobytes(), self.expected[: new.nbytes])

    def test_unused_rows_and_the_world_need_no_values(self):
        bodies = dict(vy=np.array([np.nan, -1]), inv_mass=1, inv_inertia=1, used=np.arange(2) > 0)
        floor = dict(a=1, b=-1, nx=0, ny=1, ra=1, rb=0, restitution=1)
        carom.Solver(world=-1).solve(bodies, floor)
        np.testing.assert_array_equal(bodies["vy"], [np.nan, 1])

    def test_empty_tables_are_solved(self):
        nothing = {name: column[:0] for name, column in self.contacts.items()}
        self.bodies["kick_y"] = -2
        for contacts in (nothing, {}):
            self.bodies["vy"][:] = 0
            self.assertEqual(self.solve(self.bodies, contacts).colours, 0)
            self.assertEqual(self.bodies["vy"].min(), -2)

    def test_nothing_is_copied_or_kept(self):
        rows = 20_000
        side = structured(dict(vx=np.ones(rows), inv_mass=np.ones(rows), inv_inertia=np.ones(rows)))
        normal = np.full(rows, -1.0)
        tables = side, dict(inv_mass=0, inv_inertia=0), dict(nx=normal, ny=0, ra=1, rb=0)
        solver, references = carom.Solver(threads=1), sys.getrefcount(normal)
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        solver.solve_pairs(*tables)
        self.assertLess(tracemalloc.get_traced_memory()[1], normal.nbytes / 2)
        self.assertFalse(side["vx"].any())
        self.refusal("rows", solver.solve_pairs, *tables[:2], tables[2] | {"ra": normal[1:]})
        self.assertEqual(sys.getrefcount(normal), references)


class Copies(PackageCase):
    """Results arrive in the user's table, or there is an error."""

    def setUp(self):
        super().setUp()
        self.solve = carom.Solver().solve
        self.discs = dict(vx=np.array([1.0, 0]), inv_mass=np.ones(2), inv_inertia=np.ones(2))
        self.head_on = dict(a=[0], b=[1], nx=[-1.0], ny=[0], ra=[1], rb=[1], restitution=[0.5])

    def stored(self, name, table):
        np.savez(self.folder / name, **table)
        file = np.load(self.folder / name)
        self.addCleanup(file.close)
        return file

    def test_a_table_that_hands_out_copies_is_read_and_never_written(self):
        class Defensive(dict):
            def items(self):
                return copy.deepcopy(dict(self)).items()

        class Remote(pd.Series):
            def to_numpy(self):
                return np.array(self.tolist())

        contacts, file = self.stored("contacts.npz", self.head_on), self.stored("b.npz", self.discs)
        for bodies in (file, Defensive(self.discs), self.discs | {"vx": Remote([1.0, 0])}):
            views = carom.columns(bodies)
            for table in (bodies, views):
                self.refusal("^bodies: vx is a copy", self.solve, table, contacts)
            self.solve(views | {"out_vx": (after := np.zeros(2))}, contacts)
            self.solve(views | {"vx": (own := views["vx"].copy())}, contacts)
            self.assertEqual([after.tolist(), own.tolist()], [[0.25, 0.75]] * 2)

    def test_a_column_that_pandas_has_moved_is_not_written(self):
        def replace(frame):
            frame.isetitem(0, frame["vx"].to_numpy().copy())

        contacts = pd.DataFrame(self.head_on)
        for move in (lambda frame: frame[frame.vx > 0], replace, lambda frame: frame.pop("vx")):
            frame = pd.DataFrame()
            for name, column in self.discs.items():
                frame[name] = column
            views = carom.columns(frame)
            move(frame)
            if "vx" in frame and np.shares_memory(views["vx"], frame["vx"]):
                continue  # this release of pandas left it in place
            for bodies in (views, {name: view[:2] for name, view in views.items()}):
                self.refusal("^bodies: vx is a copy", self.solve, bodies, contacts)
            self.solve(views | {"out_vx": (after := np.zeros(2))}, contacts)
            self.assertEqual(after.tolist(), [0.25, 0.75])

    def test_a_frames_views_serve_until_its_values_are_replaced(self):
        frame = pd.DataFrame(self.head_on)
        contacts = carom.columns(frame)
        self.solve(self.discs, contacts)
        self.assertEqual(self.discs["vx"].tolist(), [0.25, 0.75])
        frame["restitution"] = 1
        self.refusal("^contacts: restitution has changed", self.solve, self.discs, contacts)


class Refusals(PackageCase):
    def test_what_cannot_be_done_in_place_is_named_and_nothing_is_written(self):
        bodies, contacts = vector()
        before, vx, solve = results(bodies, contacts), bodies["vx"], carom.Solver().solve
        frozen = vx.copy()
        frozen.flags.writeable = False
        for name, value, words in [
            ("vx", frozen, "is read-only.*out_vx"),
            ("out_vx", frozen, "is read-only"),
            ("vx", 1.0, "is one value for all rows"),
            ("vx", np.array(1.0), "is one value for all rows"),
            ("out_vx", np.lib.stride_tricks.as_strided(vx.copy(), strides=[0]), "has a stride"),
            ("vx", vx.astype(vx.dtype.newbyteorder()), "has the other byte order"),
            ("vy", vx[1:].copy(), f"has {len(vx) - 1} rows, but vx has {len(vx)}"),
            ("vx", np.zeros((len(vx), 2)), "has 2 dimensions"),
            ("vx", list(vx), "is a list"),
            ("vx", np.ma.array(vx), "is a masked array"),
            ("vx", pd.Series(vx, dtype="Float64"), "has pandas's type Float64"),
            ("vx", vx.astype(int), "is an array of integers.*out_vx"),
            ("out_vx", vx > 0, "is an array of integers"),
            *(
                ("vx", np.zeros(len(vx), kind), "has the type")
                for kind in ["e", "g", "D", "O", "U1", "M8[s]"]
            ),
            ("used", 2**64, "is too large"),
            ("inv_mass", None, "is missing"),
            ("inv_mas", vx, "is not a column; did you mean inv_mass?"),
            ("Omega", vx, "is not a column; did you mean omega?"),
            ("radius", vx, r"is not a column; to leave it out.*\['radius'\]"),
        ]:
            with self.subTest(words):
                error = self.refusal(
                    f"^bodies: {name} {words}", solve, bodies | {name: value}, contacts
                )
                self.assertEqual((error.table, error.column, error.row), ("bodies", name, None))
                self.assertEqual(results(bodies, contacts), before)
        self.refusal("x is not a column", solve, structured(bodies | {"x": vx}), contacts)
        self.refusal("contacts must be a dict.*not ndarray", solve, bodies, vx)
        twice = pd.DataFrame(contacts).rename(columns={"rb": "ra"})
        self.refusal("contacts: ra is the name of two columns", solve, bodies, twice)

    def test_an_output_may_share_no_memory(self):
        bodies, contacts = vector()
        vx, solver = bodies["vx"], carom.Solver()
        for shared in ({"vy": vx}, {"kick_x": vx}, {"out_vx": vx[::-1]}, {"out_vy": vx}):
            self.refusal("shares memory", solver.solve, bodies | shared, contacts)
        row, head_on = structured(bodies), dict(nx=1, ny=0, ra=1, rb=1)
        self.refusal("^a: vx .* with vx of b", solver.solve_pairs, row[:-1], row[1:], head_on)

    def test_sharing_is_judged_as_numpy_judges_it(self):
        random, memory, solver = np.random.default_rng(14), np.zeros(4000, "u1"), carom.Solver()
        wall, head_on = dict(inv_mass=0, inv_inertia=0), dict(nx=1, ny=0, ra=1, rb=1)
        verdicts = set()
        for _ in range(500):
            strides = random.choice([-24, -12, 8, 12, 24], 2)
            vx, vy = (
                np.ndarray(
                    20, random.choice(["f4", "f8"]), memory, random.integers(500, 900), [each]
                )
                for each in strides
            )
            try:
                solver.solve_pairs(dict(vx=vx, vy=vy, inv_mass=1, inv_inertia=1), wall, head_on)
                refused = False
            except carom.Error as error:
                refused = "shares memory" in str(error)
            verdicts.add((abs(strides[0]) == abs(strides[1]), np.shares_memory(vx, vy), refused))
        right = {(equal, shares, shares) for equal in (False, True) for shares in (False, True)}
        self.assertEqual(verdicts - {(False, False, True)}, right)


class Header(PackageCase):
    """What is added to carom.h must reach the package."""

    text = re.sub(r"(?s)/\*.*?\*/", "", (ROOT / "src/include/carom.h").read_text())

    def members(self, name):
        body = re.search(rf"(?s)typedef \w+ {name} \{{(.*?)\}}", self.text)[1]
        return [
            word for word in re.findall(r"(\w+)(?:[,;]| =)", body) if word not in ("size", "count")
        ]

    def test_every_column_is_known(self):
        self.assertCountEqual(carom.BODY_COLUMNS, self.members("carom_bodies"))
        self.assertCountEqual(carom.CONTACT_COLUMNS, self.members("carom_contacts"))

    def test_an_outcome_has_every_member(self):
        of_mpi = ["ranks", "growing_rank"]  # which the package does not have
        self.assertEqual([*carom.Outcome._fields, *of_mpi], self.members("carom_outcome"))

    def test_every_status_has_its_number(self):
        names = {f"CAROM_{each.name} = {each.value}" for each in carom.Status} | {"CAROM_OK = 0"}
        body = re.search(r"(?s)enum carom_status \{(.*?)\}", self.text)[1]
        self.assertEqual(names, set(re.findall(r"\w+ = \d+", body)))

    def test_every_lock_has_its_bit(self):
        names = {f"CAROM_LOCK_{each.name} = {each.value}" for each in carom.Lock}
        self.assertEqual(names, set(re.findall(r"CAROM_LOCK_\w+ = \d+", self.text)))

    def test_every_setter_is_an_option(self):
        setters = set(re.findall(r"carom_set_(\w+)\(", self.text)) - {
            "executor",
            "body",
            "manifold",
        }
        self.assertEqual({name for name in vars(carom.Solver()) if name[0] != "_"}, setters)
