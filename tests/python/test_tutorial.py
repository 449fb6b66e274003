"""Follows docs/tutorial.md, with the commands, edits and files that the page itself gives."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import (
    PATIENCE_SECONDS,
    ROOT,
    Bots,
    Server,
    environment,
    fetch,
    kerf,
    kerf_sim,
    verdict_on,
    wait_until,
)

PAGE = (ROOT / "docs/tutorial.md").read_text()
BLOCK = r"```\w+\n(?P<{}>.*?)\n```"
STEP = re.compile(
    "|".join(
        [
            r"In `(?P<edited>[^`]+)`, change `(?P<old>[^`]+)` to(?: `(?P<new>[^`]+)`|:\n\n"
            + BLOCK.format("lines")
            + ")",
            r"Replace all of `(?P<replaced>[^`]+)` with:\n\n" + BLOCK.format("content"),
            r"```sh\n(?P<commands>.*?)\n```",
            r"```text\n(?P<fault>.*?)\n```",
        ]
    ),
    re.DOTALL,
)


class Tutorial(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(contextlib.chdir(self.home))
        (self.home / "Pictures").mkdir()
        shutil.copy(ROOT / "server/arenas/builtin/watermelon.png", self.home / "Pictures/mine.png")

    def arenas(self):
        return fetch("GET", self.server.url + "/v1/arenas").json

    def save(self, name, text):
        """Waits until the server has taken the file, or refused it."""
        verdicts = re.compile("the arenas (are reloaded|stay as they were)")
        before = len(verdicts.findall(self.server.output()))
        Path(name).write_text(text)
        if not name.endswith(".jsonl"):
            wait_until(lambda: len(verdicts.findall(self.server.output())) > before, f"a reload of {name}")

    def type_in(self, command):
        words = shlex.split(command)
        if words[0] == "cd":
            os.chdir(words[1])
        elif words[:2] == ["kerf", "serve"]:
            self.server = self.enterContext(Server(*words[2:], data_dir=Path("kerf-data").absolute()))
            self.assertIn(f'join "{self.arenas()["arenas"][0]["title"]}"', PAGE)
        elif words[0] == "kerf-sim":
            self.play_against([word.replace("http://127.0.0.1:7777", self.server.url) for word in words[1:]])
        else:
            path = f"{Path(kerf()).parent}:{os.environ['PATH']}"
            done = subprocess.run(
                ["bash", "-e", "-c", command],
                env=environment() | {"HOME": str(self.home), "PATH": path},
                capture_output=True,
                text=True,
                timeout=PATIENCE_SECONDS,
            )
            self.assertEqual((done.returncode, done.stderr), (0, ""), f"{command}\n{done.stdout}")

    def play_against(self, bot_flags):
        """A second bot stands in for the reader."""
        command = [kerf_sim(), *bot_flags]
        with (
            subprocess.Popen(
                command, env=environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as bot,
            contextlib.ExitStack() as stack,
        ):
            stack.callback(bot.kill)
            stack.enter_context(Bots(self.server, "--clients", "1", "--arena", "game"))
            wait_until(lambda: self.server.metrics()["kerf_cuts_total"] >= 2, "two cuts")
            wait_until(self.results, "the round's end")

    def results(self):
        return self.server.admin("GET", "/v1/admin/results").json["results"]

    def test_its_steps_lead_to_a_game_for_two_with_the_readers_picture(self):
        steps = list(STEP.finditer(PAGE))
        self.assertNotIn("```", STEP.sub("", PAGE), "the page has a block that this test does not follow")
        for step in steps:
            if step["edited"]:
                text = Path(step["edited"]).read_text()
                self.assertEqual(text.count(step["old"]), 1, step[0])
                self.save(step["edited"], text.replace(step["old"], step["new"] or step["lines"]))
            elif step["replaced"]:
                self.save(step["replaced"], step["content"] + "\n")
            elif step["fault"]:
                self.assertIn(step["fault"], self.server.output())
                self.assertIn(step["fault"], self.arenas()["faults"][0])
            else:
                for command in step["commands"].splitlines():
                    self.type_in(command)

        self.assertEqual(self.arenas()["faults"], [])
        (arena,) = self.arenas()["arenas"]
        self.assertEqual((arena["players"], len(arena["sprites"])), ({"min": 2, "max": 2}, 1))
        result = self.results()[0]
        self.assertEqual(
            (result["ending"], result["outcome"], len(result["ranking"])), ("finished", "served", 2)
        )
        self.assertEqual(verdict_on(Path(f"kerf-data/replays/{result['match']}.kerf")), "proved")
        for name in re.findall(r"^\| `(\S+)` \|", PAGE, re.MULTILINE):
            self.assertTrue(Path(name).is_file(), name)

    def test_the_readme_quotes_the_rope_game_as_it_is(self):
        (quoted,) = re.findall(r"```lua\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
        self.assertIn(quoted, (ROOT / "server/arenas/builtin/puzzle.lua").read_text())
