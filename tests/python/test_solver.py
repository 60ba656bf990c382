"""The calls, options and errors of a solver, against stored answers and the command."""

import copy
import pickle
import sys
import sysconfig
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

import carom
import numpy as np
from command_case import ROOT
from problems import VECTORS, VELOCITIES, PackageCase, read_table, results, structured, vector

DT = 1 / 60
FREE_THREADED = sysconfig.get_config_var("Py_GIL_DISABLED")


def as_pairs(bodies, contacts):
    rows = structured(bodies)
    return rows[0::2], rows[1::2], carom.columns(contacts, ignore=["a", "b"])


def for_a_step(bodies, contacts):
    return bodies, carom.columns(contacts, "tangential_restitution") | {"separation": -0.01}


class Answers(PackageCase):
    def check_vector(self, name, bodies, contacts):
        for part, table in ("bodies", bodies), ("contacts", contacts):
            for key, column in read_table(VECTORS / name / f"expected-{part}.csv").items():
                if key != "colour":
                    np.testing.assert_allclose(table[key], column, 1e-4, 1e-4, err_msg=key)

    def test_one_solver_plans_for_each_network_in_turn(self):
        solver = carom.Solver(precision="double")
        for name in ("packing", "bricks", "packing-step", "packing-warm", "hub"):
            bodies, contacts = vector(name)
            self.assertEqual(solver.solve(bodies, contacts).precision, "double")
            self.check_vector(name, bodies, contacts)

    def test_a_changed_graph_of_the_same_size_is_planned_again(self):
        solver, tables, twins = carom.Solver(), vector(), vector()
        solver.plan(*tables)
        for bodies, contacts in (tables, twins):
            bodies["inv_mass"][9] = bodies["inv_inertia"][9] = 0
            contacts.update({name: column[::-1] for name, column in contacts.items()})
        solver.solve(*tables)
        carom.Solver().solve(*twins)
        self.assertEqual(results(*tables), results(*twins))

    def test_a_set_may_mix_round_and_general_contacts(self):
        def mixed():
            bodies, contacts = vector()
            is_general = np.arange(len(contacts["a"])) % 3 == 0
            for side, sign in ("ra", -1), ("rb", 1):
                for axis in "xy":
                    contacts[side + axis] = (
                        sign * contacts[side] * contacts["n" + axis] * is_general
                    )
                contacts[side] = contacts[side] * ~is_general
            return bodies, contacts

        solver, tables = carom.Solver(precision="double"), mixed()
        solver.solve(*tables)
        self.check_vector("packing", *tables)

        stepped = [for_a_step(*mixed()), for_a_step(*vector())]
        for bodies, contacts in stepped:
            solver.step(bodies, contacts, DT)
        np.testing.assert_allclose(stepped[0][0]["vy"], stepped[1][0]["vy"], 1e-4, 1e-4)

        bodies, contacts = mixed()
        contacts["ra"][3] = 1
        self.assertEqual(self.refusal("ra", solver.solve, bodies, contacts).row, 3)

    def test_pairs_may_be_alternate_rows_of_one_array(self):
        a, b, contacts = as_pairs(*vector("impacts-round"))
        carom.Solver(precision="double").solve_pairs(a, b, contacts)
        both = {name: np.column_stack([a[name], b[name]]).ravel() for name in VELOCITIES}
        self.check_vector("impacts-round", both, contacts)

    def test_a_step_leaves_the_next_warm_start_in_place_and_not_the_totals(self):
        ball = dict(vy=np.zeros(1), kick_y=-10 * DT, inv_mass=0.5, inv_inertia=1, out_dy=np.ones(1))
        floor = dict(a=0, b=-1, nx=0, ny=1, ra=1, rb=0, separation=0.0, jn=np.zeros(1))
        floor["out_jn"] = np.zeros(1)
        solver = carom.Solver(world=-1, substeps=5)
        for _ in range(100):
            self.assertEqual(solver.step(ball, floor, DT).sweeps, 5)
            floor["separation"] += ball["out_dy"][0]
        weight = 2 * 10 * DT
        np.testing.assert_allclose([floor["out_jn"], floor["jn"]], [[weight], [weight / 5]], 1e-4)

    def test_each_limit_acts_in_a_step(self):
        limits = dict(linear_damping=np.array([240, 0, 0]), angular_damping=np.array([0, 240, 0]))
        limits |= dict(max_speed=np.array([0, 2, 0]), max_spin=np.array([3, 0, 0]))
        limits |= dict(locks=np.array([0, 0, carom.Lock.X | carom.Lock.TURN_Z]))
        bodies = dict(vx=np.full(3, 16.0), omega=np.full(3, 16.0), inv_mass=1, inv_inertia=1)
        carom.Solver().step(bodies | limits, dict(separation=np.zeros(0)), DT)
        np.testing.assert_allclose([bodies["vx"], bodies["omega"]], [[1, 2, 0], [3, 1, 0]], 1e-6)

    def test_a_default_step_is_hashed_and_with_ids_ignores_the_order_of_rows(self):
        def stepped(seed):
            random, (bodies, contacts) = np.random.default_rng(seed), for_a_step(*vector())
            ids, rows = (random.permutation(len(each)) for each in (bodies["vx"], contacts["a"]))
            bodies = {name: column[ids] for name, column in bodies.items()} | {"id": ids}
            contacts = {k: v[rows] if np.ndim(v) else v for k, v in contacts.items()}
            places = np.argsort(ids)
            contacts |= {side: places[contacts[side]] for side in "ab"}
            self.assertEqual(carom.Solver().step(bodies, contacts, DT).ordering, "hashed")
            return bodies["vy"][places].tobytes()

        self.assertEqual(stepped(1), stepped(2))
        self.assertEqual(carom.Solver().solve(*vector()).ordering, "greedy")

    def test_given_colours_set_the_order_and_are_checked(self):
        solver = carom.Solver(ordering="given", sweeps=1)
        row = dict(a=np.array([0, 1]), b=np.array([1, 2]), nx=-1, ny=0, ra=1, rb=1)
        for colours, expected in ([0, 1], [2, 1, 1]), ([1, 0], [2, 2, 0]):
            discs = dict(vx=np.array([4.0, 0, 0]), inv_mass=1, inv_inertia=1)
            solver.solve(discs, row | dict(colour=np.array(colours)))
            self.assertEqual(discs["vx"].tolist(), expected)
        self.refusal("colour", solver.solve, discs, row | dict(colour=0))

    def test_the_command_replays_each_capture_with_the_same_bits(self):
        solver = carom.Solver(sweeps=5, bounce_below=-0.5, softness=(20, 5, 2), bounce_speed=0.25)
        for kind, call, arguments in [
            ("", solver.solve, vector()),
            ("_step", solver.step, (*for_a_step(*vector()), DT)),
            ("_pairs", solver.solve_pairs, as_pairs(*vector("impacts-round"))),
        ]:
            getattr(solver, "capture" + kind)(*arguments, self.folder / f"set{kind}")
            call(*arguments)
            self.carom("solve", f"set{kind}", "-o", f"solved{kind}")
            replayed = read_table(self.folder / f"solved{kind}/bodies.csv")["omega"]
            sides = arguments[: 2 if kind == "_pairs" else 1]
            own = np.concatenate([side["omega"] for side in sides])
            np.testing.assert_array_equal(replayed.astype("f4"), own.astype("f4"))


