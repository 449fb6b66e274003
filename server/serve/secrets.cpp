#include "server/serve/secrets.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "server/base/random_text.hpp"
#include "server/serve/setting_values.hpp"
#include "server/settings/small_file.hpp"

namespace kerf {
namespace {

constexpr std::size_t kSecretLength = 52;  // 260 bits.

// Writes a temporary file and renames it, so that a crash cannot leave half a secret.
void store_new_secret(const std::filesystem::path& file) {
  const std::string line = random_text(netcode::system_random(), kSecretLength) + "\n";
  const std::string draft = file.string() + ".new";
  unlink(draft.c_str());
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const bool stored = descriptor >= 0 && write(descriptor, line.data(), line.size()) == std::ssize(line) &&
                      fsync(descriptor) == 0 && rename(draft.c_str(), file.c_str()) == 0;
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (!stored) throw std::system_error{error, std::generic_category(), "cannot write " + file.string()};
}

}  // namespace

std::string secret_kept_in(const std::filesystem::path& file) {
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) store_new_secret(file);
  try {
    const Bytes bytes = read_small_file(file, 2048);
    std::string text{bytes.begin(), bytes.end()};
    if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
    return secret_from(text);
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error{file.string() + ": " + error.what()};
  }
}

}  // namespace kerf
