"""A real process that is killed, drained and started again."""

import json
import signal
import tempfile
import unittest
from pathlib import Path

from harness import ROOT, Bots, Server, fetch, kerf, run, verdict_on, wait_until

TEAMS = str(Path(kerf()).with_name("kerf-teams"))


def rooms_of(server):
    return server.admin("GET", "/v1/admin/rooms").json["rooms"]


def await_play(server, players):
    wait_until(lambda: server.metrics()["kerf_players"] == players, "the players")
    wait_until(lambda: server.metrics()["kerf_cuts_total"] > 20, "cuts")


class Recovery(unittest.TestCase):
    def setUp(self):
        self.data = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def again(self, first, *flags, **options):
        return Server(*flags, data_dir=self.data, listen=first.url.removeprefix("http://"), **options)

    def test_bots_ride_through_a_kill_in_a_mode_of_ones_own(self):
        arenas = "--arenas", str(ROOT / "examples/teams")
        with (
            Server(*arenas, data_dir=self.data, program=TEAMS) as first,
            Bots(first, "--clients", "4", "--arena", "teams") as bots,
        ):
            await_play(first, 4)
            (room,) = rooms_of(first)
            first.stop(signal.SIGKILL)
            with self.again(first, *arenas, program=TEAMS) as second:
                await_play(second, 4)
                self.assertEqual(rooms_of(second)[0]["match"], room["match"])
                figures = bots.finish()
                self.assertEqual([figures[key] for key in ("status", "rejoins", "disconnects")], [0, 4, 0])

                result_url = f"{second.url}/v1/results/{room['match']}"
                wait_until(lambda: fetch("GET", result_url).status == 200, "the result")
                self.assertEqual(fetch("GET", result_url).json["interruptions"], 1)
                self.assertEqual(
                    fetch("GET", second.url + "/v1/results").json["results"][0]["match"], room["match"]
                )
                replay = self.data / "copy.kerf"
                replay.write_bytes(fetch("GET", f"{second.url}/v1/replays/{room['match']}").body)

        self.assertEqual(verdict_on(replay, program=TEAMS), "proved")
        self.assertEqual(run(kerf(), "replay", "verify", replay).returncode, 3)  # It lacks the mode.
        info = json.loads(run(kerf(), "replay", "info", replay, "--json").stdout)
        self.assertTrue(info["finished"])
        self.assertGreater(info["cuts"], 20)

    def test_a_drain_turns_newcomers_away_and_a_second_signal_checkpoints(self):
        with (
            Server("--drain-seconds", "600", data_dir=self.data) as first,
            Bots(first, "--clients", "4") as bots,
        ):
            await_play(first, 4)
            (room,) = rooms_of(first)
            first.process.send_signal(signal.SIGTERM)
            wait_until(lambda: fetch("GET", first.admin_url + "/readyz").status == 503, "the drain")
            self.assertEqual(fetch("GET", first.admin_url + "/healthz").status, 200)
            self.assertEqual(
                fetch("POST", first.url + "/v1/join", {"name": "late"}).json["error"], "draining"
            )
            cuts = first.metrics()["kerf_cuts_total"]
            wait_until(lambda: first.metrics()["kerf_cuts_total"] > cuts, "play to go on")
            self.assertEqual(first.stop(signal.SIGTERM), 0)
            with self.again(first) as second:
                await_play(second, 4)
                self.assertEqual(rooms_of(second)[0]["match"], room["match"])
                self.assertEqual(bots.finish()["status"], 0)

    def test_a_backends_cursor_outlives_a_restart(self):
        def play_unattended(server, room):
            terms = {"arena": "pile", "start": "on_command", "metadata": {"room": room}}
            server.admin("PUT", f"/v1/admin/rooms/{room}", terms)
            server.admin("POST", f"/v1/admin/rooms/{room}/start")
            wait_until(
                lambda: server.admin("GET", f"/v1/admin/rooms/{room}").json["phase"] == "play", "the start"
            )
            server.admin("DELETE", f"/v1/admin/rooms/{room}")
            wait_until(lambda: server.metrics()["kerf_results_total"] == 1, "the result")

        with Server(data_dir=self.data) as first:
            play_unattended(first, "one")
            page = first.admin("GET", "/v1/admin/results").json
            self.assertEqual([result["metadata"] for result in page["results"]], [{"room": "one"}])
            self.assertEqual(
                fetch("GET", first.url + "/v1/results").json["results"], []
            )  # It was not public.
            pinned = page["results"][0]["match"]
            self.assertEqual(first.admin("PUT", f"/v1/admin/replays/{pinned}/pin").status, 204)
            first.stop(signal.SIGKILL)
        with Server(data_dir=self.data) as second:
            play_unattended(second, "two")
            page = second.admin("GET", f"/v1/admin/results?after={page['cursor']}").json
            self.assertEqual([result["room"] for result in page["results"]], ["two"])
            self.assertEqual(
                second.admin("GET", f"/v1/admin/results?after={page['cursor']}").json["results"], []
            )
