#include "server/web/routes.hpp"

namespace kerf {
namespace {

// A placeholder matches one segment of the path, up to any suffix in the pattern, such as ".png".
bool match_path(std::string_view pattern, std::string_view path, std::vector<std::string>& arguments) {
  arguments.clear();
  for (std::size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    if (!path.starts_with(pattern.substr(0, open))) return false;
    path.remove_prefix(open);
    pattern.remove_prefix(pattern.find('}') + 1);
    const std::string_view step = path.substr(0, path.find('/'));
    const std::size_t suffix = std::min(pattern.find('/'), pattern.size());
    if (step.size() <= suffix) return false;
    arguments.emplace_back(step.substr(0, step.size() - suffix));
    path.remove_prefix(step.size() - suffix);
  }
  return path == pattern;
}

}  // namespace

HttpResponse response_to(const Refusal& refusal) {
  HttpResponse response = HttpResponse::error(refusal.status, refusal.error, refusal.message);
  if (refusal.status == 429 || refusal.status == 503) response.headers.emplace_back("Retry-After", "2");
  if (refusal.status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

void dispatch(std::span<const HttpRoute> routes, Call call) {
  std::string allowed;
  for (const HttpRoute& route : routes) {
    if (!match_path(route.pattern, call.request.path, call.arguments)) continue;
    if (route.method != call.request.method) {
      allowed += (allowed.empty() ? "" : ", ") + route.method;
      continue;
    }
    try {
      route.serve(call);
    } catch (const Refused& refused) {
      call.answer(response_to(refused.refusal));
    }
    return;
  }
  if (allowed.empty()) {
    call.answer(HttpResponse::error(404, "not_found", "there is nothing at this path"));
    return;
  }
  HttpResponse response = HttpResponse::error(405, "method_not_allowed", "this path takes " + allowed);
  response.headers.emplace_back("Allow", allowed);
  call.answer(std::move(response));
}

}  // namespace kerf
