"""`kerf serve` among supervisors and proxies: signals, blocked output, origins and blank settings."""

import base64
import os
import re
import signal
import socket
import subprocess
import tempfile
import unittest
from contextlib import suppress
from pathlib import Path

from harness import PATIENCE_SECONDS, Server, environment, fetch, kerf, run, wait_until

UPGRADE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": base64.b64encode(bytes(16)).decode(),
}


def answers(url):
    with suppress(OSError):
        return fetch("GET", url).status == 200
    return False


class Signals(unittest.TestCase):
    def test_sighup_is_logged_and_stops_nothing(self):
        with Server() as server:
            for count in 1, 2:
                server.process.send_signal(signal.SIGHUP)
                server.wait_for("(?s)" + "SIGHUP: reloading the arenas.*" * count)
            self.assertEqual(fetch("GET", server.admin_url + "/readyz").status, 200)

    def test_a_retired_server_can_idle_until_it_is_stopped(self):
        with Server("--after-drain", "idle") as server:
            server.admin("POST", "/v1/admin/drain")
            server.wait_for("idle until")
            self.assertFalse(answers(server.admin_url + "/healthz"))
            server.process.send_signal(signal.SIGHUP)
            server.wait_for("SIGHUP is ignored")
            with Server(data_dir=server.data_dir):  # It has let go of the data folder.
                self.assertIsNone(server.process.poll())
            self.assertEqual(server.stop(signal.SIGTERM), 0)

    def test_one_signal_ends_a_server_that_would_idle(self):
        for how in signal.SIGTERM, signal.SIGINT:
            with Server("--after-drain", "idle") as server:
                self.assertEqual(server.stop(how), 0)
                self.assertNotIn("idle until", server.output())


class BlockedOutput(unittest.TestCase):
    def setUp(self):
        self.folder = self.enterContext(tempfile.TemporaryDirectory())
        reading, self.full_pipe = os.pipe()
        self.reader = self.enterContext(os.fdopen(reading, errors="replace"))
        os.set_blocking(self.full_pipe, False)
        with suppress(BlockingIOError):
            while True:
                os.write(self.full_pipe, b"\n" * 4096)
        os.set_blocking(self.full_pipe, True)

    def start(self, *flags, stdout=None):
        command = [kerf(), "serve", "--data-dir", self.folder, *flags]
        process = subprocess.Popen(
            command, env=environment(), stdout=stdout or self.full_pipe, stderr=self.full_pipe, text=True
        )
        os.close(self.full_pipe)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def test_the_server_starts_serves_and_exits_with_both_streams_blocked(self):
        with socket.socket() as reserved:  # The server can bind a port that is held like this.
            reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            reserved.bind(("127.0.0.1", 0))
            admin = f"127.0.0.1:{reserved.getsockname()[1]}"
            process = self.start("--listen", "127.0.0.1:0", "--admin-listen", admin)
            wait_until(lambda: answers(f"http://{admin}/readyz"), "the server")
        process.terminate()
        self.assertEqual(process.wait(PATIENCE_SECONDS), 0)

    def test_a_start_that_fails_exits_too(self):
        self.assertEqual(self.start("--threads", "0").wait(PATIENCE_SECONDS), 2)


class Origins(unittest.TestCase):
    def test_the_servers_own_page_passes_whichever_header_has_the_port_and_others_are_logged(self):
        with Server() as server:
            for origin, host, statuses in (
                ("https://play.example:8443", "play.example", (200, 101)),
                ("https://play.example", "play.example:443", (200, 101)),
                ("http://play.example", "play.example:7777", (200, 101)),
                ("https://other.example:8443", "play.example", (403, 403)),
            ):
                headers = {"Origin": origin, "Host": host}
                join = fetch("POST", server.url + "/v1/join", {"name": "a"}, headers)
                upgrade = fetch("GET", server.url + "/v1/play", None, headers | UPGRADE)
                self.assertEqual((join.status, upgrade.status), statuses, headers)
            server.wait_for('warning .*bad_origin.*"https://other.example:8443".*"play.example".*--origins')


class FileSettings(unittest.TestCase):
    def setUp(self):
        self.config = Path(self.enterContext(tempfile.TemporaryDirectory()), "kerf.toml")

    def refusal(self, line):
        self.config.write_text(f"\n{line}\n")
        # If the line is taken, the flag is refused, and no server starts.
        return run(kerf(), "serve", "--config", self.config, "--log-level", "none").stderr

    def test_a_blank_value_is_refused_with_its_key_unless_it_means_none(self):
        flags = re.findall(r"^  --([a-z-]+)", run(kerf(), "serve", "--help").stdout, re.M)
        keys = {flag.replace("-", "_") for flag in flags} - {"config"}
        self.assertIn("data_dir", keys)
        for key in keys:
            with self.subTest(key):
                optional = key in ("arenas", "origins", "trusted_proxies", "exempt")
                self.assertIn(
                    "--log-level: " if optional else f"kerf.toml:2: {key}: ", self.refusal(f'{key} = ""')
                )

    def test_what_cannot_be_a_folder_is_refused_with_its_key(self):
        for key in "data_dir", "arenas":
            for value in '" "', '["a"]', r'"a\u0000b"', r'"C:\temp"':
                self.assertIn(f"kerf.toml:2: {key}: ", self.refusal(f"{key} = {value}"), value)

    def test_a_large_whole_number_is_taken_and_a_secret_is_never_quoted(self):
        self.assertIn("--log-level: ", self.refusal("replay_megabytes = 100_000_000"))
        self.assertRegex(self.refusal("admin_token = 12345678901234567"), r"admin_token: must be text\D*$")
