#include "server/web/page_files.hpp"

#include <array>

namespace kerf {
namespace {

constexpr const char* kPagePolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

std::string media_type_of(std::string_view path) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kTypes{
      {{".html", "text/html; charset=utf-8"},
       {".js", "text/javascript; charset=utf-8"},
       {".css", "text/css; charset=utf-8"},
       {".svg", "image/svg+xml"},
       {".png", "image/png"},
       {".woff2", "font/woff2"}}};
  for (const auto& [ending, type] : kTypes) {
    if (path.ends_with(ending)) return std::string{type};
  }
  return "application/octet-stream";
}

HttpRoute page_route(std::string_view path, std::string_view bytes) {
  std::string tag = '"' + std::to_string(std::hash<std::string_view>{}(bytes)) + '"';
  auto serve = [type = media_type_of(path), bytes, tag = std::move(tag)](const Call& call) {
    // The header may be a list, and a proxy that compresses puts W/ before a tag.
    const bool cached = call.request.header("if-none-match").value_or("").find(tag) != std::string_view::npos;
    HttpResponse response = cached ? HttpResponse{304} : HttpResponse::of(type, HttpBody::borrowed(bytes));
    response.headers.insert(response.headers.end(), {{"ETag", tag},
                                                     {"Cache-Control", "no-cache"},
                                                     {"Content-Security-Policy", kPagePolicy},
                                                     {"Referrer-Policy", "same-origin"}});
    call.answer(std::move(response));
  };
  return {"GET", std::string{"/"}.append(path == "index.html" ? "" : path), std::move(serve)};
}

}  // namespace

std::vector<HttpRoute> page_routes() {
  std::vector<HttpRoute> routes;
  for (const auto& [path, bytes] : embedded_page()) routes.push_back(page_route(path, bytes));
  return routes;
}

}  // namespace kerf
