"""`kerf serve` over real sockets: its settings, its routes, and bots playing on it."""

import base64
import json
import signal
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import Bots, Server, address_in, environment, fetch, kerf, run, verdict_on, wait_until

CUTS = 'kerf_strokes_total{outcome="cut"}'


def join(server, body, headers=None):
    return fetch("POST", server.url + "/v1/join", body, headers)


class Playing(unittest.TestCase):
    def play(self, server, *flags):
        with Bots(server, "--clients", "16", *flags) as bots:
            wait_until(
                lambda: server.metrics()[CUTS] > 100 and server.metrics()["kerf_players"] == 16, "play"
            )
            self.assertEqual(server.metrics()["kerf_rooms"], 2)
            figures = bots.finish()
        self.assertEqual((figures["status"], figures["clients_connected"], figures["desyncs"]), (0, 16, 0))
        self.assertEqual(figures["strokes_answered"], figures["strokes_sent"])
        self.assertGreater(figures["digests_checked"], 16)
        self.assertGreaterEqual(figures["cuts"] * 3, figures["strokes_sent"])

    def test_one_thread_hosts_frenzy_over_a_bad_link(self):
        with Server("--threads", "1") as server:
            self.play(server, "--arena", "frenzy", "--loss", "0.1", "--latency", "50")
            metrics = server.metrics()
            for name in ("ticks", "physics_seconds", "datagrams_sent", "datagrams_received", "checkpoints"):
                self.assertGreater(metrics[f"kerf_{name}_total"], 0, name)
            self.assertEqual(metrics["kerf_tick_seconds_count"], metrics["kerf_ticks_total"])
            self.assertGreaterEqual(metrics["kerf_connections_total"], 16)
            self.assertEqual(metrics["kerf_udp_silent"], 0)
            self.assertGreater(metrics["process_cpu_seconds_total"], 0)

    def test_workers_host_pile_and_their_replays_verify(self):
        with Server("--threads", "3") as server:
            self.play(server, "--arena", "pile")
            metrics = server.metrics()
            front_share = metrics["kerf_front_datagrams_total"] / metrics["kerf_datagrams_received_total"]
            self.assertTrue(0 < front_share < 0.5, front_share)
            wait_until(lambda: server.metrics()["kerf_rooms"] == 0, "the rooms to close")
            replays = list((server.data_dir / "replays").glob("*.kerf"))
            self.assertEqual(len(replays), 2)
            wait_until(lambda: server.metrics()["kerf_results_total"] == 2, "the results")
            for replay in replays:
                self.assertEqual(verdict_on(replay), "proved")

    def test_a_backend_lets_players_into_a_closed_server(self):
        with Server("--join", "token") as server:
            for method, path in ("POST", "/v1/join"), ("GET", "/v1/rooms"), ("GET", "/v1/results"):
                body = {"name": "a"} if method == "POST" else None
                self.assertEqual(fetch(method, server.url + path, body).json["error"], "token_required")
            self.play(
                server,
                "--admin",
                server.admin_url,
                "--admin-token-file",
                str(server.data_dir / "admin-token"),
            )

    def test_junk_is_dropped_and_counted(self):
        with Server() as server, socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.connect(("127.0.0.1", int(server.url.rsplit(":", 1)[1])))
            for junk in b"\0", b"\x15" * 40, bytes(1086):
                sender.send(junk)

            def dropped():
                return sum(
                    n for name, n in server.metrics().items() if name.startswith("kerf_datagrams_dropped")
                )

            wait_until(lambda: dropped() == 3, "three drops")


