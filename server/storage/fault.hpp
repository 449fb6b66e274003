// Turns what a disk or a bad file throws into a value.
#pragma once

#include "server/replay/stored.hpp"

namespace kerf {

/// Runs `work`, and gives the message of the DiskError, BadFile or Malformed that it threw, or nothing.
template <typename Work>
std::string fault_of(Work work) {
  try {
    work();
    return {};
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

template <typename Work>
auto attempt(Work work) {
  Attempt<decltype(work())> outcome;
  outcome.fault = fault_of([&] { outcome.value = work(); });
  return outcome;
}

}  // namespace kerf
