#include "core/sim/textures/texels.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "core/base/float_format.h"

namespace launchlab::sim::texture {
namespace {

using Kind = Format::Kind;

/// One channel of each tap.
struct Column {
  std::array<uint32_t, Taps::most> values;
  const Taps& taps;

  /// A square is summed at once, and so is a single texel of one level.
  [[nodiscard]] uint32_t groupSize() const { return taps.count < 4 ? 1 : 4; }
};

uint32_t bitsAt(const Format& format, const char* texel, unsigned channel) {
  if (format.channelBytes == 4) return reinterpret_cast<const uint32_t*>(texel)[channel];
  const uint32_t bits = format.channelBytes == 2 ? reinterpret_cast<const uint16_t*>(texel)[channel]
                                                 : reinterpret_cast<const uint8_t*>(texel)[channel];
  const uint32_t sign = format.kind == Kind::Signed ? 1U << ((format.channelBytes * 8) - 1) : 0;
  return (bits ^ sign) - sign;
}

void putBits(Texel& texel, const Format& format, unsigned channel, uint32_t bits) {
  std::memcpy(&texel.at(channel * format.channelBytes), &bits, format.channelBytes);
}

/// The largest integer of a channel of 8 or 16 bits.
int32_t largestOf(const Format& format) {
  return (1 << ((format.channelBytes * 8) - (format.kind == Kind::Signed ? 1 : 0))) - 1;
}

uint32_t scaledDown(int32_t value, int32_t largest) {
  return std::bit_cast<uint32_t>(static_cast<float>(std::max(value, -largest)) / static_cast<float>(largest));
}

/// A NaN keeps its bits.
uint32_t widened(uint32_t half) {
  if ((half & 0x7C00) == 0x7C00) return ((half & 0x8000) << 16) | 0x7F800000 | ((half & 0x3FF) << 13);
  return std::bit_cast<uint32_t>(static_cast<float>(toDouble(half, f16Format)));
}

uint32_t narrowed(uint32_t single) {
  const auto value = std::bit_cast<float>(single);
  if (std::isnan(value)) return ((single >> 16) & 0x8000) | 0x7C00 | std::max((single >> 13) & 0x3FF, 1U);
  return encode(value, f16Format, Round::Zero);
}

/// sRGB is decoded to multiples of 2^-14, and of a further power of two that grows with the code.
constexpr int srgbFractionBits = 14;

int srgbCoarseness(uint32_t code) {
  constexpr std::array<uint32_t, 7> steps{32, 48, 64, 96, 136, 184, 248};
  return static_cast<int>(std::ranges::upper_bound(steps, code) - steps.begin());
}

uint32_t srgbDecoded(uint32_t code) {
  static const auto table = [] {
    std::array<uint16_t, 256> all{};
    for (uint32_t each = 0; each < all.size(); ++each) {
      const double encoded = each / 255.0;
      const double linear = encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
      all[each] = std::lround(std::ldexp(linear, srgbFractionBits - srgbCoarseness(each))) << srgbCoarseness(each);
    }
    return all;
  }();
  return table[code];
}

/// The last of two or four channels is alpha.
bool isSrgb(const Object& object, unsigned channel) {
  const Format& format = object.format;
  return object.sampler.isSrgb && format.kind == Kind::Unsigned && format.channelBytes == 1 &&
         (channel == 0 || channel + 1 < format.channels);
}

uint32_t blendSrgb(const Column& column) {
  uint64_t sum = 0;
  for (uint32_t first = 0; first < column.taps.count; first += column.groupSize()) {
    const uint32_t end = first + column.groupSize();
    int coarseness = 0;
    for (uint32_t i = first; i < end; ++i)
      if (column.taps.all[i].weight != 0) coarseness = std::max(coarseness, srgbCoarseness(column.values[i]));
    for (uint32_t i = first; i < end; ++i)
      sum += (srgbDecoded(column.values[i]) >> coarseness << coarseness) * column.taps.all[i].weight;
  }
  return widened(encode(false, sum, -srgbFractionBits - fractionBits, f16Format, Round::Away));
}

/// The result has 16 bits, whatever the texels have.
uint32_t scaledSum(int32_t sum, const Format& format) {
  const auto rounded = [](int32_t parts) { return (parts + (wholeWeight / 2)) >> fractionBits; };
  if (format.kind == Kind::Unsigned) return scaledDown(rounded(format.channelBytes == 1 ? sum * 257 : sum), UINT16_MAX);
  return scaledDown(format.channelBytes == 1 ? sum + (((sum >> 4) + (sum >> 12) + 4) >> 3) : rounded(sum), INT16_MAX);
}

uint32_t blendIntegers(const Column& column, const Format& format) {
  int32_t sum = 0;
  for (uint32_t i = 0; i < column.taps.count; ++i)
    sum += static_cast<int32_t>(column.values[i]) * column.taps.all[i].weight;
  return scaledSum(sum, format);
}

/// Floats are filtered as integers. Those of a square are cut to its largest exponent, with 4 bits to spare, and the
/// squares' sums are added at an exponent that moves in fours.
class FloatBlender {
 public:
  explicit FloatBlender(FloatFormat format) : m_format(format) {}