class Routes(unittest.TestCase):
    def test_a_bad_join_gets_its_cause(self):
        cases = [
            (b"{", 400, "malformed"),
            (b"[]", 400, "malformed"),
            (b'{"name":"\xff"}', 400, "malformed"),
            (b"[" * 1000, 400, "malformed"),
            ({}, 400, "bad_name"),
            ({"name": 7}, 400, "bad_request"),
            ({"name": "x" * 33}, 400, "bad_name"),
            ({"name": "a\nb"}, 400, "bad_name"),
            ({"name": "a", "role": "referee"}, 400, "bad_request"),
            ({"name": "a", "arena": "nowhere"}, 404, "no_such_arena"),
            ({"name": "a", "room": "nothing"}, 404, "no_such_room"),
            ({"seat": "mine"}, 403, "bad_seat"),
        ]
        with Server() as server:
            for body, status, error in cases:
                answer = join(server, body)
                self.assertEqual((answer.status, answer.json["error"]), (status, error), body)
                self.assertTrue(answer.json["message"])
            self.assertEqual(join(server, b'\xef\xbb\xbf{"name":"a","role":"Player"}\r\n').status, 200)

    def test_tokens_name_the_public_address_or_the_one_dialled(self):
        with Server("--public-address", "192.0.2.1:4000") as server:
            self.assertEqual(address_in(join(server, {"name": "a"}).json["token"]), "192.0.2.1:4000")
        with Server() as server:
            self.assertEqual("http://" + address_in(join(server, {"name": "a"}).json["token"]), server.url)

    def test_tokens_that_lead_nowhere_are_warned_of(self):
        with Server("--public-address", "172.17.0.2:7777") as server:
            server.wait_for("warning +tokens name 172.17.0.2:7777, a private address.*--public-address")
            for _ in range(2):
                join(server, {"name": "a"}, {"X-Forwarded-For": "198.51.100.1"})
            server.wait_for("warning .*no UDP handshake has ever arrived")
            self.assertEqual(server.output().count("a player joined from 198.51.100.1, but tokens name"), 1)
            names = "kerf_tokens_total", "kerf_connections_total", "kerf_udp_silent"
            self.assertEqual([server.metrics()[name] for name in names], [2, 0, 1])

    def test_private_rooms_are_not_listed(self):
        with Server() as server:
            private = fetch("POST", server.url + "/v1/rooms", {"arena": "quarry"}).json
            self.assertEqual(
                join(server, {"name": "a", "room": private["invite"]}).json["room"], private["room"]
            )
            public = join(server, {"name": "a"}).json["room"]
            self.assertEqual(
                [room["room"] for room in fetch("GET", server.url + "/v1/rooms").json["rooms"]], [public]
            )

    def test_only_allowed_origins_are_served(self):
        with Server("--origins", "https://game.example/") as server:
            for origin, status in (
                ("https://game.example", 200),
                (server.url, 200),
                ("https://evil.example", 403),
            ):
                answer = join(server, {"name": "a"}, {"Origin": origin})
                self.assertEqual(answer.status, status)
                self.assertEqual(
                    answer.headers["Access-Control-Allow-Origin"], origin if status == 200 else None
                )
            upgrade = {"Origin": "https://evil.example", "Upgrade": "websocket", "Connection": "Upgrade"}
            upgrade |= {
                "Sec-WebSocket-Version": "13",
                "Sec-WebSocket-Key": base64.b64encode(bytes(16)).decode(),
            }
            self.assertEqual(fetch("GET", server.url + "/v1/play", None, upgrade).status, 403)

    def test_limits_follow_the_client_behind_a_proxy(self):
        def open_room(forwarded):
            return fetch("POST", server.url + "/v1/rooms", {}, {"X-Forwarded-For": forwarded}).status

        with Server() as server:
            # What stands before the proxy's own entry is the client's to forge.
            self.assertEqual([open_room(f"198.51.100.{n}, 192.0.2.1") for n in range(6)], [201] * 5 + [429])
            self.assertEqual(open_room("192.0.2.2"), 201)

    def test_the_admin_api_needs_its_token_and_logs_hold_no_secret(self):
        with Server("--log-format", "json", "--log-level", "debug") as server:
            for headers in {}, {"Authorization": "Bearer"}, {"Authorization": "Bearer wrong"}:
                self.assertEqual(
                    fetch("GET", server.admin_url + "/v1/admin/rooms", None, headers).status, 401
                )
            self.assertEqual(fetch("GET", server.url + "/v1/admin/rooms").status, 404)
            terms = {"arena": "sandbox", "roster": ["ann"], "metadata": {"b": 1, "a": 2}}
            self.assertEqual(server.admin("PUT", "/v1/admin/rooms/cup", terms).status, 201)
            terms["metadata"] = {"a": 2, "b": 1}
            self.assertEqual(server.admin("PUT", "/v1/admin/rooms/cup", terms).status, 200)
            self.assertEqual(server.admin("PUT", "/v1/admin/rooms/cup", {"arena": "pile"}).status, 409)
            misspelt = server.admin("PUT", "/v1/admin/rooms/x", {"round": 1})
            self.assertEqual(misspelt.status, 400)
            self.assertRegex(misspelt.json["message"], r"\bround\b")
            grant = server.admin(
                "POST", "/v1/admin/rooms/cup/tokens", {"account": "ann", "name": 'A"<b>'}
            ).json
            self.assertEqual(server.admin("GET", "/v1/admin/rooms/cup").json["seats"][0]["name"], 'A"<b>')
            self.assertEqual(
                server.admin("DELETE", f"/v1/admin/rooms/cup/players/{grant['player']}").status, 204
            )
            self.assertEqual(join(server, {"seat": grant["seat"]}).status, 410)
            self.assertEqual(server.admin("DELETE", "/v1/admin/rooms/cup").status, 204)
            server.wait_for("room closed")

            lines = [json.loads(line) for line in server.output().splitlines() if " on http://" not in line]
            self.assertIn(
                ("cup", grant["player"]), [(line.get("room"), line.get("player")) for line in lines]
            )
            for name in "admin-token", "seat-key":
                self.assertEqual((server.data_dir / name).stat().st_mode & 0o077, 0)
                self.assertNotIn((server.data_dir / name).read_text().strip(), server.output())
            self.assertNotIn(grant["seat"], server.output())


