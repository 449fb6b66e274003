"""A server whose tokens name an address where nothing answers: each client must say just that."""

import socket
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import ROOT, Server, kerf_sim, run

EXAMPLE = ROOT / "examples/python/game.py"


class SilentAddressTest(unittest.TestCase):
    def check_clients(self, hole):
        port = hole.getsockname()[1]
        with Server("--public-address", f"127.0.0.1:{port}") as server, ThreadPoolExecutor() as pool:
            example = pool.submit(run, sys.executable, EXAMPLE, server.url)
            sim = pool.submit(run, kerf_sim(), "--server", server.url, "--clients", "2", "--duration", "50")
            for name, ended, status in (("Python", example.result(), 1), ("kerf-sim", sim.result(), 2)):
                with self.subTest(name):
                    self.assertRegex(
                        ended.stderr,
                        rf"got a token, but no UDP answer from 127\.0\.0\.1:{port}\b"
                        rf".*--public-address.*UDP port {port}\b",
                    )
                    self.assertNotIn("Traceback", ended.stderr)
                    self.assertEqual(ended.returncode, status)

    def test_a_port_that_swallows_datagrams_as_a_firewall_does(self):
        with socket.socket(type=socket.SOCK_DGRAM) as hole:
            hole.bind(("127.0.0.1", 0))
            self.check_clients(hole)

    def test_a_port_that_is_closed_as_an_unpublished_one_is(self):
        with socket.socket(type=socket.SOCK_DGRAM) as hole:
            hole.bind(("127.0.0.1", 0))
            hole.connect(hole.getsockname())  # It keeps the port, and the kernel refuses all other senders.
            self.check_clients(hole)
