#include "server/game/script/sandbox.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

#include "server/base/cpu_time.hpp"
#include "server/game/script/script_mode.hpp"
#include "server/game/simulation/shortened_text.hpp"

namespace kerf::script {
namespace {

constexpr int kInstructionsPerCount = 100;
// Lua may or may not have a string of up to this length already, so only longer ones are charged.
constexpr std::size_t kLongestSharedString = 40;
constexpr std::size_t kStringOverhead = 25;  // Its header, and a final zero.
constexpr std::size_t kMaxCauseBytes = 1024;
constexpr int kMaxFrames = 24;
constexpr int kMaxCallDepth = 1000;

// Backstops for what the counts miss, such as a table whose keys were chosen to collide.
constexpr std::size_t kMaxMemoryBytes = 32 << 20;
constexpr Duration kMaxCpuPerTick = std::chrono::milliseconds{100};
constexpr Duration kCpuCheckPeriod = std::chrono::milliseconds{10};

constexpr std::string_view kOutOfMemory = "the script needs more than 32 MB of memory";

std::string too_long_a_string() {
  return "a string is longer than the limit of " + std::to_string(kMaxStringBytes) + " bytes";
}

}  // namespace

Sandbox::Sandbox() : lua_{lua_newstate(allocate, this)} {
  if (lua_ == nullptr) throw std::bad_alloc{};
  *static_cast<Sandbox**>(lua_getextraspace(lua_)) = this;
  lua_sethook(lua_, count_instructions, LUA_MASKCOUNT, kInstructionsPerCount);
}

Sandbox::~Sandbox() { lua_close(lua_); }

void* Sandbox::allocate(void* self, void* block, std::size_t old_size, std::size_t size) {
  Sandbox& sandbox = *static_cast<Sandbox*>(self);
  // For a new block, Lua passes the kind of object in place of the old size.
  const bool is_string = block == nullptr && old_size == LUA_TSTRING;
  const std::size_t total = sandbox.bytes_ + size - (block == nullptr ? 0 : old_size);
  if (size == 0) {
    sandbox.bytes_ = total;
    std::free(block);
    return nullptr;
  }
  if (total > kMaxMemoryBytes && total > sandbox.bytes_) return nullptr;
  void* moved = std::realloc(block, size);
  if (moved == nullptr) return nullptr;
  sandbox.bytes_ = total;
  if (is_string && sandbox.is_metered_ && size > kLongestSharedString + kStringOverhead) {
    sandbox.steps_left_ -= static_cast<std::int64_t>(size) / kBytesPerStep;
    sandbox.has_long_string_ = sandbox.has_long_string_ || size > kMaxStringBytes + kStringOverhead;
    // No error can be raised from here, so the next instruction does it.
    if (sandbox.has_long_string_ || sandbox.steps_left_ < 0)
      lua_sethook(sandbox.lua_, count_instructions, LUA_MASKCOUNT, 1);
  }
  return moved;
}

void Sandbox::count_instructions(lua_State* lua, lua_Debug*) {
  Sandbox& sandbox = of(lua);
  sandbox.steps_left_ -= kInstructionsPerCount;
  if (lua_Debug frame{}; lua_getstack(lua, kMaxCallDepth, &frame) != 0)
    sandbox.abort("functions call each other more than " + std::to_string(kMaxCallDepth) + " deep");
  sandbox.check_budget();
}

void Sandbox::check_budget() {
  pass_on_abort();
  if (has_long_string_) abort(too_long_a_string());
  if (steps_left_ < 0) {
    abort("the script does too much work, or loops for ever; it has " + std::to_string(kStepsPerTick) +
          " steps a tick");
  }
  check_below_ = std::max<std::int64_t>(steps_left_ - kInstructionsPerCount, 0);
  check_time();
}

// The CPU's clock is slow to read, so it is read only once a tick has gone on for a while.
void Sandbox::check_time() {
  const Instant now = std::chrono::steady_clock::now();
  if (!time_checked_at_) time_checked_at_ = now;
  if (now - *time_checked_at_ < kCpuCheckPeriod) return;
  time_checked_at_ = now;
  const Duration used = thread_cpu_time();
  if (!cpu_time_at_start_) cpu_time_at_start_ = used;
  if (used - *cpu_time_at_start_ > kMaxCpuPerTick) abort("the script takes too long for one tick");
}

void Sandbox::charge_spawns(std::size_t count) {
  spawns_ += count;
  if (spawns_ > kMaxSpawnsPerTick)
    abort("the script spawns more than " + std::to_string(kMaxSpawnsPerTick) + " fragments in one tick");
}

void Sandbox::begin_tick(Tick tick) {
  if (tick == tick_) return;
  steps_left_ = std::min(steps_left_ + kStepsPerTick * (tick - std::exchange(tick_, tick)), kMaxSavedSteps);
  check_below_ = std::max<std::int64_t>(steps_left_ - kInstructionsPerCount, 0);
  spawns_ = 0;
  time_checked_at_.reset();
  cpu_time_at_start_.reset();
}

void Sandbox::abort(std::string_view cause) {
  if (abort_message_.empty()) abort_message_ = with_traceback(cause);
  lua_sethook(lua_, count_instructions, LUA_MASKCOUNT, 1);
  lua_pushboolean(lua_, 0);
  lua_error(lua_);
  std::abort();
}

void Sandbox::pass_on_abort(int status) {
  if (status == LUA_ERRMEM || !abort_message_.empty()) abort(kOutOfMemory);
}

std::string Sandbox::with_traceback(std::string_view cause) const {
  std::vector<std::string> places;
  std::string frames;
  lua_Debug frame{};
  int level = 0;
  for (; level < kMaxFrames && lua_getstack(lua_, level, &frame) != 0; ++level) {
    lua_getinfo(lua_, "Sln", &frame);
    if (frame.currentline <= 0) continue;
    const std::string file = frame.source + 1;
    places.push_back(file + ':');
    if (places.size() == 1) places.push_back(file + ':' + std::to_string(frame.currentline) + ": ");
    frames += "\n  " + file + ':' + std::to_string(frame.currentline) + ": in " +
              (frame.name != nullptr   ? frame.name
               : frame.linedefined > 0 ? "the function at line " + std::to_string(frame.linedefined)
                                       : "the file");
  }
  if (level == kMaxFrames) frames += "\n  ...";
  std::string message = shortened_text(cause, kMaxCauseBytes);
  // Lua's own errors start with their place, as do those of a file that is being compiled.
  const std::size_t colon = message.find(':');
  const bool has_place = colon != std::string::npos &&
                         message.find_first_not_of("0123456789", colon + 1) > colon + 1 &&
                         (message.substr(0, colon).ends_with(".lua") ||
                          std::ranges::count(places, message.substr(0, colon + 1)) > 0);
  if (!has_place && !places.empty()) message.insert(0, places[1]);
  return frames.empty() ? message
                        : message + "\ntraceback of " + std::string{access_.callback} + ':' + frames;
}

int Sandbox::add_traceback(lua_State* lua) {
  Sandbox& sandbox = of(lua);
  if (!sandbox.abort_message_.empty()) return 1;
  sandbox.abort_message_ = sandbox.with_traceback(
      lua_isstring(lua, 1) != 0 ? std::string{text_at(lua, 1)}
                                : std::string{"the error is a "} + luaL_typename(lua, 1) + ", and not text");
  return 1;
}

void Sandbox::protect(Access access, bool is_metered, void* body, Call call) {
  struct Job {
    void* body;
    Call call;
  } job{body, call};
  const lua_CFunction enter = [](lua_State* lua) {
    const Job own = *static_cast<Job*>(lua_touserdata(lua, 1));
    lua_settop(lua, 0);
    try {
      own.call(own.body, lua);
    } catch (const std::exception& error) {
      of(lua).abort(error.what());
    }
    if (of(lua).has_long_string_ || of(lua).steps_left_ < 0) of(lua).check_budget();
    return 0;
  };
  if (lua_checkstack(lua_, 3) == 0 && abort_message_.empty()) abort_message_ = "the script's stack is full";
  if (!abort_message_.empty()) throw ScriptError{abort_message_};
  if (access.view != nullptr) begin_tick(access.view->tick());
  const Access outer = std::exchange(access_, access);
  const bool was_metered = std::exchange(is_metered_, is_metered);
  const int top = lua_gettop(lua_);
  lua_pushcfunction(lua_, add_traceback);
  lua_pushcfunction(lua_, enter);
  lua_pushlightuserdata(lua_, &job);
  const int status = lua_pcall(lua_, 1, 0, top + 1);
  lua_settop(lua_, top);
  access_ = outer;
  is_metered_ = was_metered;
  if (status == LUA_OK) return;
  if (abort_message_.empty()) {
    abort_message_ = std::string{status == LUA_ERRMEM ? kOutOfMemory : "the script's stack is full"} +
                     ", in " + std::string{access.callback};
  }
  throw ScriptError{abort_message_};
}

void raise(lua_State* lua, const std::string& cause) {
  luaL_error(lua, "%s", shortened_text(cause, kMaxCauseBytes).c_str());
  std::abort();
}

std::string_view text_at(lua_State* lua, int index) {
  std::size_t size = 0;
  const char* text = lua_tolstring(lua, index, &size);
  return text == nullptr ? std::string_view{} : std::string_view{text, size};
}

std::string_view check_text(lua_State* lua, int argument) {
  luaL_checkstring(lua, argument);
  return text_at(lua, argument);
}

void check_string_size(lua_State* lua, std::size_t bytes) {
  if (bytes > kMaxStringBytes) Sandbox::of(lua).abort(too_long_a_string());
}

}  // namespace kerf::script
