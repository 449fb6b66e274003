"""The files of docker/agones, as data."""

from typing import Any

import yaml

from harness import ROOT

MANIFESTS: dict[str, Any] = {
    document["kind"]: document
    for file in (ROOT / "docker/agones").glob("*.yaml")
    for document in yaml.safe_load_all(file.read_text())
}
FLEET = MANIFESTS["Fleet"]["spec"]
GAME_SERVER = FLEET["template"]["spec"]
POD = GAME_SERVER["template"]["spec"]
(SERVER,) = POD["containers"]
(LOAD_TOOL,) = MANIFESTS["Job"]["spec"]["template"]["spec"]["containers"]
AUTOSCALER = MANIFESTS["FleetAutoscaler"]["spec"]
ALLOCATION = MANIFESTS["GameServerAllocation"]["spec"]

# What docs/scaling.md has the operator set and make.
DRAIN_LABEL = {"kerf-drain": "true"}
SECRETS = {"kerf": {"admin-token": "an-admin-token-for-tests", "seat-key": "a-seat-key-only-for-tests"}}


def variables_of(container: dict[str, Any]) -> dict[str, str]:
    def value(variable: dict[str, Any]) -> str:
        if "value" in variable:
            return str(variable["value"])
        source = variable["valueFrom"]["secretKeyRef"]
        return SECRETS[source["name"]][source["key"]]

    return {variable["name"]: value(variable) for variable in container["env"]}
