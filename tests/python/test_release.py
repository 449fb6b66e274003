"""Today's programs with what release 0.1.0 left: its client, its data folder and its users' files."""

import base64
import importlib
import json
import os
import platform
import shutil
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from harness import ROOT, Server, fetch, kerf, kerf_sim, run, verdict_on, wait_until

RELEASE = ROOT / "tests/data/released/0.1.0"


def setUpModule():
    """Imports the release's Python client, with code made from the release's schema, in place of today's."""
    global game, netcode
    generated = unittest.enterModuleContext(tempfile.TemporaryDirectory())
    run(os.environ["KERF_TEST_FLATC"], "--python", "--gen-object-api", "-o", generated, RELEASE / "kerf.fbs")
    sys.path[:0] = [generated, str(RELEASE / "examples/python")]
    game, netcode = importlib.import_module("game"), importlib.import_module("netcode")
    assert game.__file__.startswith(str(RELEASE)) and sys.modules["kerf"].__file__.startswith(generated)


class OldClient(unittest.TestCase):
    def test_plays_each_built_in_arena_of_its_time_with_no_desync(self):
        def play(arena):
            with closing(netcode.Connection(game.join(server.url, name="Ada", arena=arena))) as connection:
                client = game.Client(connection)
                client.run_until(lambda: client.phase == game.Phase.Play and client.poses_checked > 0)
                wait_until(lambda: cut_a_fragment(client), f"a cut in {arena}")
                client.run_until(lambda: any(f.cutBy == client.player for f in client.fragments.values()))
                digests = client.digests_checked
                client.run_until(lambda: client.digests_checked > digests)
                client.leave()
                return client.desyncs, game.name_in(game.GoodbyeReason, client.goodbye)

        def cut_a_fragment(client):
            def targets():
                return [f for f in client.fragments.values() if not f.uncuttable and not f.bomb]

            client.run_until(targets)
            pose = client.poses[max(targets(), key=game.area).id]
            x, y = pose.x / game.POSE_STEPS, pose.y / game.POSE_STEPS
            return client.cut((x, y - 3), (x, y + 3)).cuts > 0

        with Server() as server, ThreadPoolExecutor(4) as pool:
            outcomes = list(pool.map(play, ("sandbox", "frenzy", "quarry", "pile")))
        self.assertEqual(outcomes, [(0, "Left")] * 4)


