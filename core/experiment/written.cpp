#include "core/experiment/written.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/experiment/edit.h"
#include "core/experiment/toml_access.h"

namespace launchlab::experiment {
namespace {

using Style = Written::Style;

class Reader {
 public:
  Reader(const std::string& text, const toml::table& root) : m_text(text), m_root(&root), m_offsets(text) {}

  Written read(const toml::node& node, std::string key, size_t keyBegin) {
    Written value{.kind = Written::Kind::Literal, .key = std::move(key), .keyBegin = keyBegin};
    value.begin = offset(node.source().begin);
    if (const toml::table* table = node.as_table())
      readTable(*table, value);
    else if (const toml::array* list = node.as_array())
      readList(*list, value);
    else
      value.end = offset(node.source().end);
    if (&node == m_root) value.style = Style::Implied;
    value.toml = value.style == Style::Inline ? m_text.substr(value.begin, value.end - value.begin) : asInline(value);
    if (node.is_string()) value.kind = Written::Kind::Text;
    value.text = node.is_string() ? node.as_string()->get() : value.toml;
    return value;
  }

 private:
  size_t offset(toml::source_position position) { return m_offsets.of(position.line, position.column); }

  void readTable(const toml::table& table, Written& value) {
    value.kind = Written::Kind::Table;
    value.end = value.begin;
    bool sharesHeader = false;
    for (const auto& [key, child] : table) {
      value.children.push_back(read(child, std::string(key.str()), offset(key.source().begin)));
      value.end = std::max(value.end, value.children.back().end);
      sharesHeader = sharesHeader || value.children.back().begin == value.begin;
    }
    std::ranges::stable_sort(value.children, {}, &Written::keyBegin);
    if (m_text[value.begin] == '{')
      value.end = m_text.find('}', value.end) + 1;  // some toml++ versions end its region one character late
    else
      value.style = m_text[value.begin] == '[' && !sharesHeader ? Style::Header : Style::Implied;
  }

  void readList(const toml::array& list, Written& value) {
    value.kind = Written::Kind::List;
    for (const toml::node& item : list) value.children.push_back(read(item, std::to_string(value.children.size()), 0));
    if (!value.children.empty() && value.children.back().style != Style::Inline) value.style = Style::Header;
    value.end = value.style == Style::Header ? value.children.back().end : offset(list.source().end);
  }

  static std::string asInline(const Written& value) {
    std::vector<std::string> parts;
    parts.reserve(value.children.size());
    for (const Written& child : value.children)
      parts.push_back(value.kind == Written::Kind::List ? child.toml : tomlKey(child.key) + " = " + child.toml);
    return value.kind == Written::Kind::List ? "[" + joined(parts, ", ") + "]" : "{ " + joined(parts, ", ") + " }";
  }

  const std::string& m_text;
  const toml::node* m_root;
  TomlOffsets m_offsets;
};

}  // namespace

KeyPath operator/(KeyPath path, std::string key) {
  path.push_back(std::move(key));
  return path;
}

const Written& Written::operator[](std::string_view childKey) const {
  static const Written missing;
  for (const Written& child : children)
    if (child.key == childKey) return child;
  return missing;
}

const Written& Written::at(const KeyPath& path) const {
  const Written* value = this;
  for (const std::string& step : path) value = &(*value)[step];
  return *value;
}

std::vector<Written> Written::items() const {
  return kind == Written::Kind::List || !exists() ? children : std::vector<Written>{*this};
}

Written readWritten(const std::string& text) {
  const std::string utf8 = decodeToml(text).text;
  const toml::table root = parseToml(utf8, "the experiment");
  return Reader(utf8, root).read(root, "", 0);
}

size_t TomlOffsets::of(uint32_t line, uint32_t column) {
  if (line < m_line || (line == m_line && column < m_column)) {
    m_line = m_column = 1;
    m_at = m_text.size() - withoutByteOrderMark(m_text).size();
  }
  for (; m_line < line; ++m_line, m_column = 1) m_at = nextLine(m_text, m_at);
  size_t at = m_at;
  for (uint32_t passed = m_column; passed < column && at < m_text.size(); ++passed) {
    const bool leavesLine = m_text[at] == '\n';
    at += firstCharacter(std::string_view(m_text).substr(at)).bytes;
    if (leavesLine) break;
    m_at = at;
    m_column = passed + 1;
  }
  return at;
}

std::string tomlKey(const std::string& key) {
  const bool bare =
      !key.empty() && std::ranges::all_of(key, [](char letter) { return isNameLetter(letter) || letter == '-'; });
  return bare ? key : tomlString(key);
}

}  // namespace launchlab::experiment
