"""A table that holds a trajectory gives one frame, as a dump does."""

from command_case import CommandCase, read_csv


def table(heading, *cells):
    """Each row's x is its number."""
    return f"x,y,r,{heading}\n" + "".join(f"{k},0,1,{cell}\n" for k, cell in enumerate(cells))


class Frames(CommandCase):
    def rows(self, text, *flags):
        self.said = self.carom("generate", self.write("in", text), *flags, "-o", "out").stderr
        return [int(body["x"]) for body in read_csv(self.folder / "out/bodies.csv")]

    def test_the_default_is_the_last_frame_and_says_so(self):
        for text, rows in [
            (table("frame", 0, 0, 1, 1), [2, 3]),
            (table("Frame,particle", "10,a", "9,a", "10.0,b", "9,b"), [0, 2]),
            (table("timestep", 0, 0, 500), [2]),
            (table("frame", "b.png", "b.png", "a.png"), [2]),
            (table("time (s)", 0, 0, 0.5, 0.5), [2, 3]),
            (table("t,id", "0,7", "1,7", "0,8"), [1]),
            (table("time,frame", "5,0", "6,0", "7,1"), [2]),
        ]:
            with self.subTest(text):
                self.assertEqual(self.rows(text), rows)
                self.assertIn("the last of 2 frames", self.said)

    def test_frames_are_counted_from_either_end(self):
        text = table("frame", 5, 5, 7, 9)
        for flag, rows in [("0", [0, 1]), ("1", [2]), ("-2", [2]), ("last", [3])]:
            self.assertEqual(self.rows(text, "--frame", flag), rows)
            self.assertNotIn("frame", self.said)
        self.assertEqual(self.rows(text, "--columns=x,y,r,frame", "--frame=1"), [2])
        self.refused(["solve", "in", "--frame=3"], "no frame 3", "0 to 2")

    def test_a_time_that_may_be_each_bodys_own_drops_nothing(self):
        for text in [
            table("time", 1, 2, 3),
            table("t", 1, 2, 1),
            table("t,id", "0,a", "0,b", "1,c"),
        ]:
            self.assertEqual(self.rows(text), [0, 1, 2])
            self.assertIn("taken for one frame", self.said)
        self.assertEqual(self.rows(text, "--frame=0"), [0, 1])
        self.assertEqual(self.rows(table("T (K)", 280, 280, 290, 290)), [0, 1, 2, 3])

    def test_a_row_with_no_frame_is_refused_among_several(self):
        self.assertEqual(self.rows(table("frame", 4, "")), [0, 1])
        self.refused(["solve", self.write("in", table("frame", 0, "", 1))], "in:3: frame is empty")

    def test_the_contacts_follow_the_bodies(self):
        self.write("set/bodies.csv", table("frame,id", "0,a", "0,b", "1,a", "1,b"))
        contacts = "frame,a,b,nx,ny,ra,rb\n0,b,a,1,0,1,1\n1,b,a,1,0,1,1\n1,b,a,0,1,1,1\n"
        self.write("set/contacts.csv", contacts)
        for frame, count in [("0", 1), ("1", 2)]:
            self.assertEqual(self.json("solve", "set", "--frame", frame)["contacts"], count)
