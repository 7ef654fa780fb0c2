#pragma once

#include <functional>
#include <map>
#include <optional>

#include "core/program/capture/source_unit.h"

namespace launchlab::program::capture {

/// An integer expression of the host code, which leads on into the definitions of its names.
struct Term {
  /// A Reference is a macro or a variable, whose one operand is its definition.
  enum class Kind : uint8_t { Unknown, Number, Reference, Operation };

  Kind kind = Kind::Unknown;
  /// How an unknown or a number is spelt, a reference's name, or the operation as an experiment has it: "+",
  /// "ceil_div".
  std::string text;
  int64_t number = 0;
  /// C++ works it out in floating point.
  bool isReal = false;
  std::vector<Term> operands;
  Span span;
  /// Its first word.
  size_t word = 0;

  [[nodiscard]] bool is(std::string_view operation) const { return kind == Kind::Operation && text == operation; }
  [[nodiscard]] bool isReference() const { return kind == Kind::Reference; }
  [[nodiscard]] bool divides() const { return is("/") || is("ceil_div"); }
};

inline Term numberTerm(int64_t number) { return {Term::Kind::Number, std::to_string(number), number}; }

/// What a run has shown of names and unknowns, by their text.
using KnownValues = std::map<std::string, int64_t>;

std::optional<int64_t> valueOf(const Term& term, const KnownValues& known);
/// As an experiment writes it, with the definition in the place of each reference.
std::string formulaOf(const Term& term);
/// Past any references.
const Term& meaningOf(const Term& term);
/// It and all its parts, outermost first.
std::vector<const Term*> partsOf(const Term& term);
bool anyPart(const Term& term, const std::function<bool(const Term&)>& matches);

/// Taking it out could lose something that the program does.
bool mayHaveEffects(const Term& term);

/// A division that is written so that it rounds up. All view the term.
struct RoundedUp {
  /// With their signs, which are 1 or -1.
  std::vector<std::pair<int, const Term*>> dividend;
  const Term* divisor = nullptr;
  /// What is added before dividing: the divisor again, or a number that is one less. Null when nothing is.
  const Term* padding = nullptr;
};

/// Knows (n + d - 1) / d, (n + 255) / 256, (n - 1) / d + 1 and ceil(n / 256.0).
std::optional<RoundedUp> asRoundedUp(const Term& term, const KnownValues& known);

/// Neither throws: what cannot be read is unknown.
Term readTerm(const SourceUnit& unit, Range words);
/// One axis of what is given as a grid or a block.
Term readAxis(const SourceUnit& unit, Range words, size_t axis);

}  // namespace launchlab::program::capture
