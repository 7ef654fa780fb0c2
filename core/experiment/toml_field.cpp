#include "core/experiment/toml_field.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab::experiment {
namespace {

/// For a key by the name that it has in CUDA or NumPy, which is seldom near in spelling.
std::string synonymAmong(std::string_view key, const std::vector<std::string>& keys) {
  static const std::map<std::string, std::string> synonyms{
      {"dtype", "type"},       {"size", "shape"},        {"length", "shape"},      {"count", "shape"},
      {"dims", "shape"},       {"expected", "expect"},   {"reference", "expect"},  {"data", "init"},
      {"input", "init"},       {"tolerance", "rtol"},    {"threads", "block"},     {"blockdim", "block"},
      {"block_size", "block"}, {"blocks", "grid"},       {"griddim", "grid"},      {"grid_size", "grid"},
      {"arguments", "args"},   {"params", "args"},       {"smem", "shared"},       {"shared_memory", "shared"},
      {"name", "kernel"},      {"parameters", "params"}, {"constants", "symbols"}, {"delimiter", "separator"},
      {"sep", "separator"},    {"skiprows", "skip"},     {"header", "skip"},       {"flags", "options"}};
  const auto found = synonyms.find(lowerCase(key));
  if (found == synonyms.end() || std::count(keys.begin(), keys.end(), found->second) == 0) return {};
  return didYouMean(found->second, keys);
}

}  // namespace

std::string TomlField::place() const {
  if (m_key.empty()) return m_file->string();
  if (m_node->source().begin.line == 0) return fmt::format("{}: {}", m_file->string(), m_key);  // made by an edit
  return fmt::format("{}:{}: {}", m_file->string(), m_node->source().begin.line, m_key);
}

void TomlField::fail(std::string_view cause) const { throw InputError(fmt::format("{}: {}", place(), cause)); }

const toml::table& TomlField::table() const {
  if (!m_node->is_table()) fail("expected a table.");
  return *m_node->as_table();
}

TomlField TomlField::child(const toml::node& node, std::string_view key) const {
  return {node, *m_file, fmt::format("{}{}{}", m_key, m_key.empty() ? "" : ".", key)};
}

std::vector<std::pair<std::string, TomlField>> TomlField::entries() const {
  std::vector<const toml::key*> keys;
  for (const auto& entry : table()) keys.push_back(&entry.first);
  std::ranges::stable_sort(keys, std::less(), [](const toml::key* key) { return key->source().begin; });
  std::vector<std::pair<std::string, TomlField>> found;
  found.reserve(keys.size());
  for (const toml::key* key : keys) found.emplace_back(key->str(), child(*table().get(*key), *key));
  return found;
}

void TomlField::allowOnly(const std::vector<std::string>& keys) const {
  for (const auto& [key, node] : table()) {
    if (std::find(keys.begin(), keys.end(), key.str()) != keys.end()) continue;
    std::string hint = synonymAmong(key, keys);
    if (hint.empty()) hint = didYouMean(key, keys);
    child(node, key).fail("unknown key." + (hint.empty() ? " The keys here are " + joined(keys, ", ") + "." : hint));
  }
}

std::optional<TomlField> TomlField::find(const std::string& key) const {
  const toml::node* node = table().get(key);
  return node != nullptr ? std::optional(child(*node, key)) : std::nullopt;
}

TomlField TomlField::require(const std::string& key) const {
  if (!table().contains(key)) fail(fmt::format("'{}' is missing.", key));
  return *find(key);
}

std::vector<TomlField> TomlField::items() const {
  if (!m_node->is_array()) return {*this};
  std::vector<TomlField> found;
  for (const toml::node& item : *m_node->as_array())
    found.emplace_back(item, *m_file, fmt::format("{}[{}]", m_key, found.size()));
  return found;
}

std::vector<TomlField> TomlField::itemsOf(const std::string& key) const {
  return table().contains(key) ? require(key).items() : std::vector<TomlField>();
}

std::vector<std::pair<std::string, TomlField>> TomlField::entriesOf(const std::string& key) const {
  return table().contains(key) ? require(key).entries() : std::vector<std::pair<std::string, TomlField>>();
}

std::string TomlField::text() const {
  if (!m_node->is_string()) fail("expected text in quotes.");
  return m_node->as_string()->get();
}

std::filesystem::path TomlField::path() const {
  std::string name = text();
  std::error_code ignored;
  if (name.find_first_of("\\\b\t\n\f\r") != std::string::npos &&
      !std::filesystem::exists(m_file->parent_path() / name, ignored)) {
    if (name.find_first_of("\b\t\n\f\r") != std::string::npos)
      fail(R"(a backslash in double quotes starts an escape, such as \n or \t. Write the path with / instead.)");
    std::replace(name.begin(), name.end(), '\\', '/');
  }
  return m_file->parent_path() / name;
}

size_t TomlField::oneOf(const std::vector<std::string>& choices) const {
  const auto found = std::find(choices.begin(), choices.end(), text());
  if (found == choices.end())
    fail(fmt::format("'{}' is not one of {}.{}", text(), joined(choices, ", "), didYouMean(text(), choices)));
  return found - choices.begin();
}

bool TomlField::flag() const {
  if (!m_node->is_boolean()) fail("expected true or false.");
  return m_node->as_boolean()->get();
}

Scalar TomlField::number() const {
  if (m_node->is_integer()) return m_node->as_integer()->get();
  if (m_node->is_string() && parseNumber<double>(text())) fail("write the number without quotes.");
  if (!m_node->is_floating_point()) fail("expected a number.");
  return m_node->as_floating_point()->get();
}

Formula TomlField::formula() const {
  if (m_node->is_string()) {
    const std::string written = text();
    // "0.5" and "0.5f" are floats, which no expression holds. "1.000" may be a thousand, and is left to be refused.
    const auto real = parseNumber<double>(written.ends_with('f') ? written.substr(0, written.size() - 1) : written);
    const bool isReal = real && std::isfinite(*real) && (*real != std::trunc(*real) || written.ends_with('f'));
    return isReal ? Formula{place(), *real} : formula(written);
  }
  if (m_node->is_boolean()) return {place(), int64_t{flag()}};
  if (!m_node->is_number()) fail("expected a number, or an expression in quotes.");
  return {place(), number()};
}

Formula TomlField::formula(const std::string& expression) const {
  const std::string where = fmt::format("{}: in \"{}\"", place(), expression.substr(0, 200));
  return {place(), std::nullopt, withPlace(where, [&] { return Expression(expression); })};
}

}  // namespace launchlab::experiment
