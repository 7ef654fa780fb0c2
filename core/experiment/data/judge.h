#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

#include "core/experiment/data/compare.h"
#include "core/experiment/data/fill.h"

/// The rule by which one element passes. core/engine/gpu/compare.cu follows it too.
namespace launchlab::experiment {

/// Beside floats, integer fields are identifiers and counts, and must be exact.
inline Tolerance toleranceFor(const BufferType& type, size_t position, const Tolerance& tolerance) {
  const auto isReal = [](const Field& field) { return isFloat(field.type); };
  if (!isReal(type.fields[position]) && std::ranges::any_of(type.fields, isReal)) return {};
  return {tolerance.relative,
          tolerance.absoluteByField.empty() ? tolerance.absolute : tolerance.absoluteByField[position]};
}

/// One field of every element.
template <class T>
class FieldView {
 public:
  FieldView(const Array& array, const Field& field, bool secondPoison = false)
      : m_bytes(array.bytes()),
        m_offset(field.offset),
        m_stride(array.type().bytes),
        m_poison(poisonBits(array.type(), field, secondPoison)) {}

  T operator[](size_t i) const {
    T value;
    std::memcpy(&value, &m_bytes[(i * m_stride) + m_offset], sizeof value);
    return value;
  }
  [[nodiscard]] bool isPoison(size_t i) const {
    return std::memcmp(&m_bytes[(i * m_stride) + m_offset], &m_poison, sizeof(T)) == 0;
  }

 private:
  std::span<const char> m_bytes;
  size_t m_offset;
  size_t m_stride;
  uint64_t m_poison;
};

struct Evidence {
  const Array& got;
  const Expected& expected;
  Tolerance tolerance;
  Poisoning poisoning;
};

struct JudgedElement {
  ElementState state = ElementState::Right;
  /// Its position among the type's fields.
  size_t field = 0;
  double got = 0;
  double want = 0;
  double error = 0;
};

template <class T>
class FieldJudge {
 public:
  FieldJudge(const Evidence& evidence, size_t position)
      : m_position(position),
        m_fields(evidence.got.type().fields),
        m_got(evidence.got, m_fields[position]),
        m_want(evidence.expected.values, m_fields[position]),
        m_checked(evidence.expected.checked),
        m_tolerance(toleranceFor(evidence.got.type(), position, evidence.tolerance)),
        m_poisoned(evidence.poisoning.poisoned) {
    if (const Array* second = evidence.poisoning.secondRun) m_secondRun.emplace(*second, m_fields[position], true);
  }

  JudgedElement operator()(size_t i) const {
    JudgedElement found{
        .field = m_position, .got = static_cast<double>(m_got[i]), .want = static_cast<double>(m_want[i])};
    if constexpr (std::is_integral_v<T>) {
      const uint64_t difference = uint64_t(std::max(m_got[i], m_want[i])) - uint64_t(std::min(m_got[i], m_want[i]));
      found.error = static_cast<double>(static_cast<std::make_unsigned_t<T>>(difference));
    } else if (found.got != found.want && !(std::isnan(found.got) && std::isnan(found.want))) {
      found.error = std::abs(found.got - found.want);
      if (std::isnan(found.error)) found.error = HUGE_VAL;
    }
    const double allowed = m_tolerance.absolute + (m_tolerance.relative * std::abs(found.want));
    if (found.error != 0 && !(std::isfinite(found.error) && found.error <= allowed)) found.state = ElementState::Wrong;
    const uint8_t known = m_checked.empty() ? 1 : m_checked[(i * m_fields.size()) + m_position];
    if (known == 0 || (known == Expected::unlessDifferent && found.state == ElementState::Wrong))
      found.state = ElementState::Unchecked;
    if (m_poisoned && m_got.isPoison(i) && (m_secondRun ? m_secondRun->isPoison(i) : !m_want.isPoison(i)))
      found.state = ElementState::Unwritten;
    return found;
  }

 private:
  size_t m_position;
  std::span<const Field> m_fields;
  FieldView<T> m_got;
  FieldView<T> m_want;
  std::optional<FieldView<T>> m_secondRun;
  std::span<const uint8_t> m_checked;
  Tolerance m_tolerance;
  bool m_poisoned;
};

/// An element is as bad as its worst field.
class RecordJudge {
 public:
  explicit RecordJudge(const Evidence& evidence) {
    for (const Field& field : evidence.got.type().fields)
      withType(field.type, [&]<class T>(T) { m_fields.emplace_back(FieldJudge<T>(evidence, m_fields.size())); });
  }

  JudgedElement operator()(size_t i) const {
    JudgedElement worst = m_fields[0](i);
    for (size_t position = 1; position < m_fields.size(); ++position) {
      const JudgedElement next = m_fields[position](i);
      if (next.state != worst.state ? next.state > worst.state
                                    : next.state != ElementState::Unwritten && next.error > worst.error)
        worst = next;
    }
    return worst;
  }

  [[nodiscard]] bool isPartlyWritten(size_t i) const {
    return std::ranges::any_of(m_fields, [&](const auto& judge) { return judge(i).state != ElementState::Unwritten; });
  }

 private:
  std::vector<std::function<JudgedElement(size_t)>> m_fields;
};

}  // namespace launchlab::experiment
