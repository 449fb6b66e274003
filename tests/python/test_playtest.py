"""kerf playtest, as a designer uses it."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import PATIENCE_SECONDS, kerf

LEVEL = """
mode = "frenzy"
shape = [{ name = "ball", circle = 0.4 }, { name = "crate", box = [1, 1] }]
place = [{ name = "candy", shape = "ball", at = [-3, 5] }, { shape = "crate", at = [3, 0.51], angle = 90 }]
rope = [{ name = "left", from = [-3, 8], to = "candy" }]
"""
JOIN = {"join": "Ada"}
SNIP = {"stroke": [[-4, 7], [-2, 7]], "player": 1}


SCRIPT = """\
local presses = 0
function choose_team(_, asked) return asked end
function on_join(player)
  local who = game.player(player)
  game.message("who", { who.name, who.account, who.team, who.data.level }, player)
  game.button("go", "Go", player)
  game.allow_strokes(player, player == 1)
end
function on_start()
  game.label("sign", "Here", { 1, 2 })
  game.countdown("clock", 10, "Hurry")
end
function on_press(player, key)
  print("pressed", player, key)
  presses = presses + 1
  if game.room_data().fails then error("as asked") end
  game.finish { outcome = "won", data = game.room_data(), next = "cave", hand_on = game.handed_on() }
