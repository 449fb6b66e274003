"""`kerf health`, --help and --version."""

import re
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import Bots, Server, environment, kerf, run, wait_until
from stall import stalled_worker


def health(*flags, **variables):
    command = [kerf(), "health", *flags]
    return subprocess.run(command, env=environment() | variables, capture_output=True, text=True, timeout=60)


def admin_of(server):
    return server.admin_url.removeprefix("http://")


class Health(unittest.TestCase):
    def assert_fails(self, done, cause):
        self.assertEqual((done.returncode, done.stdout, done.stderr.count("\n")), (1, "", 1), done.stderr)
        self.assertIn(cause, done.stderr)

    def test_it_finds_the_admin_port_as_serve_does(self):
        with Server() as server, tempfile.TemporaryDirectory() as folder:
            port = int(admin_of(server).split(":")[1])
            config = Path(folder, "kerf.toml")
            config.write_text(f"admin_listen = '0.0.0.0:{port}'\npublic_address = 'unread'\n")
            for done in (
                health("--admin-listen", admin_of(server), "--threads", "2", "--ready"),
                health("--listen", f"0.0.0.0:{port - 1}"),
                health(KERF_ADMIN_LISTEN=f"[::]:{port}", KERF_PUBLIC_ADDRESS="unread"),
                health("--config", config),
                health(KERF_CONFIG=str(config)),
            ):
                self.assertEqual((done.returncode, done.stdout), (0, "ok\n"), done.stderr)
            self.assert_fails(
                health("--admin-listen", server.url.removeprefix("http://")), "not kerf's admin"
            )

    def test_each_failure_has_one_line(self):
        with socket.socket() as silent:
            silent.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{silent.getsockname()[1]}"
            self.assert_fails(health("--admin-listen", address), "cannot connect")
            self.assert_fails(health("--admin-listen", address, "--timeout", "0"), "--timeout")
            silent.listen()
            self.assert_fails(health("--admin-listen", address, "--timeout", "0.5"), "did not answer in time")
        self.assert_fails(health("--listen", "127.0.0.1:0"), "--admin-listen")
        self.assert_fails(health("--config", "/nowhere/kerf.toml"), "/nowhere/kerf.toml")

    def test_a_draining_server_is_healthy_but_not_ready(self):
        with Server("--drain-seconds", "600") as server, Bots(server, "--clients", "1", "--arena", "pile"):
            server.wait_for("round 1 started")
            wait_until(
                lambda: server.admin("GET", "/v1/admin/rooms").json["rooms"][0]["phase"] == "play", "play"
            )
            server.admin("POST", "/v1/admin/drain")
            self.assertEqual(health("--admin-listen", admin_of(server)).returncode, 0)
            self.assert_fails(health("--admin-listen", admin_of(server), "--ready"), "shutting down")

    def test_the_first_probe_after_a_worker_has_stalled_fails(self):
        with Server("--threads", "2") as server:
            flags = "--admin-listen", admin_of(server), "--timeout", "60"
            server.admin("POST", "/v1/admin/rooms")
            server.admin("POST", "/v1/admin/rooms")
            wait_until(lambda: server.metrics()["kerf_ticks_total"] > 20, "ticks")
            with stalled_worker(server):
                server.wait_for("a worker has stopped ticking")
                self.assert_fails(health(*flags), "stopped ticking")
            wait_until(lambda: health(*flags).returncode == 0, "health")


class Help(unittest.TestCase):
    def test_every_command_has_examples_of_itself(self):
        paths, seen = [[]], 0
        while paths:
            path = paths.pop()
            done = run(kerf(), *path, "--help")
            self.assertEqual(done.returncode, 0)
            text, examples = done.stdout.split("\nExamples:\n")
            self.assertIn(" ".join(["kerf", *path]), examples)
            paths += [
                [*path, name] for name in re.findall(r"^  (\w+)", text.partition("Subcommands:")[2], re.M)
            ]
            seen += 1
        self.assertGreaterEqual(seen, 11)

    def test_the_version_is_one_line(self):
        self.assertRegex(run(kerf(), "--version").stdout, r"\Akerf \d+\.\d+\.\d+\n\Z")
