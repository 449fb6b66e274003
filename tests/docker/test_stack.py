"""The services of compose.yaml as plain processes, with its settings, names, addresses and ports.

They share one private network, so the shipped files are used as they are. Caddy's certificate comes from an
authority of its own, which only these tests trust.
"""

import io
import json
import os
import re
import socket
import ssl
import subprocess
import sys
import tempfile
import unittest
from contextlib import closing, redirect_stdout, suppress
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from urllib.parse import urlencode

import websocket

import game
import private_network
from harness import PATIENCE_SECONDS, ROOT, environment, fetch, kerf, kerf_sim, run, wait_until
from stack import DOCKER, compose_config, tool

DOMAIN = "play.example.com"  # As env.example has it.
SITE = f"https://{DOMAIN}"
DASHBOARD = DOCKER / "grafana/dashboards/kerf.json"
services = {}
scratch = Path()


def start(name, command, settings=None):
    """Runs a service until these tests end. Its output is in theirs."""
    home = scratch / name
    home.mkdir()
    settings = services[name].get("environment", {}) | (settings or {})
    process = subprocess.Popen(command, cwd=home, env=settings | {"HOME": str(home)})
    unittest.addModuleCleanup(process.wait)
    unittest.addModuleCleanup(process.kill)


def answers(url):
    with suppress(OSError):
        return fetch("GET", url).status == 200
    return False


def setUpModule():
    global scratch
    scratch = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="kerf-test-")))
    config = compose_config((DOCKER / "env.example").read_bytes() + b"COMPOSE_PROFILES=tls,monitoring,bots\n")
    services.update(config["services"])
    (addresses,) = config["networks"]["default"]["ipam"]["config"]
    hosts = {name: services[name]["networks"]["default"]["ipv4_address"] for name in ("caddy", "bots")}
    hosts |= {"kerf": addresses["ip_range"].split("/")[0], "gateway": addresses["gateway"]}
    hosts |= {DOMAIN: "203.0.113.7", "ada": "198.51.100.1", "bo": "198.51.100.2", "prometheus": "127.0.0.2"}
    private_network.enter(hosts, scratch)
    # Caddy cannot be told which address to dial from.
    private_network.ip(f"route replace table local local {hosts['kerf']} dev lo src {hosts['caddy']}")
    for proxy in set(os.environ) - set(environment()):
        if not proxy.startswith("KERF_"):
            del os.environ[proxy]

    start("kerf", [kerf(), "serve"], {"KERF_DATA_DIR": "data", "KERF_MAX_LOAD": "100"})
    wait_until(lambda: answers("http://kerf:7778/readyz"), "kerf")


def request(connection, method, path, headers=None):
    with closing(connection):
        connection.request(method, path, "{}" if method == "POST" else None, headers or {})
        response = connection.getresponse()
        response.read()
        return response


def through_caddy(source="ada"):
    return HTTPSConnection(DOMAIN, timeout=PATIENCE_SECONDS, source_address=(source, 0))


def rooms_opened(connect, tries=12):
    """How many private rooms one client gets, while it claims to be another each time."""
    claims = ({"X-Forwarded-For": f"192.0.2.{index}"} for index in range(tries))
    return [request(connect(), "POST", "/v1/rooms", claim).status for claim in claims].count(201)


class WebSocketConnection:
    """Takes the place of the example's UDP connection."""

    def __init__(self, token, origin):
        self.socket = websocket.create_connection(f"wss://{DOMAIN}/v1/play", PATIENCE_SECONDS, origin=origin)
        self.send = self.socket.send_binary
        self.close = self.socket.shutdown
        self.send(token)

    def receive(self, seconds):
        self.socket.settimeout(seconds)
        with suppress(websocket.WebSocketTimeoutException):
            return self.socket.recv()
        return None


class TlsTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        caddyfile = scratch / "Caddyfile"
        options = "{\n\tlocal_certs\n\tskip_install_trust\n\tlog {\n\t\tlevel error\n\t}\n}\n"
        caddyfile.write_text(options + (DOCKER / "caddy/Caddyfile").read_text())
        start("caddy", [tool("caddy"), "run", "--config", caddyfile])
        os.environ["SSL_CERT_FILE"] = str(scratch / "caddy/.local/share/caddy/pki/authorities/local/root.crt")

        def has_certificate():
            with suppress(ConnectionError, ssl.SSLError):
                return request(through_caddy(), "GET", "/")
            return None

        wait_until(has_certificate, "Caddy's certificate")

    def test_the_caddyfile_is_valid_as_it_is_shipped(self):
        checked = subprocess.run(
            [tool("caddy"), "validate", "--config", DOCKER / "caddy/Caddyfile"],
            env=services["caddy"]["environment"] | {"HOME": str(scratch)},
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        self.assertEqual(checked.returncode, 0, checked.stderr)
        self.assertNotIn('"level":"warn"', checked.stderr)

    def test_the_page_comes_compressed_and_only_over_tls(self):
        page = request(through_caddy(), "GET", "/", {"Accept-Encoding": "gzip"})
        self.assertEqual((page.status, page.headers["Content-Encoding"]), (200, "gzip"))
        again = {"Accept-Encoding": "gzip", "If-None-Match": page.headers["ETag"]}
        self.assertEqual(request(through_caddy(), "GET", "/", again).status, 304)
        self.assertEqual(fetch("GET", f"http://{DOMAIN}/").headers["Location"], f"{SITE}/")

    def test_the_admin_routes_are_not_behind_it(self):
        for path in ("/metrics", "/v1/admin/rooms"):
            self.assertEqual(request(through_caddy(), "GET", path).status, 404)

    def test_the_page_s_origin_plays_over_a_websocket_and_another_does_not(self):
        invite = fetch("POST", "http://localhost:7777/v1/rooms", {"arena": "sandbox"}).json["invite"]
        token = game.join(SITE, name="Ada", room=invite)
        with self.assertRaisesRegex(websocket.WebSocketBadStatusException, "403"):
            WebSocketConnection(token, "https://other.example")
        with closing(WebSocketConnection(token, SITE)) as connection, redirect_stdout(io.StringIO()) as out:
            game.play(game.Client(connection))
        self.assertRegex(out.getvalue(), r"(?s)piece \d+.*: 0 desyncs")

    def test_a_client_joins_over_tls_and_plays_over_udp(self):
        played = run(sys.executable, ROOT / "examples/python/game.py", SITE)
        self.assertEqual((played.returncode, played.stderr), (0, ""), played.stdout)

    def test_each_player_has_limits_of_their_own_and_cannot_shed_them(self):
        self.assertIn(rooms_opened(lambda: through_caddy("ada")), range(5, 12))
        self.assertIn(rooms_opened(lambda: through_caddy("bo")), range(5, 12))

    def test_the_gateway_is_not_believed_and_the_bots_are_exempt(self):
        def direct(source):
            return lambda: HTTPConnection("kerf:7777", timeout=PATIENCE_SECONDS, source_address=(source, 0))

        self.assertIn(rooms_opened(direct("gateway")), range(5, 12))
        self.assertEqual(rooms_opened(direct("bots")), 12)


class HealthTest(unittest.TestCase):
    def test_the_image_s_check_finds_the_server_by_these_settings(self):
        settings = services["kerf"]["environment"]
        checked = subprocess.run([kerf(), "health"], env=settings, capture_output=True)
        self.assertEqual(checked.returncode, 0, checked.stderr)


class MonitoringTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        start("bots", [kerf_sim(), *services["bots"]["command"]])
        folder = scratch / "settings"
        folder.mkdir()
        for file in (DOCKER / "prometheus").iterdir():
            (folder / file.name).write_text(file.read_text().replace("interval: 15s", "interval: 1s"))
        flags = [
            flag.replace("=/etc/prometheus", f"={folder}").replace("=/prometheus", "=data")
            for flag in services["prometheus"]["command"]
        ]
        start("prometheus", [tool("prometheus"), *flags, "--log.level=error"])
        (cls.url,) = re.findall(r"url: (\S+)", (DOCKER / "grafana/datasources.yml").read_text())
        wait_until(lambda: answers(f"{cls.url}/-/ready"), "Prometheus")

    def values(self, query):
        answer = fetch("GET", f"{self.url}/api/v1/query?{urlencode({'query': query})}").json
        self.assertEqual(answer["status"], "success", f"{query}: {answer}")
        return [series["value"][1] for series in answer["data"]["result"] if series["value"][1] != "NaN"]

    def test_the_bots_play(self):
        wait_until(lambda: self.values("kerf_cuts_total > 0 and kerf_players == 4"), "four bots that cut")

    def test_each_query_of_the_dashboard_has_data(self):
        panels = json.loads(DASHBOARD.read_text())["panels"]
        queries = [target["expr"] for panel in panels for target in panel["targets"]]
        self.assertGreaterEqual(len(queries), len(panels))
        with socket.socket(type=socket.SOCK_DGRAM) as stranger:

            def has_data(query):
                stranger.sendto(b"junk, for the plot of drops", ("kerf", 7777))
                return self.values(query.replace("$instance", ".+").replace("$__rate_interval", "1m"))

            for query in queries:
                wait_until(lambda query=query: has_data(query), query)

    def test_alerts_and_dashboard_name_only_metrics_that_the_server_has(self):
        text = DASHBOARD.read_text() + (DOCKER / "prometheus/alerts.yml").read_text()
        wait_until(lambda: self.values('up{job="kerf"} == 1'), "a scrape")
        names = set(re.findall(r"\b(?:kerf|process)_\w+", text))
        self.assertIn("kerf_late_ticks_total", names)
        self.assertEqual({name for name in names if not self.values(name)}, set())

    def test_the_metrics_are_as_prometheus_wants_them(self):
        metrics = fetch("GET", "http://kerf:7778/metrics")
        # Prometheus 3 refuses a target that does not name its format.
        self.assertRegex(metrics.headers["Content-Type"], r"^text/plain; version=0\.0\.4")
        checked = subprocess.run(
            [tool("promtool"), "check", "metrics"], input=metrics.body, capture_output=True
        )
        self.assertEqual(checked.returncode, 0, checked.stderr)
