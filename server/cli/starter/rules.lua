-- The game's rules. Keep all that changes in `state`, which is saved for you.

local function show_cuts()
  game.text("cuts", "Cuts left: " .. state.left)
end

function on_start()
  state.left = rules.cuts
  show_cuts()
end

function may_stroke()
  return state.left > 0, "No cuts left"
end

function on_cut(player, cut)
  game.award(player, #cut.areas - 1, cut.at)
end

function on_stroke(_, stroke)
  if stroke.cuts == 0 then return end
  state.left = state.left - 1
  show_cuts()
  if state.left == 0 then game.after(1, "end") end
end

function on_timer()
  game.finish { outcome = "done", data = { pieces = #game.fragments() } }
end
