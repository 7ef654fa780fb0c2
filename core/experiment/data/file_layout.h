#pragma once

#include "core/experiment/data/array.h"
#include "core/experiment/data/file_options.h"

/// How the values in a file line up with a buffer. The InputErrors do not name the file.
namespace launchlab::experiment {

/// What a file is read for.
struct Destination {
  BufferType type;
  /// Absent when the file decides.
  std::optional<Shape> shape;
  FileOptions options;

  /// The shape, and then an axis for the fields.
  [[nodiscard]] std::optional<Shape> axes() const;
  [[nodiscard]] std::optional<uint64_t> numbers() const;
  /// The shape for a file of this many numbers. Throws when they are too many or too few.
  [[nodiscard]] Shape shapeFor(const Shape& stored) const;
  [[nodiscard]] std::string countComplaint(const Shape& stored) const;
  /// A transposed table has the right count, and would be read as nonsense.
  void requireSameAxes(const Shape& stored) const;
};

/// Where element `index` of an array in C order lies when the first axis changes fastest instead.
uint64_t fortranPosition(const Shape& shape, uint64_t index);

/// Which of a file's columns to take, in order: those that the options name, or those that are named as the type's
/// fields. Empty when neither applies. A column with no name has an empty one.
std::vector<size_t> chooseColumns(const std::vector<std::string>& names, const Destination& destination);

}  // namespace launchlab::experiment
