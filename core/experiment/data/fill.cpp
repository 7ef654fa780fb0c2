#include "core/experiment/data/fill.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/random.h"

namespace launchlab::experiment {
namespace {

/// `ruleFor(zero, field)` gives the function from an index to that field's value.
template <class Rule>
void fillWith(Array& array, const Rule& ruleFor) {
  const BufferType& type = array.type();
  for (size_t position = 0; position < type.fields.size(); ++position) {
    const Field& field = type.fields[position];
    withType(field.type, [&]<class T>(T zero) {
      const auto valueAt = ruleFor(zero, field);
      parallelFor(array.size(), 1 << 18, [&](size_t begin, size_t end) {
        char* const first = array.bytes().data() + field.offset;
        const size_t stride = type.bytes;
        const size_t fields = type.fields.size();
        for (size_t i = begin; i < end; ++i) {
          const T value = valueAt((i * fields) + position);
          std::memcpy(first + (i * stride), &value, sizeof value);
        }
      });
    });
  }
}

uint64_t fnv1a(std::string_view text) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
  return hash;
}

}  // namespace

void fillConstant(Array& array, Number value) {
  fillWith(array, [&]<class T>(T, const Field&) { return [number = T(value)](size_t) { return number; }; });
}

void fillIota(Array& array) {
  fillWith(array, []<class T>(T, const Field& field) {
    return [mask = field.isBool ? 1 : SIZE_MAX](size_t i) { return T(i & mask); };
  });
}

void fillEach(Array& array, const std::function<int64_t(int64_t)>& valueAt, std::optional<double> scale) {
  fillWith(array, [&]<class T>(T, const Field& field) {
    return [&, isBool = field.isBool](size_t i) {
      try {
        const int64_t value = valueAt(static_cast<int64_t>(i));
        if (!scale) return isBool ? T(value != 0) : T(value);
        const double scaled = static_cast<double>(value) * *scale;
        if constexpr (std::is_integral_v<T>) {
          if (std::abs(scaled) >= 0x1p63) throw InputError("the result overflows 64 bits.");
          return isBool ? T(scaled != 0) : T(static_cast<int64_t>(scaled));
        } else {
          return T(scaled);
        }
      } catch (const InputError& error) {
        throw InputError(fmt::format("where i is {}, {}", i, error.what()));
      }
    };
  });
}

void fillRandom(Array& array, Number low, Number high, uint64_t seed, std::string_view name) {
  fillRandom(array, low, [high](const Field&) { return high; }, seed, name);
}

void fillRandom(Array& array, Number low, const std::function<Number(const Field&)>& highOf, uint64_t seed,
                std::string_view name) {
  const SplitMix64 source(seed ^ fnv1a(name));
  fillWith(array, [&]<class T>(T, const Field& field) {
    if constexpr (std::is_integral_v<T>) {
      const auto range = static_cast<__uint128_t>(highOf(field) - low);
      const auto first = static_cast<__int128_t>(low);
      return [=](size_t i) { return T(first + ((source.skipped(i).next() * range) >> 64)); };
    } else {
      const auto first = static_cast<double>(low);
      const auto last = static_cast<double>(highOf(field));
      return [=](size_t i) {
        const T value(first + ((last - first) * source.skipped(i).uniform()));
        return static_cast<double>(value) < last ? value : T(first);  // rounding can reach the open end
      };
    }
  });
}

uint32_t poisonWord(const BufferType& type, bool second) {
  const auto has = [&](ElementType number) {
    return std::ranges::any_of(type.fields, [&](const Field& field) { return field.type == number; });
  };
  // The widest float decides. Its word repeats at least as often as the struct does, so every element looks the same.
  if (has(ElementType::Float64)) return second ? 0x7FF55A5A : 0x7FF5A5A5;
  if (has(ElementType::Float32)) return second ? 0x7FA55A5A : 0x7FA5A5A5;
  if (has(ElementType::Float16)) return second ? 0x7D5A7D5A : 0x7DA57DA5;
  if (has(ElementType::BFloat16)) return second ? 0x7F9A7F9A : 0x7FA57FA5;
  return second ? 0x5A5A5A5A : 0xA5A5A5A5;
}

uint64_t poisonBits(const BufferType& type, const Field& field, bool second) {
  const uint64_t bits = std::rotr(poisonWord(type, second), static_cast<int>(8 * (field.offset % 4))) * 0x100000001ULL;
  return bits & (UINT64_MAX >> (64 - (8 * sizeOf(field.type))));
}

}  // namespace launchlab::experiment
