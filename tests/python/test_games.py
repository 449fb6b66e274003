"""The built-in games that are written in Lua: the rope puzzle and the duel."""

import itertools
import json
import math
import shutil
import subprocess
import tempfile
import tomllib
import unittest
from pathlib import Path

from harness import PATIENCE_SECONDS, ROOT, Bots, Server, kerf, verdict_on, wait_until

ARENAS = ROOT / "server/arenas/builtin"
SOLUTIONS = ROOT / "tests/games/puzzle"
LEVELS = ["puzzle", *(f"puzzle-{number}" for number in range(2, 11))]
ADA, BO = {"join": "Ada"}, {"join": "Bo"}
SHOW = {"show": True}
RESTART = {"restart": True}


def play(arena, *steps, flags=()):
    """Gives what the last step printed. An unmet expectation or a warning fails the test."""
    done = subprocess.run(
        [kerf(), "playtest", ARENAS / f"{arena}.toml", *flags],
        input="".join(json.dumps(step) + "\n" for step in steps),
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        check=False,
    )
    if done.returncode != 0 or done.stderr:
        raise AssertionError(f"{arena} ended with status {done.returncode}: {done.stderr}")
    return json.loads(done.stdout.splitlines()[-1])


def solution_of(level):
    return [json.loads(line) for line in (SOLUTIONS / f"{level}.jsonl").read_text().splitlines()]


def texts_in(shown):
    return {text["key"]: text["text"] for text in shown["texts"]}


class Puzzle(unittest.TestCase):
    def test_each_solution_wins_every_star_and_leads_to_the_next_level(self):
        self.assertCountEqual([path.stem for path in ARENAS.glob("puzzle*.toml")], LEVELS)
        for level, following in itertools.pairwise([*LEVELS, LEVELS[0]]):
            with self.subTest(level):
                end = play(level, *solution_of(level), SHOW)
                self.assertEqual((end["data"]["stars"], end["next"]), (3, following))
                listed = tomllib.loads((ARENAS / f"{level}.toml").read_text()).get("listed", True)
                self.assertEqual(listed, level == LEVELS[0])

    def test_each_solution_wins_after_a_restart_at_any_step(self):
        for level in LEVELS:
            steps = solution_of(level)
            for index in range(1, len(steps) - 1):
                with self.subTest(level, index=index):
                    self.assertTrue(play(level, *steps[:index], RESTART, *steps[index:])["ok"])

    def test_each_solution_wins_with_any_cut_a_tenth_of_a_second_early_or_late(self):
        for level in LEVELS:
            steps = solution_of(level)
            waits = [index - 1 for index, step in enumerate(steps) if "stroke" in step]
            for index, error in itertools.product(waits, (-0.1, 0.1)):
                with self.subTest(level, index=index, error=error):
                    wait = {"run": steps[index]["run"] + error}
                    self.assertTrue(play(level, *steps[:index], wait, *steps[index + 1 :])["ok"])

    def test_no_level_ends_by_itself_before_its_time_is_up(self):
        for level in LEVELS:
            with self.subTest(level):
                end = play(level, ADA, {"run": 299}, {"expect": {"finished": False}}, {"run": 2}, SHOW)
                self.assertEqual((end["outcome"], end["next"]), ("try again", None))

    def test_stars_add_up_outlast_a_retry_and_start_again_after_the_last_level(self):
        def stars_after(level, *steps):
            end = play(level, *steps, SHOW, flags=("--handed-on", '{"stars": 2}'))
            return end["data"]["total"], end["hand_on"]["stars"]

        self.assertEqual(stars_after("puzzle-2", *solution_of("puzzle-2")), (5, 5))
        one_cut = solution_of("puzzle-2")[:4]
        self.assertEqual(stars_after("puzzle-2", *one_cut, {"press": "retry"}), (2, 2))
        self.assertEqual(stars_after(LEVELS[-1], *solution_of(LEVELS[-1])), (5, 0))

    def test_players_share_their_cuts_and_try_again_when_those_run_out(self):
        miss, left_rope = {"stroke": [[3, 11], [4, 11]]}, {"stroke": [[-4.5, 10.4], [-3, 10.4]], "player": 2}
        self.assertIn("Cuts: 1", texts_in(play("puzzle-3", ADA, BO, miss, SHOW))["progress"])
        self.assertEqual(play("puzzle-3", ADA, BO, left_rope, miss)["reason"], "No cuts left")
        end = play("puzzle-3", ADA, BO, left_rope, {"run": 10}, SHOW)
        self.assertEqual((end["outcome"], end["next"]), ("try again", None))

    def test_thorns_and_a_fall_each_lose_the_level(self):
        cases = [
            ("puzzle-2", [[-5, 10], [0, 10]], "The candy is smashed."),
            ("puzzle-10", [[-5, 10.6], [0, 10.6]], "The candy is gone."),
        ]
        for level, stroke, words in cases:
            end = play(level, ADA, {"stroke": stroke}, {"run": 7}, SHOW)
            self.assertEqual((end["outcome"], texts_in(end)["progress"]), ("try again", words))


