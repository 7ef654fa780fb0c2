#include "core/experiment/data/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/base/arithmetic.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/experiment/data/file_layout.h"

namespace launchlab::experiment {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr uint64_t largestRecord = 1 << 20;

/// NumPy has no bfloat16, and saves one as two opaque bytes.
std::string typeCode(const Field& field) {
  if (field.isBool) return "b1";
  return field.type == ElementType::BFloat16 ? "V2" : fmt::format("{}{}", nameOf(field.type)[0], sizeOf(field.type));
}

/// The text after `'key':` in the header, which is a Python dictionary.
std::string_view valueOf(std::string_view header, std::string_view key) {
  for (size_t at = header.find(key); at != std::string_view::npos; at = header.find(key, at + 1))
    if (const std::string_view rest = trimmed(header.substr(std::min(at + key.size() + 1, header.size())));
        rest.starts_with(':'))
      return trimmed(rest.substr(1));
  throw InputError(fmt::format("its .npy header lacks '{}'.", key));
}

Shape parseShape(std::string_view text) {
  if (!text.starts_with('(') || !contains(text, ")")) throw InputError("the shape in its .npy header is damaged.");
  Shape shape;
  for (std::string_view item : split(text.substr(1, text.find(')') - 1), ',')) {
    item = trimmed(item.substr(0, item.find('L')));  // Python 2 wrote 3L
    if (item.empty()) continue;
    const auto extent = parseNumber<uint64_t>(item);
    if (!extent) throw InputError("the shape in its .npy header is damaged.");
    shape.push_back(*extent);
  }
  return shape;
}

/// Reads a 'descr': a type's code, or a list of (name, descr) and (name, descr, shape).
class TypeReader {
 public:
  explicit TypeReader(std::string_view text) : m_text(text) {
    m_type.fields.clear();
    m_type.bytes = 0;
    read("", 0);
    if (m_type.fields.empty()) damaged();
    m_type.name = m_type.isNumber() ? describeField(m_type.fields[0]) : "{ a .npy record }";
    m_type.alignment = m_type.isNumber() ? m_type.bytes : 1;
  }

  [[nodiscard]] const BufferType& type() const { return m_type; }
  [[nodiscard]] const std::vector<Field>& bigEndianFields() const { return m_bigEndian; }

 private:
  [[noreturn]] static void damaged() { throw InputError("the element type in its .npy header is damaged."); }

  bool accept(char mark) {
    m_text = trimmed(m_text);
    if (!m_text.starts_with(mark)) return false;
    m_text.remove_prefix(1);
    return true;
  }

  std::string_view quoted() {
    m_text = trimmed(m_text);
    const size_t end = m_text.find_first_of("'\"") == 0 ? m_text.find(m_text[0], 1) : std::string_view::npos;
    if (end == std::string_view::npos) damaged();
    const std::string_view text = m_text.substr(1, end - 1);
    m_text.remove_prefix(end + 1);
    return text;
  }

  void grow(uint64_t bytes) {
    if (bytes > largestRecord - m_type.bytes) throw InputError("its records are larger than 1 MiB each.");
    m_type.bytes += bytes;
  }

  void add(Field field, bool isBigEndian) {
    field.offset = m_type.bytes;
    grow(sizeOf(field.type));
    if (isBigEndian) m_bigEndian.push_back(field);
    m_type.fields.push_back(std::move(field));
  }

  void readCode(const std::string& path, std::string_view description) {
    const std::string_view code = description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
    const bool isBigEndian = description.starts_with('>');
    if (path.ends_with('.') && code.starts_with('V')) return grow(parseNumber<uint64_t>(code.substr(1)).value_or(0));
    if (code == "b1") return add({path, ElementType::UInt8, 0, true}, false);
    if (code == "c8" || code == "c16") {
      for (const char* part : {".real", ".imag"})
        add({path + part, code == "c8" ? ElementType::Float32 : ElementType::Float64}, isBigEndian);
      return;
    }
    for (const std::string& name : elementTypeNames())
      if (const Field field{path, *elementTypeNamed(name)}; typeCode(field) == code) return add(field, isBigEndian);
    throw InputError(fmt::format(
        "its element type '{}' is not an integer, or a float of up to 64 bits. Convert it with astype() before saving.",
        description));
  }

  void read(const std::string& path, int depth) {
    if (!accept('[')) return readCode(path, quoted());
    while (!accept(']')) {
      if (depth > 16 || !accept('(')) damaged();
      const std::string name = path + "." + std::string(quoted());
      accept(',');
      const size_t firstField = m_type.fields.size();
      const size_t firstBigEndian = m_bigEndian.size();
      const uint32_t start = m_type.bytes;
      read(name, depth + 1);
      if (accept(',') && trimmed(m_text).starts_with('(')) {
        repeat(name, parseShape(trimmed(m_text)), firstField, firstBigEndian, start);
        m_text.remove_prefix(m_text.find(')') + 1);
      }
      if (!accept(')')) damaged();
      accept(',');
    }
  }

