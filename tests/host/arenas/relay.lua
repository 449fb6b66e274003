-- Players take turns of a second. It uses a little of everything that a checkpoint must keep.

local function pass_turn()
  local players = game.players()
  state.turn = state.turn + 1
  for i, player in ipairs(players) do
    game.allow_strokes(player, i == state.turn % #players + 1)
  end
  game.countdown("turn", 1, "Turn " .. state.turn)
  game.after(1, "turn")
end

function on_start()
  state = { turn = 0, cuts = {}, level = (game.handed_on().level or 0) + 1 }
  game.text("level", "Level " .. state.level)
  game.button("end", "End it")
  pass_turn()
end

function on_join(player)
  game.message("secret", { name = game.player(player).name, data = game.player(player).data }, player)
end

function on_timer()
  if #game.fragments() < 8 then game.spawn { shape = "plank", at = { math.random(-3, 3), 7 }, needs_room = true } end
  pass_turn()
end

function on_cut(player, cut)
  state.cuts[player] = (state.cuts[player] or 0) + 1
  game.award(player, math.random(3), cut.at)
  game.text("mine", state.cuts[player] .. " cuts", player)
end

function on_press()
  assert(not game.room_data().is_brittle, "it broke")
  game.finish()
end

function on_finish()
  game.finish {
    outcome = "passed",
    data = { level = state.level, cuts = state.cuts, room = game.room_data() },
    next = game.room_data().next or rules.next,
    hand_on = { level = state.level },
  }
end
