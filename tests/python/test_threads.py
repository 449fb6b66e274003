"""Every thread of the server and the load tool at work at once, for ThreadSanitizer to watch."""

import signal
import tempfile
import unittest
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
        for room in server.admin("GET", "/v1/admin/rooms").json["rooms"]:
            self.assertIn(server.admin("GET", f"/v1/admin/rooms/{room['room']}").status, (200, 404))
        for result in fetch("GET", server.url + "/v1/results").json["results"][:1]:
            for path in f"/v1/replays/{result['match']}", f"/v1/replays/{result['match']}/stream":
                self.assertEqual(fetch("GET", server.url + path).status, 200)
        self.assertIn(fetch("GET", server.admin_url + "/healthz").status, (200, 503))
        return server.metrics()

    def test_workers_play_answer_stop_resume_and_drain(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "brief.toml").write_text(BRIEF_ROUNDS)
        # A sanitized worker is slow, and would refuse rooms for it.
        flags = "--threads", "3", "--arenas", str(folder), "--log-level", "debug"
        bots = "--clients", "4", "--arena", "brief", "--threads", "2", "--stroke-rate", "5"

        def has_played(server):
            metrics = self.ask_everything(server)
            return (
                metrics["kerf_players"] == 8
                and metrics["kerf_results_total"] >= 4
                and metrics["kerf_cuts_total"] > 8
            )

        with (
            Server(*flags, data_dir=folder / "data") as first,
            Bots(first, *bots, "--metrics", first.admin_url) as by_udp,
            Bots(first, *bots, "--transport", "websocket", "--encoding", "plain") as by_socket,
        ):
            wait_until(lambda: has_played(first), "rounds to end")
            first.admin("PUT", "/v1/admin/rooms/cup", {"arena": "brief", "start": "on_command"})
            player = first.admin("POST", "/v1/admin/rooms/cup/tokens", {"account": "ann"}).json["player"]
            for method, path in ("POST", "/start"), ("DELETE", f"/players/{player}"), ("DELETE", ""):
                self.assertIn(first.admin(method, "/v1/admin/rooms/cup" + path).status, (204, 404))
            self.assertEqual(first.stop(), 0, first.output())

            with Server(*flags, data_dir=folder / "data", listen=first.url.removeprefix("http://")) as second:
                wait_until(lambda: has_played(second), "rounds to end after the restart")
                for figures in by_udp.finish(), by_socket.finish():
                    self.assertEqual((figures["status"], figures["desyncs"]), (0, 0))
                    self.assertGreaterEqual(figures["rejoins"], 4)
                self.assertEqual(second.stop(signal.SIGTERM), 0, second.output())
