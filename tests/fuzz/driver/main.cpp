// libFuzzer's entry points, for the target that KERF_FUZZ_TARGET names.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tests/fuzz/targets/target.hpp"

namespace {

const kerf::fuzz::Target kTarget = kerf::fuzz::KERF_FUZZ_TARGET();

[[noreturn]] void write_seeds(const std::string& folder) {
  int number = 0;
  for (const kerf::Bytes& seed : kTarget.seeds()) {
    const std::string path = folder + "/seed-" + std::to_string(++number);
    std::FILE* file = std::fopen(path.c_str(), "wb");
    if (file == nullptr || std::fwrite(seed.data(), 1, seed.size(), file) != seed.size() ||
        std::fclose(file) != 0) {
      std::perror(path.c_str());
      std::_Exit(1);
    }
  }
  std::_Exit(0);
}

}  // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

/// With --seeds=FOLDER, it writes the target's seeds there and exits.
int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  constexpr std::string_view kFlag = "--seeds=";
  for (const std::string_view argument : std::span{*arguments, static_cast<std::size_t>(*count)}) {
    if (argument.starts_with(kFlag)) write_seeds(std::string{argument.substr(kFlag.size())});
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  kTarget.run({data, size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  if (kTarget.mutate == nullptr || seed % 4 == 0) return LLVMFuzzerMutate(data, size, most);
  const kerf::Bytes changed = kTarget.mutate({data, size}, seed / 4);
  if (changed.empty() || changed.size() > most) return LLVMFuzzerMutate(data, size, most);
  std::memcpy(data, changed.data(), changed.size());
  return changed.size();
}

}  // extern "C"
