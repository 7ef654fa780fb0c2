#pragma once

#include <filesystem>

#include "core/experiment/experiment.h"
#include "core/experiment/toml_access.h"

namespace launchlab::experiment {

/// A value in a TOML file that knows its place, so that every complaint about it can say where.
class TomlField {
 public:
  TomlField(const toml::node& node, const std::filesystem::path& file, std::string key = {})
      : m_node(&node), m_file(&file), m_key(std::move(key)) {}

  [[nodiscard]] const toml::node& node() const { return *m_node; }
  /// "file:line: key"
  [[nodiscard]] std::string place() const;
  [[noreturn]] void fail(std::string_view cause) const;

  /// A table's entries in file order.
  [[nodiscard]] std::vector<std::pair<std::string, TomlField>> entries() const;
  /// Refuses other keys, so that a misspelt one is not silently ignored.
  void allowOnly(const std::vector<std::string>& keys) const;
  [[nodiscard]] std::optional<TomlField> find(const std::string& key) const;
  [[nodiscard]] TomlField require(const std::string& key) const;
  /// A list's items; any other value counts as a list of one.
  [[nodiscard]] std::vector<TomlField> items() const;

  /// Those of the value at `key`, and none when it is missing.
  [[nodiscard]] std::vector<TomlField> itemsOf(const std::string& key) const;
  [[nodiscard]] std::vector<std::pair<std::string, TomlField>> entriesOf(const std::string& key) const;
  [[nodiscard]] std::string text() const;
  /// Relative to the file's folder.
  [[nodiscard]] std::filesystem::path path() const;
  /// The position of its text among `choices`.
  [[nodiscard]] size_t oneOf(const std::vector<std::string>& choices) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] Scalar number() const;
  [[nodiscard]] Formula formula() const;
  [[nodiscard]] Formula formula(const std::string& expression) const;

 private:
  [[nodiscard]] const toml::table& table() const;
  [[nodiscard]] TomlField child(const toml::node& node, std::string_view key) const;

  const toml::node* m_node;
  const std::filesystem::path* m_file;
  std::string m_key;
};

}  // namespace launchlab::experiment