class Duel(unittest.TestCase):
    def cut(self, steps, player, offset=0.0):
        """An upright stroke, this far from the largest piece's centre of mass."""
        piece = max(play("duel", *steps, SHOW)["fragments"], key=lambda piece: piece["area"])
        x = piece["at"][0] + offset
        return {"stroke": [[x, 0], [x, 11]], "player": player}

    def test_it_waits_for_two_and_then_they_take_turns(self):
        alone = play("duel", ADA, {"run": 30}, SHOW)
        self.assertEqual((alone["fragments"], texts_in(alone)["task"]), ([], "Waiting for an opponent"))
        steps = [ADA, BO]
        first = play("duel", *steps, SHOW)
        self.assertEqual((first["barred"], first["countdowns"][0]["text"]), ([{"player": 2}], "Ada"))
        self.assertEqual(play("duel", *steps, self.cut(steps, 2))["cuts"], 0)
        steps.append(self.cut(steps, 1))
        self.assertEqual(len(play("duel", *steps, SHOW)["barred"]), 2)
        second = play("duel", *steps, RESTART, {"run": 2.6}, SHOW)
        self.assertEqual((second["barred"], second["countdowns"][0]["text"]), ([{"player": 1}], "Bo"))
        self.assertEqual([piece["shape"] for piece in second["fragments"]], [first["fragments"][0]["shape"]])
        notices = {text.get("player"): text["text"] for text in second["texts"] if text["key"] != "task"}
        self.assertNotIn("share 1", texts_in(second))
        self.assertEqual(notices, {None: "Bo is cutting", 2: "Your turn: cut 2 equal shares"})

    def test_each_share_shows_its_percentage_and_the_smallest_decides_the_points(self):
        shown = play("duel", ADA, BO, self.cut([ADA, BO], 1, offset=0.4), SHOW)
        areas = sorted((piece["area"] for piece in shown["fragments"]), reverse=True)
        shares = [100 * area / sum(areas) for area in areas]
        self.assertEqual(
            [texts_in(shown)[f"share {n}"] for n in (1, 2)], [f"{share:.1f}%" for share in shares]
        )
        self.assertEqual(shown["scores"][0]["points"], math.floor(4 * shares[1] - 100 + 0.5))

    def test_a_turn_that_runs_out_earns_nothing(self):
        before = play("duel", ADA, BO, {"run": 9.9}, SHOW)
        self.assertAlmostEqual(before["countdowns"][0]["seconds"], 0.1, delta=0.05)
        after = play("duel", ADA, BO, {"run": 10.1}, SHOW)
        self.assertEqual((texts_in(after)["notice"], after["countdowns"]), ("Too slow!", []))
        self.assertEqual([score["points"] for score in after["scores"]], [0, 0])

    def test_the_fairer_cutter_wins_after_four_dishes(self):
        steps, dishes = [ADA, BO], set()
        for _, (player, offset) in itertools.product(range(4), [(1, 1.0), (2, 0.0)]):
            dishes.add(play("duel", *steps, SHOW)["fragments"][0]["shape"])
            while play("duel", *steps, SHOW)["countdowns"]:
                steps += [self.cut(steps, player, offset), {"run": 1}]
            steps.append({"run": 1.6})
        end = play("duel", *steps, SHOW)
        self.assertEqual((end["outcome"], len(dishes)), ("served", 4))
        self.assertLess(end["scores"][0]["points"], end["scores"][1]["points"])

    def test_leaving_forfeits_a_duel_that_has_begun(self):
        for leaver, wait in itertools.product((1, 2), (1, 11)):
            self.assertEqual(
                play("duel", ADA, BO, {"run": wait}, {"leave": leaver}, SHOW)["outcome"], "forfeit"
            )
        replaced = play("duel", ADA, {"leave": 1}, BO, {"join": "Cy"}, SHOW)
        self.assertEqual((replaced["finished"], replaced["countdowns"][0]["text"]), (False, "Bo"))

    def test_two_bots_finish_a_duel_whose_replay_verifies(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ARENAS, folder, ignore=shutil.ignore_patterns("*.toml"), dirs_exist_ok=True)
        arena = (ARENAS / "duel.toml").read_text().replace("countdown_seconds = 2", "countdown_seconds = 0")
        (folder / "duel.toml").write_text(arena.replace("pause_seconds = 2.5", "pause_seconds = 0.1"))
        flags = ("--arena", "duel", "--clients", "2", "--skill", "1", "--stroke-rate", "5")
        with Server("--arenas", str(folder)) as server, Bots(server, *flags) as bots:
            wait_until(lambda: list(server.data_dir.glob("results/*.json")), "a result")
            path = next(server.data_dir.glob("results/*.json"))
            result = json.loads(path.read_text())
            self.assertEqual(bots.finish()["desyncs"], 0)
            self.assertEqual((result["ending"], result["outcome"]), ("finished", "served"))
            self.assertEqual([player["points"] > 0 for player in result["ranking"]], [True, True])
            self.assertEqual(verdict_on(server.data_dir / "replays" / f"{path.stem}.kerf"), "proved")
