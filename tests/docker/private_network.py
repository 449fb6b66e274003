"""Moves this process to a network of its own, where every port is free and nothing outside can be reached."""

import ctypes
import os
import subprocess
from pathlib import Path

from stack import lacking

CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWNET = 0x20000, 0x10000000, 0x40000000


def ip(command: str) -> None:
    subprocess.run(["ip", *command.split()], check=True)


def enter(hosts: dict[str, str], scratch: Path) -> None:
    """`hosts` maps names to addresses. Each becomes one of loopback's, here and for all child processes."""
    user, group = os.getuid(), os.getgid()
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET) != 0:
        lacking(f"this system allows no user namespace: {os.strerror(ctypes.get_errno())}")
    try:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"0 {user} 1")
        Path("/proc/self/gid_map").write_text(f"0 {group} 1")
        ip("link set lo up")
    except (OSError, subprocess.CalledProcessError) as error:
        lacking(f"this system gives no rights in a user namespace: {error}")
    for address in hosts.values():
        ip(f"address add {address}/32 dev lo")
    names = {"localhost": "127.0.0.1"} | hosts
    (scratch / "hosts").write_text("".join(f"{address} {name}\n" for name, address in names.items()))
    subprocess.run(["mount", "--no-mtab", "--bind", scratch / "hosts", "/etc/hosts"], check=True)
