"""The server on a machine with awkward names and a congested link, all in a private network."""

import json
import socket
import struct
import subprocess
import tempfile
import threading
import unittest
from contextlib import contextmanager
from pathlib import Path

import private_network
from harness import Bots, Server, address_in, fetch, kerf, run, wait_until

NAME = "play.example.com"
IN_DNS = "198.51.100.7"
scratch = Path()


def setUpModule():
    global scratch
    scratch = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="kerf-test-")))
    private_network.enter({NAME: "127.0.1.1"}, scratch)
    (scratch / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    subprocess.run(["mount", "--no-mtab", "--bind", scratch / "resolv.conf", "/etc/resolv.conf"], check=True)


@contextmanager
def name_server(address):
    """Answers every query with a CNAME and then one A record."""

    def serve():
        while (received := listener.recvfrom(512))[0]:
            query, sender = received
            question = query[12 : query.index(0, 12) + 5]
            alias = struct.pack(">3HIH", 0xC00C, 5, 1, 60, 4) + b"\x01a\xc0\x0c"
            record = b"\x01a" + struct.pack(">3HIH", 0xC00C, 1, 1, 60, 4) + socket.inet_aton(address)
            header = query[:2] + struct.pack(">5H", 0x8180, 1, 2, 0, 0)
            listener.sendto(header + question + alias + record, sender)

    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 53))
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield
        finally:
            listener.sendto(b"", listener.getsockname())
            thread.join()


class PublicName(unittest.TestCase):
    def check(self, name, listen, address, log):
        with Server("--public-address", f"{name}:4000", listen=listen) as server:
            token = fetch("POST", server.url + "/v1/join", {"name": "a"}).json["token"]
            self.assertEqual(address_in(token), f"{address}:4000")
            server.wait_for(log)

    def test_dns_wins_over_a_loopback_address_in_the_hosts_file(self):
        with name_server(IN_DNS):
            self.check(NAME, "0.0.0.0:0", IN_DNS, f"info .*127.0.1.1.*/etc/hosts.*{IN_DNS}:4000, from DNS")

    def test_the_machines_own_address_wins_over_a_name_server_that_reads_that_file(self):
        for address in "10.1.2.3", "203.0.113.7":
            private_network.ip(f"address add {address}/32 dev lo")
            self.addCleanup(private_network.ip, f"address del {address}/32 dev lo")
        with name_server("127.0.1.1"):
            self.check(NAME, "0.0.0.0:0", "203.0.113.7", "warning .*/etc/hosts.*this machine's 203.0.113.7")

    def test_with_nothing_better_the_log_names_the_hosts_file(self):
        self.check(NAME, "0.0.0.0:0", "127.0.1.1", "warning .*/etc/hosts, and other machines cannot reach")

    def test_a_local_trial_stays_local(self):
        with name_server(IN_DNS):
            self.check("LocalHost", "0.0.0.0:0", "127.0.0.1", "only this machine")
            self.check(NAME, "127.0.0.1:0", "127.0.1.1", "warning .*/etc/hosts")

    def test_a_start_without_dns_fails_with_the_reason_and_the_next_one_works(self):
        flags = "--data-dir", scratch / "data", "--public-address", "other.example.com:4000"
        failed = run(kerf(), "serve", *flags)
        self.assertEqual(failed.returncode, 2)
        self.assertRegex(failed.stderr, '--public-address: "other.example.com" .*: Temporary failure')
        with name_server(IN_DNS):
            self.check("other.example.com", "0.0.0.0:0", IN_DNS, "started")


class SendErrors(unittest.TestCase):
    def check(self, listen, dialled):
        def drops():
            return json.loads(run("tc", "-s", "-j", "qdisc", "show", "dev", "lo").stdout)[0]["drops"]

        with Server(listen=listen) as server:
            server.url = f"http://{dialled}:{server.url.rsplit(':', 1)[1]}"
            with Bots(server, "--clients", "1"):
                wait_until(lambda: server.metrics()["kerf_datagrams_sent_total"] > 10, "play")
                self.assertEqual(server.metrics()["kerf_send_errors_total"], 0)
                # A queue of no length drops everything, so the metrics can be read only afterwards.
                before = drops()
                if run("tc", "qdisc", "add", "dev", "lo", "root", "pfifo", "limit", "0").returncode != 0:
                    self.skipTest("this kernel has no pfifo")
                try:
                    wait_until(lambda: drops() > before + 60, "drops")
                finally:
                    run("tc", "qdisc", "del", "dev", "lo", "root")
                self.assertGreater(server.metrics()["kerf_send_errors_total"], 0)

    def test_what_the_device_queue_drops_is_counted(self):
        self.check("127.0.0.1:0", "127.0.0.1")

    def test_it_is_counted_for_both_families_of_an_ipv6_socket(self):
        if "::1" not in run("ip", "address").stdout:
            self.skipTest("this kernel has no IPv6")
        for dialled in "[::1]", "127.0.0.1":
            with self.subTest(dialled):
                self.check("[::]:0", dialled)
