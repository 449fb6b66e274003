-- A script has what kerf.d.lua declares, and Lua's libraries that a match may use.
local read_globals, globals, calls = { "rules", "arena" }, { "state" }, {}
for line in io.lines("server/game/script/kerf.d.lua") do
  calls[#calls + 1] = line:match("^function game%.([%w_]+)")
  globals[#globals + 1] = line:match("^function ([%w_]+)%(")
end
read_globals.game = { fields = calls }

stds.kerf = { read_globals = read_globals, globals = globals }
std = "lua54+kerf"
not_globals = { "collectgarbage", "coroutine", "debug", "dofile", "io", "load", "loadfile", "os", "rawget", "rawset" }
max_line_length = 120
files["server/game/script/kerf.d.lua"] = { globals = { "rules", "arena", "game" }, unused_args = false }
