"""An arena's pictures and warnings, from the command line and from a server."""

import json
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from harness import ROOT, Bots, Server, fetch, kerf, run, wait_until

ART = ROOT / "tests/data/art"


class ArenaFiles(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.arenas = self.folder / "arenas"
        self.arenas.mkdir()
        shutil.copy(ART / "diagonal.png", self.arenas)
        terms = "seconds = 1\nlobby_seconds = 0\ncountdown_seconds = 0\n"
        (self.arenas / "own.toml").write_text(terms + (ART / "diagonal.toml").read_text())

    def test_check_and_serve_warn_with_the_line_and_the_cure(self):
        checked = run(kerf(), "arena", "check", self.arenas / "own.toml", "--json")
        (warning,) = json.loads(checked.stdout)["warnings"]
        self.assertEqual((checked.returncode, warning["line"], warning["key"]), (0, 6, "shape.join_corners"))
        self.assertEqual(checked.stderr, f"kerf: warning: {warning['message']}\n")
        with Server("--arenas", str(self.arenas)) as server:
            server.wait_for(re.escape("own.toml:6: shape.join_corners"))

    def test_the_built_in_arenas_have_no_warning(self):
        for arena in (ROOT / "server/arenas/builtin").glob("*.toml"):
            self.assertEqual(
                json.loads(run(kerf(), "arena", "check", arena, "--json").stdout)["warnings"], []
            )

    def test_a_replay_gives_its_own_picture_once_the_arena_is_gone(self):
        data = self.folder / "data"
        with Server("--arenas", str(self.arenas), data_dir=data) as server:
            listed = fetch("GET", server.url + "/v1/arenas").json["arenas"]
            (picture,) = next(arena["sprites"] for arena in listed if arena["name"] == "own")
            with Bots(server, "--clients", "1", "--arena", "own"):
                wait_until(lambda: fetch("GET", server.url + "/v1/results").json["results"], "a result")
            match = fetch("GET", server.url + "/v1/results").json["results"][0]["match"]
        path = f"/v1/sprites/{picture}.png"
        with Server(data_dir=data) as server:
            # The room is back with its old arena, and stays until it is closed.
            for room in server.admin("GET", "/v1/admin/rooms").json["rooms"]:
                server.admin("DELETE", f"/v1/admin/rooms/{room['room']}")
            wait_until(lambda: fetch("GET", server.url + path).status == 404, "the room's end")
            self.assertEqual(fetch("GET", f"{server.url}{path}?replay=nothing").status, 404)
            for _ in range(40):  # More than an address may read from the disk at once.
                answer = fetch("GET", f"{server.url}{path}?replay={match}")
                self.assertEqual(answer.body, (ART / "diagonal.png").read_bytes())
        with Server("--join", "token", data_dir=data) as server:
            self.assertEqual(fetch("GET", f"{server.url}{path}?replay={match}").status, 403)
