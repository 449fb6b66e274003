"""Holds docker/agones to Agones's documented fields, to each other and to the server's settings.

test_agones.py runs the server with them.
"""

import math
import re
import shutil
import tempfile
import tomllib
import unittest
from pathlib import Path

from agones_manifests import (
    ALLOCATION,
    AUTOSCALER,
    DRAIN_LABEL,
    FLEET,
    GAME_SERVER,
    LOAD_TOOL,
    MANIFESTS,
    POD,
    SECRETS,
    SERVER,
    variables_of,
)
from harness import ROOT, kerf, run

# Of Agones 1.60's reference, the part that a manifest here might use. A set lists the values of a word,
# "*" is any key, and the Pod's template is Kubernetes' own.
LABELS = {"*": str}
SCHEDULING = {"Packed", "Distributed"}
PRIORITIES = [{"type": {"Counter", "List"}, "key": str, "order": {"Ascending", "Descending"}}]
FIELDS = {
    ("agones.dev/v1", "Fleet"): {
        "replicas": int,
        "scheduling": SCHEDULING,
        "strategy": {"type": {"RollingUpdate", "Recreate"}},
        "allocationOverflow": {"labels": LABELS, "annotations": LABELS},
        "priorities": PRIORITIES,
        "template": {
            "metadata": {"labels": LABELS},
            "spec": {
                "ports": [
                    {
                        "name": str,
                        "portPolicy": {"Dynamic", "Static", "Passthrough", "None"},
                        "containerPort": int,
                        "hostPort": int,
                        "protocol": {"UDP", "TCP", "TCPUDP"},
                    }
                ],
                "health": {"initialDelaySeconds": int, "periodSeconds": int, "failureThreshold": int},
                "counters": {"*": {"count": int, "capacity": int}},
                "eviction": {"safe": {"Never", "OnUpgrade", "Always"}},
                "template": dict,
            },
        },
    },
    ("autoscaling.agones.dev/v1", "FleetAutoscaler"): {
        "fleetName": str,
        "policy": {
            "type": {"Counter"},
            "counter": {"key": str, "bufferSize": int, "minCapacity": int, "maxCapacity": int},
        },
        "sync": {"type": {"FixedInterval"}, "fixedInterval": {"seconds": int}},
    },
    ("allocation.agones.dev/v1", "GameServerAllocation"): {
        "scheduling": SCHEDULING,
        "selectors": [
            {
                "gameServerState": {"Ready", "Allocated"},
                "matchLabels": LABELS,
                "matchExpressions": [{"key": str, "operator": {"In", "NotIn"}, "values": [str]}],
                "counters": {
                    "*": {"minCount": int, "maxCount": int, "minAvailable": int, "maxAvailable": int}
                },
            }
        ],
        "priorities": PRIORITIES,
        "counters": {"*": {"action": {"Increment", "Decrement"}, "amount": int, "capacity": int}},
        "metadata": {"labels": LABELS, "annotations": LABELS},
    },
}
SETTINGS = variables_of(SERVER)
PAGE = (ROOT / "docs/scaling.md").read_text()


def port_of(setting):
    return int(SETTINGS[setting].rsplit(":", 1)[1])