class KilledFolder(unittest.TestCase):
    """The server runs on a copy of the folder, with the configuration and the arena that are kept."""

    def setUp(self):
        self.kept = json.loads((RELEASE / "killed.json").read_text())
        self.data = Path(self.enterContext(tempfile.TemporaryDirectory())) / "data"
        shutil.copytree(RELEASE / "killed", self.data, copy_function=shutil.copyfile)
        config = RELEASE / "settings/kerf.toml"
        self.server = self.enterContext(Server("--config", str(config), data_dir=self.data))

    def room(self, kept):
        return self.server.admin("GET", f"/v1/admin/rooms/{kept['room']}").json

    def rejoin(self, room, seat):
        ticket = fetch("POST", self.server.url + "/v1/join", {"seat": seat["seat"]}).json
        self.assertEqual((ticket.get("room"), ticket.get("player")), (room["room"], seat["player"]), ticket)
        return ticket

    def play_out(self, tickets):
        """Connects them all. Each cuts the beam once, and stays until the round has its ranking."""

        def play(ticket):
            with closing(netcode.Connection(base64.b64decode(ticket["token"]))) as connection:
                client = game.Client(connection)
                client.run_until(lambda: client.phase in (game.Phase.Play, game.Phase.Results))
                client.cut((-5.5, 6.5 + client.player / 4), (5.5, 6.5 + client.player / 4))
                client.run_until(lambda: client.phase == game.Phase.Results)
                return client.desyncs

        with ThreadPoolExecutor(len(tickets)) as pool:
            self.assertEqual(sum(pool.map(play, tickets)), 0)

    def proved_result(self, match):
        wait_until(lambda: self.server.admin("GET", f"/v1/admin/results/{match}").status == 200, "a result")
        replay = self.data.with_name(match + ".kerf")

        def verdict():
            replay.write_bytes(self.server.admin("GET", f"/v1/admin/replays/{match}").body)
            return verdict_on(replay)

        if platform.machine() == "x86_64":  # Box2D computes other bits elsewhere.
            wait_until(lambda: verdict() != "unfinished", "the replay's end")
            self.assertEqual(verdict(), "proved")
        return self.server.admin("GET", f"/v1/admin/results/{match}").json

    def test_rooms_resume_and_their_seats_rejoin_and_play_to_a_proved_result(self):
        rooms = self.kept["rooms"]
        listed = self.server.admin("GET", "/v1/admin/rooms").json["rooms"]
        self.assertCountEqual([room["room"] for room in listed], [room["room"] for room in rooms.values()])
        for label, room in rooms.items():
            resumed = self.room(room)
            self.assertEqual(f"{resumed['kind']} {resumed['phase']}", label)
            self.assertEqual(
                [(seat["player"], seat["name"], seat["points"]) for seat in resumed["seats"]],
                [(seat["player"], seat["name"], seat["points"]) for seat in room["seats"]],
            )
        matches = {label: room.get("match") or self.room(room)["match"] for label, room in rooms.items()}

        # Each lobby waits for a second player, who comes in by that kind of room's own way.
        join = self.server.url + "/v1/join"
        tokens = f"/v1/admin/rooms/{rooms['managed lobby']['room']}/tokens"
        self.assertEqual(self.server.admin("POST", tokens, {"account": "stranger"}).status, 403)
        tickets = [self.rejoin(room, seat) for room in rooms.values() for seat in room["seats"]]
        tickets += [
            fetch("POST", join, {"name": "Eve", "room": rooms["public lobby"]["room"]}).json,
            fetch("POST", join, {"name": "Eve", "room": rooms["private lobby"]["invite"]}).json,
            self.server.admin("POST", tokens, {"account": "u2"}).json,
        ]
        self.play_out(tickets)

        for label, match in matches.items():
            with self.subTest(label):
                result = self.proved_result(match)
                self.assertEqual(result["ending"], "finished")
                self.assertEqual(result["interruptions"], 1 if label.endswith("play") else 0)
                self.assertEqual(result["metadata"], {"cup": "spring"} if "managed" in label else None)
                points = {row["name"]: row["points"] for row in result["ranking"]}
                for seat in rooms[label]["seats"]:
                    self.assertGreaterEqual(points[seat["name"]], seat["points"])
        page = self.server.admin("GET", f"/v1/admin/results?after={self.kept['cursor']}").json
        self.assertCountEqual([result["match"] for result in page["results"]], matches.values())

    def test_its_result_is_served_whole_and_its_pin_stays(self):
        kept = self.kept["result"]
        (listed,) = self.server.admin("GET", "/v1/admin/results").json["results"]
        for result in listed, self.proved_result(kept["match"]):
            self.assertEqual({key: result.get(key) for key in kept}, kept)
        self.assertTrue((self.data / "pins" / kept["match"]).exists())

    def test_the_configuration_takes_effect(self):
        arenas = fetch("GET", self.server.url + "/v1/arenas", headers={"Origin": "https://game.example"})
        self.assertEqual(arenas.headers["Access-Control-Allow-Origin"], "https://game.example")
        self.assertIn("orchard", [arena["name"] for arena in arenas.json["arenas"]])
        self.server.wait_for(r'^\{.*"message": ?"room resumed')


class UsersFiles(unittest.TestCase):
    def succeed(self, *command):
        done = run(*command)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_the_arena_gives_the_same_shapes(self):
        checked = self.succeed(kerf(), "arena", "check", RELEASE / "settings/arenas/orchard.toml", "--json")
        kept = json.loads((RELEASE / "settings/orchard-shapes.json").read_text())
        for shape, old in zip(json.loads(checked)["shapes"], kept["shapes"], strict=True):
            self.assertEqual({key: shape[key] for key in old}, old)

    def test_the_scenario_gives_the_same_plan(self):
        plan = self.succeed(kerf_sim(), "run", RELEASE / "load/scenario.toml", "--check")
        for line in (RELEASE / "load/plan.txt").read_text().splitlines():
            self.assertIn(line, plan)

    def test_the_load_report_merges_whole_and_serves_as_a_baseline(self):
        report = RELEASE / "load/report.json"
        kept = json.loads(report.read_text())
        merged = Path(self.enterContext(tempfile.TemporaryDirectory())) / "merged.json"
        self.succeed(kerf_sim(), "merge", report, "--json", merged)
        self.assert_has_all_of(json.loads(merged.read_text()), kept | {"version": None}, "report")
        self.succeed(kerf_sim(), "compare", report, merged)

    def assert_has_all_of(self, new, old, path):
        """Later releases may add keys. None stands for any value."""
        if isinstance(old, dict):
            for key, value in old.items():
                self.assertIn(key, new, path)
                self.assert_has_all_of(new[key], value, f"{path}.{key}")
        elif isinstance(old, list):
            self.assertEqual(len(new), len(old), path)
            for index, value in enumerate(old):
                self.assert_has_all_of(new[index], value, f"{path}[{index}]")
        elif isinstance(old, float):
            self.assertAlmostEqual(new, old, delta=abs(old) / 100, msg=path)
        elif old is not None:
            self.assertEqual(new, old, path)
