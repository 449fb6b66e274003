// A Lua state that is held to a budget. Lua raises its errors as C++ exceptions, so destructors run.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <lua.hpp>

#include "server/game/mode.hpp"

namespace kerf::script {

// These count work, so that every machine agrees on them. To change one is a new version of the mode.
inline constexpr std::int64_t kStepsPerTick = 200'000;
inline constexpr std::int64_t kMaxSavedSteps = 1'000'000;
inline constexpr std::int64_t kBytesPerStep = 8;
inline constexpr std::size_t kMaxStringBytes = 16 * 1024;
inline constexpr std::size_t kMaxSpawnsPerTick = 1024;

class Sandbox {
 public:
  /// What a running callback may use. Both are null while the script loads.
  struct Access {
    const Game* view = nullptr;
    Game* game = nullptr;  // Null in a callback that may only look.
    std::string_view callback = "the file's top level";
  };

  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  [[nodiscard]] static Sandbox& of(lua_State* lua) {
    return **static_cast<Sandbox**>(lua_getextraspace(lua));
  }

  /// Calls `body` with an empty stack. Throws ScriptError for whatever it raises. Calls may nest.
  template <typename Body>
  void run(Access access, Body body) {
    protect(access, true, &body, [](void* each, lua_State* lua) { (*static_cast<Body*>(each))(lua); });
  }
  /// The same at no cost, for what is no part of the match. It must run none of the script's code.
  template <typename Body>
  void run_free(Body body) {
    protect({.callback = ""}, false, &body,
            [](void* each, lua_State* lua) { (*static_cast<Body*>(each))(lua); });
  }

  // Only within run.
  void charge(std::int64_t steps) {
    if (!is_metered_) return;
    steps_left_ -= steps;
    if (steps_left_ < check_below_) check_budget();
  }
  void charge_bytes(std::size_t bytes) { charge(static_cast<std::int64_t>(bytes) / kBytesPerStep); }
  void charge_spawns(std::size_t count);
  /// Raises an error that no pcall can catch.
  [[noreturn]] void abort(std::string_view cause);
  /// Raises it again, if there has been one. `status` is what a protected call gave.
  void pass_on_abort(int status = LUA_OK);

  [[nodiscard]] const Access& access() const { return access_; }
  /// What was printed while the script loaded.
  std::vector<std::string> early_lines;

 private:
  using Call = void (*)(void* body, lua_State* lua);

  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t size);
  static void count_instructions(lua_State* lua, lua_Debug* where);
  static int add_traceback(lua_State* lua);

  void protect(Access access, bool is_metered, void* body, Call call);
  void begin_tick(Tick tick);
  void check_budget();
  void check_time();
  [[nodiscard]] std::string with_traceback(std::string_view cause) const;

  std::size_t bytes_ = 0;
  bool is_metered_ = false;
  bool has_long_string_ = false;
  std::int64_t steps_left_ = kMaxSavedSteps;
  std::int64_t check_below_ = kMaxSavedSteps;
  std::size_t spawns_ = 0;
  Tick tick_ = 0;
  std::optional<Instant> time_checked_at_;
  std::optional<Duration> cpu_time_at_start_;
  Access access_;
  std::string abort_message_;
  lua_State* lua_;
};

/// An error that the script may catch, at the line that is running.
[[noreturn]] void raise(lua_State* lua, const std::string& cause);

[[nodiscard]] std::string_view text_at(lua_State* lua, int index);
/// The argument must be text or a number.
[[nodiscard]] std::string_view check_text(lua_State* lua, int argument);
inline void push_text(lua_State* lua, std::string_view text) {
  lua_pushlstring(lua, text.data(), text.size());
}
/// Refuses one past kMaxStringBytes, before it is built.
void check_string_size(lua_State* lua, std::size_t bytes);

}  // namespace kerf::script
