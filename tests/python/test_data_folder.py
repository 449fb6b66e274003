"""A real server whose data folder is restored, deleted or filled."""

import resource
import shutil
import signal
import tempfile
import unittest
from pathlib import Path

from harness import Server, fetch, kerf, run, wait_until


def start_match(server, room):
    path = f"/v1/admin/rooms/{room}"
    server.admin("PUT", path, {"arena": "pile", "start": "on_command"})
    server.admin("POST", path + "/start")
    wait_until(lambda: server.admin("GET", path).json["phase"] == "play", "the match to start")


def page_of(server, after=0):
    return server.admin("GET", f"/v1/admin/results?after={after}").json


def limit_file_size(server, size):
    """Writes past this many bytes of a file fail from now on, so the log stops too."""
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


class DataFolder(unittest.TestCase):
    def setUp(self):
        self.data = Path(self.enterContext(tempfile.TemporaryDirectory())) / "data"

    def test_results_that_a_restored_index_lacks_are_paged(self):
        with Server(data_dir=self.data) as server:
            start_match(server, "one")
            server.admin("DELETE", "/v1/admin/rooms/one")
            (first,) = page_of(server)["results"]
        stored = (self.data / "results" / f"{first['match']}.json").read_text()
        for match in ("a" * 26, "b" * 26):
            (self.data / "results" / f"{match}.json").write_text(stored.replace(first["match"], match))

        with Server(data_dir=self.data) as server:
            page = page_of(server)
            self.assertEqual(
                [(result["sequence"], result["match"]) for result in page["results"]],
                [(1, first["match"]), (2, "a" * 26), (3, "b" * 26)],
            )
            self.assertEqual((page["cursor"], page["waiting"]), (3, 0))
            server.wait_for("renumbered from 1 to 3")

    def test_a_deleted_folder_keeps_a_second_server_out_and_gets_its_rooms_and_keys_back(self):
        with Server(data_dir=self.data) as first:
            first.admin("PUT", "/v1/admin/rooms/final", {"arena": "pile", "start": "on_command"})
            key = (self.data / "seat-key").read_text()
            first.process.send_signal(signal.SIGSTOP)
            shutil.rmtree(self.data)
            ports = ["--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"]
            second = run(kerf(), "serve", *ports, "--data-dir", self.data)
            self.assertIn("in use by another server", second.stderr)
            first.process.send_signal(signal.SIGCONT)
            first.wait_for("checkpoints were deleted")
            for name in ("checkpoints/*.synced", "checkpoints/arenas/[0-9a-f]*", "seat-key", "admin-token"):
                wait_until(lambda name=name: any(self.data.glob(name)), name)
            first.stop(signal.SIGKILL)
        with Server(data_dir=self.data) as third:
            self.assertEqual(third.admin("GET", "/v1/admin/rooms/final").status, 200)
            self.assertEqual((self.data / "seat-key").read_text(), key)

    def test_a_result_that_the_disk_refuses_is_counted_and_fails_readiness_and_the_exit(self):
        with Server(data_dir=self.data) as server:
            for room in ("one", "two"):
                start_match(server, room)
            limit_file_size(server, 0)
            server.admin("DELETE", "/v1/admin/rooms/one")
            wait_until(lambda: fetch("GET", server.admin_url + "/readyz").status == 503, "unreadiness")
            self.assertEqual(page_of(server), {"results": [], "cursor": 0, "unreadable": 0, "waiting": 1})
            refused = server.admin("PUT", "/v1/admin/rooms/three", {"arena": "pile"})
            self.assertEqual((refused.status, refused.json["error"]), (503, "storage_failed"))

            limit_file_size(server, resource.RLIM_INFINITY)
            wait_until(lambda: fetch("GET", server.admin_url + "/readyz").status == 200, "readiness")
            self.assertEqual([result["room"] for result in page_of(server)["results"]], ["one"])

            limit_file_size(server, 0)
            server.admin("DELETE", "/v1/admin/rooms/two")
            self.assertEqual(server.stop(), 1)


if __name__ == "__main__":
    unittest.main()
