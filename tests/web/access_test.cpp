// Which pages may use the server, and what the log says of the others.
#include "server/web/access.hpp"

#include <gmock/gmock.h>

namespace kerf {
namespace {

HttpRequest request_from_page(const std::string& origin, const std::string& host) {
  return {.headers = {{"origin", origin}, {"host", host}}, .peer = *Address::parse("192.0.2.1:5000")};
}

TEST(AccessRules, AllowsTheServersOwnPageWhicheverHeaderHasThePort) {
  for (const auto& [origin, host] : HttpFields{{"https://play.example", "play.example"},
                                               {"http://play.example:7777", "PLAY.example:7777"},
                                               {"https://play.example:8443", "play.example"},
                                               {"https://play.example", "play.example:443"},
                                               {"http://play.example", "play.example:7777"},
                                               {"http://203.0.113.7:7777", "203.0.113.7"},
                                               {"http://[2001:db8::1]:7777", "[2001:db8::1]"},
                                               {"http://[2001:db8::1]", "[2001:db8::1]:7777"}}) {
    EXPECT_TRUE(AccessRules{}.allows_origin(request_from_page(origin, host))) << origin << ' ' << host;
  }
}

TEST(AccessRules, RefusesOtherSites) {
  for (const auto& [origin, host] : HttpFields{{"https://other.example", "play.example"},
                                               {"https://other.example:8443", "play.example:8443"},
                                               {"http://play.example:5173", "play.example:7777"},
                                               {"https://play.example:443", "play.example:7777"},
                                               {"https://play.example.other.example", "play.example"},
                                               {"https://a.play.example", "play.example:443"},
                                               {"https://play.example:1@other.example", "play.example"},
                                               {"http://203.0.113.70", "203.0.113.7"},
                                               {"http://[2001:db8::2]", "[2001:db8::1]"},
                                               {"null", "null"},
                                               {"http://", ""}}) {
    EXPECT_FALSE(AccessRules{}.allows_origin(request_from_page(origin, host))) << origin << ' ' << host;
  }
}

TEST(AccessRules, IgnoresOnlyTheDefaultPortOfAListedOrigin) {
  const AccessRules rules{.origins = {"HTTPS://a.example:443", "http://b.example"}};
  for (const char* origin : {"https://a.example", "https://a.example:443", "http://b.example:80"})
    EXPECT_TRUE(rules.allows_origin(request_from_page(origin, "play.example"))) << origin;
  for (const char* origin : {"https://a.example:8443", "http://a.example", "http://b.example:443"})
    EXPECT_FALSE(rules.allows_origin(request_from_page(origin, "play.example"))) << origin;
}

class OriginRefusals : public testing::Test {
 protected:
  std::vector<std::string> lines;
  OriginRefusalLog log{[this](const LogLine& line) { lines.push_back(line.message); }};
};

TEST_F(OriginRefusals, NameTheSettingThatWouldAllowAProxy) {
  HttpRequest request = request_from_page("https://play.example:8443", "kerf:7777");
  request.headers.emplace_back("x-forwarded-host", "play.example");
  EXPECT_TRUE(AccessRules{.trusted_proxies = {*Subnet::parse("192.0.2.1")}}.allows_origin(request));
  EXPECT_FALSE(AccessRules{}.allows_origin(request));
  log.record(request, Instant{});
  EXPECT_THAT(lines, testing::ElementsAre(testing::ContainsRegex("from 192.0.2.1 .*--trusted-proxies$")));
}

TEST_F(OriginRefusals, QuoteHeadersAsShortPlainText) {
  log.record(request_from_page("https://a\"\x1b[2J\n\xc2\x9b{}", std::string(5000, 'h')), Instant{});
  EXPECT_THAT(lines, testing::ElementsAre(testing::HasSubstr(
                         R"(its Origin "https://a??[2J???{}" does not match its Host ")" +
                         std::string(100, 'h') + R"(..."; if that page is yours, add it to --origins)")));
}

TEST_F(OriginRefusals, AreLoggedFiveAtOnceAndThenOneAMinute) {
  const HttpRequest request = request_from_page("https://other.example", "play.example");
  for (int second = 0; second < 60; ++second) log.record(request, Instant{} + std::chrono::seconds{second});
  EXPECT_EQ(lines.size(), 5U);
  log.record(request, Instant{} + std::chrono::seconds{61});
  ASSERT_EQ(lines.size(), 6U);
  EXPECT_THAT(lines.back(), testing::EndsWith("(55 earlier refusals were not logged)"));
}

}  // namespace
}  // namespace kerf