  /// Makes the member that was just read an array.
  void repeat(const std::string& name, const Shape& shape, size_t firstField, size_t firstBigEndian, uint32_t start) {
    const uint32_t stride = m_type.bytes - start;
    const uint64_t count = stride != 0 ? elementCount(shape) : 0;
    m_type.bytes = start;
    grow(saturatingMultiply(stride, count));
    for (const auto& [fields, first] :
         {std::pair(&m_type.fields, firstField), std::pair(&m_bigEndian, firstBigEndian)}) {
      const std::vector<Field> once(fields->begin() + static_cast<ptrdiff_t>(first), fields->end());
      fields->resize(first);
      for (uint32_t i = 0; i < count; ++i)
        for (const Field& field : once)
          fields->push_back({name + formatIndex(shape, i) + field.name.substr(name.size()), field.type,
                             field.offset + (i * stride), field.isBool});
    }
  }

  std::string_view m_text;
  BufferType m_type;
  std::vector<Field> m_bigEndian;
};

std::string formatTuple(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

/// An array of numbers stays one member. Whatever else is nested is named by its path.
std::string describeStruct(const BufferType& type) {
  std::vector<std::string> members;
  uint32_t end = 0;
  const auto padTo = [&](uint32_t offset) {
    if (offset != end) members.push_back(fmt::format("('', '|V{}')", offset - end));
  };
  for (size_t first = 0, next = 1; first < type.fields.size(); first = next++) {
    const Field& field = type.fields[first];
    const std::string stem = field.name.substr(0, field.name.rfind('['));
    const bool isArray = field.name.ends_with(']');
    while (isArray && next < type.fields.size() && type.fields[next].name == fmt::format("{}[{}]", stem, next - first))
      ++next;
    padTo(field.offset);
    members.push_back(fmt::format("('{}', '<{}'{})", (isArray ? stem : field.name).substr(1), typeCode(field),
                                  isArray ? ", " + formatTuple({next - first}) : ""));
    end = field.offset + ((next - first) * sizeOf(field.type));
  }
  padTo(type.bytes);
  return fmt::format("[{}]", fmt::join(members, ", "));
}

struct NpyHeader {
  std::string_view text;
  TypeReader reader;
  Shape shape;
  /// Where the data starts.
  size_t end = 0;
};

NpyHeader parseHeader(std::string_view start, uint64_t bytes) {
  if (!isNpy(start) || start.size() < 12) throw InputError("it does not start as a .npy file does.");
  const size_t first = start[6] == 1 ? 10 : 12;
  uint32_t size = 0;
  std::memcpy(&size, &start[8], first - 8);
  if (size > start.size() - first) throw InputError("it ends inside its .npy header.");
  const std::string_view text = start.substr(first, size);
  NpyHeader header{text, TypeReader(valueOf(text, "descr")), parseShape(valueOf(text, "shape")), first + size};
  const uint64_t needed = saturatingMultiply(elementCount(header.shape), header.reader.type().bytes);
  if (needed != bytes - header.end)
    throw InputError(fmt::format("its shape {} needs {} of data, but it has {}.", formatShape(header.shape),
                                 counted(needed, "byte"), withCommas(bytes - header.end)));
  return header;
}

}  // namespace

bool isNpy(std::string_view contents) { return contents.starts_with(magic); }

std::pair<BufferType, Shape> previewNpy(std::string_view start, uint64_t bytes) {
  const NpyHeader header = parseHeader(start, bytes);
  return {header.reader.type(), header.shape};
}

Array parseNpy(std::string_view contents) {
  const auto [header, reader, shape, end] = parseHeader(contents, contents.size());
  const std::string_view data = contents.substr(end);
  const size_t width = reader.type().bytes;
  Array array(reader.type(), shape);
  char* out = array.bytes().data();
  if (valueOf(header, "fortran_order").starts_with("True")) {
    for (size_t i = 0; i < array.size(); ++i)
      std::copy_n(&data[fortranPosition(shape, i) * width], width, out + (i * width));
  } else {
    std::copy(data.begin(), data.end(), out);
  }
  for (const Field& field : reader.bigEndianFields())
    for (size_t at = field.offset; at < data.size(); at += width) std::reverse(out + at, out + at + sizeOf(field.type));
  return array;
}

std::string toNpy(const Array& array) {
  const BufferType& type = array.type();
  Shape shape = array.shape();
  if (!type.isNumber() && !type.isStruct()) shape.push_back(type.fields.size());
  std::string header = fmt::format(
      "{{'descr': {}, 'fortran_order': False, 'shape': {}, }}",
      type.isStruct() ? describeStruct(type) : fmt::format("'<{}'", typeCode(type.fields[0])), formatTuple(shape));
  const size_t sizeBytes = header.size() < 65000 ? 2 : 4;
  header.resize(roundUp(header.size() + 9 + sizeBytes, 64) - 9 - sizeBytes, ' ');
  header += '\n';
  std::string contents(magic);
  contents += {static_cast<char>(sizeBytes / 2), 0};
  for (size_t i = 0; i < sizeBytes; ++i) contents += static_cast<char>(header.size() >> (8 * i));
  contents += header;
  contents.append(array.bytes().data(), array.bytes().size());
  return contents;
}

}  // namespace launchlab::experiment
