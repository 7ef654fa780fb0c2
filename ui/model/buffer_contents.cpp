#include "ui/model/buffer_contents.h"

#include <fmt/core.h>

#include <cmath>

#include "core/experiment/data/npy.h"

namespace launchlab {

std::shared_ptr<const BufferContents> BufferContents::takenFrom(engine::Execution& execution,
                                                                const std::string& buffer) {
  constexpr uint64_t mostColours = 4;
  const auto kept = execution.keptOutputs.extract(buffer);
  if (kept.empty()) return nullptr;
  const auto contents = std::make_shared<BufferContents>();
  contents->m_name = buffer;
  const experiment::Array& values = contents->m_values = experiment::parseNpy(kept.mapped());
  const std::string reference = std::exchange(execution.keptReference, {});
  for (const engine::OutputReport& output : execution.outputs) {
    if (output.buffer != buffer) continue;
    contents->m_states = output.comparison.map;
    if (reference.empty()) continue;
    contents->m_knowsOnlySome = !output.subset.empty();
    contents->m_reference = experiment::parseNpy(reference);
    contents->m_referenceName = output.against;
  }
  experiment::Shape& shape = contents->m_shape = values.shape();
  if (values.type().isNumber() && shape.size() >= 3 && shape.back() <= mostColours && shape.back() != 0) {
    for (uint64_t colour = 0; colour < shape.back(); ++colour)
      contents->m_channels.push_back(fmt::format("[{}]", colour));
    shape.pop_back();
  } else {
    for (const experiment::Field& field : values.type().fields) contents->m_channels.push_back(field.name);
  }
  contents->m_spreads.resize(contents->m_channels.size());
  for (size_t channel = 0; channel < contents->m_channels.size(); ++channel)
    for (const Side side : {Side::Values, Side::Reference, Side::Difference})
      contents->m_spreads[channel].at(static_cast<size_t>(side)) = contents->measure(side, channel);
  return contents;
}

BufferContents::Spread BufferContents::measure(Side side, size_t channel) const {
  Spread spread;
  const uint64_t cells = side == Side::Values || !m_referenceName.empty() ? count() : 0;
  for (uint64_t cell = 0; cell < cells; ++cell) {
    const std::optional<experiment::Number> number = at(side, cell, channel);
    const auto value = static_cast<double>(number.value_or(0));
    spread.hasGaps = spread.hasGaps || !number;
    spread.hasNan = spread.hasNan || !std::isfinite(value);
    if (!number || !std::isfinite(value)) continue;
    spread.least = std::min(spread.least, value);
    spread.most = std::max(spread.most, value);
  }
  return spread;
}

uint64_t BufferContents::elementOf(uint64_t cell, size_t channel) const {
  return m_values.type().isNumber() ? (cell * m_channels.size()) + channel : cell;
}

experiment::ElementState BufferContents::stateOf(uint64_t cell, size_t channel) const {
  return m_states.at(elementOf(cell, channel));
}

std::optional<experiment::Number> BufferContents::at(Side side, uint64_t cell, size_t channel) const {
  const experiment::ElementState state = stateOf(cell, channel);
  const size_t number = (cell * m_channels.size()) + channel;
  if ((side != Side::Reference || m_knowsOnlySome) && state == experiment::ElementState::Unwritten) return std::nullopt;
  if (side == Side::Values) return m_values.at(number);
  if (m_referenceName.empty() || m_states.unchecked.has(elementOf(cell, channel))) return std::nullopt;
  return side == Side::Reference ? m_reference.at(number) : m_values.at(number) - m_reference.at(number);
}

std::string BufferContents::textAt(Side side, uint64_t cell, size_t channel) const {
  const std::optional<experiment::Number> number = at(side, cell, channel);
  if (!number) return side == Side::Values ? "unset" : "–";
  if (side == Side::Difference) return fmt::format("{:.6g}", static_cast<double>(*number));
  return experiment::formatElement(*number, m_values.type().fields[m_values.type().isNumber() ? 0 : channel].type);
}

std::string BufferContents::nameOf(uint64_t cell, size_t channel) const {
  return m_name + experiment::formatIndex(m_shape, cell) + m_channels[channel];
}

}  // namespace launchlab