  uint64_t blend(const Column& column) {
    for (uint32_t first = 0; first < column.taps.count; first += column.groupSize())
      addGroup({&column.values[first], column.groupSize()}, &column.taps.all[first]);
    if (m_infinities == (Positive | Negative)) return m_format.sign() - 1;
    if (m_infinities != 0) return m_format.infinity() | (m_infinities == Negative ? m_format.sign() : 0);
    if (m_sum == 0) return m_signs & m_format.sign();
    const int exponent = m_field - m_format.bias() - m_format.fractionBits - spareBits - fractionBits - sumBits;
    const uint64_t bits = encode(m_sum < 0, std::abs(m_sum), exponent, m_format, Round::Away);
    return flushes() ? m_format.flush(bits) : bits;
  }

 private:
  enum Infinity : uint8_t { Positive = 1, Negative = 2 };
  static constexpr int spareBits = 4;
  static constexpr int sumBits = 2;

  [[nodiscard]] bool flushes() const { return m_format.exponentBits == f32Format.exponentBits; }
  [[nodiscard]] int fieldOf(uint32_t bits) const {
    return static_cast<int>((bits & m_format.infinity()) >> m_format.fractionBits);
  }
  static int64_t shifted(int64_t value, int left) { return left >= 0 ? value << left : value >> std::min(-left, 63); }

  void addGroup(std::span<const uint32_t> values, const Tap* taps) {
    int largest = 1;
    for (size_t i = 0; i < values.size(); ++i)
      if (taps[i].weight != 0) largest = std::max(largest, fieldOf(values[i]));
    int64_t sum = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      if (!taps[i].isRead) continue;
      const uint32_t bits = values[i];
      const int field = fieldOf(bits);
      const bool isNegative = (bits & m_format.sign()) != 0;
      auto digits = static_cast<int64_t>(bits & lowBits(m_format.fractionBits));
      m_signs &= bits;
      if ((bits & m_format.infinity()) == m_format.infinity())
        m_infinities |= digits != 0 ? Positive | Negative : isNegative ? Negative : Positive;
      if (taps[i].weight == 0 || (field == 0 && flushes())) continue;
      if (field != 0) digits += int64_t{1} << m_format.fractionBits;
      digits = shifted(digits, spareBits + std::max(field, 1) - largest);
      sum += (isNegative ? -digits : digits) * taps[i].weight;
    }
    const int field = std::max(m_field, (largest / 4 * 4) + 2);
    m_sum = shifted(m_sum, m_field - field) + shifted(sum, largest - field + sumBits);
    m_field = field;
  }

