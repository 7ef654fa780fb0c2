#include "core/experiment/read_argument.h"

#include <algorithm>
#include <charconv>

#include "core/base/text.h"
#include "core/experiment/check/texture_argument.h"

namespace launchlab::experiment {
namespace {

ArgumentSpec readBytes(const TomlField& table) {
  table.allowOnly({"bytes", "pointers"});
  const TomlField field = table.require("bytes");
  const std::string digits = replacedAll(field.text(), " ", "");
  std::string bytes;
  for (size_t at = 0; at < digits.size(); at += 2) {
    uint8_t byte = 0;
    const char* end = digits.data() + std::min(at + 2, digits.size());
    if (std::from_chars(&digits[at], end, byte, 16).ptr != &digits[at] + 2)
      field.fail("expected two hexadecimal digits for each byte.");
    bytes += static_cast<char>(byte);
  }
  ArgumentSpec argument{.kind = Argument::Kind::Bytes, .bytes = bytes};
  for (const TomlField& item : table.itemsOf("pointers")) {
    const int64_t offset = item.node().value_exact<int64_t>().value_or(-1);
    if (offset < 0 || offset > std::ssize(bytes) - 8) item.fail("expected the offset of eight of those bytes.");
    argument.fields.push_back({Argument::Kind::Null, constantFormula(offset)});
  }
  return argument;
}

ArgumentSpec readTensorMap(const TomlField& table, const std::vector<std::string>& buffers) {
  table.allowOnly({"tensor_map", "box", "swizzle", "fill"});
  const std::optional<TomlField> swizzle = table.find("swizzle");
  const std::optional<TomlField> fill = table.find("fill");
  ArgumentSpec map{.kind = Argument::Kind::TensorMap};
  map.fields = {{Argument::Kind::Buffer, constantFormula(0), buffers[table.require("tensor_map").oneOf(buffers)]},
                {.value = swizzle ? swizzle->formula() : constantFormula(0)},
                {.value = constantFormula(fill ? fill->oneOf({"zeros", "nan"}) : 0)}};
  for (const TomlField& item : table.require("box").items()) map.fields.push_back({.value = item.formula()});
  return map;
}

ArgumentSpec readTexture(const TomlField& table, const std::vector<std::string>& buffers) {
  const bool isSurface = table.find("surface").has_value();
  if (isSurface)
    table.allowOnly({"surface", "kind", "size", "channels"});
  else
    table.allowOnly({"texture", "kind", "size", "channels", "pitch", "filter", "normalized", "as_float", "edges"});
  const TomlField start = table.require(isSurface ? "surface" : "texture");
  ArgumentSpec texture{.kind = Argument::Kind::Texture, .fields = {readArgument(start, buffers)}};
  if (texture.fields[0].kind != Argument::Kind::Buffer) start.fail("expected a buffer's name.");
  texture.fields.resize(static_cast<size_t>(TextureField::Size));
  const auto at = [&](TextureField field) -> Formula& { return texture.fields[static_cast<size_t>(field)].value; };
  at(TextureField::IsSurface) = constantFormula(isSurface ? 1 : 0);
  if (const auto kind = table.find("kind"))
    at(TextureField::Kind) = constantFormula(kind->oneOf(textureKindNames()) + 1);
  if (const auto filter = table.find("filter"))
    at(TextureField::IsLinear) = constantFormula(filter->oneOf({"point", "linear"}));
  for (const auto& [key, field] : {std::pair{"channels", TextureField::Channels},
                                   {"pitch", TextureField::Pitch},
                                   {"normalized", TextureField::IsNormalised},
                                   {"as_float", TextureField::ScalesIntegers}})
    if (const auto given = table.find(key)) at(field) = given->formula();
  // The last edge that is given serves the axes after it.
  const std::vector<TomlField> edges = table.itemsOf("edges");
  if (edges.size() > 3) edges[3].fail("a texture has at most three axes.");
  for (size_t axis = 0; axis < 3; ++axis)
    texture.fields[static_cast<size_t>(TextureField::Edges) + axis].value =
        constantFormula(edges.empty() ? static_cast<size_t>(sim::texture::Edge::Clamp)
                                      : edges[std::min(axis, edges.size() - 1)].oneOf(textureEdgeNames()));
  for (const TomlField& length : table.itemsOf("size")) texture.fields.push_back({.value = length.formula()});
  return texture;
}

}  // namespace

ArgumentSpec readArgument(const TomlField& field, const std::vector<std::string>& buffers) {
  if (field.node().is_table() && (field.find("texture") || field.find("surface"))) return readTexture(field, buffers);
  if (field.node().is_table()) return field.find("tensor_map") ? readTensorMap(field, buffers) : readBytes(field);
  if (field.node().is_array()) {
    ArgumentSpec record{Argument::Kind::Fields};
    for (const TomlField& item : field.items()) {
      const ArgumentSpec member = readArgument(item, buffers);
      if (member.kind == Argument::Kind::Bytes) item.fail("'bytes' gives a whole argument, not a field.");
      if (member.kind == Argument::Kind::TensorMap) item.fail("a tensor map is a whole argument, not a field.");
      if (member.kind == Argument::Kind::Texture) item.fail("a texture or surface is a whole argument, not a field.");
      if (member.kind == Argument::Kind::Fields)
        record.fields.insert(record.fields.end(), member.fields.begin(), member.fields.end());
      else
        record.fields.push_back(member);
    }
    return record;
  }
  if (field.node().is_string()) {
    const std::string text(trimmed(field.text()));
    if (text == "null") return {Argument::Kind::Null};
    const auto isBuffer = [&](std::string_view name) { return std::count(buffers.begin(), buffers.end(), name) != 0; };
    if (isBuffer(text)) return {Argument::Kind::Buffer, constantFormula(0), text};
    if (text == "NULL" || text == "nullptr") return {Argument::Kind::Null};
    const size_t sign = text.find_first_of("+-");
    if (const std::string name(trimmed(text.substr(0, sign))); isBuffer(name))
      return {Argument::Kind::Buffer, field.formula(text.substr(sign)), name};
  }
  return {Argument::Kind::Value, field.formula()};
}

}  // namespace launchlab::experiment
