#include <fmt/core.h>

#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {
namespace {

constexpr int64_t stepsForOneRecursion = 100'000;

struct LongRecursion {
  const Function* function;
};

}  // namespace

Value Reader::invoke(const Function& function, const Callable& target, const Operands& arguments, const Place* object) {
  std::optional<int64_t>& began = m_callsBegan[&function];
  if (began) {
    if (m_steps - *began > stepsForOneRecursion) throw LongRecursion{&function};
    return readCall(function, target, arguments, object);
  }
  const int64_t start = m_steps;
  const size_t blocks = m_recording.memory->size();
  const size_t launches = m_recording.launches.size();
  try {
    const Setting outermost(began, start);
    const Setting doubt(m_inDoubt, m_inDoubt);
    return readCall(function, target, arguments, object);
  } catch (const LongRecursion& recursion) {
    if (recursion.function != &function) throw;
  }
  const std::string cause = "the recursion at " + m_unit.text.placeOf(function.at);
  if (m_recording.launches.size() > launches)
    m_recording.launches.back().doubts["repeat"] = fmt::format("Only the first launches of {} are here.", cause);
  forgetChangesSince(start, blocks, cause);
  return unknown(cause);
}

void Reader::forgetChangesSince(int64_t step, size_t blocks, const std::string& cause) {
  spend(static_cast<int64_t>(blocks / 16));
  for (size_t i = 0; i < blocks; ++i) {
    Block& block = (*m_recording.memory)[i];
    if (block.changedAt <= step || block.space == Block::Space::Device) continue;
    Contents left = Contents::filledWith(unknown(cause));
    // An object that counts the calls may also hold the program's buffers.
    for (const auto& [offset, value] : block.contents.cells)
      if (value.kind == Value::Kind::Pointer) left.cells[offset] = value;
    contentsToChange(block) = std::move(left);
  }
}

}  // namespace launchlab::experiment::draft
