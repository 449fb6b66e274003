#include "server/serve/setting_values.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <sstream>

#include "server/serve/name_lookup.hpp"
#include "server/web/http_message.hpp"

namespace kerf {
namespace {

[[noreturn]] void reject_value(const std::string& text, const std::string& wanted) {
  std::string shown = text.substr(0, 80);
  std::ranges::replace_if(shown, [](char c) { return c >= 0 && c < ' '; }, '?');
  throw std::invalid_argument{"\"" + shown + "\" is not " + wanted};
}

template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional{value} : std::nullopt;
}

}  // namespace

Address address_from(const std::string& text) {
  if (const std::optional<Address> literal = Address::parse(text)) return *literal;
  const std::size_t colon = text.find(':');
  const auto port =
      colon == std::string::npos ? std::nullopt : parse_number<std::uint16_t>(text.substr(colon + 1));
  if (!port || colon == 0) reject_value(text, "HOST:PORT, such as 0.0.0.0:7777 or [::]:7777");
  const std::string name = text.substr(0, colon);
  try {
    return look_up(name).with_port(*port);
  } catch (const std::runtime_error& error) {
    reject_value(name, std::string{"an IP address, or a name that can be looked up: "} + error.what());
  }
}

std::filesystem::path folder_from(const std::string& text) {
  const auto is_control = [](unsigned char c) { return c < ' '; };
  if (text.find_first_not_of(' ') == std::string::npos || std::ranges::any_of(text, is_control))
    reject_value(text, "the path of a folder");
  return text;
}

double number_from(const std::string& text, double least, double most) {
  const std::optional<double> value = parse_number<double>(text);
  if (value && *value >= least && *value <= most) return *value;
  std::ostringstream wanted;
  wanted << "a number from " << least << " to " << most;
  reject_value(text, wanted.str());
}

Duration seconds_from(const std::string& text, double least, double most) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>{number_from(text, least, most)});
}

std::size_t count_from(const std::string& text, std::size_t least, std::size_t most) {
  const std::optional<std::size_t> value = parse_number<std::size_t>(text);
  if (value && *value >= least && *value <= most) return *value;
  reject_value(text, "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
}

std::uint8_t word_from(const std::string& text, std::initializer_list<std::string_view> words) {
  std::string wanted;
  std::uint8_t index = 0;
  for (const std::string_view word : words) {
    if (equal_ignoring_case(word, text)) return index;
    wanted += (index++ == 0 ? "one of " : ", ") + std::string{word};
  }
  reject_value(text, wanted);
}

std::vector<std::string> list_from(const std::string& text) {
  std::string spaced = text;
  std::ranges::replace(spaced, ',', ' ');
  std::istringstream items{spaced};
  return {std::istream_iterator<std::string>{items}, {}};
}

std::vector<Subnet> subnets_from(const std::string& text) {
  std::vector<Subnet> subnets;
  for (const std::string& item : list_from(text)) {
    const std::optional<Subnet> subnet = Subnet::parse(item);
    if (!subnet) reject_value(item, "an IP address, or a range such as 10.0.0.0/8");
    subnets.push_back(*subnet);
  }
  return subnets;
}

std::vector<std::string> origins_from(const std::string& text) {
  std::vector<std::string> origins = list_from(text);
  for (std::string& origin : origins) {
    if (origin.ends_with('/')) origin.pop_back();
    const std::size_t scheme = origin.find("://");
    if (origin != "*" &&
        (scheme == std::string::npos || origin.find_first_of("/*", scheme + 3) != std::string::npos)) {
      reject_value(origin, "an origin such as https://example.com, or *");
    }
  }
  return origins;
}

std::string secret_from(const std::string& text) {
  constexpr std::size_t kLeast = 16;
  constexpr std::size_t kMost = 1024;
  const std::size_t first = std::min(text.find_first_not_of(" \t\r\n"), text.size());
  std::string secret = text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
  if (secret.size() < kLeast || secret.size() > kMost ||
      !std::ranges::all_of(secret, [](char c) { return c > ' ' && c <= '~'; })) {
    throw std::invalid_argument{"a secret is 16 to 1024 ASCII characters, with no spaces"};
  }
  return secret;
}

}  // namespace kerf
