// What keeps a script the same on every run, and within its budgets.
#include <set>

#include <gmock/gmock.h>
#include <lua.hpp>

#include "tests/game/scripted.hpp"

namespace kerf::scenes {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

// In a slow build, the backstop on CPU may come before the count.
#if defined(__OPTIMIZE__) && !defined(__clang__)
constexpr const char* kOverBudget = "^rules.lua:1: the script does too much work";
#else
constexpr const char* kOverBudget = "^rules.lua:1: the script (does too much work|takes too long)";
#endif

TEST(ScriptSandbox, GoesThroughKeysInOrder) {
  const std::string table =
      "local t = { b = 1, a = 1, [10] = 1, [2.5] = 1, [true] = 1, [false] = 1, 1, ab = 1 } ";
  EXPECT_EQ(output_of(table + "for k in pairs(t) do print(k) end"), "false|true|1|2.5|10|a|ab|b");
  EXPECT_EQ(output_of(table + "for k in next, t do print(k) t[k] = nil end"), "false|true|1|2.5|10|a|ab|b");
  EXPECT_EQ(output_of("local t = { 1, 2, 3 } for k in pairs(t) do print(k) t[2] = nil end"), "1|3");
  EXPECT_THAT(output_of("for _ in pairs({ [{}] = 1 }) do end"),
              StartsWith("rules.lua:1: a table has a key that"));
}

TEST(ScriptSandbox, SortsStablyAndShowsNoAddress) {
  EXPECT_EQ(output_of("local t = {} for i = 1, 12 do t[i] = i end "
                      "table.sort(t, function(a, b) return a % 3 < b % 3 end) print(table.concat(t, ' '))"),
            "3 6 9 12 1 4 7 10 2 5 8 11");
  EXPECT_EQ(output_of("print({}, print, ('%s %5s'):format(on_start, {}), 0/0)"),
            "table function function table nan");
  EXPECT_THAT(output_of("print(('%p'):format({}))"), HasSubstr("address"));
}

TEST(ScriptSandbox, GivesALengthThatDependsOnlyOnWhatATableHolds) {
  EXPECT_THAT(output_of("print(#nil)"), StartsWith("rules.lua:1: attempt to get length of a nil value"));
  EXPECT_EQ(output_of("local a, b = { 1, nil, nil, 4 }, {} b[4] = 4 b[1] = 1 print(#a, #b, -#'a#c', 2 ^ #b)"),
            "4 4 -3 16.0");
  EXPECT_EQ(output_of("--[==[ ' ]] ]==] print([[#]], \"\\\"#\", select('#', 1, 2)) -- \"\n print(#{ 1, 2 })"),
            "# \"# 2|2");
}

TEST(ScriptSandbox, LacksWhatReachesOutside) {
  EXPECT_EQ(
      output_of(
          "print(io, os, debug, load, loadfile, dofile, package, coroutine, collectgarbage, rawset, rawget,"
          "string.dump, math.randomseed, getmetatable(''), warn)"),
      "nil nil nil nil nil nil nil nil nil nil nil nil nil nil nil");
  EXPECT_THAT(output_of("setmetatable({}, { __gc = print })"), HasSubstr("cannot use __gc"));
  EXPECT_THAT(output_of("require 'rules'"), HasSubstr("only while the script loads"));
  EXPECT_THAT(failure_of([] { scripted("require '../secret'"); }), HasSubstr("of a file beside the script"));
  EXPECT_THAT(failure_of([] { scripted("\x1bLua"); }), HasSubstr("binary chunk"));
}

TEST(ScriptSandbox, StopsEachKindOfLongWorkByItsCount) {
  for (const char* statements :
       {"while true do end", "while true do pcall(function() while true do end end) end",
        "while true do xpcall(error, function() while true do end end) end",
        "local function f() return f() end f()", "('a'):rep(120):find(('a*'):rep(20) .. 'b')",
        "('a'):rep(16000):gsub('.-b', '')", "('a'):rep(16000):find(('a'):rep(8000) .. 'b', 1, true)",
        "table.move({}, 1, 1 << 60, 2)", "table.unpack({}, 1, 1 << 40)",
        "table.insert(setmetatable({}, { __len = function() return 1 << 50 end }), 1, 0)",
        "local t = {} for i = 1, 1e9 do t[i] = {} end",
        "local s = ('x'):rep(9000) while true do local _ = s .. 'y' end",
        "local t = {} for i = 1, 9000 do t[i] = i end while true do next(t) end",
        "local t = { 1 } for _ = 1, 15 do t = { t, t, t, t } end game.finish { data = t }",
        "while true do game.fragments() end"}) {
    EXPECT_THAT(output_of(statements), ContainsRegex(kOverBudget)) << statements;
  }
  for (const char* statements :
       {"local s = 'x' while true do s = s .. s end", "pcall(string.rep, '', 1 << 60)",
        "string.pack('c999999999', '')", "(' '):rep(9000):gsub(' ', '%0%0')"}) {
    EXPECT_THAT(output_of(statements), StartsWith("rules.lua:1: a string is longer")) << statements;
  }
  EXPECT_THAT(output_of("while true do game.remove(game.spawn { shape = 'ball', at = { 5, 5 } }) end"),
              HasSubstr("spawns more than 1024"));
  EXPECT_THAT(output_of("local function f() return 1 + f() end f()"),
              StartsWith("rules.lua:1: functions call each other"));
  EXPECT_THAT(failure_of([] { scripted("\nwhile true do end"); }),
              StartsWith("rules.lua:2: the script does too much"));
}

TEST(ScriptSandbox, RefillsItsBudgetEachTick) {
  Match steady = scripted("function on_tick() for _ = 1, 190000 do end end");
  EXPECT_NO_THROW(run(steady, 60));
  Match greedy = scripted("function on_tick() for _ = 1, 300000 do end end");
  EXPECT_THROW(run(greedy, 60), ScriptError);
  EXPECT_EQ(greedy.tick(), 8U);
}

TEST(ScriptSandbox, NamesTheFileLineAndCallersOfAnError) {
  Match match = joined(
      scripted_arena("local util = require 'lib.util'\nfunction on_cut()\n  util.fail()\nend", kCrateScene,
                     {{"lib/util.lua", "\xef\xbb\xbfreturn {\r\n fail = function() return {} + 1 end }"}}));
  EXPECT_EQ(failure_of([&] { slash(match, kThroughCrate); }),
            "lib/util.lua:2: attempt to perform arithmetic on a table value\ntraceback of on_cut:\n"
            "  lib/util.lua:2: in fail\n  rules.lua:3: in the function at line 2");
  EXPECT_THAT(output_of("error({})"), StartsWith("rules.lua:1: the error is a table"));
  EXPECT_EQ(
      output_of(
          "print(pcall(game.award, 1, 1.5)) print(xpcall(error, function(e) return e .. '!' end, 'no', 0))"),
      "false \"points\" must be a whole number, not 1.5|false no!");
}

TEST(ScriptSandbox, KeepsAllButStateReadOnlyOnceLoaded) {
  const auto failure = [](const std::string& statement) {
    return failure_of([&] {
      scripted("LEVELS = { { 1 } }\nlocal seen = {}\nfunction on_tick() " + statement + " end",
               "rules = { a = [1] }\n" + kCrateScene);
    });
  };
  EXPECT_THAT(failure("count = 1"),
              AllOf(StartsWith("rules.lua:3: cannot set the global \"count\""), HasSubstr("state.count")));
  EXPECT_THAT(failure("LEVELS[1][1] = 2"), StartsWith("rules.lua:3: \"LEVELS\" is read-only"));
  EXPECT_THAT(failure("table.insert(seen, 1)"), StartsWith("rules.lua:3: \"seen\" is read-only"));
  EXPECT_THAT(failure("table.sort(rules.a)"), StartsWith("rules.lua:3: \"rules\" is read-only"));
  EXPECT_THAT(failure("math.pi = 3"), HasSubstr("read-only"));
  EXPECT_THAT(failure("setmetatable(LEVELS, nil)"), HasSubstr("read-only"));
  EXPECT_EQ(failure("state = { n = #LEVELS + #LEVELS[1] } assert(state.n == 2 and next(LEVELS) == 1)"),
            "it does not fail");

  Match match = scripted("local n, same = 0, 1\nfunction on_tick() n = n + same end");
  EXPECT_THAT(match.changed_locals(), testing::ElementsAre("rules.lua:2: n"));
}

TEST(ScriptSandbox, RestoresStateWithItsSharingFunctionsAndMetatables) {
  Match match = scripted(R"(
    local Counter = {}
    Counter.__index = Counter
    function Counter:add() self.n = self.n + 1 return self.n end
    state.log = { "stale" }
    local log = state.log
    function on_start()
      local shared = { 1 << 60, -0.5, 3, 3.0, "a\0b", [false] = true }
      shared.me = shared
      state.a, state.b, state.f = shared, shared, math.max
      state.counter = setmetatable({ n = 0 }, Counter)
      state.inline = setmetatable({}, { __index = Counter })
      log[1], log.fresh = nil, true
    end
    function on_tick()
      local a = state.a
      print(state.counter:add(), a == state.b and a.me == a, a[1], a[2], a[3], a[4], #a[5], a[false], state.f(1, 2),
        getmetatable(state.counter) == Counter, state.inline.add == Counter.add, log == state.log, #log, log.fresh)
    end)");
  const std::string rest = " true 1152921504606846976 -0.5 3 3.0 3 true 2 true true true 0 true";
  EXPECT_EQ(printed(match), "1" + rest);
  const std::uint64_t hash = match.saved_hash();
  const Bytes saved = match.save();
  restart(match);
  EXPECT_EQ(match.hash(), hash);
  EXPECT_EQ(match.save(), saved);
  run(match, 1);
  EXPECT_EQ(printed(match), "2" + rest);
}

TEST(ScriptSandbox, NamesWhatCannotBeSaved) {
  EXPECT_EQ(output_of("state.jobs = { function() end }"),
            "rules.lua: state.jobs[1] is a function that was made after loading, and cannot be saved");
  EXPECT_THAT(output_of("state.seen = { [{}] = true }"),
              StartsWith("rules.lua: state.seen has a key that is a table"));
  EXPECT_THAT(failure_of([] { scripted("words = ('a b'):gmatch('%a')"); }),
              HasSubstr("\"words\" keeps an iterator"));
  EXPECT_THAT(failure_of([] {
                scripted("string.box = {} string = nil function on_tick() (''):sub(1).box.n = 1 end");
              }),
              HasSubstr("\"string\" is read-only"));
  EXPECT_THAT(output_of("for i = 1, 20000 do state[i] = i end"), HasSubstr("larger than its limit of 65536"));
  EXPECT_THAT(output_of("local t = state for _ = 1, 40 do t.t = {} t = t.t end"),
              HasSubstr("32 tables deep"));
}

TEST(ScriptSandbox, PutsStateInTheHashEachSecondAndAtTheFinish) {
  for (const auto& [ending, tick] : {std::pair{"", 60U}, std::pair{"game.after(0.5, 'end')", 30U}}) {
    const auto match_with = [&](const std::string& value) {
      return scripted("function on_tick() state.n = " + value +
                      " end function on_timer() game.finish() end "
                      "function on_start() " +
                      ending + " end");
    };
    Match a = match_with("1");
    Match b = match_with("2");
    while (a.hash() == b.hash() && a.tick() < 100) {
      run(a, 1);
      run(b, 1);
    }
    EXPECT_EQ(a.tick(), tick);
  }
}

TEST(ScriptSandbox, PutsWhatAModeSaidInTheHash) {
  std::set<std::uint64_t> hashes;
  for (const char* call : {"", "game.text('a', 1)", "game.text('a', 2)", "game.after(1, 'a')",
                           "game.allow_strokes(1, false)", "game.finish()", "game.finish { data = 1 }"}) {
    EXPECT_TRUE(hashes.insert(scripted(std::string{"function on_tick() "} + call + " end").hash()).second)
        << call;
  }
}

TEST(ScriptSandbox, MatchesPatternsAndEditsListsAsStockLuaDoes) {
  const std::string program = R"lua(
    local seed = SEED
    local function pick(n) seed = (seed * 1103515245 + 12345) % 2147483648 return seed // 65536 % n + 1 end
    local function some(list, most)
      local s = ""
      for _ = 2, pick(most) do s = s .. list[pick(#list)] end
      return s
    end
    local items = { "a", "b", ".", "%d", "%A", "%s*", "a*", "a-", "b+", "a?", ".-", "[ab]", "[^a]+", "[a-c1]", "[]%d]",
      "(a*)", "(.)", "()", "(b(a?))", "(.)%1", "%b()", "%f[%w]", "%(", "%p", "$", "%w+", "[+-]" }
    local hash = 0
    local function note(...)
      for i = 1, select("#", ...) do
        for _, code in ipairs {
  (tostring((select(i, ...)))..",") : byte(1, -1)
}
do hash = (hash * 31 + code) % 1000000007 end
      end
    end
    for _ = 1, 60 do
      local text = some({ "a", "a", "b", "1", " ", "(", ")", "-" }, 10)
      local pattern = (pick(5) == 1 and "^" or "") .. some(items, 4)
      note(text:find(pattern, pick(9) - 4))
      note(text:match(pattern))
      note(text:gsub(pattern, "<%1%0%%>"))
      note(text:gsub(pattern, { a = "x", b = false }, pick(3)))
      note(text:gsub(pattern, function(x) return x == "a" and 7 end))
      for x, y in text:gmatch(pattern) do note(x, y) end
      local list = { text:byte(1, -1) }
      table.insert(list, pick(#list + 1), 0)
      table.move(list, 1, pick(#list), pick(#list))
      note(table.remove(list, pick(#list)), table.remove(list), table.unpack(list))
      table.sort(list)
      note(table.concat(list, "+"), table.pack(1, nil).n)
    end
    answer = hash)lua";
  for (int seed = 1; seed <= 100; ++seed) {
    const std::string source = "local SEED = " + std::to_string(seed) + program;
    const std::unique_ptr<lua_State, decltype(&lua_close)> stock{luaL_newstate(), lua_close};
    luaL_openlibs(stock.get());
    ASSERT_EQ(luaL_dostring(stock.get(), source.c_str()), 0) << lua_tostring(stock.get(), -1);
    lua_getglobal(stock.get(), "answer");
    ASSERT_EQ(output_of("local answer " + source + " print(answer)"), lua_tostring(stock.get(), -1)) << seed;
  }
}

}  // namespace
}  // namespace kerf::scenes
