// Parsers for the text of a setting. Each throws std::invalid_argument, saying what was expected.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <vector>

#include "protocol/netcode/address.hpp"
#include "protocol/units.hpp"

namespace kerf {

/// HOST:PORT. A name is looked up now, and its IPv4 address preferred.
[[nodiscard]] Address address_from(const std::string& text);
/// Refuses a blank path, and one with a control character, as "C:\temp" has in a TOML file.
[[nodiscard]] std::filesystem::path folder_from(const std::string& text);
[[nodiscard]] double number_from(const std::string& text, double least, double most);
[[nodiscard]] Duration seconds_from(const std::string& text, double least, double most);
[[nodiscard]] std::size_t count_from(const std::string& text, std::size_t least, std::size_t most);
/// The index of the text among `words`, in any letter case.
[[nodiscard]] std::uint8_t word_from(const std::string& text, std::initializer_list<std::string_view> words);
/// Items between commas or spaces.
[[nodiscard]] std::vector<std::string> list_from(const std::string& text);
[[nodiscard]] std::vector<Subnet> subnets_from(const std::string& text);
[[nodiscard]] std::vector<std::string> origins_from(const std::string& text);
/// Trims spaces and line ends. An error never quotes the secret.
[[nodiscard]] std::string secret_from(const std::string& text);

}  // namespace kerf