class Options(PackageCase):
    def test_each_option_shows_in_the_outcome(self):
        shown = dict(sweeps=3, method="momentum", precision="double", ordering="red-black")
        shown |= dict(kernel="scalar", schedule="tiled", threads=1)
        solver = carom.Solver(**shown, tile=64, placement="none", profile="", measures="energy")
        outcome = solver.solve(*vector())._asdict()
        self.assertEqual({name: outcome[name] for name in shown}, shown)
        self.assertLess(outcome["energy_after"], outcome["energy_before"])
        self.assertTrue(np.isnan(outcome["residual"]))
        self.assertIn("scalar", solver.explain())
        for name in ("tolerance", "relative_tolerance"):
            outcome = carom.Solver(sweeps=99, check_every=7, **{name: 1e3}).solve(*vector())
            self.assertEqual((outcome.verdict, outcome.converged), ("converged", True))
            self.assertIn(outcome.sweeps, (0, 7))

    def test_a_tolerance_lifts_the_cap_unless_sweeps_are_named(self):
        def slow():
            """A heavy disc lands on a light one, which takes millions of sweeps."""
            discs = dict(vy=np.array([0, 0, -1.0]), inv_mass=np.array([0, 1, 1e-6]), inv_inertia=0)
            return discs, dict(a=np.array([1, 2]), b=np.array([0, 1]), nx=0, ny=1, ra=1, rb=1)

        for name in ("tolerance", "relative_tolerance"):
            solver = carom.Solver(precision="double", **{name: 1e-30})
            counts = [solver.solve(*slow()).sweeps]
            for option, value in [("sweeps", 9), ("sweeps", None), (name, 0), (name, 1e-30)]:
                setattr(solver, option, value)
                counts.append(solver.solve(*slow()).sweeps)
            setattr(solver, name, None)
            counts.append(solver.solve(*slow()).sweeps)
            self.assertEqual(counts, [10_000, 9, 10_000, 8, 10_000, 8])

    def test_none_restores_one_default_and_a_copy_has_the_options(self):
        solver = carom.Solver(sweeps=3, precision="double")
        twins = [copy.copy(solver), pickle.loads(pickle.dumps(solver))]
        solver.sweeps = None
        outcomes = [each.solve(*vector()) for each in (solver, *twins)]
        self.assertEqual([each.sweeps for each in outcomes], [8, 3, 3])
        self.assertEqual({each.precision for each in outcomes}, {"double"})
        self.assertEqual(repr(solver), "Solver(precision='double')")

    def test_a_bad_option_is_named_and_changes_nothing(self):
        profile = ROOT / "tests/data/files/version1.profile"
        solver = carom.Solver(sweeps=3, profile=profile)
        for option, value, words in [
            ("sweeps", -1, "sweeps is -1; it must be from 0"),
            ("sweeps", 2.5, "sweeps cannot be 2.5"),
            ("threads", 2**40, "threads cannot be"),
            ("tile", -1, "tile is -1"),
            ("softness", (30, -1, 3), "damping_ratio is -1"),
            ("softness", 30, "softness cannot be 30"),
            ("kernel", "x" + "é" * 40, "no kernel"),
            ("precision", "half", "precision is 'half'; it must be one of single, double"),
            ("measures", ["energy", "time"], "measures is 'time'"),
            ("profile", self.folder / "absent", "absent"),
        ]:
            self.refusal(words, setattr, solver, option, value)
        with self.assertRaisesRegex(AttributeError, "no option sweep; it has sweeps"):
            solver.sweep = 1
        self.assertEqual((solver.solve(*vector()).sweeps, solver.profile), (3, profile))


