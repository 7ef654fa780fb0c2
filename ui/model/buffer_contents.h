#pragma once

#include <memory>

#include "core/engine/run/job.h"

namespace launchlab {

/// A buffer's numbers after a run, with its reference where it has one. A struct's fields are channels, and so are the
/// colours of a picture such as [height][width][3].
class BufferContents {
 public:
  enum class Side : uint8_t { Values, Reference, Difference };

  /// Null when the execution has not kept it.
  static std::shared_ptr<const BufferContents> takenFrom(engine::Execution& execution, const std::string& buffer);

  [[nodiscard]] const std::string& name() const { return m_name; }
  /// Without the channels.
  [[nodiscard]] const experiment::Shape& shape() const { return m_shape; }
  [[nodiscard]] uint64_t count() const { return experiment::elementCount(m_shape); }
  /// ".x" or "[0]" each; one empty name for plain numbers.
  [[nodiscard]] const std::vector<std::string>& channels() const { return m_channels; }
  /// Such as "the CPU reference"; empty with none.
  [[nodiscard]] const std::string& referenceName() const { return m_referenceName; }

  /// Between a cell of one channel and the buffer's own element.
  [[nodiscard]] uint64_t elementOf(uint64_t cell, size_t channel) const;
  [[nodiscard]] uint64_t cellOf(uint64_t element) const { return element / elementOf(1, 0); }
  [[nodiscard]] experiment::ElementState stateOf(uint64_t cell, size_t channel) const;
  /// Nothing where it was never written, or the reference does not say.
  [[nodiscard]] std::optional<experiment::Number> at(Side side, uint64_t cell, size_t channel) const;
  [[nodiscard]] std::string textAt(Side side, uint64_t cell, size_t channel) const;
  /// "out[2][5].x"
  [[nodiscard]] std::string nameOf(uint64_t cell, size_t channel) const;

  /// Of the finite numbers. With none, the least is above the most.
  struct Spread {
    double least = std::numeric_limits<double>::max();
    double most = std::numeric_limits<double>::lowest();
    bool hasGaps = false;
    bool hasNan = false;
  };
  [[nodiscard]] const Spread& spreadOf(Side side, size_t channel) const {
    return m_spreads[channel].at(static_cast<size_t>(side));
  }

 private:
  [[nodiscard]] Spread measure(Side side, size_t channel) const;

  std::string m_name;
  experiment::Array m_values;
  experiment::Array m_reference;
  std::string m_referenceName;
  experiment::ElementStates m_states;
  bool m_knowsOnlySome = false;
  std::vector<std::array<Spread, 3>> m_spreads;
  experiment::Shape m_shape;
  std::vector<std::string> m_channels;
};

}  // namespace launchlab
