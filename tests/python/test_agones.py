"""`kerf serve` as docker/agones sets it up, beside a stand-in for Agones's sidecar."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from agones_manifests import ALLOCATION, DRAIN_LABEL, FLEET, GAME_SERVER, LOAD_TOOL, SERVER, variables_of
from agones_sidecar import Sidecar
from harness import Bots, Server, address_in, environment, fetch, kerf, kerf_sim, verdict_on, wait_until
from stall import stalled_worker

ARENA = """
mode = "sandbox"
size = [16, 9]
seconds = {}
lobby_seconds = 0
countdown_seconds = 0
results_seconds = 0
players = {{ min = 1, max = 8 }}
shape = [{{ name = "plank", box = [3, 1] }}]
place = [{{ shape = "plank", at = [0, 1] }}]
"""
SETTINGS = variables_of(SERVER)
JSON = {"Content-Type": "application/json"}


class Pod(unittest.TestCase):
    def setUp(self):
        self.sidecar = self.enterContext(Sidecar(GAME_SERVER))
        self.sidecar.labels |= FLEET["template"]["metadata"]["labels"]
        self.addCleanup(lambda: self.assertEqual(self.sidecar.violations, []))

    def launch(self, *flags):
        arenas = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, seconds in ("brief", 1), ("long", 600):
            (arenas / f"{name}.toml").write_text(ARENA.format(seconds))
        variables = SETTINGS | {"AGONES_SDK_HTTP_PORT": str(self.sidecar.port)}
        self.server = self.enterContext(Server("--arenas", str(arenas), *flags, variables=variables))
        self.sidecar.host_port = int(self.server.url.rsplit(":", 1)[1])

    def launch_ready(self, *flags):
        self.launch(*flags)
        self.sidecar.start()
        self.await_state("Ready")

    def admin(self, method, path, body=None):
        return self.server.admin(method, "/v1/admin" + path, body)

    def open_room(self, room, **terms):
        answer = self.admin("PUT", f"/rooms/{room}", {"arena": "long"} | terms)
        self.assertEqual(answer.status, 201, answer.body)

    def start_round(self, room):
        self.admin("POST", f"/rooms/{room}/start")
        self.server.wait_for(f'round 1 started.*"room":"{room}"')

    def bots(self, room):
        token = self.server.data_dir / "token-for-bots"
        token.write_text(SETTINGS["KERF_ADMIN_TOKEN"])
        flags = "--admin", self.server.admin_url, "--admin-token-file", str(token)
        return self.enterContext(Bots(self.server, *flags, "--room", room, "--clients", "2"))

    def collect(self):
        """As a backend does: page after page, until one is empty."""
        results, cursor = [], 0
        while (page := self.admin("GET", f"/results?after={cursor}").json)["results"]:
            results, cursor = results + page["results"], page["cursor"]
        return results

    def await_state(self, state):
        wait_until(lambda: self.sidecar.state == state, state)

    def await_count(self, name, count):
        wait_until(lambda: self.sidecar.count(name) == count, f"{count} {name}")

    def await_calls(self, call, more):
        goal = self.sidecar.calls[call] + more
        wait_until(lambda: self.sidecar.calls[call] >= goal, call)

    def await_rounds(self, more=3):
        self.await_calls("GET /gameserver", more)

    def assert_shuts_down(self):
        self.assertEqual(self.server.await_exit(), 0)
        self.assertGreater(self.sidecar.calls["POST /shutdown"], 0)


class Starting(Pod):
    def token_address(self):
        return address_in(self.admin("POST", "/rooms/a/tokens", {"account": "ann"}).json["token"])

    def test_it_waits_for_a_late_sidecar_and_then_for_its_address(self):
        self.sidecar.address = ""
        self.launch()
        self.server.wait_for("Agones: .*cannot connect")
        self.sidecar.start()
        self.await_rounds()
        self.await_calls("POST /health", 1)
        self.assertEqual(self.sidecar.calls["POST /ready"], 0)
        self.assertEqual(fetch("GET", self.server.admin_url + "/readyz").json["error"], "starting")

        self.sidecar.address = "localhost"
        self.await_state("Ready")
        self.assertEqual(fetch("GET", self.server.admin_url + "/readyz").status, 200)
        self.open_room("a")
        self.assertEqual("http://" + self.token_address(), self.server.url)
        self.server.wait_for('"warning".*tokens name 127.0.0.1')

        self.sidecar.host_port = 7412
        for ip, expected in ("2001:db8::7", "[2001:db8::7]:7412"), ("203.0.113.7", "203.0.113.7:7412"):
            self.sidecar.addresses = [{"type": "ExternalIP", "address": ip}]
            wait_until(lambda expected=expected: self.token_address() == expected, expected)

    def test_a_setting_keeps_it_from_agones(self):
        self.sidecar.start()
        self.launch("--agones", "off")
        self.open_room("a")
        self.assertEqual(self.server.stop(), 0)
        self.assertEqual(self.sidecar.calls, {})
        variables = environment() | {"AGONES_SDK_HTTP_PORT": "http"}
        done = subprocess.run(
            [kerf(), "serve", "--agones", "on"], env=variables, capture_output=True, timeout=60
        )
        self.assertIn(b'AGONES_SDK_HTTP_PORT: "http" is not', done.stderr)

    def test_health_is_reported_only_while_the_workers_tick(self):
        self.launch_ready("--threads", "2")
        with stalled_worker(self.server):
            self.server.wait_for("a worker has stopped ticking")
            self.await_rounds(2)
            reports = self.sidecar.calls["POST /health"]
            self.await_rounds(6)
            self.assertEqual(self.sidecar.calls["POST /health"], reports)
        self.await_calls("POST /health", 1)


class Hosting(Pod):
    def test_a_backend_takes_players_from_allocation_to_result(self):
        self.launch_ready("--agones-allocation-seconds", "3", "--collect-seconds", "600")
        self.assertEqual(self.sidecar.allocate(ALLOCATION)["state"], "Allocated")
        self.open_room("final", metadata={"cup": "spring"})
        bots = self.bots("final")
        self.await_count("players", 2)
        self.server.wait_for("round 1 started")
        self.assertEqual(bots.finish()["status"], 0)

        self.assertEqual(self.sidecar.allocate(ALLOCATION)["state"], "Allocated")  # Never entered.
        self.admin("DELETE", "/rooms/final")
        self.await_count("rooms", 0)
        self.await_count("players", 0)
        self.await_rounds()
        self.assertEqual(self.sidecar.state, "Allocated")
        self.assertEqual([result["metadata"] for result in self.collect()], [{"cup": "spring"}])
        self.await_state("Ready")
        self.assertEqual(sum(change["countDiff"] for change in self.sidecar.room_changes), -2)

    def test_a_room_without_an_allocation_waits_until_agones_confirms_one(self):
        self.launch_ready("--join", "open")
        self.sidecar.frozen = True
        answer = fetch("POST", self.server.url + "/v1/rooms", {})
        self.assertEqual((answer.status, answer.json["error"]), (503, "not_allocated"))
        self.assertGreater(self.sidecar.calls["POST /allocate"], 0)
        self.assertEqual(self.server.metrics()["kerf_rooms"], 0)
        self.sidecar.forget_queue()
        self.sidecar.frozen = False
        self.assertEqual(fetch("POST", self.server.url + "/v1/join", {"name": "Ada"}).status, 200)
        self.assertEqual(self.sidecar.state, "Allocated")
        self.await_count("rooms", 1)

    def test_a_deletion_that_wins_the_race_costs_no_room(self):
        self.launch_ready()
        self.sidecar.frozen = True
        with ThreadPoolExecutor() as pool:
            answer = pool.submit(self.admin, "PUT", "/rooms/a")
            wait_until(lambda: self.sidecar.calls["POST /allocate"], "the request")
            self.sidecar.deleted, self.sidecar.frozen = True, False
            self.assertEqual(answer.result().json["error"], "draining")
        self.assert_shuts_down()

    def test_a_change_of_the_counter_counts_once_whatever_became_of_it(self):
        self.launch_ready()
        self.sidecar.patch_troubles = ["answer lost", "down"]
        self.open_room("a")
        self.await_count("rooms", 1)
        self.await_rounds()
        self.admin("DELETE", "/rooms/a")
        self.await_count("rooms", 0)
        self.assertEqual(self.sidecar.room_changes, [{"countDiff": 1}, {"countDiff": -1}])

    def test_play_goes_on_through_a_sidecar_in_any_trouble(self):
        self.launch_ready()
        self.open_room("a")
        bots = self.bots("a")
        self.await_count("players", 2)
        for trouble in "error", "garbage", "down", "hang":
            self.sidecar.trouble = trouble
            failures = self.server.metrics()["kerf_agones_failures_total"]
            wait_until(
                lambda n=failures: self.server.metrics()["kerf_agones_failures_total"] > n + 1, trouble
            )
            self.open_room(trouble)
        self.sidecar.forget_queue()
        self.sidecar.trouble = ""
        self.await_count("rooms", 5)
        figures = bots.finish()
        self.assertEqual((figures["status"], figures["rejoins"]), (0, 0))  # A wait of 5 s would drop them.
        self.assertIn(self.server.output().count("trying again"), range(1, 8))  # Fewer than the failures.

    def test_the_load_test_plays_on_a_server_of_the_fleet(self):
        self.launch_ready()
        variables = environment() | variables_of(LOAD_TOOL)
        variables |= {"SERVERS": "127.0.0.1", "JOB_COMPLETION_INDEX": "1", "CLIENTS": "2", "DURATION": "4"}
        variables |= {
            "GAME_PORT": str(self.sidecar.host_port),
            "ADMIN_PORT": self.server.admin_url.split(":")[2],
        }
        variables["PATH"] = f"{Path(kerf_sim()).parent}:{os.environ['PATH']}"
        command = LOAD_TOOL["command"] + LOAD_TOOL["args"]
        done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60)
        self.assertIn(done.returncode, (0, 3), done.stderr)  # With 3, it says that this machine is busy.
        self.assertEqual(json.loads(done.stdout)["clients_connected"], 2)
        self.assertEqual(self.sidecar.state, "Allocated")


class Ending(Pod):
    def test_an_update_lets_open_rooms_play_out_and_their_results_be_collected(self):
        self.launch_ready("--drain-seconds", "0", "--collect-seconds", "600")
        self.sidecar.allocate(ALLOCATION)
        self.open_room("late", arena="brief", start="on_command")
        self.sidecar.labels |= DRAIN_LABEL
        self.assertEqual(self.sidecar.allocate(ALLOCATION)["state"], "UnAllocated")
        wait_until(lambda: self.sidecar.counters["rooms"] == {"count": 1, "capacity": 1}, "no free room")
        self.assertEqual(self.admin("PUT", "/rooms/new").json["error"], "draining")

        self.start_round("late")
        self.server.wait_for("waiting for the results")
        wait_until(lambda: self.server.metrics()["kerf_results_total"] == 1, "the result")
        self.admin("GET", "/results?after=0")  # Its answer may never have arrived.
        self.await_calls("POST /health", 1)
        self.assertEqual(self.sidecar.calls["POST /shutdown"], 0)
        self.assertEqual([result["ending"] for result in self.collect()], ["finished"])
        self.assert_shuts_down()
        self.assertEqual(self.sidecar.state, "Shutdown")

    def test_a_round_that_outlasts_sigterm_gets_a_result(self):
        self.launch_ready("--drain-seconds", "1", "--collect-seconds", "600")
        self.open_room("a")
        self.bots("a")
        self.server.wait_for("round 1 started")
        self.sidecar.deleted = True
        self.server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: self.server.metrics()["kerf_results_total"] == 1, "the result")
        (result,) = self.admin("GET", "/results").json["results"]
        self.assertEqual(result["ending"], "closed")
        replay = self.server.data_dir / "collected.kerf"
        replay.write_bytes(self.admin("GET", f"/replays/{result['match']}").body)
        self.assertEqual(verdict_on(replay), "proved")
        self.collect()
        self.assert_shuts_down()

    def test_it_does_not_wait_for_ever_for_a_backend_or_a_sidecar(self):
        self.launch_ready("--collect-seconds", "1")
        self.open_room("a")
        self.start_round("a")
        self.sidecar.trouble = "hang"
        self.assertEqual(self.server.stop(signal.SIGTERM), 0)
        self.assertIn("no backend has collected", self.server.output())


class StandIn(Pod):
    def test_it_refuses_what_agones_does_not_document(self):
        self.sidecar.start()
        rooms = "/v1beta1/counters/rooms"
        cases = [
            ("GET", "/ready", None, JSON),
            ("POST", "/ready", {}, {}),
            ("POST", "/ready", {"now": True}, JSON),
            ("POST", "/health", b"", JSON),
            ("POST", "/healthz", {}, JSON),
            ("PATCH", "/v1beta1/counters/tables", {"count": "1"}, JSON),
            ("PATCH", rooms, {"count_diff": "1"}, JSON),
            ("PATCH", rooms, {"countDiff": 1}, JSON),
            ("PATCH", rooms, {"countDiff": "-1"}, JSON),
            ("PATCH", rooms, {"count": "100000"}, JSON),
        ]
        for method, path, body, headers in cases:
            self.assertNotEqual(
                fetch(method, f"http://127.0.0.1:{self.sidecar.port}{path}", body, headers).status, 200
            )
        self.assertEqual(len(self.sidecar.violations), len(cases))
        self.sidecar.violations.clear()

    def test_a_watch_sees_a_server_become_ready_and_shut_down(self):
        self.sidecar.start()
        with closing(HTTPConnection("127.0.0.1", self.sidecar.port, timeout=60)) as connection:
            connection.request("GET", "/watch/gameserver")
            states = (json.loads(line)["result"]["status"]["state"] for line in connection.getresponse())
            self.assertEqual(next(states), "Scheduled")
            self.launch()
            self.assertIn("Ready", states)
            self.assertEqual(self.server.stop(signal.SIGTERM), 0)
            self.assertIn("Shutdown", states)
