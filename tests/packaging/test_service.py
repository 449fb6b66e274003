"""The installed programs, and the Debian package's configuration and unit around them."""

import os
import re
import shlex
import shutil
import signal
import tempfile
import tomllib
import unittest
from pathlib import Path
from unittest import mock

from harness import ROOT, Bots, Server, fetch, run, verdict_on, wait_until
from outside import BUILD, files_in, install, succeed

CONFIG = ROOT / "packaging/kerf.toml"
UNIT = ROOT / "packaging/debian/kerf.service"
SHORT_ARENA = """
mode = "sandbox"
size = [16, 9]
seconds = 3
countdown_seconds = 0
shape = [{ name = "crate", box = [3, 3] }]
place = [{ shape = "crate", at = [0, 2] }]
"""
# Secrets do not belong in a file that everyone can read, and the rest mean nothing to a service.
NOT_IN_THE_EXAMPLE = {"admin_token", "seat_key", "config", "help"}


def unit_values(key: str) -> list[str]:
    return re.findall(rf"^{key}=(.*)$", UNIT.read_text(), re.MULTILINE)


def system_calls(*names: str) -> set[str]:
    """The calls in these, each one call or a group of systemd's."""
    calls = {name for name in names if not name.startswith("@")}
    for group in set(names) - calls:
        calls |= system_calls(
            *re.findall(r"^ +([@\w-]+)$", run("systemd-analyze", "syscall-filter", group).stdout, re.M)
        )
    return calls


class ServiceTest(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="kerf-test-")))
        self.prefix = install("programs", self.home / "prefix")
        self.config = Path(shutil.copy(CONFIG, self.home))
        (self.home / "arenas").mkdir()

    def wrapped(self, program: str, *wrapper: str | Path) -> str:
        """A script that runs an installed program under another, from the folder /."""
        script = self.home / program
        words = shlex.join(map(str, [*wrapper, self.prefix / "bin" / program]))
        script.write_text(f'#!/bin/sh\ncd / && exec {words} "$@"\n')
        script.chmod(0o755)
        return str(script)

    def play_a_match(self, kerf: str, kerf_sim: str) -> None:
        """With all that a service meets: the page, metrics, a result, a name to look up, and a drain."""
        (self.home / "arenas/short.toml").write_text(SHORT_ARENA)
        self.enterContext(mock.patch.dict(os.environ, KERF_TEST_SIM=kerf_sim))
        data = self.home / "data"
        flags = ("--config", str(self.config), "--threads", "2", "--drain-seconds", "0")
        with Server(*flags, program=kerf, data_dir=data) as server:
            self.assertIn(b"<html", fetch("GET", server.url + "/").body)
            with Bots(server, "--clients", "2", "--arena", "short") as bots:
                wait_until(lambda: server.metrics()["kerf_cuts_total"] > 0, "a cut")
                wait_until(lambda: list(data.glob("results/*.json")), "a result")
                self.assertEqual(bots.finish()["status"], 0)
            match = next(data.glob("results/*.json")).stem
            self.assertEqual(fetch("GET", f"{server.url}/v1/replays/{match}").status, 200)
        with Server(*flags, "--public-address", "localhost:7777", program=kerf, data_dir=data) as server:
            self.assertEqual(server.stop(signal.SIGTERM), 0)
        self.assertEqual(verdict_on(data / f"replays/{match}.kerf", str(kerf)), "proved")

    def test_the_component_has_the_programs_and_the_licence(self) -> None:
        self.assertEqual(files_in(self.prefix), ["bin/kerf", "bin/kerf-sim", "share/doc/kerf/LICENSE"])

    def test_the_programs_play_a_match_with_the_checkout_gone(self) -> None:
        script = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
        hidden = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, "-", BUILD, ROOT)
        if (seen := run(*hidden, "ls", "-A", ROOT)).returncode != 0:
            self.skipTest(f"this system gives no mount namespace: {seen.stderr}")
        self.assertEqual(seen.stdout, "")
        self.play_a_match(self.wrapped("kerf", *hidden), self.wrapped("kerf-sim", *hidden))

    def test_the_unit_allows_all_that_the_server_does(self) -> None:
        if not (shutil.which("systemd-analyze") and shutil.which("strace")):
            self.skipTest("it needs systemd-analyze and strace")
        log = self.home / "calls"
        tracer = ("strace", "--daemonize", "--follow-forks", "--output-append-mode", "--output", log)
        self.play_a_match(self.wrapped("kerf", *tracer), str(self.prefix / "bin/kerf-sim"))
        wait_until(lambda: log.read_text().count(" exit_group(") == 3, "the end of the trace")
        trace = log.read_text(errors="replace")

        allowed, denied = unit_values("SystemCallFilter")
        calls = set(re.findall(r"^\d+ +(\w+)\(", trace, re.MULTILINE))
        self.assertLessEqual({"sendmmsg", "fsync", "bind"}, calls)
        denied_calls = system_calls(*denied.removeprefix("~").split())
        self.assertEqual(calls - (system_calls(*allowed.split()) - denied_calls), set())
        families = set(re.findall(r" socket(?:pair)?\((\w+)", trace))
        self.assertLessEqual(families, set(unit_values("RestrictAddressFamilies")[0].split()))
        self.assertNotRegex(trace, r"PROT_WRITE\|PROT_EXEC|mprotect\(.*PROT_EXEC")

        # ProtectSystem=strict, and ProcSubset=pid.
        written = set(re.findall(r' openat\(AT_FDCWD, "([^"]*)", O_(?:WRONLY|RDWR)', trace))
        self.assertEqual({path for path in written if not path.startswith(f"{self.home}/data/")}, set())
        self.assertEqual(re.findall(r'open\w*\(.*"(/proc/(?!self/)[^"]*)', trace), [])

    def test_the_example_names_every_setting_with_a_value_that_works(self) -> None:
        every = re.sub(r"^# (\w+ = )", r"\1", CONFIG.read_text(), flags=re.MULTILINE)
        kerf = self.prefix / "bin/kerf"
        flags = re.findall(r"^ +(?:-\w, ?)?--([a-z-]+)", succeed(kerf, "serve", "--help"), re.MULTILINE)
        settings = {flag.replace("-", "_") for flag in flags if not flag.startswith("agones")}
        self.assertEqual(set(tomllib.loads(every)), settings - NOT_IN_THE_EXAMPLE)
        self.config.write_text(every)
        with Server("--config", str(self.config), program=str(kerf)) as server:
            self.assertEqual(fetch("GET", server.admin_url + "/readyz").status, 200)

    def test_the_unit_never_gives_up_on_a_start_that_fails(self) -> None:
        # systemd ignores this key under [Service].
        self.assertIn("\nStartLimitIntervalSec=0\n", UNIT.read_text().partition("[Service]")[0])
        self.assertEqual(unit_values("Restart"), ["on-failure"])

    def test_the_unit_and_the_example_agree(self) -> None:
        (state,) = unit_values("StateDirectory")
        self.assertEqual(tomllib.loads(CONFIG.read_text())["data_dir"], f"/var/lib/{state}")
        (drain,) = re.findall(r"^# drain_seconds = (\d+)$", CONFIG.read_text(), re.MULTILINE)
        self.assertGreater(int(unit_values("TimeoutStopSec")[0]), int(drain))
