#pragma once

#include <optional>

#include "app/inject/cupti_abi.h"
#include "app/inject/roles.h"
#include "core/program/watch/recording.h"

namespace launchlab::inject {

/// What every way to launch comes down to. The runtime's calls give only the shape.
struct LaunchRequest {
  program::recording::Shape shape{};
  CUfunction function = nullptr;
  CUstream stream = nullptr;
  void** arguments = nullptr;
  /// The driver's other way to pass them.
  void** extra = nullptr;
};

std::optional<LaunchRequest> launchRequestOf(Role role, const void* parameters);

/// The first words of a launch's arguments that could be pointers, as its kernel got them.
struct ArgumentWords {
  struct Word {
    uint64_t value;
    /// From 1.
    uint16_t argument;
    /// The argument is a larger struct.
    bool isMember;
  };

  ArgumentWords() = default;
  /// `launch` is its place in the recording.
  ArgumentWords(int32_t launch, void** arguments);

  [[nodiscard]] const Word* begin() const { return words.data(); }
  [[nodiscard]] const Word* end() const { return begin() + count; }

  std::array<Word, 32> words{};
  size_t count = 0;
};

}  // namespace launchlab::inject
