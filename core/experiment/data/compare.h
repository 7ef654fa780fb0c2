#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/experiment/data/bit_set.h"
#include "core/experiment/data/expected.h"

namespace launchlab::experiment {

struct Tolerance {
  double relative = 0;
  double absolute = 0;
  /// One for each field, in place of `absolute`, where it follows the data.
  std::vector<double> absoluteByField;
};

/// From best to worst.
enum class ElementState : uint8_t { Unchecked, Right, Wrong, Unwritten };

struct ComparedElement {
  uint64_t index = 0;
  ElementState state = ElementState::Right;
  double got = 0;
  /// NaN also for an unwritten element that has no expected value.
  double want = 0;
  /// Infinite when only one side is a number.
  double error = 0;
  /// Exact, where a double cannot hold a 64-bit integer.
  std::string gotText;
  std::string wantText;
  /// Of a vector or struct: the field that the values are from, which is its worst. ".x"
  std::string field;
};

/// Every element's state. Those in none of the sets are right.
struct ElementStates {
  BitSet wrong;
  BitSet unwritten;
  BitSet unchecked;

  [[nodiscard]] ElementState at(uint64_t index) const {
    if (wrong.has(index)) return ElementState::Wrong;
    if (unwritten.has(index)) return ElementState::Unwritten;
    return unchecked.has(index) ? ElementState::Unchecked : ElementState::Right;
  }
};

/// Everything that is shown about an output, small enough to outlive the buffer.
struct Comparison {
  static constexpr int lowestDecade = -20;
  static constexpr int decades = 41;
  static constexpr size_t mostSamples = 1024;

  uint64_t right = 0;
  uint64_t wrong = 0;
  uint64_t unwritten = 0;
  uint64_t unchecked = 0;
  std::optional<ComparedElement> firstWrong;
  uint64_t firstUnwritten = 0;
  uint64_t lastUnwritten = 0;
  /// Of the first unwritten element, when it has other fields that were written.
  std::string unwrittenField;
  /// Differing elements, failures first and then by error.
  std::vector<ComparedElement> worst;
  /// In index order; one for each stretch of the array, a failure where it has one.
  std::vector<ComparedElement> samples;
  uint64_t exact = 0;
  uint64_t notFinite = 0;
  /// Entry i counts absolute errors from 10^(lowestDecade + i); the ends take everything beyond them.
  std::vector<uint64_t> errorsByDecade = std::vector<uint64_t>(decades);
  /// Those of them that are beyond the tolerance.
  std::vector<uint64_t> wrongByDecade = std::vector<uint64_t>(decades);
  ElementStates map;
  bool expectedAllNan = false;

  [[nodiscard]] bool passed() const { return wrong == 0 && unwritten == 0; }
};

/// How to tell an element that was never written.
struct Poisoning {
  bool poisoned = false;
  /// The same output from a run with the second poison word, where there was one.
  const Array* secondRun = nullptr;
};

/// Whether a field of one or two bytes holds poison, as it may by chance.
bool containsNarrowPoison(const Array& array);

/// A baseline's output as something to expect. What it never wrote says nothing, and is left unchecked.
Expected whereWritten(Array values);

/// Both arrays have one type and size. It keeps at most `mostShown` samples, and no more of the worst elements.
Comparison compare(const Array& got, const Expected& expected, const Tolerance& tolerance, Poisoning poisoning = {},
                   size_t mostShown = Comparison::mostSamples);

}  // namespace launchlab::experiment
