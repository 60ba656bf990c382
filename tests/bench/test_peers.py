"""The adapters of other engines, on sets that their collision detection does not expect."""

from command_case import ENGINES_2D, ENGINES_3D, QUICK, CommandCase, need

SIDE = 100
PAIRS = 2 * SIDE * (SIDE - 1)


def grid(radius=0.5, offset=0):
    """Discs that just touch."""
    places = [offset + 2 * radius * k for k in range(SIDE)]
    return "x,y,radius,vx\n" + "".join(
        f"{x},{y},{radius * 1.0001},1\n" for x in places for y in places
    )


class Peers(CommandCase):
    def setUp(self):
        super().setUp()
        self.all_peers = self.json("info")["peers"]
        self.peers = [peer for peer in self.all_peers if peer in ENGINES_2D]
        need({"box2d2", "chipmunk"} <= set(self.peers), "Box2D 2.4, or Chipmunk,")

    def bench(self, table, peers):
        """A hang ends at the limit on processor time."""
        options = ["--filter", "|".join(peers), "--threads", "1", "--no-limits", *QUICK]
        limit = ("sh", "-c", 'ulimit -t 60; exec "$@"', "sh")
        return self.json("bench", self.write("discs.csv", table), *options, prefix=limit)

    def assert_timed(self, table, peers):
        rows = self.bench(table, peers)["benchmarks"]
        found = {row["name"].split("/")[3]: row["contacts"] for row in rows}
        self.assertEqual(found, dict.fromkeys(peers, PAIRS))

    def test_one_body_of_another_size_or_far_away_changes_nothing(self):
        for odd in ["-9,-9,1e-6,0", "-3e4,-3e4,1e4,0", "9e4,9e4,0.5,0"]:
            with self.subTest(odd):
                self.assert_timed(f"{grid()}{odd}\n", self.peers)

    def test_chipmunk_takes_any_unit_and_any_origin(self):
        for table in [grid(offset=1e10), grid(radius=1e-3) + "-9,-9,1,0\n"]:
            self.assert_timed(table, ["chipmunk"])

    def test_box2d_is_skipped_where_it_cannot_tell_the_bodies_apart(self):
        for table in [grid(radius=1e-3), grid(offset=1e10)]:
            results = self.bench(table, self.peers)
            timed = {row["name"].split("/")[3] for row in results["benchmarks"]}
            self.assertEqual(timed, {"chipmunk"})
            reasons = [skipped["reason"] for skipped in results["sets"][0]["skipped"]]
            self.assertEqual(sum("too small for it" in why for why in reasons), len(self.peers) - 1)

    def test_a_position_that_overflows_is_kept_from_the_peers(self):
        results = self.bench(f"{grid()}1e39,0,0.5,0\n", [*self.peers, "sweep/plain"])
        reasons = [skipped["reason"] for skipped in results["sets"][0]["skipped"]]
        self.assertEqual(sum("too far" in why for why in reasons), len(self.peers))

    def test_infinite_friction_is_kept_from_the_peers(self):
        for name in ["hex:99", "pyramid:99"]:
            results = self.json("bench", name, "--friction", "inf", "--no-limits", *QUICK)
            self.assertFalse({row["kernel"] for row in results["benchmarks"]} & set(self.peers))
            self.assertIn("infinite friction", str(results["sets"][0]["skipped"]))

    def test_each_engine_slows_the_approach_with_more_sweeps(self):
        def approaches(sweeps):
            flags = ["--filter", "|".join(self.peers), "--sweeps", sweeps, "--no-limits", *QUICK]
            rows = self.json("bench", "hex:300", "--threads", "1", *flags)["benchmarks"]
            return {row["kernel"]: row["residual_approach"] for row in rows}

        few, many = approaches(1), approaches(64)
        for peer in self.peers:
            self.assertLess(many[peer], few[peer] / 2)

    def test_a_peer_that_gains_energy_gets_no_time_and_fails_nothing(self):
        flags = ["--friction", "5", "--restitution", "1", "--threads", "1", "--no-limits", *QUICK]
        results = self.json(
            "bench", "pyramid:600", "--filter", "step/(chipmunk|scalar/colour)", *flags
        )
        self.assertEqual({row["kernel"] for row in results["benchmarks"]}, {"scalar"})
        self.assertIn("gains energy", results["sets"][0]["skipped"][0]["reason"])

    def test_results_record_each_peers_version_and_build(self):
        results = self.json("bench", "hex:99", "--filter", "chipmunk", "--no-limits", *QUICK)
        builds = results["context"]["peer_builds"]
        self.assertEqual(list(builds), self.all_peers)
        for name, build in builds.items():
            majors = {
                "box2d2": 2,
                "box2d3": 3,
                "box3d": 0,
                "bullet": 3,
                "chipmunk": 7,
                "siconos": 4,
            }
            self.assertRegex(build["version"], rf"^{majors[name.split('_')[0]]}(\.\d+){{1,2}}$")
            self.assertIsInstance(build["assertions"], bool)
            self.assertIn(build["lanes"], (4, 8, None) if name in ("box2d3", "box3d") else (1,))


