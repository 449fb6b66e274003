// A match in an arena that is written as a designer would, under a mode that notes what it is told.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "server/arenas/loader.hpp"
#include "server/game/mode_registry.hpp"
#include "tests/game/scenes.hpp"

namespace kerf::scenes {

/// What a test has the mode do, and what the mode has heard. It outlasts a resume.
struct Probe {
  Listening listening{true, true};
  std::function<void(Game&)> next_tick;  // Runs once.
  std::function<void(Game&, const Fragment&, const Fragment&)> on_touch;
  std::function<void(Game&, const WholeStroke&)> on_stroke;
  std::function<Permission()> may_stroke = [] { return Permission{}; };
  std::string forbidden;  // The name of what may not be cut.

  std::vector<std::string> heard;  // Such as "touch ball box".
  std::vector<Touch> touches;
  std::vector<WholeStroke> strokes;
};

inline Probe probe;

class ProbeMode final : public Mode {
 public:
  [[nodiscard]] Listening listening() const override { return probe.listening; }
  void on_tick(Game& game) override {
    if (probe.next_tick) std::exchange(probe.next_tick, nullptr)(game);
  }
  Permission may_stroke(const Game&, PlayerId, std::span<const Vec2>) override { return probe.may_stroke(); }
  bool may_cut(const Game&, PlayerId, const Fragment& fragment) override { return allows(fragment.name); }
  std::string why_not_cut(const Game&, PlayerId, const Fragment& fragment) override {
    return "Not " + fragment.name;
  }
  Permission may_cut_rope(const Game&, PlayerId, const PosedJoint& rope) override {
    return {allows(rope.info.name), "Not that rope"};
  }
  void on_stroke(Game& game, const WholeStroke& stroke) override {
    probe.strokes.push_back(stroke);
    if (probe.on_stroke) probe.on_stroke(game, stroke);
  }
  void on_rope_cut(Game&, PlayerId, const PosedJoint& rope, Vec2) override { hear("cut " + rope.info.name); }
  void on_joint_broken(Game&, const PosedJoint& joint) override { hear("broken " + joint.info.name); }
  void on_touch(Game& game, const Fragment& a, const Fragment& b, const Touch& touch) override {
    hear("touch " + a.name + ' ' + b.name);
    probe.touches.push_back(touch);
    if (probe.on_touch) probe.on_touch(game, a, b);
  }
  void on_wall_touch(Game&, const Fragment& fragment, const Touch& touch) override {
    hear("wall " + fragment.name);
    probe.touches.push_back(touch);
  }
  void on_enter(Game&, const Fragment& fragment, const Zone& zone) override {
    hear("enter " + fragment.name + ' ' + zone.name);
  }
  void on_exit(Game&, const Fragment& fragment, const Zone& zone) override {
    hear("exit " + fragment.name + ' ' + zone.name);
  }

 private:
  static bool allows(const std::string& name) { return probe.forbidden.empty() || name != probe.forbidden; }
  static void hear(std::string what) { probe.heard.push_back(std::move(what)); }
};

/// Registers the mode "probe", and makes it forget.
inline void reset_probe() {
  if (find_mode("probe") == nullptr) {
    register_mode({.name = "probe", .make = [](const RuleValues&) { return std::make_unique<ProbeMode>(); }});
  }
  probe = {};
}

/// Places and joints may be inline tables, as in `place = [{ name = "a", shape = "box", at = [0, 1] }]`.
inline std::shared_ptr<const Arena> probed_arena(const std::string& toml) {
  reset_probe();
  return std::make_shared<const Arena>(
      parse_arena({"test", "test.toml", "mode = 'probe'\nseconds = 900\n" + toml}));
}

inline Match probed(const std::string& toml) { return joined(probed_arena(toml)); }

/// The largest fragment of that name.
inline Fragment the(const Match& match, std::string_view name) {
  return match.game().find(match.game().named(name).at(0)).value();
}
inline Vec2 where(const Match& match, std::string_view name) { return the(match, name).pose.position; }

/// Runs `action` as the mode's turn in one tick.
inline const TickReport& act(Match& match, std::function<void(Game&)> action) {
  probe.next_tick = std::move(action);
  return match.step({});
}

inline void resume(Match& match) {
  match = Match::restore(std::make_shared<const Arena>(match.arena()), match.save());
}

}  // namespace kerf::scenes
