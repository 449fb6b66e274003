"""Holds kerf.d.lua and docs/scripts.md to what a script really gets."""

import json
import re
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

from harness import ROOT, kerf, run

MANUAL = (ROOT / "docs/scripts.md").read_text()
DEFINITIONS = (ROOT / "server/game/script/kerf.d.lua").read_text()
CLASSES = {
    name: dict(re.findall(r"^---@field (\w+) (\S+)", fields, re.MULTILINE))
    for name, fields in re.findall(r"^---@class (\w+)\n((?:---@field .*\n)*)", DEFINITIONS, re.MULTILINE)
}
# What Lua 5.4's manual lists as its globals.
PLAIN_LUA = """_G _VERSION assert collectgarbage dofile error getmetatable ipairs load loadfile next pairs
pcall print rawequal rawget rawlen rawset require select setmetatable tonumber tostring type warn xpcall
coroutine debug io math os package string table utf8"""

ARENA = """
script = "rules.lua"
sides = ["floor"]
shape = [{ name = "crate", box = [1, 1] }, { name = "bomb", circle = 0.3, bomb = { radius = 0.1 } }]
place = [
  { name = "hung", shape = "crate", at = [-3, 5] },
  { name = "low", shape = "crate", at = [3, 0.6] },
  { name = "high", shape = "crate", at = [3, 2] },
  { name = "bomb", shape = "bomb", at = [6, 0.3] },
  { name = "heavy", shape = "crate", at = [-6, 5] },
  { name = "lost", shape = "crate", at = [7, 8], velocity = [60, 0] },
]
rope = [{ from = [-3, 8], to = "hung" }, { from = [-6, 8], to = "heavy", break_force = 1 }]
zone = [{ name = "gate", box = [2, 0.2], at = [-3, 3] }]
"""
STEPS = [
    {"join": "Ada"},
    {"press": "go"},
    {"send": [1]},
    {"stroke": [[-4, 7], [-2, 7]]},
    {"run": 2},
    {"stroke": [[-3, -1], [-3, 2]]},
    {"stroke": [[5, 0.3], [7, 0.3]]},
    {"leave": 1},
    {"run": 60},
]
# It prints JSON and a semicolon for each call: a name, and the types of all that the values hold.
DESCRIBE = """
local function described(value)
  if type(value) ~= "table" then return '"' .. (math.type(value) or type(value)) .. '"' end
  local items = {}
  for key, item in pairs(value) do items[#items + 1] = '"' .. key .. '":' .. described(item) end
  return "{" .. table.concat(items, ",") .. "}"
end
local function describe(name, ...)
  local line = '["' .. name .. '",' .. described { ... } .. "];"
  if state[line] then return end
  state[line] = true
  for at = 1, #line, 500 do print(line:sub(at, at + 499)) end -- A longer line would be cut short.
end
"""
FURTHER = {
    "on_start": """
      game.button("go", "Go")
      game.after(1, "timer")
      local a, b = game.named("low")[1], game.named("high")[1]
      local weld = game.add_joint { kind = "weld", a = a, b = b }
      describe("game.joints", game.joints())
      game.remove_joint(weld)
      describe("arena", arena)
      describe("game.cast_ray", game.cast_ray({ 3, 8 }, { 3, 0 }))
      describe("game.outline", game.outline(a))""",
    "on_join": """
      game.set_owner(game.named("hung")[1], ...)
      describe("game.player", game.player(...))""",
    "choose_team": "return 0",
}


def callbacks():
    source = (ROOT / "server/game/script/script_mode.cpp").read_text()
    return set(re.findall(r'"(\w+)"', re.search(r"kCallbacks = (.*?);", source, re.DOTALL)[1]))


def defined_functions():
    """By name: the names of its parameters, their types, and the types that it returns."""
    return {
        name: (
            re.findall(r"\w+", names),
            re.findall(r"@param \w+ (\S+)", notes),
            re.findall(r"@return (\S+)", notes),
        )
        for notes, name, names in re.findall(
            r"((?:^---.*\n)*)^function ([\w.]+)\((.*)\) end", DEFINITIONS, re.MULTILINE
        )
    }


def documented_functions():
    """Those in the first column of a table, by name, with their parameters; None for a table of options."""
    cells = " ".join(re.findall(r"^\| (`.*?) \|", MANUAL, re.MULTILINE))
    return {
        name: re.findall(r"\w+", names) if bracket == "(" else None
        for name, bracket, names in re.findall(r"`([\w.]+)([({])(.*?)[)}]`", cells)
    }


