// The admin port's HTTP: health and metrics for anyone who can reach it, and /v1/admin behind a token.
#pragma once

#include "server/web/game_site.hpp"
#include "server/web/storage_routes.hpp"

namespace kerf {

/// What the admin site needs of the process around it.
struct AdminHooks {
  std::function<bool()> has_address;  // For tokens.
  std::function<std::string()> metrics;
  std::function<void()> drain;
  OnCollected collected;
  /// Loads the arenas again, and then calls back on the front's thread.
  std::function<void(std::function<void(const ArenaReload&)>)> reload;
};

class AdminSite {
 public:
  /// `front` and `storage` are borrowed.
  AdminSite(host::Front& front, StorageQueue& storage, std::string token, PublicAddress public_address,
            AdminHooks hooks);
  AdminSite(const AdminSite&) = delete;
  AdminSite& operator=(const AdminSite&) = delete;
  ~AdminSite() = default;

  void serve(const HttpRequest& request, const HttpReply& reply);

 private:
  [[nodiscard]] bool authorised(const HttpRequest& request) const;
  void health(const Call& call) const;
  void readiness(const Call& call) const;
  void reload_arenas(const Call& call) const;
  void list_rooms(const Call& call);
  void open_room(const Call& call, const std::optional<std::string>& id);
  void inspect_room(const Call& call);
  void close_room(const Call& call);
  void start_room(const Call& call);
  void give_token(const Call& call);
  void kick(const Call& call);
  [[nodiscard]] const host::Listing& room_of(const Call& call) const;
  void command(const Call& call, host::RoomRequest request);

  host::Front& front_;
  std::string token_;
  PublicAddress public_address_;
  AdminHooks hooks_;
  std::vector<HttpRoute> routes_;
};

}  // namespace kerf
