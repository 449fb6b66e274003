// Reading a request's JSON, and writing an answer's. Only the routes' sources include this.
#pragma once

#include <initializer_list>
#include <optional>

#include <nlohmann/json.hpp>

#include "server/host/front/front.hpp"
#include "server/web/routes.hpp"

namespace kerf {

using Json = nlohmann::ordered_json;

/// An object whose keys are read by type. Each error is thrown as a Refused. A null counts as absent.
class JsonBody {
 public:
  static constexpr int kMaxDepth = 32;

  /// An empty body is an empty object.
  explicit JsonBody(const HttpRequest& request);
  JsonBody(Json value, const std::string& what);

  [[nodiscard]] const Json* find(const char* key) const;
  [[nodiscard]] std::optional<std::string> text(const char* key) const;
  [[nodiscard]] std::optional<bool> flag(const char* key) const;
  [[nodiscard]] std::optional<std::uint64_t> whole(const char* key, std::uint64_t most) const;
  [[nodiscard]] std::optional<double> number(const char* key, double most) const;
  /// The index of its value among `words`, in any letter case.
  [[nodiscard]] std::optional<std::uint8_t> choice(const char* key,
                                                   std::span<const std::string_view> words) const;
  [[nodiscard]] Role role() const;
  /// For an operator's requests, where a misspelt key must not pass unseen.
  void allow_only(std::initializer_list<std::string_view> keys) const;

 private:
  Json object_;
};

[[nodiscard]] HttpResponse json_response(const Json& value, int status = 200);
/// The public facts of a room.
[[nodiscard]] Json json_of(const host::Listing& room);
/// Answers with the grant, or the refusal.
[[nodiscard]] host::Reply<host::JoinGrant> grant_to(Answer answer);

}  // namespace kerf
