-- Get the candy to the frog, past the stars, with only so many cuts. Every level uses this script.

local function show_progress()
  local stars = ("★"):rep(state.stars) .. ("☆"):rep(3 - state.stars)
  game.text("progress", stars .. " Cuts: " .. state.cuts)
end

local function end_level(won, words)
  if state.over then return end
  state.over, state.won = true, won
  local frog = game.named("frog")[1]
  game.remove(frog)
  game.spawn { shape = won and "fed frog" or "sad frog", at = frog.at }
  game.text("progress", words)
  game.sound(won and "won" or "lost")
  game.after(1, "finish")
end

function on_start()
  state.cuts, state.stars = rules.cuts, 0
  game.button("retry", "Retry")
  show_progress()
end

function may_stroke()
  return state.cuts > 0 and not state.over, "No cuts left"
end

function on_stroke(_, stroke)
  if stroke.cuts + stroke.ropes == 0 then return end -- A miss is free.
  state.cuts = state.cuts - 1
  if state.cuts == 0 then game.after(8, "stuck") end
  show_progress()
end

function on_touch(candy, other)
  if other.name == "candy" then candy, other = other, candy end
  if candy.name ~= "candy" or state.over then return end
  if other.shape == "star" then
    state.stars = state.stars + 1
    game.remove(other)
    for _, player in ipairs(game.players()) do game.award(player, 1, other.at) end
    game.sound("star")
    show_progress()
  elseif other.shape == "frog" then
    game.remove(candy)
    end_level(true, "Yum! " .. ("★"):rep(state.stars))
  elseif other.shape == "thorns" or other.shape == "burr" then
    game.remove(candy)
    game.blast(candy.at, 1, 2)
    end_level(false, "The candy is smashed.")
  end
end

function on_fall(fragment)
  if fragment.name == "candy" then end_level(false, "The candy is gone.") end
end

function on_timer(name)
  if name == "stuck" then end_level(false, "Out of cuts.") else game.finish() end
end

function on_press()
  game.finish()
end

-- A round ends here whatever the cause, so the stars of earlier levels are never lost.
function on_finish()
  local total = (game.handed_on().stars or 0) + (state.won and state.stars or 0)
  game.text("total", "Stars so far: " .. total .. " of " .. 3 * rules.level)
  game.finish {
    outcome = state.won and (rules.last and "the frog is full" or "solved") or "try again",
    data = { stars = state.stars, total = total },
    next = state.won and rules.next or nil,
    hand_on = { stars = state.won and rules.last and 0 or total },
  }
end
