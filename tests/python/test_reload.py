"""Scripted arenas on a real server: reloading them, a backend's data, and a script's errors."""

import base64
import shutil
import signal
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from kerf.wire.Body import Body
from kerf.wire.Choice import ChoiceT
from kerf.wire.Encoding import Encoding
from kerf.wire.Phase import Phase
from kerf.wire.Press import PressT

from game import Client
from harness import ROOT, Server, fetch, kerf, run, verdict_on, wait_until
from netcode import Connection

PICTURES = ROOT / "server/arenas/builtin"
FURTHER_WELCOMES = 2
ARENA = """
title = "First"
script = "{name}.lua"
seconds = 3600
lobby_seconds = 0
countdown_seconds = 0
results_seconds = 0
shape = [{{ name = "fruit", sprite = "{name}.png", width = 2 }}]
place = [{{ shape = "fruit", at = [0, 2] }}]
"""
SCRIPT = """\
local words = require "lib.{name}"
function on_start()
  game.text("word", words.word)
  game.button("finish", "Finish")
  game.button("fail", "Fail")
end
local function stumble()
  return state.missing.field
end
function on_press(player, key)
  if key == "fail" then stumble() end
  print("pressed by", game.player(player).name)
  local data = {{ room = game.room_data(), player = game.player(player).data }}
  game.finish {{ outcome = words.word, data = data }}
end
"""


class Player(Client):
    """The example client, which also keeps its prompts and counts its welcomes."""

    def __init__(self, connection):
        super().__init__(connection)
        self.prompts = {}
        self.welcomes = self.round = 0
        self.sprite = None

    def take_message(self, message):
        body = message.body
        if message.bodyType == Body.Hello:
            choice = ChoiceT()
            choice.version, choice.encoding, choice.features = 1, Encoding.Plain, FURTHER_WELCOMES
            self.channel.send(Body.Choice, choice)
            return
        super().take_message(message)
        if message.bodyType == Body.Welcome:
            self.welcomes += 1
            self.sprite = body.scenery.models[0].sprite
        elif message.bodyType == Body.Reset:
            self.prompts = {}
        elif message.bodyType == Body.Round:
            self.round = body.number
        elif message.bodyType == Body.Prompts:
            self.prompts.update((prompt.key.decode(), prompt.text.decode()) for prompt in body.set or [])

    def poll(self):
        """Sends a packet, and takes those that have come."""
        if self.goodbye is None:
            self.connection.send(self.channel.write())
        while self.goodbye is None and (payload := self.connection.receive(0.002)):
            if packet := self.channel.read(payload):
                self.take_packet(packet)

    def plays(self, word):
        return self.phase == Phase.Play and self.prompts.get("word") == word

    def press(self, key):
        press = PressT()
        press.key = key
        self.channel.send(Body.Press, press)


