#include "core/engine/run/device_comparison.h"

#include "core/experiment/data/fill.h"
#include "core/experiment/data/judge.h"

namespace launchlab::engine {
namespace {

/// Each costs a launch.
constexpr uint64_t mostFieldsComparedOnDevice = 64;

}  // namespace

std::optional<uint64_t> compareOnDevice(Backend& backend, ResidentMemory& resident, const OutputOnDevice& output,
                                        const std::shared_ptr<const experiment::Expected>& expected) {
  const experiment::BufferPlan& buffer = output.buffer;
  const std::vector<uint8_t>& checked = expected->checked;
  const experiment::BufferType& type = buffer.type;
  const uint64_t count = experiment::elementCount(buffer.shape);
  const Address want = resident.copyOf(expected, expected->values.bytes());
  const Address flags = resident.copyOf(expected, {reinterpret_cast<const char*>(checked.data()), checked.size()});
  if (want == 0 || (flags == 0 && !checked.empty())) return std::nullopt;
  const auto countIn = [&](const experiment::Field& field, const experiment::Tolerance& tolerance, uint64_t numbers,
                           uint32_t stride) {
    const uint64_t poison = experiment::poisonBits(type, field, output.hasSecondPoison)
                            << (64 - (8 * sizeOf(field.type)));
    return backend.countIfAllPass({.got = output.address + field.offset,
                                   .want = want + field.offset,
                                   .checked = flags,
                                   .count = numbers,
                                   .poison = output.isPoisoned ? poison : 0,
                                   .relative = tolerance.relative,
                                   .absolute = tolerance.absolute,
                                   .stride = stride,
                                   .type = field.type});
  };
  const uint64_t fields = type.fields.size();
  if (type.isUniform()) {
    const std::optional<uint64_t> passed = countIn(type.fields[0], output.tolerance, count * fields, 1);
    // Where only some of the fields were checked, the host counts the elements.
    if (!passed || (fields != 1 && *passed != 0 && *passed != count * fields)) return std::nullopt;
    return *passed / fields;
  }
  if (!checked.empty() || fields > mostFieldsComparedOnDevice) return std::nullopt;
  for (size_t position = 0; const experiment::Field& field : type.fields)
    if (!countIn(field, experiment::toleranceFor(type, position++, output.tolerance), count,
                 type.bytes / sizeOf(field.type)))
      return std::nullopt;
  return count;
}

}  // namespace launchlab::engine