class Starting(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def refusal(self, *flags, **variables):
        command = [kerf(), "serve", "--data-dir", self.folder / "data", *flags]
        done = subprocess.run(
            command, env=environment() | variables, capture_output=True, text=True, timeout=60
        )
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        return done.stderr

    def test_a_port_or_a_folder_in_use_gets_one_line(self):
        with Server() as server:
            self.assertIn("the port is in use", self.refusal("--listen", server.url.removeprefix("http://")))
            admin = server.admin_url.removeprefix("http://")
            self.assertIn("--admin-listen", self.refusal("--listen", "127.0.0.1:0", "--admin-listen", admin))
        with Server(data_dir=self.folder / "data"):
            self.assertIn("another", self.refusal("--listen", "127.0.0.1:0"))

    def test_a_bad_setting_is_named_with_its_source(self):
        self.assertIn("--frob", self.refusal("--frob"))
        self.assertIn('--threads: "0" is not', self.refusal("--threads", "0"))
        self.assertIn("HOST:PORT", self.refusal("--listen", "7777"))
        self.assertIn("KERF_JOIN", self.refusal(KERF_JOIN="closed"))
        self.assertNotIn("hush", self.refusal(KERF_ADMIN_TOKEN="hush"))
        config = self.folder / "kerf.toml"
        config.write_text("join = 'open'\nthreds = 2\n")
        self.assertRegex(self.refusal("--config", config), r"kerf.toml:2: .*threads")

    def test_a_bad_arena_is_refused_as_its_check_refuses_it(self):
        arena = self.folder / "bad.toml"
        arena.write_text("mode = 'sandbox'\nsise = [1, 2]\n")
        self.assertEqual(self.refusal("--arenas", self.folder), run(kerf(), "arena", "check", arena).stderr)

    def test_flags_win_over_a_file_as_people_save_it(self):
        config = self.folder / "kerf.toml"
        config.write_bytes(
            b'\xef\xbb\xbfJoin = "TOKEN"\r\n\r\nmax-rooms = 1.0\r\norigins = ["https://a.example"]\r\n'
        )
        with Server("--config", str(config)) as server:
            self.assertEqual(join(server, {"name": "a"}).status, 403)
        with Server("--config", str(config), "--join", "open") as server:
            self.assertEqual(join(server, {"name": "a"}, {"Origin": "https://a.example"}).status, 200)
            self.assertEqual(join(server, {"name": "a", "arena": "pile"}).json["error"], "server_full")

    def test_an_idle_server_stops_cleanly_on_either_signal(self):
        for how in signal.SIGINT, signal.SIGTERM:
            with Server() as server:
                self.assertEqual(fetch("GET", server.admin_url + "/healthz").status, 200)
                self.assertEqual(fetch("GET", server.admin_url + "/readyz").status, 200)
                self.assertEqual(server.stop(how), 0)