  FloatFormat m_format;
  int64_t m_sum = 0;
  /// The sum's exponent, with its bias.
  int m_field = 0;
  unsigned m_infinities = 0;
  /// A zero is negative only if every texel is.
  uint32_t m_signs = UINT32_MAX;
};

uint32_t scaledUp(const Object& object, unsigned channel, float colour) {
  const Format& format = object.format;
  double value = std::isnan(colour) ? 0 : std::clamp(colour, format.kind == Kind::Signed ? -1.0F : 0.0F, 1.0F);
  if (isSrgb(object, channel))
    return std::lround(255 * (value <= 0.0031308 ? value * 12.92 : (1.055 * std::pow(value, 1 / 2.4)) - 0.055));
  // It is first cut to 4 bits more than the channel has.
  const double unit = (largestOf(format) + 1) * 16.0;
  value = std::trunc(value * unit) / unit * largestOf(format);
  return static_cast<int32_t>(std::copysign(std::ceil(std::abs(value) - 0.5), value));
}

}  // namespace

Channels channelsOf(const Object& object, const char* texel) {
  const Format& format = object.format;
  Channels channels{};
  for (unsigned channel = 0; channel < format.channels; ++channel) {
    uint32_t bits = bitsAt(format, texel, channel);
    if (format.kind == Kind::Float && format.channelBytes == 2) bits = widened(bits);
    if (object.sampler.scalesIntegers)
      bits = isSrgb(object, channel) ? scaledDown(static_cast<int32_t>(srgbDecoded(bits)), 1 << srgbFractionBits)
                                     : scaledDown(static_cast<int32_t>(bits), largestOf(format));
    channels[channel] = bits;
  }
  return channels;
}

Channels blend(const Object& object, const Taps& taps, std::span<const char* const, Taps::most> texels) {
  const Format& format = object.format;
  Channels channels{};
  for (unsigned channel = 0; channel < format.channels; ++channel) {
    Column column{.taps = taps};
    for (uint32_t i = 0; i < taps.count; ++i)
      column.values[i] = taps.all[i].isRead ? bitsAt(format, texels[i], channel) : 0;
    if (format.kind != Kind::Float)
      channels[channel] = isSrgb(object, channel) ? blendSrgb(column) : blendIntegers(column, format);
    else if (format.channelBytes == 4)
      channels[channel] = FloatBlender(f32Format).blend(column);
    else
      channels[channel] = widened(FloatBlender(f16Format).blend(column));
  }
  return channels;
}

uint32_t gathered(const Object& object, const char* texel, unsigned channel) {
  const Format& format = object.format;
  if (!object.sampler.scalesIntegers || format.kind != Kind::Signed || channel >= format.channels)
    return channelsOf(object, texel)[channel];
  return scaledSum(static_cast<int32_t>(bitsAt(format, texel, channel)) * wholeWeight, format);
}

Texel borderOf(const Object& object, const std::array<float, 4>& colour) {
  const Format& format = object.format;
  Texel texel{};
  for (unsigned channel = 0; channel < format.channels; ++channel) {
    auto bits = std::bit_cast<uint32_t>(colour[channel]);
    if (format.kind == Kind::Float && format.channelBytes == 2) bits = narrowed(bits);
    if (object.sampler.scalesIntegers) bits = scaledUp(object, channel, colour[channel]);
    putBits(texel, format, channel, bits);
  }
  return texel;
}

Texel texelOf(const Format& format, const Channels& channels) {
  Texel texel{};
  for (unsigned channel = 0; channel < format.channels; ++channel) {
    uint32_t bits = channels[channel];
    if (format.channelBytes < 4) {
      const int32_t largest = largestOf(format);
      if (format.kind == Kind::Float) bits = narrowed(bits);
      if (format.kind == Kind::Unsigned) bits = std::min<uint32_t>(bits, largest);
      if (format.kind == Kind::Signed) bits = std::clamp(static_cast<int32_t>(bits), -largest - 1, largest);
    }
    putBits(texel, format, channel, bits);
  }
  return texel;
}

}  // namespace launchlab::sim::texture
