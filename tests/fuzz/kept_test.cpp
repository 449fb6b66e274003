// The fuzzers' targets, on their seeds and on each input that once broke one.
#include <algorithm>
#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>

#include "tests/fuzz/targets/target.hpp"

namespace kerf::fuzz {

// NOLINTNEXTLINE(misc-use-internal-linkage): GoogleTest looks for it beside the type.
void PrintTo(const Target& target, std::ostream* out) { *out << target.name; }

namespace {

class Fuzzed : public testing::TestWithParam<Target> {};

// Without this, a change of format could have every input rejected at once, and the fuzzer would find
// nothing.
TEST_P(Fuzzed, SeedsGoAllTheWay) {
  const std::vector<Bytes> seeds = GetParam().seeds();
  ASSERT_FALSE(seeds.empty());
  for (std::size_t i = 0; i < seeds.size(); ++i) EXPECT_TRUE(GetParam().run(seeds[i])) << "seed " << i + 1;
}

TEST(Kept, InputsBreakNothing) {
  const std::vector<Target> targets = all_targets();
  for (const auto& entry : std::filesystem::recursive_directory_iterator{KERF_FUZZ_KEPT}) {
    if (entry.is_directory()) continue;
    std::cout << entry.path() << '\n' << std::flush;  // A broken property ends the process.
    const auto target =
        std::ranges::find(targets, entry.path().parent_path().filename().string(), &Target::name);
    ASSERT_NE(target, targets.end());
    std::ifstream file{entry.path(), std::ios::binary};
    target->run(Bytes{std::istreambuf_iterator<char>{file}, {}});
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Fuzzed, testing::ValuesIn(all_targets()));

}  // namespace
}  // namespace kerf::fuzz