class ScriptInterface(unittest.TestCase):
    def play(self, script, steps=(), arena=ARENA):
        """Gives the lines that the steps print, and those that the script does."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "arena.toml").write_text(arena)
            (folder / "rules.lua").write_text(script)
            (folder / "steps").write_text("\n".join(map(json.dumps, steps or [{"run": 0}])))
            done = run(kerf(), "playtest", folder / "arena.toml", folder / "steps")
        self.assertEqual(done.returncode, 0, done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()], done.stderr.splitlines()

    def keys_of(self, table):
        _, lines = self.play(f"function on_start() for key in pairs({table}) do print(key) end end")
        return set(lines)

    def test_both_have_every_call_and_callback_and_no_other(self):
        real = {f"game.{name}" for name in self.keys_of("game")} | callbacks()
        self.assertEqual(set(defined_functions()), real)
        self.assertEqual(set(documented_functions()), real)

    def test_they_agree_on_the_parameters(self):
        defined = defined_functions()
        for name, names in documented_functions().items():
            self.assertEqual(len(defined[name][0]), len(defined[name][1]), name)
            if names is not None:
                self.assertEqual(names, defined[name][0], name)

    def test_both_have_the_globals(self):
        real = self.keys_of("_G") - {"on_start", *PLAIN_LUA.split()}
        self.assertEqual(set(re.findall(r"^(\w+) = ", DEFINITIONS, re.MULTILINE)), real)
        section = MANUAL.partition("## What a script has")[2].partition("\n## ")[0]
        self.assertEqual(set(re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)), real)

    def test_the_libraries_are_as_the_manual_says(self):
        paragraph = MANUAL.partition("**The libraries**")[2].partition("\n\n")[0]
        present, absent = (re.findall(r"`([\w.]+)`", part) for part in paragraph.split("There is no"))
        real = self.keys_of("_G") | {f"{name}.{key}" for name in present for key in self.keys_of(name)}
        self.assertEqual([name for name in present if name not in real], [])
        self.assertTrue(absent)
        self.assertEqual([name for name in absent if name in real], [])

    def assert_is(self, found, declared, where):
        declared = declared.removesuffix("?")
        if declared.endswith("[]"):
            for item in found.values():
                self.assert_is(item, declared[:-2], where)
        elif declared in CLASSES:
            fields = CLASSES[declared]
            self.assertLessEqual(
                {name for name, kind in fields.items() if not kind.endswith("?")}, set(found), where
            )
            self.assertLessEqual(set(found), set(fields), where)
            self.seen[declared] |= set(found)
            for name, item in found.items():
                self.assert_is(item, fields[name], f"{where}.{name}")
        elif declared != "Data":
            kinds = {"Player": ["integer"], "Colour": ["string"], "number": ["integer", "float"]}
            self.assertIn(
                found, ["string"] if declared.startswith('"') else kinds.get(declared, [declared]), where
            )

    def test_what_a_script_is_given_has_the_defined_fields_and_types(self):
        script = DESCRIBE + "".join(
            f'function {name}(...) describe("{name}", ...) {FURTHER.get(name, "")} end\n'
            for name in callbacks()
        )
        declared = {"arena": ["Arena"]} | {
            name: returns if name.startswith("game.") else types
            for name, (_, types, returns) in defined_functions().items()
        }
        self.seen, given = defaultdict(set), defaultdict(set)
        for line in "".join(self.play(script, STEPS)[1]).split(";")[:-1]:
            name, values = json.loads(line)
            given[name] |= set(values)
            for position, value in values.items():
                self.assert_is(value, declared[name][int(position) - 1], name)
        self.assertEqual(
            {name: len(given[name]) for name in given if name in callbacks()},
            {name: len(declared[name]) for name in callbacks()},
        )
        self.assertEqual(
            self.seen, {name: set(fields) for name, fields in CLASSES.items() if not name.endswith("Options")}
        )

    def test_the_options_have_the_defined_keys(self):
        sources = "".join(path.read_text() for path in (ROOT / "server/game/script").glob("*.cpp"))
        lists = re.findall(r"\.allow_keys\(\s*\{(.*?)\}\)", sources, re.DOTALL)
        self.assertCountEqual(
            [sorted(fields) for name, fields in CLASSES.items() if name.endswith("Options")],
            [sorted(re.findall(r'"(\w+)"', keys)) for keys in lists],
        )

    def test_the_manuals_example_plays(self):
        arena, script = (re.search(rf"```{kind}\n(.*?)```", MANUAL, re.DOTALL)[1] for kind in ("toml", "lua"))
        strokes = [{"stroke": [[x, -1], [x, 6]]} for x in (-1, 0, 1)]
        lines, printed = self.play(script, [{"join": "Ada"}, *strokes, {"show": True}], arena)
        shown = lines[-1]
        self.assertEqual((shown["finished"], shown["outcome"], shown["data"]), (True, "done", {"pieces": 4}))
        self.assertEqual((shown["scores"], printed), ([{"player": 1, "points": 3}], []))
