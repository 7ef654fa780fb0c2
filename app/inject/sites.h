#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// Where in the program a call came from.
namespace launchlab::inject {

struct Frame {
  /// Within the calling or faulting instruction.
  uintptr_t address = 0;
  /// Where the stack keeps the address to return to.
  const uintptr_t* slot = nullptr;
};

/// Innermost first. This and `describeCallers` allocate nothing, so that they work in a crash.
std::span<Frame> walkStack(std::span<Frame> room);

/// As a recording holds them.
std::string_view describeCallers(std::span<const Frame> frames, std::span<char> room);

/// The place in the recording of the present callers. It is quick for those seen before.
int32_t currentSite();

/// Its libraries work sizes out themselves, carve their arrays from pools, and hold none of the user's lines.
bool isPython();

}  // namespace launchlab::inject
