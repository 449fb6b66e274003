// The open connections of one HTTP server: how many each address has, and which has been idle longest.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "protocol/netcode/address.hpp"

namespace kerf {

class ConnectionTable {
 public:
  enum class Id : std::uint64_t {};

  class Member {
   public:
    virtual ~Member() = default;
    /// Closes at once, and removes itself from the table.
    virtual void drop() = 0;
    /// Called when the server stops accepting requests.
    virtual void on_stop_listening() {}
  };

  /// Adds an idle connection. `group` is the address whose limit it counts against; empty if it is exempt.
  [[nodiscard]] Id add(const std::optional<Address>& group);
  /// The table keeps a connection's member alive.
  void set_member(Id id, std::shared_ptr<Member> member);
  /// An idle connection may be evicted for a new one. Setting it idle again restarts its idle time.
  void set_idle(Id id, bool idle);
  void remove(Id id);

  /// Returns false if no connection is idle, or none of `group` if that is given.
  bool drop_longest_idle(const std::optional<Address>& group = std::nullopt);

  [[nodiscard]] std::vector<std::shared_ptr<Member>> members() const;
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] std::size_t size_of(const Address& group) const;

 private:
  using IdleOrder = std::map<std::uint64_t, Id>;
  struct Group {
    std::size_t size = 0;
    IdleOrder idle;
  };
  struct Entry {
    std::shared_ptr<Member> member;
    std::optional<Address> group;
    std::uint64_t idle_since = 0;  // Its key in each IdleOrder; 0 while it is busy.
  };

  std::uint64_t counter_ = 0;
  std::unordered_map<Id, Entry> entries_;
  std::unordered_map<Address, Group, AddressHash> groups_;
  IdleOrder idle_;
};

}  // namespace kerf
