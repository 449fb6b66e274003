// The messages of the reliable stream, as plain data. kerf.fbs has their form on the wire.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "protocol/changes.hpp"
#include "protocol/prompts.hpp"
#include "protocol/room_types.hpp"
#include "protocol/scenery.hpp"

namespace kerf {

inline constexpr std::uint16_t kProtocolVersion = 1;

enum class Encoding : std::uint8_t { kPlain, kPacked, kDense };  // Each is denser than the one before.
enum class Epoch : std::uint8_t {};  // Rises with each Reset on a connection, and wraps.

enum class GoodbyeReason : std::uint8_t {
  kUnknown,
  kFull,
  kKicked,
  kReplaced,  // The seat was taken back on another connection.
  kTooSlow,
  kDraining,
  kWrongVersion,
  kRoomClosed,
  kFinished,  // The room has played all its rounds.
  kBadMessage,
  kRestarting,  // The room is saved, and the seat will work again.
  kLeft,
  kBadToken,
};

struct Goodbye {
  GoodbyeReason reason{};
  std::string message;  // For people.
};

/// Such as "too_slow", for logs and JSON.
[[nodiscard]] std::string_view name_of(GoodbyeReason reason);
/// Such as "dense".
[[nodiscard]] std::string_view name_of(Encoding encoding);

struct Hello {
  std::vector<std::uint16_t> versions;
  std::vector<Encoding> encodings;
  std::string build;
};

struct Welcome {
  std::string room;
  PlayerId player{};
  Role role{};
  std::shared_ptr<const Scenery> scenery;  // Never null.
};

/// Gravity in 256ths of a pose step per tick squared, which the packed encoding predicts with.
struct Fall {
  static constexpr std::int32_t kMax = 1 << 14;  // 450 m/s². Keeps the prediction within 32 bits.
  std::int32_t x = 0;
  std::int32_t y = 0;

  [[nodiscard]] static Fall of(Vec2 gravity);
};

struct Reset {
  Epoch epoch{};
  std::string match;
  Fall fall;
};

struct StrokeResult {
  std::uint32_t id = 0;
  StrokeOutcome outcome{};
  std::uint16_t cuts = 0;
  std::int32_t points = 0;
  std::string reason;  // The mode's, for kRefused. The packed form has none.
};

struct Digest {
  std::uint32_t value = 0;
};

struct Parts {
  FragmentId fragment{};
  std::vector<Ring> polygons;
};

using ServerMessage = std::variant<Hello, Welcome, Reset, Roster, Round, Changes, StrokeResult, Digest, Parts,
                                   Attachments, Prompts, Denial>;

/// The bits of Choice::features. A client without one gets what the first release would have sent.
namespace feature {
inline constexpr std::uint32_t kRefusals = 1;         // It knows the outcome kRefused. Others get kMissed.
inline constexpr std::uint32_t kFurtherWelcomes = 2;  // Others are told to rejoin when the arena changes.
inline constexpr std::uint32_t kCommands = 4;         // Others are never made the host.
inline constexpr std::uint32_t kAll = kRefusals | kFurtherWelcomes | kCommands;
}  // namespace feature

struct Choice {
  std::uint16_t version = kProtocolVersion;
  Encoding encoding = Encoding::kDense;
  std::uint32_t features = feature::kAll;
};

struct Stroke {
  std::uint32_t id = 0;
  Epoch epoch{};
  Moment moment;  // In the room's ticks.
  std::vector<Point> points;
  std::uint32_t swipe = 0;
  bool lifts = false;
};

struct Resync {};
struct Leave {};

struct ModeInput {
  Bytes data;
};

struct ShowParts {
  bool on = false;
};

struct Press {
  std::string key;
};

struct RoomCommand {
  enum class Kind : std::uint8_t { kRename, kStart, kStop, kChooseArena, kKick };

  Kind kind{};
  std::string name{};  // The player's new name, or the arena's.
  PlayerId player{};   // Whom to kick.
};

using ClientMessage = std::variant<Choice, Stroke, Resync, ModeInput, Leave, ShowParts, Press, RoomCommand>;

}  // namespace kerf