class Errors(PackageCase):
    def test_the_librarys_error_has_its_place_and_survives_a_pickle(self):
        bodies, contacts = vector()
        contacts["friction"][7] = -1
        error = self.refusal(
            "^contacts row 7: friction is -1;", carom.Solver().solve, bodies, contacts
        )
        error = pickle.loads(pickle.dumps(error))
        place = error.status, error.table, error.column, error.row, error.outcome
        self.assertEqual(place, (carom.Status.BAD_VALUE, "contacts", "friction", 7, None))
        self.assertEqual(str(error), "contacts row 7: " + error.cause)

    def test_bad_pairs_are_counted_and_the_rest_are_solved(self):
        balls = dict(vy=np.array([-1, np.nan, -1, np.inf]), inv_mass=1, inv_inertia=1)
        floor = dict(inv_mass=0, inv_inertia=0), dict(nx=0, ny=1, ra=1, rb=0, restitution=1)
        error = self.refusal("^a row 1: vy", carom.Solver().solve_pairs, balls, *floor)
        self.assertEqual(error.outcome.bad_rows, 2)
        np.testing.assert_array_equal(balls["vy"], [1, np.nan, 1, np.inf])


class Threads(PackageCase):
    @unittest.skipUnless(FREE_THREADED, "this Python always has the GIL")
    def test_the_import_leaves_the_gil_off(self):
        self.assertFalse(sys._is_gil_enabled())

    def test_a_dict_may_change_while_another_thread_solves_it(self):
        bodies, contacts = vector()
        friction, solve = contacts["friction"], carom.Solver().solve
        with ThreadPoolExecutor(1) as pool:
            solves = pool.submit(lambda: [solve(bodies, contacts).sweeps for _ in range(200)])
            while not solves.done():
                contacts |= {"friction": friction.copy(), "bias": np.float32(0)}
                del contacts["bias"]
                time.sleep(0)
        self.assertEqual(solves.result(), [8] * 200)

    @unittest.skipIf(FREE_THREADED, "this Python has no GIL to release")
    def test_python_runs_during_a_solve(self):
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)  # the GIL now changes hands only where it is released
        solver, tables = carom.Solver(sweeps=2000, threads=1), vector()
        asked, answered = threading.Event(), []
        other = threading.Thread(target=lambda: answered.append(asked.wait()))
        other.start()
        asked.set()
        self.assertFalse(answered)
        self.assertTrue(any(solver.solve(*tables) and answered for _ in range(200)))
        other.join()

    def test_threads_that_share_a_solver_each_get_their_own_answer(self):
        def solve(solver, tables):
            solver.solve(*tables)
            return results(*tables)

        sets = [vector("packing"), vector("bricks"), vector("hub")]
        expected = [solve(carom.Solver(sweeps=200), copy.deepcopy(each)) for each in sets]
        work = [copy.deepcopy(each) for each in sets * 20]
        with ThreadPoolExecutor(4) as pool:
            found = pool.map(solve, [carom.Solver(sweeps=200)] * len(work), work)
        self.assertEqual(list(found), expected * 20)
