#pragma once

#include "core/program/runtime/context.h"

namespace launchlab::runtime {

struct HostFault {
  int signal = 0;
  uint64_t address = 0;
  /// The processor gave no address, since it was not even of the right form.
  bool isWild = false;
  bool writes = false;
  uintptr_t instruction = 0;
  uintptr_t stack = 0;
};

/// Called from the signal's handler, on the thread that crashed. Nothing where it was launchlab that failed, which the
/// record is told.
std::optional<Finding> findingOfFault(Context& context, const HostFault& fault);

}  // namespace launchlab::runtime
