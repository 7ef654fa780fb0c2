#pragma once

#include <string>

#include "core/cuda/compile/request.h"

namespace launchlab::cuda {

/// Code appended to the user's source so that the compiler tells us types and layouts. Errors in it carry this name.
inline constexpr std::string_view probeFile = "launchlab-probes";
std::string probeSource(const CompileRequest& request);

/// The name expression of a kernel, which may choose among overloads: "add(float*, int)".
std::string kernelExpression(const std::string& kernel);

/// A name expression whose mangled form spells out the type of a kernel or variable, even an extern "C" one.
std::string typeProbe(const std::string& name);
std::string variableProbe(const std::string& name);

/// The same for the sizes of the structs that a kernel's parameters point to, with zero for any other parameter.
std::string sizeProbe(const std::string& kernel);

/// The kernel that builds a struct argument: void(PackedField* fields, Struct* out).
std::string packerName(const RecordArgument& record);

struct PackedField {
  enum class Kind : int32_t { Integer, Real, Pointer };  // NOLINT(performance-enum-size): the device reads an int
  int64_t bits = 0;
  double number = 0;
  Kind kind = Kind::Integer;
  /// Set by the packer when the field cannot take this value.
  int32_t refused = 0;
};

}  // namespace launchlab::cuda
