-- The fuzzer's seed: each call once, and one to a line, so that lines can be moved about.
local Class = { size = 1 }
Class.__index = Class
state.first = { 1, 2.5, "three", { true }, Class, math.floor }

function on_start()
  state.object = setmetatable({ n = rules.n }, Class)
  state.ball = game.spawn { shape = "ball", at = { 3, 3 }, angle = 10, velocity = { 1, 2 }, spin = 5, name = "b" }
  game.spawn { shape = "crate", at = { -4, 3 }, anchors = { { 0, 0 } }, needs_room = true }
  game.spawn { shape = "crate", at = { 4, 6 }, path = { to = { { 5, 6 } }, seconds = 2, spin = 9, ease = true } }
  game.set_colour(state.ball, "#abc")
  game.set_tag(state.ball, 7)
  game.add_rope { from = state.ball, to_at = { 3, 8 }, length = 6, break_force = 50, colour = "#fff" }
  state.hinge = game.add_joint { kind = "hinge", a = 1, at = { 0, 1 }, limits = { -20, 20 }, motor = { speed = 9 } }
  game.add_joint { kind = "slider", a = 2, b = 1, axis = { 1, 1 }, limits = { 0, 2 }, collide = true }
  game.add_joint { kind = "spring", a = 2, b_at = { 0, 5 }, frequency = 2, damping = 1, length = 3 }
  game.button("go", "Go")
  game.name_team(1, "Red", "#f00")
  game.after(0.1, "soon")
end

function choose_team(player) return player % 2 end
function may_stroke(_, stroke) return #stroke.path > 1, "short" end
function may_cut(_, fragment) return fragment.area > 0.1, "small" end
function may_cut_rope(_, name) return name ~= "x" end

function on_join(player)
  game.text("hi", game.player(player).name, player)
  game.label("at", 5, { 1, 2 })
  game.countdown("clock", 3, "Go", player)
  game.message("m", { game.room_data(), game.handed_on(), { [3] = 0.5 } }, player)
end

function on_press(player)
  game.set_motor(state.hinge, { speed = -30, force = 10 })
  game.allow_strokes(player, false)
  game.set_owner(1, player)
  game.set_velocity(2, { 1, 1 }, 90)
  game.set_gravity_scale(2, 0.5)
  game.push(2, { 0.1, 0 }, { 0, 1 })
  game.blast({ 0, 0 }, 2, 1, player)
  game.publish(string.pack("<I2s1", 513, "abc"))
end

function on_message(_, bytes)
  local list = { bytes:byte(1, 3) }
  table.insert(list, 1, 4)
  table.move(list, 1, 3, 2)
  table.sort(list, function(a, b) return a > b end)
  print(table.remove(list, 2), table.concat(list, ",", 1, 2), table.unpack(list, 1, 3))
  print(("a(b)c 12"):find("%b()(.-)%f[%d]", 1))
  print(("k=v, x=y"):gsub("(%w+)=([^,]*)", "%2%1", 2))
  for word in ("one two"):gmatch("%a+", 1) do print(("%5s %d %q"):format(word, 1, "q"):rep(2, "-")) end
  print(xpcall(error, tostring, { next(rules.list, 1) }), utf8.len("é", 1), math.random(1, 6))
end

function on_cut(player, cut)
  game.award(player, 3, cut.at, "cut")
  game.award_team(1, game.team_points(1))
  state[cut.parent.id] = { cut.areas, game.outline(cut.pieces[1] or 1) }
  print(game.cast_ray({ -5, 0.5 }, { 5, 0.5 }), game.touching("pit"), game.named("crate"), game.joints())
  print(game.in_circle({ 0, 0 }, 2), game.in_rectangle({ 0, 0 }, { 1, 1 }))
  print(game.in_polygon { { 0, 0 }, { 2, 0 }, { 1, 2 } })
end

function on_touch(_, b) game.remove_joint(b.id) end
function on_enter(fragment) state.entered = fragment end
function on_leave() game.reset_fragments() end

function on_timer(name)
  game.cancel(name)
  game.remove(state.ball)
  game.finish { outcome = "won", data = { time = game.time() }, next = "two", hand_on = { 1 } }
end

function on_finish() game.spawn { shape = "ball", at = { 0, 7 } } end
