"""The Python client, which shares no code with the server, against the real one."""

import re
import socket
import sys
import unittest
from contextlib import closing

import game
from harness import ROOT, Server, run
from netcode import Connection

EXAMPLE = ROOT / "examples/python/game.py"


class ExampleTest(unittest.TestCase):
    def test_joins_cuts_and_sees_pieces_that_add_up(self) -> None:
        with Server() as server:
            played = run(sys.executable, EXAMPLE, f"{server.url}/#play=frenzy")
        self.assertEqual((played.returncode, played.stderr), (0, ""), played.stdout)
        (player,) = re.findall(r"joined as player (\d+)", played.stdout)
        (whole,) = re.findall(r"aiming at fragment \d+, of ([\d.]+) m2", played.stdout)
        pieces = re.findall(rf"piece \d+, of ([\d.]+) m2, cut by player {player}\n", played.stdout)
        self.assertGreaterEqual(len(pieces), 2, played.stdout)
        self.assertAlmostEqual(sum(map(float, pieces)), float(whole), delta=0.01)
        self.assertRegex(played.stdout, r"checked [1-9]\d* poses and [1-9]\d* digests: 0 desyncs")

    def test_says_why_a_join_is_refused(self) -> None:
        with Server() as server:
            played = run(sys.executable, EXAMPLE, server.url, "--name", "x" * 100)
        self.assertEqual(played.returncode, 1)
        self.assertRegex(played.stderr, r"^error: the join was refused: .*bad_name.*\n$")

    def test_says_what_is_wrong_with_an_address(self) -> None:
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{closed.getsockname()[1]}"
            self.assertIn("must start with http://", run(sys.executable, EXAMPLE, address).stderr)
            played = run(sys.executable, EXAMPLE, f"http://{address}")
        self.assertRegex(played.stderr, rf"^error: cannot reach http://{address}: .*refused\n$")

    def test_names_the_reason_of_a_goodbye(self) -> None:
        with Server() as server, closing(Connection(game.join(server.url, name="Ada"))) as connection:
            client = game.Client(connection)
            client.run_until(lambda: client.in_step)
            (room,) = server.admin("GET", "/v1/admin/rooms").json["rooms"]
            server.admin("DELETE", f"/v1/admin/rooms/{room['room']}/players/{client.player}")
            with self.assertRaisesRegex(ConnectionError, "goodbye: Kicked$"):
                client.run_until(lambda: False)

    def test_a_damaged_copy_is_noticed_and_mended(self) -> None:
        with Server() as server:
            token = game.join(server.url, name="Ada", arena="sandbox")
            with closing(Connection(token)) as connection:
                client = game.Client(connection)
                client.run_until(lambda: client.digests_checked > 0)
                epoch, digest = client.epoch, client.digest()
                client.fragments.popitem()
                client.run_until(lambda: client.epoch != epoch and client.digest() == digest)
                self.assertEqual((client.desyncs, client.in_step), (1, True))
