#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace launchlab::test {

/// How far the PTX ISA lets an approximate instruction stray. Meeting any one of the three is enough.
struct Bound {
  uint64_t ulps = 0;
  double relative = 0;
  double absolute = 0;
};

/// One variant of an instruction.
struct Form {
  /// PTX that writes %0 and reads %1 onwards. It may use the predicates p, q and r, and the 32-bit register t.
  std::string code;
  /// A PTX type.
  std::string result;
  /// PTX types, or "pred" (0 or 1), "count" (mostly small), "lane" (0 to 31), "offset" (-32 to 32), "angle", or
  /// "cell" (the address of 8 bytes of global memory that are the thread's own).
  std::vector<std::string> inputs;
  std::optional<Bound> bound = std::nullopt;
};

std::vector<Form> arithmeticForms();

/// The width of the register that holds a value of this type.
unsigned registerBits(const std::string& type);

inline constexpr size_t operandCount = 4096;
inline constexpr size_t mostInputs = 4;

/// `operandCount` values for each input in turn, the same on every machine. Any run of rows mixes edges and random
/// values.
std::vector<uint64_t> operandsOf(const std::string& type);

/// Bit for bit, unless the form has a bound and both answers are finite.
bool agree(const Form& form, uint64_t simulated, uint64_t real);

}  // namespace launchlab::test
