#pragma once

#include <string>
#include <vector>

#include "core/cuda/compile/nvrtc.h"
#include "core/cuda/compile/program.h"

namespace launchlab::cuda {

struct CompileError : Diagnostic {
  enum class Kind : uint8_t {
    Other,
    Syntax,
    Assertion,
    /// A function that NVRTC refuses because it is the host's.
    HostCode,
    /// What stands before "::".
    UnknownScope,
    UnknownName,
    UnknownMember,
    UnknownTemplate
  };
  Kind kind = Kind::Other;
  /// For the last three kinds.
  std::string unknownName;
};

/// NVRTC numbers its warnings but not its errors, and its wording is no interface. So it is given one known mistake of
/// each kind, once, and an error has the kind of the mistake that it words alike.
std::vector<CompileError> errorsIn(const NvrtcOutput& output, const Nvrtc& nvrtc);

}  // namespace launchlab::cuda