class PeersIn3D(CommandCase):
    def setUp(self):
        super().setUp()
        self.peers = [peer for peer in self.json("info")["peers"] if peer in ENGINES_3D]
        need("bullet" in self.peers, "Bullet")

    def rows(self, *arguments):
        flags = ["--filter", "|".join(ENGINES_2D + ENGINES_3D), "--threads", "1", "--no-limits"]
        rows = self.json("bench", *arguments, *flags, *QUICK)["benchmarks"]
        found = {row["kernel"]: row for row in rows}
        self.assertCountEqual(found, self.peers)
        return found

    def test_each_finds_our_pairs_and_slows_the_approach_with_more_sweeps(self):
        for name, pairs in [("spheres:1k", 1000), ("boxes:1k", 250)]:
            few, many = (self.rows(name, "--sweeps", sweeps) for sweeps in [1, 128])
            for peer in self.peers:
                with self.subTest(name=name, peer=peer):
                    self.assertAlmostEqual(few[peer]["contacts"], pairs, delta=pairs / 20)
                    before, after = (rows[peer]["residual_approach"] for rows in [few, many])
                    self.assertLess(after, before / 4)

    def test_a_tilted_plane_stops_the_spheres_that_land_on_it(self):
        normal, across = (0.6, 0, -0.8), (0.8, 0, 0.6)
        lines = ["x,y,z,radius,nx,ny,nz,vx,vz", "0,0,0,0,0.6,0,-0.8,0,0"]
        for k in range(20):
            x, _, z = (0.4999 * n + 3 * k * t for n, t in zip(normal, across, strict=True))
            lines.append(f"{x},{k % 3},{z},0.5,0,0,0,-0.6,0.8")
        for peer, row in self.rows(self.write("slope.csv", "\n".join(lines))).items():
            self.assertEqual(row["contacts"], 20, peer)
            self.assertLess(row["residual_approach"], 0.01, peer)

    def test_box3d_keeps_spheres_and_stacks_of_boxes_standing(self):
        if "box3d" not in self.peers:
            self.skipTest("Box3D is not packaged, and this build has none")
        flags = ["--filter", "step/(box3d|scalar/colour)", "--threads", "1", "--steps", "60"]
        for scene, limits in [
            ("spheres:500", {"sinking": 0.2, "overlap": 0.02}),
            ("boxes:400", {"sinking": 0.1, "overlap": 0.1, "lean": 0.1}),
        ]:
            rows = self.json("bench", f"{scene},state=step", *flags, *QUICK)["benchmarks"]
            self.assertEqual({row["kernel"] for row in rows}, {"scalar", "box3d"})
            for row in rows:
                self.assertTrue(all(0 < row[key] < most for key, most in limits.items()), row)
