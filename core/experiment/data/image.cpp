#include "core/experiment/data/image.h"

#include <fmt/core.h>
#include <stb/stb_image.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/base/error.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/base/units.h"

namespace launchlab::experiment {
namespace {

constexpr uint64_t mostPixels = uint64_t{1} << 28;

struct ImageHeader {
  uint64_t width = 0;
  uint64_t height = 0;
  uint64_t channels = 0;
  bool has16Bits = false;

  [[nodiscard]] uint64_t pixels() const { return saturatingMultiply(width, height); }
  [[nodiscard]] std::string describe() const {
    return fmt::format("an image {} wide and {} high, with {}", withCommas(width), withCommas(height),
                       counted(channels, "channel"));
  }
  [[nodiscard]] Array blank() const {
    return {has16Bits ? ElementType::UInt16 : ElementType::UInt8,
            channels == 1 ? Shape{height, width} : Shape{height, width, channels}};
  }
};

[[noreturn]] void refuseImage(std::string_view cause) {
  throw InputError(fmt::format("it is an image that is damaged or cannot be read ({}).", cause));
}

/// How many channels the destination takes. Throws unless its size suits the image's.
uint64_t channelsWanted(const ImageHeader& image, const Destination& destination) {
  if (image.pixels() == 0 || image.pixels() > mostPixels)
    throw InputError(
        fmt::format("it is {}, and an image may have from 1 to {} pixels.", image.describe(), withCommas(mostPixels)));
  const size_t chosen = destination.options.columns.size();
  if (!destination.shape) return image.channels;
  const uint64_t numbers = *destination.numbers();
  const uint64_t each = numbers % image.pixels() == 0 ? numbers / image.pixels() : 0;
  // Only an axis of its own says that more channels are meant, and not a larger picture.
  const bool hasAxis = each <= 4 && destination.axes()->size() > 1 && destination.axes()->back() == each;
  if (chosen != 0 && each == chosen) return image.channels;
  if (chosen == 0 && each != 0 && (each <= image.channels || hasAxis)) return each;
  const uint64_t channels = chosen != 0 ? chosen : image.channels;
  throw InputError(fmt::format("it is {}: {}", image.describe(),
                               destination.countComplaint(channels == 1 ? Shape{image.height, image.width}
                                                                        : Shape{image.height, image.width, channels})));
}

/// Grey is repeated or taken from equal colours, and an opaque alpha is added or dropped.
Array withChannels(Array stored, const ImageHeader& image, uint64_t channels) {
  if (channels == image.channels) return stored;
  ImageHeader changed = image;
  changed.channels = channels;
  Array array = changed.blank();
  const auto rewrite = [&]<class T>(T opaque) {
    const T* from = stored.as<T>(stored.numbers()).data();
    T* to = array.as<T>(array.numbers()).data();
    for (uint64_t i = 0; i < image.pixels(); ++i, from += image.channels) {
      const size_t step = image.channels > 2 ? 1 : 0;
      const T alpha = image.channels % 2 == 0 ? from[image.channels - 1] : opaque;
      const bool losesColour = channels < 3 && (from[0] != from[step] || from[0] != from[2 * step]);
      if (losesColour || (channels % 2 != 0 && alpha != opaque))
        throw InputError(fmt::format(
            "it is {}, and the buffer has room for {}, which would lose its {}. Give the buffer a last axis of {}, or "
            "choose channels with {{ file = …, column = {} }}.",
            image.describe(), channels, losesColour ? "colour" : "transparency", image.channels,
            channels == 3 ? "[1, 2, 3]" : "1"));
      for (size_t colour = 0; colour < (channels < 3 ? 1 : 3); ++colour) *to++ = from[colour * step];
      if (channels % 2 == 0) *to++ = alpha;
    }
  };
  image.has16Bits ? rewrite(uint16_t{UINT16_MAX}) : rewrite(uint8_t{UINT8_MAX});
  return array;
}

/// stb_image reads on past a file's end as if zeros followed, so this notes whether it did.
struct StbInput {
  std::string_view rest;
  bool ranOut = false;

  static int read(void* self, char* out, int size) {
    auto& input = *static_cast<StbInput*>(self);
    input.ranOut = input.ranOut || (input.rest.empty() && size > 0);
    const size_t count = input.rest.copy(out, size);
    input.rest.remove_prefix(count);
    return static_cast<int>(count);
  }
  static void skip(void* self, int count) {
    std::string_view& rest = static_cast<StbInput*>(self)->rest;
    rest.remove_prefix(std::min<size_t>(count, rest.size()));
  }
  static int isAtEnd(void* self) { return static_cast<int>(static_cast<StbInput*>(self)->rest.empty()); }
};

Array parseWithStb(std::string_view contents, const Destination& destination) {
  const auto* bytes = reinterpret_cast<const stbi_uc*>(contents.data());
  const int size = static_cast<int>(std::min<size_t>(contents.size(), INT_MAX));
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(bytes, size, &width, &height, &channels) == 0)
    refuseImage("its header is cut short, or is of an unusual kind or too large a picture");
  // A BMP that is stored from the top has a negative height.
  ImageHeader image{static_cast<uint32_t>(width), static_cast<uint64_t>(std::abs(int64_t{height})),
                    static_cast<uint64_t>(channels), stbi_is_16_bit_from_memory(bytes, size) != 0};
  channelsWanted(image, destination);
  requireHostMemory(image.pixels() * image.channels * (image.has16Bits ? 6 : 3), "An image");

