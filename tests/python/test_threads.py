"""Every thread of the server and the load tool at work at once, for ThreadSanitizer to watch."""

import signal
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from harness import Bots, Server, fetch, wait_until

BRIEF_ROUNDS = """
seconds = 1.5
lobby_seconds = 0
countdown_seconds = 0
results_seconds = 0.2
players = { min = 1, max = 2 }
limits = { fragments = 12 }

[[shape]]
name = "tile"
box = [2, 1]

[[spawner]]
shapes = ["tile"]
rate = 6
x = [-3, 3]
y = 2
"""


class Threads(unittest.TestCase):
    def ask_everything(self, server):
        """Makes the calls that cross to the workers and the storage thread, and counts them by kind."""
        answered = Counter()
        # A bot keeps its seat until the test ends it, so none of these rooms can close meanwhile.
        for room in server.admin("GET", "/v1/admin/rooms").json["rooms"]:
            if room["kind"] == "public" and room["players"] > 0:
                report = server.admin("GET", f"/v1/admin/rooms/{room['room']}")
                self.assertEqual(report.status, 200, report.body)
                self.assertTrue(report.json["seats"])
                answered["room"] += 1
        for result in fetch("GET", server.url + "/v1/results").json["results"][:1]:
            for path in f"/v1/replays/{result['match']}", f"/v1/replays/{result['match']}/stream":
                self.assertEqual(fetch("GET", server.url + path).status, 200)
                answered["replay"] += 1
        # Under a sanitizer, a worker can look stalled for a moment.
        wait_until(lambda: fetch("GET", server.admin_url + "/healthz").status == 200, "health")
        return answered

    def start_kick_and_close(self, server):
        """The round is long and has two seats, so the room cannot close before each call reaches it."""
        room = "/v1/admin/rooms/cup"
        self.assertEqual(server.admin("PUT", room, {"arena": "sandbox", "start": "on_command"}).status, 201)
        ann, bo = (server.admin("POST", room + "/tokens", {"account": name}).json for name in ("ann", "bo"))
        self.assertEqual(server.admin("POST", room + "/start").status, 204)
        wait_until(lambda: server.admin("GET", room).json["phase"] != "lobby", "the start")
        self.assertEqual(server.admin("DELETE", f"{room}/players/{ann['player']}").status, 204)
        self.assertEqual([seat["player"] for seat in server.admin("GET", room).json["seats"]], [bo["player"]])
        self.assertEqual(server.admin("DELETE", room).status, 204)
        server.wait_for("cup.*room closed")

    def test_workers_play_answer_stop_resume_and_drain(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "brief.toml").write_text(BRIEF_ROUNDS)
        # A sanitized worker is slow, and would refuse rooms for it.
        flags = "--threads", "3", "--arenas", str(folder), "--log-level", "debug"
        bots = "--clients", "4", "--arena", "brief", "--threads", "2", "--stroke-rate", "5"

        def has_played(server):
            answered = self.ask_everything(server)
            metrics = server.metrics()
            return (
                answered["room"] >= 4
                and answered["replay"] > 0
                and metrics["kerf_players"] == 8
                and metrics["kerf_results_total"] >= 4
                and metrics["kerf_cuts_total"] > 8
            )

        with (
            Server(*flags, data_dir=folder / "data") as first,
            Bots(first, *bots, "--metrics", first.admin_url) as by_udp,
            Bots(first, *bots, "--transport", "websocket", "--encoding", "plain") as by_socket,
        ):
            wait_until(lambda: has_played(first), "rounds to end")
            self.start_kick_and_close(first)
            self.assertEqual(first.stop(), 0, first.output())

            with Server(*flags, data_dir=folder / "data", listen=first.url.removeprefix("http://")) as second:
                wait_until(lambda: has_played(second), "rounds to end after the restart")
                for figures in by_udp.finish(), by_socket.finish():
                    self.assertEqual((figures["status"], figures["desyncs"]), (0, 0))
                    self.assertGreaterEqual(figures["rejoins"], 4)
                self.assertEqual(second.stop(signal.SIGTERM), 0, second.output())
