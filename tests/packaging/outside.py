"""What a user does with kerf from outside its tree: installs it, and builds projects against it."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from harness import ROOT, environment

BUILD = Path(os.environ["KERF_TEST_BUILD"])
CMAKE = os.environ["KERF_TEST_CMAKE"]
CXX = os.environ["KERF_TEST_CXX"]
PIECES = "7 m2: 6 triangles to draw, 3 convex parts to collide\n5 m2: "  # How examples/cut starts.
BUILD_SECONDS = 500  # Only a failing test waits this long.


def succeed(*command: str | Path, variables: dict[str, str] | None = None) -> str:
    """Runs a program, and gives all that it printed. Fails the test unless its status is 0."""
    done = subprocess.run(
        command,
        env=environment() | (variables or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=BUILD_SECONDS,
    )
    if done.returncode != 0:
        raise AssertionError(f"{' '.join(map(str, command))} gave {done.returncode}:\n{done.stdout}")
    return done.stdout


def install(component: str, prefix: Path) -> Path:
    """Installs elsewhere and then moves it all, so that no test passes on a path that was written down."""
    first = prefix.with_name("before-the-move")
    succeed(CMAKE, "--install", BUILD, "--component", component, "--prefix", first)
    return first.rename(prefix)


def files_in(folder: Path) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


class Project:
    """A CMake project in `folder`, of these lines and then copies of these folders of `tree`/examples."""

    def __init__(self, folder: Path, lines: str, *examples: str, tree: Path = ROOT) -> None:
        self.source = folder / "game"
        self.build = folder / "build"
        self.source.mkdir(parents=True)
        for name in examples:
            shutil.copytree(tree / "examples" / name, self.source / name)
            lines += f"\nadd_subdirectory({name})"
        head = "cmake_minimum_required(VERSION 3.25)\nproject(game LANGUAGES CXX)\n"
        (self.source / "CMakeLists.txt").write_text(f"{head}{lines}\n")
        # With paths taken from the folder above, the next run finds this one's objects in the cache.
        self.variables = {"CCACHE_BASEDIR": str(folder.parent), "CCACHE_NOHASHDIR": "1", "CXX": CXX}
        if shutil.which("ccache"):
            self.variables["CMAKE_CXX_COMPILER_LAUNCHER"] = "ccache"

    def hide_packages(self, *, but_sodium: bool) -> None:
        """As on a machine without the server's libraries."""
        modules = self.source / "pkgconfig"
        modules.mkdir()
        if but_sodium:
            shutil.copy(succeed("pkg-config", "--path", "libsodium").strip(), modules)
        self.variables |= {"PKG_CONFIG_LIBDIR": str(modules), "PKG_CONFIG_PATH": ""}
        hidden = ["box2d", "CLI11", "PNG", "spdlog"] + ([] if but_sodium else ["Boost", "nlohmann_json"])
        lists = self.source / "CMakeLists.txt"
        switches = "".join(f"set(CMAKE_DISABLE_FIND_PACKAGE_{name} ON)\n" for name in hidden)
        lists.write_text(switches + lists.read_text())

    def configure(self, *flags: str) -> str:
        places: list[str | Path] = ["-S", self.source, "-B", self.build]
        commands = "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        return succeed(CMAKE, *places, "-G", "Ninja", commands, *flags, variables=self.variables)

    def make(self) -> None:
        succeed(CMAKE, "--build", self.build, "--parallel", "1", variables=self.variables)

    def command_for(self, source: str) -> list[str]:
        """What compiles the one file whose path ends like this, from the build folder."""
        entries = json.loads((self.build / "compile_commands.json").read_text())
        (command,) = (entry["command"] for entry in entries if entry["file"].endswith(source))
        return shlex.split(command)
