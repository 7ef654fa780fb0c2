#include "core/experiment/edit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/toml_access.h"
#include "core/experiment/written.h"

namespace launchlab::experiment {
namespace {

size_t offsetOf(std::string_view text, toml::source_position position) {
  return TomlOffsets(text).of(position.line, position.column);
}

class Splicer {
 public:
  Splicer(std::string& text, const Edit& edit)
      : m_text(text), m_edit(edit), m_root(parseToml(text, "the experiment")), m_lineEnd(lineEndOf(text)) {}

  void apply() {
    const toml::table* table = findTable(m_root, m_edit.table);
    const toml::node* node = table != nullptr ? table->get(m_edit.key) : nullptr;
    if (node != nullptr && m_edit.value.empty() && node->is_table() && opensWith(*node, '['))
      removeTable(*node->as_table());
    else if (node != nullptr && !m_edit.value.empty())
      m_text.replace(begin(*node), end(*node) - begin(*node), m_edit.value);
    else if (node != nullptr)
      remove(*table, *node);
    else if (!m_edit.value.empty())
      insert();
  }

 private:
  [[nodiscard]] size_t begin(const toml::node& node) const { return offsetOf(m_text, node.source().begin); }

  /// Some toml++ versions end an inline table's region one character late.
  [[nodiscard]] size_t end(const toml::node& node) const {
    const size_t reported = offsetOf(m_text, node.source().end);
    if (!node.is_table() || !node.as_table()->is_inline()) return reported;
    size_t last = begin(node) + 1;
    for (const auto& [key, child] : *node.as_table()) last = std::max(last, lastValueEnd(child));
    return m_text.find('}', last) + 1;
  }

  [[nodiscard]] bool opensWith(const toml::node& node, char bracket) const { return m_text[begin(node)] == bracket; }

  /// Where the last `key = value` that belongs to this node ends, leaving out tables with headers of their own.
  [[nodiscard]] size_t lastValueEnd(const toml::node& node) const {
    if (node.is_array_of_tables() && !node.as_array()->front().as_table()->is_inline()) return 0;
    if (!node.is_table() || opensWith(node, '{')) return end(node);
    size_t last = 0;
    if (!opensWith(node, '['))
      for (const auto& [key, child] : *node.as_table()) last = std::max(last, lastValueEnd(child));
    return last;
  }

  void remove(const toml::table& table, const toml::node& node) {
    const size_t key = offsetOf(m_text, table.find(m_edit.key)->first.source().begin);
    const size_t after = m_text.find_first_not_of(" \t", end(node));
    const size_t before = key == 0 ? notFound : m_text.find_last_of("\n{,", key - 1);
    if (before == notFound || m_text[before] == '\n')
      m_text.erase(before + 1, nextLine(m_text, end(node)) - (before + 1));
    else if (m_text[after] == ',')
      m_text.erase(before + 1, after - before);
    else
      m_text.erase(before + (m_text[before] == '{' ? 1 : 0), end(node) - before - (m_text[before] == '{' ? 1 : 0));
  }

  /// One with a header of its own, and whatever tables are inside it.
  void removeTable(const toml::table& table) {
    size_t last = begin(table);
    for (const auto& [key, child] : table) {
      if (child.is_table() && opensWith(child, '[')) return removeInside(key);
      last = std::max(last, lastValueEnd(child));
    }
    m_text.erase(begin(table), nextLine(m_text, last) - begin(table));
  }

  void removeInside(std::string_view key) {
    Edit inner{m_edit.table, std::string(key)};
    inner.table.push_back(m_edit.key);
    m_text = withEdits(m_text, {inner, m_edit});
  }

  /// Adds the key to the nearest table that is written out, as a dotted key if need be.
  void insert() {
    if (!m_text.empty() && !m_text.ends_with('\n')) m_text += m_lineEnd;
    std::vector<std::string> path = m_edit.table;
    std::string assignment = fmt::format("{} = {}", tomlKey(m_edit.key), m_edit.value);
    if (path.size() == 1 && !m_root.contains(path[0])) {
      m_text += fmt::format("{0}[{1}]{0}{2}{0}", m_lineEnd, tomlKey(path[0]), assignment);
      return;
    }
    const toml::table* table = findTable(m_root, path);
    if (table == nullptr) throw InputError(fmt::format("The experiment has no {}.", joined(path, ".")));
    while (!path.empty() && !opensWith(*table, '[') && !opensWith(*table, '{')) {
      assignment.insert(0, tomlKey(path.back()) + ".");
      path.pop_back();
      table = findTable(m_root, path);
    }
    size_t last = 0;
    for (const auto& [key, child] : *table) last = std::max(last, lastValueEnd(child));
    if (!path.empty() && opensWith(*table, '{'))
      m_text.insert(std::max(last, begin(*table) + 1), (last != 0 ? ", " : " ") + assignment);
    else
      m_text.insert(nextLine(m_text, std::max(last, path.empty() ? 0 : begin(*table))), assignment + m_lineEnd);
  }

  std::string& m_text;
  const Edit& m_edit;
  toml::table m_root;
  std::string m_lineEnd;
};

}  // namespace

Edit launchEdit(int launch, std::string key, std::string value) {
  return {{"launch", std::to_string(launch)}, std::move(key), std::move(value)};
}

Edit endOfGuess(const Edit& edit) { return {{"guessed"}, joined(edit.table, ".") + "." + edit.key}; }

std::string tomlString(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    if (std::iscntrl(static_cast<unsigned char>(letter)) != 0)
      quoted += fmt::format("\\u{:04X}", static_cast<int>(letter));
    else
      quoted += letter;
  }
  return quoted + '"';
}

std::string tomlCount(uint64_t value) { return std::to_string(std::min<uint64_t>(value, INT64_MAX)); }

std::string tomlFormula(std::string_view formula) {
  const auto number = parseNumber<int64_t>(trimmed(formula));
  return number ? std::to_string(*number) : tomlString(formula);
}

std::string tomlAxes(std::vector<std::string> formulas) {
  for (std::string& formula : formulas) formula = tomlFormula(formula);
  while (formulas.size() > 1 && formulas.back() == "1") formulas.pop_back();
  return formulas.size() == 1 ? formulas[0] : "[" + joined(formulas, ", ") + "]";
}

std::string tomlDim(const Dim3& size) { return tomlAxes({tomlCount(size[0]), tomlCount(size[1]), tomlCount(size[2])}); }

std::string withEdits(std::string text, const Edits& edits) {
  if (edits.empty()) return text;
  const EditableText decoded = decodeToml(text);
  text = decoded.text;
  for (const Edit& edit : edits) {
    Splicer(text, edit).apply();
    if (contains(text, "guessed")) Splicer(text, endOfGuess(edit)).apply();
  }
  return decoded.encode(text);
}

}  // namespace launchlab::experiment
