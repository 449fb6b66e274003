"""Changing the admin token and the seat key, as docs/security.md says to."""

import tempfile
import unittest
from pathlib import Path

from harness import Server, fetch


def rejoin(server, grant):
    return fetch("POST", server.url + "/v1/join", {"seat": grant["seat"]})


class ChangingKeys(unittest.TestCase):
    def setUp(self):
        self.data = Path(self.enterContext(tempfile.TemporaryDirectory()))
        with Server(data_dir=self.data) as server:
            server.admin("PUT", "/v1/admin/rooms/cup", {"arena": "sandbox"})
            self.grant = server.admin("POST", "/v1/admin/rooms/cup/tokens", {"account": "ann"}).json

    def test_a_new_admin_token_shuts_out_the_old_and_keeps_every_seat(self):
        old = {"Authorization": "Bearer " + (self.data / "admin-token").read_text().strip()}
        (self.data / "admin-token").unlink()
        with Server(data_dir=self.data) as server:
            self.assertEqual(fetch("GET", server.admin_url + "/v1/admin/rooms", None, old).status, 401)
            self.assertEqual(server.admin("GET", "/v1/admin/rooms/cup").status, 200)
            self.assertEqual(rejoin(server, self.grant).status, 200)

    def test_a_new_seat_key_voids_every_seat_and_a_backend_can_hand_one_back(self):
        (self.data / "seat-key").unlink()
        with Server(data_dir=self.data) as server:
            self.assertEqual(rejoin(server, self.grant).json["error"], "bad_seat")
            again = server.admin("POST", "/v1/admin/rooms/cup/tokens", {"account": "ann"}).json
            self.assertEqual(rejoin(server, again).json["player"], self.grant["player"])