class Manifests(unittest.TestCase):
    def check(self, value, form, path):
        if isinstance(form, set):
            self.assertIn(value, form, path)
        elif isinstance(form, list):
            self.assertIsInstance(value, list, path)
            for item in value:
                self.check(item, form[0], path)
        elif isinstance(form, dict):
            for key, item in value.items():
                self.assertTrue(key in form or "*" in form, f"{path}.{key} is no field")
                self.check(item, form.get(key) or form["*"], f"{path}.{key}")
        else:
            self.assertIs(type(value), form, path)

    def test_each_field_is_one_that_agones_documents(self):
        for (version, kind), form in FIELDS.items():
            self.assertEqual(MANIFESTS[kind]["apiVersion"], version)
            self.check(MANIFESTS[kind]["spec"], form, kind)
        for variable in SERVER["env"] + LOAD_TOOL["env"]:
            self.assertIsInstance(variable.get("value", ""), str)

    def test_the_autoscaler_and_the_allocation_name_the_fleet_and_its_counter(self):
        policy = AUTOSCALER["policy"]["counter"]
        self.assertEqual(AUTOSCALER["fleetName"], MANIFESTS["Fleet"]["metadata"]["name"])
        self.assertTrue(0 < policy["bufferSize"] <= policy["minCapacity"] <= policy["maxCapacity"])
        for selector in ALLOCATION["selectors"]:
            self.assertEqual(selector["matchLabels"], FLEET["template"]["metadata"]["labels"])
            self.assertEqual(list(selector["counters"]), [policy["key"]])
        self.assertEqual([*ALLOCATION["counters"], ALLOCATION["priorities"][0]["key"]], [policy["key"]] * 2)
        self.assertIn(policy["key"], GAME_SERVER["counters"])

    def test_the_buffer_follows_the_sizing_rule(self):
        comment = (ROOT / "docker/agones/autoscaler.yaml").read_text()
        rate, seconds = map(
            int, re.search(r"for (\d+) new rooms a second, and (\d+) seconds", comment).groups()
        )
        capacity = GAME_SERVER["counters"]["rooms"]["capacity"]
        buffer = AUTOSCALER["policy"]["counter"]["bufferSize"]
        self.assertGreaterEqual(rate, 4)
        self.assertGreater(seconds, AUTOSCALER["sync"]["fixedInterval"]["seconds"])
        self.assertGreaterEqual(buffer, capacity * math.ceil(rate / 2) + rate * seconds)
        self.assertIn(f"| {rate} | {seconds} | {buffer} |", PAGE)
        self.assertIn(f".status.allocatedReplicas >= {math.ceil(buffer / capacity)}'", PAGE)

    def test_agones_labels_no_server_and_allocates_none_that_drains(self):
        self.assertNotIn("allocationOverflow", FLEET)
        ((label, value),) = DRAIN_LABEL.items()
        for selector in ALLOCATION["selectors"]:
            self.assertNotIn("agones.dev/fleet", selector["matchLabels"])
            self.assertEqual(
                selector["matchExpressions"], [{"key": label, "operator": "NotIn", "values": [value]}]
            )

    def test_an_update_drains_the_old_fleet_only_once_a_new_one_is_ready(self):
        steps = re.search(r"## Updating\n.*?```sh\n(.*?)```", PAGE, re.S)[1]
        for kind in "Fleet", "FleetAutoscaler":
            self.assertIn(f"old={MANIFESTS[kind]['metadata']['name']} ", steps)
        ((label, value),) = DRAIN_LABEL.items()
        in_order = [
            "kubectl create -f fleet.yaml -f autoscaler.yaml",
            'until kubectl get fleet "$new"',
            'kubectl delete fleetautoscaler "$old"',
            'kubectl scale fleet "$old" --replicas=0',
            f'kubectl label gameservers -l "agones.dev/fleet=$old" {label}={value}',
            'until left=$(kubectl get gameservers -l "agones.dev/fleet=$old"',
            'kubectl delete fleet "$old"',
        ]
        self.assertRegex(steps, "(?s)" + ".*".join(map(re.escape, in_order)))

    def test_an_update_renames_the_fleet_and_its_autoscaler_and_nothing_else(self):
        rename = re.search(r"^sed .*", PAGE, re.M)[0]
        old = MANIFESTS["Fleet"]["metadata"]["name"]
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(ROOT / "docker/agones", folder, dirs_exist_ok=True)
            # The release's Fleet is called "kerf", as are its container, its labels and its namespace.
            run("sh", "-ec", f'cd "$0"; old={old} new=kerf; {rename}; old=kerf new=next; {rename}', folder)
            for name in "fleet.yaml", "autoscaler.yaml":
                shipped = (ROOT / "docker/agones" / name).read_text()
                self.assertEqual(Path(folder, name).read_text(), shipped.replace(f": {old}\n", ": next\n"))

    def test_every_variable_is_a_setting(self):
        flags = re.findall(r"^  --([a-z-]+)", run(kerf(), *SERVER["args"], "--help").stdout, re.M)
        self.assertLessEqual(set(SETTINGS), {"KERF_" + flag.upper().replace("-", "_") for flag in flags})

    def test_only_the_game_port_is_public(self):
        game, admin = port_of("KERF_LISTEN"), port_of("KERF_ADMIN_LISTEN")
        ports = [(port["containerPort"], port["protocol"]) for port in GAME_SERVER["ports"]]
        self.assertEqual(ports, [(game, "TCPUDP")])
        policy, service = MANIFESTS["NetworkPolicy"]["spec"], MANIFESTS["Service"]["spec"]
        anyone, backends = policy["ingress"]
        self.assertEqual([port["port"] for port in anyone["ports"]], [game, game])
        self.assertEqual([port["port"] for port in backends["ports"] + service["ports"]], [admin, admin])
        for selector in policy["podSelector"]["matchLabels"], service["selector"]:
            self.assertEqual(selector, GAME_SERVER["template"]["metadata"]["labels"])

        job = variables_of(LOAD_TOOL)
        self.assertEqual((int(job["GAME_PORT"]), int(job["ADMIN_PORT"])), (game, admin))
        self.assertEqual(job["SERVERS"], MANIFESTS["Service"]["metadata"]["name"])
        labels = MANIFESTS["Job"]["spec"]["template"]["metadata"]["labels"]
        self.assertEqual(backends["from"], [{"podSelector": {"matchLabels": labels}}])

    def test_the_grace_period_outlasts_a_round_and_the_wait_for_its_result(self):
        drain, collect = int(SETTINGS["KERF_DRAIN_SECONDS"]), int(SETTINGS["KERF_COLLECT_SECONDS"])
        frenzy = tomllib.loads((ROOT / "server/arenas/builtin/frenzy.toml").read_text())
        self.assertGreater(drain, frenzy["seconds"])
        self.assertGreaterEqual(POD["terminationGracePeriodSeconds"], drain + collect + 10)

    def test_the_data_folder_is_a_volume_that_holds_the_replays(self):
        ((mount,), (volume,)) = SERVER["volumeMounts"], POD["volumes"]
        self.assertEqual((mount["mountPath"], mount["name"]), (SETTINGS["KERF_DATA_DIR"], volume["name"]))
        megabytes = int(volume["emptyDir"]["sizeLimit"].removesuffix("Gi")) * 1024
        self.assertGreater(megabytes, int(SETTINGS["KERF_REPLAY_MEGABYTES"]))

    def test_the_page_makes_the_secret(self):
        for name, keys in SECRETS.items():
            self.assertIn(f"create secret generic {name} ", PAGE)
            for key in keys:
                self.assertIn(f"--from-literal={key}=", PAGE)
