// A table of routes, and dispatching a request to one of them.
#pragma once

#include <functional>
#include <stdexcept>
#include <vector>

#include "server/base/refusal.hpp"
#include "server/web/http_server.hpp"

namespace kerf {

/// A route throws this to answer with an error.
class Refused : public std::runtime_error {
 public:
  explicit Refused(Refusal why) : std::runtime_error{why.message}, refusal{std::move(why)} {}
  Refusal refusal;
};

template <typename Value>
Value or_refuse(Refusable<Value> outcome) {
  if (auto* refusal = std::get_if<Refusal>(&outcome)) throw Refused{std::move(*refusal)};
  return std::get<Value>(std::move(outcome));
}

inline void or_refuse(std::optional<Refusal> refusal) {
  if (refusal) throw Refused{std::move(*refusal)};
}

[[nodiscard]] HttpResponse response_to(const Refusal& refusal);

/// May be kept, and called later from any thread.
using Answer = std::function<void(HttpResponse)>;

struct Call {
  const HttpRequest& request;
  const HttpReply& reply;  // For an upgrade. Everything else goes through `answer`, which adds headers.
  Answer answer;
  Address client;  // The peer, or the client that a trusted proxy names.
  Instant now;
  std::vector<std::string> arguments;  // What the path has for the pattern's {placeholders}.
};

struct HttpRoute {
  std::string method;
  std::string pattern;  // Such as "/v1/results/{match}".
  std::function<void(const Call&)> serve;
};

/// Serves the call by its route, or answers 404 or 405.
void dispatch(std::span<const HttpRoute> routes, Call call);

}  // namespace kerf
