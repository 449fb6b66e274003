-- Two players take turns to cut the same dish into equal shares. The fairer cutter wins.

local MIDDLE = { x = 0, y = arena.size.y / 2 }
local TOP = { x = 0, y = arena.size.y - 1.3 }

local function cutter()
  return state.players[(state.turn - 1) % 2 + 1]
end

-- A course is two turns, one for each player.
local function course()
  return (state.turn + 1) // 2
end

local function allow_only(chosen)
  for _, player in ipairs(game.players()) do game.allow_strokes(player, player == chosen) end
end

local function start_turn()
  state.turn, state.cutting = state.turn + 1, true
  for _, piece in ipairs(game.fragments()) do game.remove(piece) end
  for index = 1, state.labels do game.label("share " .. index, nil) end

  local dish = game.spawn { shape = state.menu[course()], name = "dish", at = MIDDLE, angle = math.random(-180, 180) }
  state.whole = game.find(dish).area
  local shares = rules.shares[course()]
  local name = game.player(cutter()).name
  local seconds = rules.seconds_a_share * shares
  game.text("task", ("Dish %d of %d: cut %d equal shares"):format(course(), #rules.shares, shares))
  game.label("notice", name .. " is cutting", TOP)
  game.label("notice", ("Your turn: cut %d equal shares"):format(shares), TOP, cutter())
  game.countdown("clock", seconds, name)
  game.after(seconds, "clock")
  allow_only(cutter())
  game.sound("turn", cutter())
end

-- A fair smallest share earns 100 points, and one of half that size earns none.
local function end_turn()
  local shares = rules.shares[course()]
  local smallest = game.named("dish")[shares]
  local fairness = smallest and smallest.area * shares / state.whole or 0
  local points = math.max(0, math.floor(200 * fairness - 100 + 0.5))
  local verdict = not smallest and "Too slow!"
    or points >= 98 and "Perfect!"
    or points >= 90 and "Very fair"
    or points >= 70 and "Not bad"
    or "Uneven"
  game.award(cutter(), points, { 0, 1.2 })
  game.label("notice", verdict, TOP)
  game.text("notice", nil, cutter())
  game.sound(points >= 70 and "fair" or "unfair")

  state.cutting = false
  allow_only(nil)
  game.countdown("clock", nil)
  game.cancel("clock")
  game.after(rules.pause_seconds, "pause")
end

function on_start()
  state.turn, state.labels, state.menu = 0, 0, {}
  for index, dish in ipairs(rules.dishes) do table.insert(state.menu, math.random(index), dish) end
  game.text("task", "Waiting for an opponent")
end

function on_join(player)
  game.allow_strokes(player, false)
  if state.turn == 0 and #game.players() == 2 then
    state.players = game.players()
    start_turn()
  end
end

function on_leave()
  if state.turn == 0 then return end
  game.cancel("clock")
  game.cancel("pause")
  game.text("task", "A player has left")
  game.finish { outcome = "forfeit" }
end

function on_stroke(_, stroke)
  if stroke.cuts == 0 or not state.cutting then return end
  local pieces = game.named("dish")
  for index, piece in ipairs(pieces) do
    game.label("share " .. index, ("%.1f%%"):format(100 * piece.area / state.whole), piece.at)
  end
  state.labels = #pieces
  if #pieces >= rules.shares[course()] then end_turn() end
end

function on_timer(name)
  if name == "clock" then
    end_turn()
  elseif state.turn < 2 * #rules.shares then
    start_turn()
  else
    game.text("task", nil)
    game.finish { outcome = "served" }
  end
end
