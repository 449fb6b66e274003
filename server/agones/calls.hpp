// Requests to Agones's sidecar and its responses, as plain data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/netcode/address.hpp"

namespace kerf::agones {

// The names that a Fleet must use.
inline constexpr const char* kRoomCounter = "rooms";
inline constexpr const char* kPlayerCounter = "players";
inline constexpr const char* kGamePort = "game";
inline constexpr const char* kDrainLabel = "kerf-drain";

struct Counter {
  std::int64_t count = 0;
  std::int64_t capacity = 0;

  friend bool operator==(const Counter&, const Counter&) = default;
};

struct GameServer {
  enum class State : std::uint8_t {
    kStarting,
    kBecomingReady,
    kReady,  // Or reserved.
    kAllocated,
    kEnding,  // Shut down, unhealthy or being deleted, whatever else it says.
  };
  struct NodeAddress {
    std::string type;
    std::string address;
  };
  struct Port {
    std::string name;
    std::uint16_t number = 0;
  };

  State state{};
  std::string address;
  std::vector<NodeAddress> addresses;
  std::vector<Port> ports;
  std::string last_allocated;  // Each allocation rewrites it.
  bool has_drain_label = false;
  std::optional<Counter> rooms;  // Each if the Fleet declares it.
  std::optional<Counter> players;
};

struct Call {
  enum class Kind : std::uint8_t {
    kHealth,
    kRead,
    kReadWithRooms,  // Also gives the room counter with the changes that the sidecar has queued.
    kLookUp,
    kReady,
    kAllocate,
    kShutdown,
    kAddRooms,
    kSetRoomCapacity,
    kSetPlayers,
  };

  Kind kind{};
  std::int64_t amount = 0;
  std::string host;  // To look up.
};

struct Outcome {
  std::string error;  // Empty if it succeeded. A call that failed may still have been carried out.
  std::optional<GameServer> game_server;
  std::optional<Counter> rooms;
  std::optional<Address> address;
};

}  // namespace kerf::agones
