"""compose.yaml as Compose reads it, and the alert rules as promtool does."""

import re
import unittest
from ipaddress import ip_address, ip_network
from pathlib import Path

from harness import ROOT, Server, fetch, run, wait_until
from stack import DOCKER, compose_config, tool

EVERYTHING = b"COMPOSE_PROFILES=tls,monitoring,bots\n"


def published(config):
    return {
        (port["host_ip"], int(port["published"]), port["protocol"]): (name, port["target"])
        for name, service in config["services"].items()
        for port in service.get("ports", [])
    }


class ComposeTest(unittest.TestCase):
    def test_each_profile_adds_its_services(self):
        self.assertEqual(set(compose_config()["services"]), {"kerf"})
        for profile, added in {"tls": "caddy", "monitoring": "prometheus grafana", "bots": "bots"}.items():
            services = compose_config(f"COMPOSE_PROFILES={profile}".encode())["services"]
            self.assertEqual(set(services), {"kerf", *added.split()})

    def test_strangers_reach_only_udp_and_caddy_and_nobody_the_admin_port(self):
        self.assertEqual(
            published(compose_config(EVERYTHING)),
            {
                ("0.0.0.0", 7777, "udp"): ("kerf", 7777),
                ("0.0.0.0", 80, "tcp"): ("caddy", 80),
                ("0.0.0.0", 443, "tcp"): ("caddy", 443),
                ("0.0.0.0", 443, "udp"): ("caddy", 443),
                ("127.0.0.1", 7777, "tcp"): ("kerf", 7777),
                ("127.0.0.1", 9090, "tcp"): ("prometheus", 9090),
                ("127.0.0.1", 3000, "tcp"): ("grafana", 3000),
            },
        )

    def test_tokens_name_the_published_port(self):
        for settings, address, port in [
            (None, "127.0.0.1:7777", 7777),
            (b"KERF_DOMAIN=a.example\nKERF_PORT=4000", "a.example:4000", 4000),
            (b"KERF_DOMAIN=a.example\nKERF_PUBLIC_ADDRESS=203.0.113.7:7777", "203.0.113.7:7777", 7777),
        ]:
            config = compose_config(settings)
            self.assertEqual(config["services"]["kerf"]["environment"]["KERF_PUBLIC_ADDRESS"], address)
            self.assertEqual(published(config)["0.0.0.0", port, "udp"], ("kerf", 7777))

    def test_other_settings_reach_the_server_and_another_subnet_keeps_its_trust(self):
        config = compose_config(EVERYTHING + b"KERF_SUBNET=10.9.8\nKERF_EXEMPT=192.0.2.1\nKERF_JOIN=token")
        services, (addresses,) = config["services"], config["networks"]["default"]["ipam"]["config"]
        caddy, bots = (services[name]["networks"]["default"]["ipv4_address"] for name in ("caddy", "bots"))
        settings = services["kerf"]["environment"]
        self.assertEqual(settings["KERF_JOIN"], "token")
        self.assertEqual(settings["KERF_TRUSTED_PROXIES"], f"{caddy},")
        self.assertEqual(settings["KERF_EXEMPT"], f"{bots},192.0.2.1")
        for fixed in map(ip_address, (caddy, bots, addresses["gateway"])):
            self.assertIn(fixed, ip_network("10.9.8.0/24"))
            self.assertNotIn(fixed, ip_network(addresses["ip_range"]))

    def test_the_server_returns_after_a_crash_or_a_reboot_but_not_once_it_is_retired(self):
        server = compose_config()["services"]["kerf"]
        self.assertEqual(
            (server["restart"], server["environment"]["KERF_AFTER_DRAIN"]), ("unless-stopped", "idle")
        )

    def test_every_mounted_file_exists(self):
        services = compose_config(EVERYTHING)["services"].values()
        mounts = [mount for service in services for mount in service.get("volumes", [])]
        sources = [Path(mount["source"]) for mount in mounts if mount["type"] == "bind"]
        self.assertIn(DOCKER / "caddy", sources)
        self.assertEqual([source for source in sources if not source.exists()], [])


class AlertsTest(unittest.TestCase):
    CASES = Path(__file__).with_name("alert_cases.yml")

    def promtool(self, *words):
        checked = run(tool("promtool"), *words)
        self.assertEqual(checked.returncode, 0, checked.stdout + checked.stderr)

    def test_the_configuration_is_valid(self):
        self.promtool("check", "config", "--lint-fatal", DOCKER / "prometheus/prometheus.yml")

    def test_each_fires_on_its_trouble_alone(self):
        self.promtool("test", "rules", self.CASES)

    def test_a_room_that_only_waits_is_not_taken_for_stalled(self):
        with Server() as server:
            self.assertEqual(fetch("POST", server.url + "/v1/rooms", {}).status, 201)
            wait_until(lambda: server.metrics()["kerf_ticks_total"] > 30, "an empty room's ticks")

    def test_each_has_a_case_and_a_line_in_the_manual(self):
        def names_in(path):
            return set(re.findall(r"\bKerf[A-Z]\w+", path.read_text()))

        alerts = names_in(DOCKER / "prometheus/alerts.yml")
        self.assertEqual(names_in(self.CASES), alerts)
        self.assertEqual(names_in(ROOT / "docs/containers.md"), alerts)
