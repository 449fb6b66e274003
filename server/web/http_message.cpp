#include "server/web/http_message.hpp"

#include <algorithm>
#include <charconv>

#include <nlohmann/json.hpp>

namespace kerf {
namespace {

std::optional<std::string> percent_decoded(std::string_view text, bool plus_is_space) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded += plus_is_space && text[i] == '+' ? ' ' : text[i];
      continue;
    }
    if (text.size() - i < 3) return std::nullopt;
    const char* const digits = &text[i + 1];
    unsigned char byte = 0;
    if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return std::nullopt;
    decoded += static_cast<char>(byte);
    i += 2;
  }
  return decoded;
}

/// Removes from `text`, and gives, what comes before the first `separator`, or else all of it.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

bool is_safe_path(std::string_view path) {
  if (!path.starts_with('/') ||
      std::ranges::any_of(path, [](unsigned char c) { return c < ' ' || c == 127; })) {
    return false;
  }
  while (!path.empty()) {
    if (const std::string_view step = take_until(path, '/'); step == "." || step == "..") return false;
  }
  return true;
}

/// A proxy may send the whole URL.
std::string_view without_origin(std::string_view path) {
  for (const std::string_view scheme : {"http://", "https://"}) {
    if (!equal_ignoring_case(path.substr(0, scheme.size()), scheme)) continue;
    const std::size_t slash = path.find('/', scheme.size());
    return slash == std::string_view::npos ? "/" : path.substr(slash);
  }
  return path;
}

}  // namespace

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::optional<std::string_view> HttpRequest::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (equal_ignoring_case(key, name)) return value;
  }
  return std::nullopt;
}

std::optional<std::string_view> HttpRequest::parameter(std::string_view name) const {
  for (const auto& [key, value] : query) {
    if (key == name) return value;
  }
  return std::nullopt;
}

bool HttpRequest::set_target(std::string_view target) {
  auto decoded = percent_decoded(without_origin(take_until(target, '?')), false);
  if (!decoded || !is_safe_path(*decoded)) return false;
  path = std::move(*decoded);
  query.clear();
  while (!target.empty()) {
    std::string_view pair = take_until(target, '&');
    if (pair.empty()) continue;
    auto name = percent_decoded(take_until(pair, '='), true);
    auto value = percent_decoded(pair, true);
    if (!name || !value) return false;
    query.emplace_back(std::move(*name), std::move(*value));
  }
  return true;
}

HttpBody::HttpBody(std::string text) {
  auto owned = std::make_shared<const std::string>(std::move(text));
  view_ = *owned;
  owner_ = std::move(owned);
}

HttpBody::HttpBody(Bytes bytes) {
  const auto owned = std::make_shared<const Bytes>(std::move(bytes));
  *this = borrowed(*owned, owned);
}

HttpBody HttpBody::borrowed(std::string_view text, std::shared_ptr<const void> owner) {
  HttpBody body;
  body.view_ = text;
  body.owner_ = std::move(owner);
  return body;
}

HttpBody HttpBody::borrowed(ByteView bytes, std::shared_ptr<const void> owner) {
  return borrowed(std::string_view{reinterpret_cast<const char*>(bytes.data()), bytes.size()},
                  std::move(owner));
}

HttpResponse HttpResponse::of(std::string content_type, HttpBody body, int status) {
  return {status, {{"Content-Type", std::move(content_type)}}, std::move(body)};
}

HttpResponse HttpResponse::json(std::string text, int status) {
  return of("application/json", std::move(text), status);
}

HttpResponse HttpResponse::error(int status, std::string_view error, std::string_view message) {
  const auto quoted = [](std::string_view text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  };
  return json(R"({"error":)" + quoted(error) + R"(,"message":)" + quoted(message) + "}\n", status);
}

}  // namespace kerf
