"""Finds the programs that scripts/stack_tools.sh fetches, and reads compose.yaml with the real Compose."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, NoReturn

from harness import PATIENCE_SECONDS, ROOT

DOCKER = ROOT / "docker"


def lacking(what: str) -> NoReturn:
    """Skips the test, but not in CI, where a skip would go unseen."""
    raise (AssertionError if os.environ.get("CI") == "true" else unittest.SkipTest)(what)


def tool(name: str) -> str:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return shutil.which(name, path=cache / "kerf-stack/bin") or lacking(
        f"{name} is missing: see scripts/stack_tools.sh"
    )


def compose_config(settings: bytes | None = None) -> Any:
    """What Compose makes of compose.yaml, with these bytes as its .env and never the developer's own."""
    with tempfile.TemporaryDirectory(prefix="kerf-test-") as folder:
        shutil.copy(DOCKER / "compose.yaml", folder)
        if settings is not None:
            Path(folder, ".env").write_bytes(settings)
        read = subprocess.run(
            [tool("docker-compose"), "config", "--format", "json"],
            cwd=folder,
            env={"HOME": folder, "DOCKER_HOST": f"unix://{folder}/no-engine"},
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        if read.returncode != 0 or read.stderr:
            raise AssertionError(f"Compose complains: {read.stderr}")
        return json.loads(read.stdout.replace(str(Path(folder).resolve()), str(DOCKER)))
