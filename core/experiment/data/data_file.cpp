#include "core/experiment/data/data_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/arithmetic.h"
#include "core/base/decoding.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/experiment/data/image.h"
#include "core/experiment/data/npy.h"
#include "core/experiment/data/npz.h"
#include "core/experiment/data/text_file.h"

namespace launchlab::experiment {
namespace {

bool hasExtension(const std::string& lowerName, std::initializer_list<std::string_view> extensions) {
  return std::ranges::any_of(extensions, [&](std::string_view extension) { return lowerName.ends_with(extension); });
}

bool looksBinary(std::string_view contents) {
  return std::ranges::any_of(contents.substr(0, 4096),
                             [](unsigned char byte) { return byte < '\t' || (byte > '\r' && byte < 0x1A); });
}

/// Databases export UTF-16 without its mark. Every other byte of a number is then zero.
std::string textOfTable(std::string_view bytes) {
  for (const size_t high : {0, 1})
    if (bytes.size() >= 4 && bytes.size() % 2 == 0 && bytes[high] == 0 && bytes[high + 2] == 0 &&
        bytes[1 - high] >= '\t' && bytes[3 - high] >= '\t')
      return decodeText(std::string(high == 0 ? "\xFE\xFF" : "\xFF\xFE").append(bytes));
  return decodeText(bytes);
}

void refuseOtherFormats(std::string_view contents) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> formats{
      {{"\x1F\x8B", "compressed with gzip. Unpack it"},
       {"\x89HDF", "an HDF5 file. Save the array with numpy.save"},
       {"MATLAB ", "a MATLAB file. Save the array with writematrix"},
       {"GIF8", "a GIF image. Save it as PNG"},
       {{"II*\0", 4}, "a TIFF image. Save it as PNG, or its pixels with numpy.save"},
       {{"MM\0*", 4}, "a TIFF image. Save it as PNG, or its pixels with numpy.save"},
       {"\xD0\xCF\x11\xE0", "a spreadsheet. Save it as CSV"},
       {"\x80\x04\x95", "a Python pickle. Save the array with numpy.save"},
       {"version https://git-lfs", "a Git LFS pointer, not the data. Run git lfs pull"}}};
  for (const auto& [start, advice] : formats)
    if (contents.starts_with(start)) throw InputError(fmt::format("it is {}.", advice));
}

/// Which of the numbers that were stored in binary a buffer takes.
struct Layout {
  /// Of what is taken.
  Shape axes;
  /// Empty for all.
  std::vector<size_t> columns;
  uint64_t width = 1;
  /// The buffer's.
  Shape shape;
};

/// Throws unless they suit it. `names` are those of the last axis, where it has any.
Layout layoutOf(const BufferType& from, Shape axes, const Destination& destination,
                std::vector<std::string> names = {}) {
  if (!from.isNumber()) axes.push_back(from.fields.size());
  const uint64_t width = axes.size() > 1 ? axes.back() : 1;
  for (size_t i = 0; !from.isNumber() && i < width; ++i) names.push_back(from.fields[i].name.substr(1));
  if (!destination.options.columns.empty() && names.empty()) names.resize(std::min(width, elementCount(axes) + 1));
  std::vector<size_t> columns;
  if (!names.empty()) columns = chooseColumns(names, destination);
  if (!columns.empty() && axes.size() > 1) axes.back() = columns.size();
  const Shape shape = destination.shapeFor(axes);
  destination.requireSameAxes(axes);
  return {axes, columns, width, shape};
}

Array convert(Array stored, const Destination& destination, const std::vector<std::string>& names = {}) {
  const BufferType& type = destination.type;
  const BufferType from = stored.type();
  if (type.number() == ElementType::BFloat16 && type.isUniform() && from.isNumber() && from.bytes == 2 &&
      !isFloat(from.number())) {
    Array bits(ElementType::BFloat16, stored.shape());  // a tensor saved through view(int16)
    std::ranges::copy(stored.bytes(), bits.bytes().begin());
    stored = std::move(bits);
  }
  const auto [axes, columns, width, shape] = layoutOf(from, stored.shape(), destination, names);
  const bool transposes = destination.options.transpose == true;
  if (columns.empty() && !transposes) {
    if (!type.isUniform() || !from.isUniform() || type.number() != stored.type().number() || type.fields[0].isBool)
      return stored.converted(type, shape);
    Array array(type, shape);
    std::ranges::copy(stored.bytes(), array.bytes().begin());
    return array;
  }
  Array array(type, shape);
  const Shape wanted = destination.axes().value_or(Shape(axes.rbegin(), axes.rend()));
  for (size_t i = 0, count = array.numbers(); i < count; ++i) {
    size_t source = transposes ? fortranPosition(wanted, i) : i;
    if (!columns.empty()) source = (source / columns.size() * width) + columns[source % columns.size()];
    const Field& field = type.fields[i % type.fields.size()];
    const Number value = stored.at(source);
    if (!fits(value, field))
      throw InputError(fmt::format("the value for element {}{} is {}, which {} cannot hold.",
                                   formatIndex(shape, i / type.fields.size()), field.name, static_cast<double>(value),
                                   describeField(field)));
    array.set(i, value);
  }
  return array;
}

/// What most likely makes a raw file the wrong size.
std::string explainSize(std::string_view contents, const Destination& destination, uint64_t needed) {
  const uint64_t numbers = destination.numbers().value_or(0);
  const uint64_t size = contents.size();
  if (size != 0 && !looksBinary(contents) &&
      contents.find_first_not_of("0123456789+-.,;eE \t\r\n") >= std::min<size_t>(size, 200))
    return " It looks like text: name it .txt or .csv.";
  const uint64_t width = numbers != 0 && size % numbers == 0 ? size / numbers : 0;
  if (width == 1 || width == 2 || width == 4 || width == 8) {
    const std::string other = fmt::format("{}{}",
                                          width == 1                           ? "uint"
                                          : isFloat(destination.type.number()) ? "float"
                                                                               : "int",
                                          8 * width);
    const std::string_view ratio = size == 2 * needed   ? "twice the size, "
                                   : 2 * size == needed ? "half the size, "
                                                        : "";
    return fmt::format(R"( That is {}{} a number: if they are {}, write {{ file = …, stored = "{}" }}.)", ratio,
                       counted(width, "byte"), other, other);
  }
  if (size > needed && size - needed <= 4096)
    return fmt::format(" If it starts with a header, write {{ file = …, skip = {} }}.",
                       size - needed + destination.options.skip.value_or(0));
  return {};
}

Array parseRaw(std::string_view contents, const Destination& destination) {
  const FileOptions& options = destination.options;
  contents.remove_prefix(std::min<uint64_t>(options.skip.value_or(0), contents.size()));
  const BufferType type = options.stored ? *options.stored : destination.type;
  if (destination.shape) {
    const uint64_t count = options.stored ? destination.numbers().value_or(0) : elementCount(*destination.shape);
    if (const uint64_t needed = saturatingMultiply(count, type.bytes); needed != contents.size())
      throw InputError(fmt::format("it has {}, but the shape {} of {} needs {}.{}", counted(contents.size(), "byte"),
                                   formatShape(*destination.shape), type.name, withCommas(needed),
                                   explainSize(contents, destination, needed)));
  } else if (contents.size() % type.bytes != 0) {
    throw InputError(
        fmt::format("its {} are not a whole number of {} values.", counted(contents.size(), "byte"), type.name));
  }
  const bool isAsWanted = !options.stored && options.transpose != true;
  const Shape flat{contents.size() / type.bytes};
  Array array(type, isAsWanted ? destination.shape.value_or(flat) : flat);
  char* const bytes = array.bytes().data();
  std::ranges::copy(contents, bytes);
  for (const Field& field : type.fields)
    for (size_t at = field.offset; options.bigEndian && at < contents.size(); at += type.bytes)
      std::reverse(bytes + at, bytes + at + sizeOf(field.type));
  if (isAsWanted) return array;
  return convert(std::move(array), destination);
}

Array parseStored(std::string_view contents, const Destination& destination, bool keepsType) {
  const auto typed = [&](const BufferType& own) {
    return Destination{keepsType ? own : destination.type, destination.shape, destination.options};
  };
  const auto preview = [&](std::string_view start, uint64_t bytes) {
    const auto [type, shape] = previewNpy(start, bytes);
    layoutOf(type, shape, typed(type));
  };
  Array stored =
      isZip(contents) ? parseNpy(npyInZip(contents, destination.options.array, preview)) : parseNpy(contents);
  if (keepsType && !destination.shape) return stored;
  const Destination wanted = typed(stored.type());
  return convert(std::move(stored), wanted);
}

Array parsePixels(std::string_view contents, const Destination& destination) {
  Array pixels = parseImage(contents, destination);
  const Shape shape = pixels.shape();
  // Values, and not the bits that a 16-bit .npy stands for.
  if (destination.type.number() == ElementType::BFloat16) pixels = pixels.converted(ElementType::Float32, shape);
  if (shape.size() == 3) return convert(std::move(pixels), destination, channelNames(shape[2]));
  if (!destination.options.columns.empty()) throw InputError("it is a grey image, with no channels to choose from.");
  return convert(std::move(pixels), destination);
}

/// In whichever format its start or its name shows.
Array parse(const std::string& name, std::string_view contents, const Destination& destination, bool keepsType) {
  const std::string lowerName = lowerCase(name);
  if (isNpy(contents)) return parseStored(contents, destination, keepsType);
  if (hasExtension(lowerName, {".bin", ".raw"}) || destination.options.stored || destination.options.bigEndian)
    return parseRaw(contents, destination);
  const bool isTextByName = hasExtension(lowerName, {".csv", ".tsv", ".txt"}) || contents.starts_with("\xFF\xFE");
  if (isZip(contents)) return parseStored(contents, destination, keepsType);
  if (!isTextByName && isImage(contents)) return parsePixels(contents, destination);
  refuseOtherFormats(contents);
  if (hasExtension(lowerName, {".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".pbm", ".webp"}))
    throw InputError("it does not start as a PNG, JPEG, BMP, PGM or PPM image does. Save it as one of those.");
  if (hasExtension(lowerName, {".npy", ".npz"})) return parseStored(contents, destination, keepsType);
  if (!looksBinary(contents) || (isTextByName && !looksBinary(textOfTable(contents.substr(0, 4096)))))
    return parseTextFile(textOfTable(contents), destination);
  if (isTextByName) throw InputError("it is not text. If it is raw binary, name it .bin.");
  return parseRaw(contents, destination);
}

}  // namespace

Array parseDataFile(const std::string& name, std::string_view contents, const std::optional<BufferType>& type,
                    const std::optional<Shape>& shape, const FileOptions& options) {
  try {
    return parse(name, contents, {type.value_or(ElementType::UInt8), shape, options}, !type);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

Array parseStartOfArray(const std::string& name, std::string_view contents, const std::optional<BufferType>& type,
                        uint64_t room, const FileOptions& options) {
  if (!type) return parseDataFile(name, contents, type, std::nullopt, options);
  try {
    return parseDataFile(name, contents, type, Shape{room / type->bytes}, options);
  } catch (const InputError&) {
    Array start = parseDataFile(name, contents, type, std::nullopt, options);
    if (start.bytes().size() == room) throw;  // so its length was not the trouble
    return start;
  }
}

}  // namespace launchlab::experiment
