#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/cuda/compile/nvrtc.h"
#include "core/cuda/compile/program.h"

namespace launchlab::cuda {

/// The errors and warnings in NVRTC's log. Those from ptxas have no file or line.
std::vector<Diagnostic> parseDiagnostics(std::string_view log);

/// Registers, shared memory, barriers and spills of one kernel, from ptxas's -v output.
KernelFacts parseResourceUse(std::string_view log, std::string_view symbol);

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