  StbInput input{contents};
  const stbi_io_callbacks callbacks{StbInput::read, StbInput::skip, StbInput::isAtEnd};
  const std::unique_ptr<void, decltype(&stbi_image_free)> pixels(
      image.has16Bits ? static_cast<void*>(
                            stbi_load_16_from_callbacks(&callbacks, &input, &width, &height, &channels, image.channels))
                      : stbi_load_from_callbacks(&callbacks, &input, &width, &height, &channels, image.channels),
      stbi_image_free);
  if (input.ranOut) refuseImage("it ends early");
  if (!pixels) refuseImage(stbi_failure_reason() != nullptr ? stbi_failure_reason() : "its pixels cannot be decoded");
  if (std::cmp_not_equal(width, image.width) || std::cmp_not_equal(height, image.height))
    refuseImage("it has two sizes");
  Array stored = image.blank();
  std::copy_n(static_cast<const char*>(pixels.get()), stored.bytes().size(), stored.bytes().begin());
  return withChannels(std::move(stored), image, channelsWanted(image, destination));
}

constexpr std::string_view netpbmBlanks = " \t\r\n";

bool isNetpbm(std::string_view contents) {
  if (contents.size() < 4 || contents[0] != 'P' || !contains("2356", contents.substr(1, 1))) return false;
  const size_t next = contents.find_first_not_of(netpbmBlanks, 2);
  return next != notFound && (contents[next] == '#' || (next > 2 && isDigit(contents[next])));
}

uint64_t takeNetpbmNumber(std::string_view& rest) {
  const auto skipTo = [&](size_t at) { rest.remove_prefix(std::min(at, rest.size())); };
  for (skipTo(rest.find_first_not_of(netpbmBlanks)); rest.starts_with('#');
       skipTo(rest.find_first_not_of(netpbmBlanks)))
    skipTo(rest.find_first_of("\r\n"));
  const std::string_view word = rest.substr(0, rest.find_first_of(" \t\r\n#"));
  const std::optional<uint32_t> number = parseNumber<uint32_t>(word);
  if (!number) refuseImage(word.empty() ? "it ends early" : "it has something else where a number belongs");
  skipTo(word.size());
  return *number;
}

/// stb_image reads no PGM that is written as text, and in Debian 12 it swaps the bytes of 16-bit ones.
Array parseNetpbm(std::string_view contents, const Destination& destination) {
  std::string_view rest = contents.substr(2);
  const ImageHeader sized{takeNetpbmNumber(rest), takeNetpbmNumber(rest)};
  const uint64_t brightest = takeNetpbmNumber(rest);
  const ImageHeader image{sized.width, sized.height, contents[1] == '2' || contents[1] == '5' ? 1U : 3U,
                          brightest > 255};
  const uint64_t channels = channelsWanted(image, destination);
  const bool isText = contents[1] < '5';
  const uint64_t count = image.pixels() * image.channels;
  const uint64_t bytes = count * (image.has16Bits ? 2 : 1);
  if (rest.size() <= bytes) refuseImage("it ends early");
  // One blank follows the header, or the two that end a line on Windows.
  if (!isText) rest.remove_prefix(rest.starts_with("\r\n") && rest.size() == bytes + 2 ? 2 : 1);
  Array stored = image.blank();
  const std::span<char> out = stored.bytes();
  if (!isText) rest.copy(out.data(), bytes);
  for (size_t at = 0; !isText && image.has16Bits && at < bytes; at += 2) std::swap(out[at], out[at + 1]);
  for (size_t i = 0; isText && i < count; ++i) {
    const uint64_t value = takeNetpbmNumber(rest);
    if (value > std::min<uint64_t>(brightest, UINT16_MAX)) refuseImage("a value is above the header's maximum");
    stored.set(i, value);
  }
  return withChannels(std::move(stored), image, channels);
}

}  // namespace

bool isImage(std::string_view contents) {
  const bool isBmp = contents.starts_with("BM") && contents.size() > 18 &&
                     contents.substr(15, 3) == std::string(3, '\0') &&
                     contains("\x0C\x28\x34\x38\x40\x6C\x7C", contents.substr(14, 1));  // the sizes of its headers
  return contents.starts_with("\x89PNG") || contents.starts_with("\xFF\xD8\xFF") || isBmp || isNetpbm(contents);
}

Array parseImage(std::string_view contents, const Destination& destination) {
  return isNetpbm(contents) ? parseNetpbm(contents, destination) : parseWithStb(contents, destination);
}

std::vector<std::string> channelNames(uint64_t channels) {
  std::vector<std::string> names =
      channels > 2 ? std::vector<std::string>{"r", "g", "b"} : std::vector<std::string>{"grey"};
  if (channels % 2 == 0) names.emplace_back("a");
  return names;
}

}  // namespace launchlab::experiment