end
"""


class Playtest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.level = self.folder / "level.toml"
        self.level.write_text(LEVEL)

    def play(self, *steps, flags=()):
        text = "".join((step if isinstance(step, str) else json.dumps(step)) + "\n" for step in steps)
        done = subprocess.run(
            [kerf(), "playtest", self.level, *flags],
            input=text,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        return done.returncode, [json.loads(line) for line in done.stdout.splitlines()], done.stderr

    def test_each_step_prints_a_line(self):
        halve = {"stroke": [[3, 2], [3, -1]]}
        status, lines, _ = self.play(
            JOIN, {"show": True}, SNIP, halve, {"run": 0.5}, {"restart": True}, {"show": True}
        )
        self.assertEqual(status, 0)
        joined, before, snipped, halved, ran, restarted, after = lines
        self.assertEqual(joined, {"player": 1})
        self.assertEqual([rope["name"] for rope in before["ropes"]], ["left"])
        self.assertAlmostEqual(before["fragments"][1]["angle"], 90, 2)
        self.assertEqual(snipped, {"outcome": "cut", "cuts": 0, "ropes": 1, "points": 0})
        self.assertEqual((halved["cuts"], halved["points"]), (1, 20))
        self.assertEqual((ran, restarted), ({"tick": 33}, {"tick": 33}))
        self.assertEqual((after["ropes"], after["scores"]), ([], [{"player": 1, "points": 20}]))
        candy = after["fragments"][0]
        self.assertEqual((candy["name"], candy["shape"]), ("candy", "ball"))
        self.assertAlmostEqual(candy["velocity"][1], -10 * 32 / 60, 2)

    def test_the_seed_decides_the_hash(self):
        seeds = [(), ("--seed", "1"), ("--seed", "2")]
        hashes = [self.play({"show": True}, flags=flags)[1][0]["hash"] for flags in seeds]
        self.assertEqual(hashes[0], hashes[1])
        self.assertNotEqual(hashes[0], hashes[2])

    def test_an_expectation_passes_or_names_the_difference(self):
        cases = [
            ({"tick": 1, "finished": False, "ropes": [{"name": "left"}]}, None),
            ({"fragments": {"count": 2, "some": {"name": "candy", "at": [-3, {"min": 4.9}]}}}, None),
            ({"fragments": {"none": {"shape": "crate"}}}, 'fragments has an item like {"shape":"crate"}'),
            ({"fragments": {"some": {"area": {"max": 0.1}}}}, "fragments has no item like"),
            ({"ropes": []}, "ropes has 1 items, not 0"),
            ({"scores": [{"points": 0.002}]}, "scores[0].points is 0, not 0.002"),
            ({"finished": True}, "finished is false, not true"),
            ({"texts": {"none": {"key": "hint", "text": "Cut"}}, "joints": {"none": {"kind": "weld"}}}, None),
            ({"data": {"lives": 3}}, 'data is null, not {"lives":3}'),
            ({"joints": {"some": {}}}, "joints has no item like {}; it is empty"),
            (
                {"fragments": {"some": {"name": "candy", "id": 2}}},
                'fragments has no item like {"id":2,"name":"candy"}; '
                'the nearest is fragments[0], with {"id":1,"name":"candy"}',
            ),
            (
                {"fragments": {"some": {"area": {"min": 2}}}},
                'fragments has no item like {"area":{"min":2}}; '
                'the nearest is fragments[1], with {"area":1.0}',
            ),
        ]
        for expected, difference in cases:
            status, lines, errors = self.play(JOIN, {"expect": expected}, {"run": 0})
            self.assertEqual(
                (status, lines[1]["ok"], len(lines)), (1, False, 3) if difference else (0, True, 3)
            )
            self.assertIn(f"standard input:2: {difference}" if difference else "", errors)

    def test_a_bad_step_or_arena_ends_it_with_2(self):
        cases = [
            ("{", "it is not JSON"),
            ({"jump": 1}, 'unknown step "jump"'),
            ({"run": 1, "show": True}, "a step does one thing"),
            ({"run": -1}, '"run" must be from 0 to 86400'),
            ({"stroke": [[0, 0], [1]]}, '"stroke[1]" must be a point'),
            (SNIP | {"player": 2}, '"player" must be the number of a player'),
            ({"press": 1}, '"press" must be'),
            (JOIN | {"team": 256}, '"team" must be from 0 to 255'),
            (JOIN | {"data": "x" * 16384}, '"data" cannot be kept'),
            ({"run": 1, "team": 1}, 'unknown step "team"'),
            ({"send": [256]}, '"send" must be a list of up to 256 bytes'),
            ({"expect": {"finishd": False}}, '"expect" has the unknown key "finishd"'),
            (
                {"expect": {"ropes": {"none": {"nmae": "left"}}}},
                '"expect.ropes.none" has the unknown key "nmae"',
            ),
            (
                {"expect": {"joints": {"none": {"nmae": "j"}}}},
                '"expect.joints.none" has the unknown key "nmae"',
            ),
            ({"expect": {"ropes": {"none": "left"}}}, '"expect.ropes.none" must be an object, not "left"'),
            ({"expect": {"ropes": {"none": {"to": [1]}}}}, '"expect.ropes.none.to" must be a point'),
            (
                {"expect": {"ropes": {"none": {"to": [0, {"mx": 1}]}}}},
                '"expect.ropes.none.to[1]" must be a number or',
            ),
            (
                {"expect": {"ropes": {"count": {"min": 2, "max": 1}}}},
                '"expect.ropes.count" has a "min" that is more',
            ),
        ]
        for step, cause in cases:
            status, lines, errors = self.play(JOIN, step, {"show": True})
            self.assertEqual((status, len(lines)), (2, 1), step)
            self.assertIn(f"standard input:2: {cause}", errors)
        self.level.write_text(LEVEL.replace('to = "candy"', 'to = "candi"'))
        status, _, errors = self.play(JOIN)
        self.assertEqual(status, 2)
        self.assertIn('level.toml:5: rope.to: unknown place "candi"', errors)

    def use_script(self):
        (self.folder / "rules.lua").write_text(SCRIPT)
        self.level.write_text(LEVEL.replace('mode = "frenzy"', 'script = "rules.lua"'))

    def test_it_shows_what_a_script_tells_each_player(self):
        self.use_script()
        bo = {"join": "Bo", "account": "u2", "team": 7, "data": {"level": 3}}
        status, lines, _ = self.play(
            JOIN, bo, SNIP | {"player": 2}, {"run": 0.95}, {"restart": True}, {"show": True}
        )
        self.assertEqual(status, 0)
        self.assertEqual((lines[2]["outcome"], lines[2]["reason"]), ("refused", "You may not cut now"))
        shown = lines[-1]
        self.assertEqual(shown["texts"], [{"key": "sign", "text": "Here", "at": [1, 2]}])
        self.assertEqual(shown["countdowns"], [{"key": "clock", "text": "Hurry", "seconds": 9}])
        self.assertEqual(shown["buttons"], [{"key": "go", "text": "Go", "player": each} for each in (1, 2)])
        self.assertEqual(
            [json.loads(each["text"]) for each in shown["messages"]], [["Ada", "", 0], ["Bo", "u2", 7, 3]]
        )
        self.assertEqual(shown["barred"], [{"player": 2}])
        self.assertEqual([shown[key] for key in ("outcome", "data", "next", "hand_on")], [None] * 4)

    def test_a_press_and_the_rounds_data_reach_the_script(self):
        self.use_script()
        ending = {"outcome": "won", "data": {"goal": 5}, "next": "cave", "hand_on": {"stars": 2}}
        status, _, errors = self.play(
            JOIN,
            JOIN,
            {"press": "no such button"},
            {"expect": {"finished": False}},
            {"press": "go", "player": 2},
            {"expect": {"finished": True} | ending},
            flags=["--room-data", '{"goal": 5}', "--handed-on", '{"stars": 2}'],
        )
        self.assertEqual(status, 0, errors)
        printed, warning = errors.splitlines()
        self.assertRegex(printed, r"pressed\s+2\s+go$")
        self.assertRegex(warning, "warning: .*presses.* is a local that has changed")

    def test_a_scripts_error_ends_it_with_1_after_what_it_printed(self):
        self.use_script()
        status, lines, errors = self.play(
            JOIN, {"press": "go"}, JOIN, flags=["--room-data", '{"fails": true}']
        )
        self.assertEqual((status, len(lines)), (1, 1))
        self.assertRegex(errors, r"(?s)pressed.*rules\.lua:16: as asked\n.*rules\.lua:16")

    def test_a_flag_that_is_no_json_is_named(self):
        for flag in "--room-data", "--handed-on":
            status, _, errors = self.play(JOIN, flags=[flag, "{"])
            self.assertEqual(status, 2)
            self.assertIn(f"{flag}: ", errors)

    def test_a_file_that_windows_saved_plays_the_same(self):
        steps = [JOIN, SNIP, {"show": True}]
        saved = self.folder / "steps.jsonl"
        saved.write_bytes(("\ufeff" + "\r\n\r\n".join(map(json.dumps, steps))).encode())
        self.assertEqual(self.play(flags=[saved]), self.play(*steps))