class ScriptedArenas(unittest.TestCase):
    """Has a folder with the arenas `one` and `two`, which share no file."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.players = []
        (self.folder / "lib").mkdir()
        for name in "one", "two":
            (self.folder / f"{name}.toml").write_text(ARENA.format(name=name))
            (self.folder / f"{name}.lua").write_text(SCRIPT.format(name=name))
            (self.folder / f"lib/{name}.lua").write_text('return { word = "old" }')
            shutil.copy(PICTURES / "watermelon.png", self.folder / f"{name}.png")

    def serve(self, *flags):
        self.server = self.enterContext(Server("--arenas", str(self.folder), *flags))

    def edit(self, name, old, new):
        path = self.folder / name
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new))

    def until(self, condition, what):
        """Keeps every player connected meanwhile."""

        def holds():
            for player in self.players:
                player.poll()
            return condition()

        wait_until(holds, what)

    def connect(self, ticket, word="old"):
        player = Player(self.enterContext(closing(Connection(base64.b64decode(ticket["token"])))))
        player.room = ticket["room"]
        self.players.append(player)
        self.until(lambda: player.plays(word), "play")
        return player

    def join(self, arena, word="old"):
        return self.connect(
            fetch("POST", self.server.url + "/v1/join", {"name": "Ada", "arena": arena}).json, word
        )

    def join_managed(self, room, terms, token=None):
        self.assertEqual(
            self.server.admin("PUT", f"/v1/admin/rooms/{room}", {"arena": "one"} | terms).status, 201
        )
        request = {"account": "u1", "name": "Ada"} | (token or {})
        return self.connect(self.server.admin("POST", f"/v1/admin/rooms/{room}/tokens", request).json)

    def listing(self):
        return fetch("GET", self.server.url + "/v1/arenas").json

    def titles(self):
        return {arena["name"]: arena["title"] for arena in self.listing()["arenas"]}

    def result_in(self, room):
        def results():
            return [
                each
                for each in self.server.admin("GET", "/v1/admin/results").json["results"]
                if each["room"] == room
            ]

        self.until(results, "a result")
        return results()[0]

    def assert_proved(self, result):
        replay = self.server.data_dir / f"replays/{result['match']}.kerf"
        self.until(lambda: verdict_on(replay) != "unfinished", "the replay's end")
        self.assertEqual(verdict_on(replay), "proved")

    def assert_still_in_its_first_round(self, player):
        """It ends the round itself, so a restart that was still on its way would show."""
        self.assertEqual((player.welcomes, player.round), (1, 1))
        player.press("finish")
        result = self.result_in(player.room)
        self.assertEqual((result["round"], result["ending"], result["outcome"]), (1, "finished", "old"))


class Watch(ScriptedArenas):
    def setUp(self):
        super().setUp()
        self.serve("--watch", "--builtin-arenas", "off")

    def test_a_save_restarts_the_rooms_of_that_arena_and_no_others(self):
        player, bystander = self.join("one"), self.join("two")
        self.assertTrue(self.listing()["watch"])
        self.edit("one.toml", "First", "Second")
        self.until(lambda: player.round == 2 and player.plays("old"), "a new round")
        self.assertEqual(self.titles(), {"one": "Second", "two": "First"})
        self.assertEqual((player.welcomes, player.desyncs), (2, 0))
        result = self.result_in(player.room)
        self.assertEqual((result["ending"], result["message"]), ("closed", "the arena was reloaded"))
        self.assert_proved(result)
        self.assert_still_in_its_first_round(bystander)

    def test_a_script_a_required_file_and_a_picture_count_too(self):
        player = self.join("one")
        self.edit("lib/one.lua", "old", "new")
        self.until(lambda: player.plays("new"), "the required file")
        self.edit("one.lua", '"word", words.word', '"word", words.word:upper()')
        self.until(lambda: player.plays("NEW"), "the script")
        melon = player.sprite
        shutil.copy(PICTURES / "bomb.png", self.folder / "one.png")
        self.until(lambda: player.sprite != melon, "the picture")
        self.assertEqual(
            fetch("GET", f"{self.server.url}/v1/sprites/{player.sprite.decode()}.png").status, 200
        )

    def test_a_mistake_is_shown_until_it_is_mended_and_the_last_good_version_plays_on(self):
        player = self.join("one")
        for name, good, bad, fault in (
            ("one.lua", "words.word)", "words.word))", r"one\.lua:3: "),
            ("one.lua", "words.word)", "words.a.b)", r"one\.lua:3: attempt to index a nil value"),
            ("lib/one.lua", "return", "retrun", r"lib/one\.lua:1: "),
            ("one.toml", "title", "titel", r'one\.toml:2: .*the nearest known one is "title"'),
        ):
            self.edit(name, good, bad)
            self.until(lambda: self.listing()["faults"], f"the fault of {bad}")
            self.assertRegex(self.listing()["faults"][0], fault)
            self.server.wait_for(f"error .*{fault}.*the arenas stay as they were")
            self.assertEqual(self.titles(), {"one": "First", "two": "First"})
            self.edit(name, bad, good)
            self.until(lambda: not self.listing()["faults"], "the fault to clear")
        self.assert_still_in_its_first_round(player)

    def test_arenas_come_and_go_with_their_files(self):
        (self.folder / "two.toml").rename(self.folder / "three.toml")
        self.until(lambda: set(self.titles()) == {"one", "three"}, "the new name")
        self.join("three")


class Production(ScriptedArenas):
    def check_rooms_change_at_their_next_round(self, reload):
        self.serve()
        players = self.join("one"), self.join_managed("cup", {"rounds": 0})
        self.edit("lib/one.lua", "old", "new")
        reload()
        self.until(lambda: "the arenas are reloaded; changed: one\n" in self.server.output(), "the reload")
        for player in players:
            self.assert_still_in_its_first_round(player)
        self.until(lambda: all(player.plays("new") for player in players), "the next rounds")

    def test_sighup_changes_rooms_at_their_next_round(self):
        self.check_rooms_change_at_their_next_round(lambda: self.server.process.send_signal(signal.SIGHUP))

    def test_the_admin_route_does_the_same(self):
        self.check_rooms_change_at_their_next_round(
            lambda: self.assertEqual(
                self.server.admin("POST", "/v1/admin/arenas/reload").json, {"changed": ["one"]}
            )
        )

    def test_one_bad_arena_keeps_all_as_they_were(self):
        self.serve()
        self.edit("one.toml", "First", "Second")
        self.edit("two.lua", "function on_start", "functoin on_start")
        self.server.process.send_signal(signal.SIGHUP)
        self.server.wait_for(r"error .*two\.lua:2: .*the arenas stay as they were")
        answer = self.server.admin("POST", "/v1/admin/arenas/reload")
        self.assertEqual((answer.status, answer.json["error"]), (422, "bad_arena"))
        self.assertIn("two.lua:2: ", answer.json["message"])
        self.assertEqual(self.titles()["one"], "First")
        self.assertEqual((self.listing()["watch"], self.listing()["faults"]), (False, []))
        self.join("two")

        self.edit("two.lua", "functoin", "function")
        self.assertEqual(self.server.admin("POST", "/v1/admin/arenas/reload").json, {"changed": ["one"]})
        self.assertEqual(self.titles()["one"], "Second")

    def test_the_built_in_arenas_and_unlisted_ones_can_be_left_out_of_the_lobby(self):
        self.edit("one.toml", "title", "listed = false\ntitle")
        self.serve("--builtin-arenas", "off")
        self.assertEqual(list(self.titles()), ["two"])
        self.assertEqual(fetch("POST", self.server.url + "/v1/rooms", {"arena": "frenzy"}).status, 404)
        self.assertEqual(fetch("POST", self.server.url + "/v1/rooms", {}).json["arena"], "two")
        self.join("one")

    def test_watching_and_leaving_out_the_built_in_arenas_need_a_folder(self):
        places = (
            "--listen",
            "127.0.0.1:0",
            "--admin-listen",
            "127.0.0.1:0",
            "--data-dir",
            self.folder / "data",
        )
        for flags, cause in (
            (["--watch"], "need --arenas DIR"),
            (["--builtin-arenas", "off"], "need --arenas DIR"),
            (["--builtin-arenas", "off", "--arenas", self.folder / "lib"], "there is no arena"),
        ):
            done = run(kerf(), "serve", *places, *flags)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(cause, done.stderr)


class Scripts(ScriptedArenas):
    def test_a_backends_data_reaches_the_script_and_its_result_is_proved(self):
        self.serve()
        terms = {"data": {"stake": [1, 2.5, "é"]}, "roster": [{"account": "u1", "data": {"level": 3}}]}
        for room, token, level in ("roster", {}, 3), ("token", {"data": {"level": 4}}, 4):
            self.join_managed(room, terms, token).press("finish")
            result = self.result_in(room)
            self.assertEqual(result["data"], {"room": terms["data"], "player": {"level": level}})
            self.assertEqual((result["mode"], result["outcome"]), ("lua5.4", "old"))
            self.assert_proved(result)
        self.server.wait_for(r"one says: pressed by\s+Ada")

    def test_an_error_has_its_file_line_and_traceback_and_ends_only_its_own_room(self):
        self.serve()
        player, bystander = self.join_managed("doomed", {}), self.join("one")
        player.press("fail")
        self.until(lambda: player.goodbye is not None, "the goodbye")
        result = self.result_in("doomed")
        self.assertEqual((result["ending"], result["outcome"]), ("error", None))
        error = r"(?s)one\.lua:8: attempt to index a nil value.*stumble.*one\.lua:11:"
        self.assertRegex(result["message"], error)
        self.server.wait_for(error)
        self.assertEqual(self.server.metrics()["kerf_room_failures_total"], 1)
        self.assert_still_in_its_first_round(bystander)
