#include "core/program/capture/experiment_names.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"

namespace launchlab::program::capture {
namespace {

/// "h.rows[2]" gives "h_rows_2".
std::string asIdentifier(std::string_view text) {
  constexpr size_t longest = 48;
  std::string name;
  for (const char letter : text.substr(0, longest))
    if (isNameLetter(letter) || (!name.empty() && !name.ends_with('_'))) name += isNameLetter(letter) ? letter : '_';
  if (name.ends_with('_') && !text.ends_with('_')) name.pop_back();
  return name.empty() || isDigit(name[0]) ? "data" + name : name;
}

}  // namespace

std::string ExperimentNames::unique(const std::string& wanted) {
  std::string name = wanted;
  while (!m_taken.insert(name).second) name = fmt::format("{}_{}", wanted, ++m_repeats[wanted] + 1);
  return name;
}

std::string ExperimentNames::parameter(const std::string& wanted, const experiment::Scalar& value) {
  const std::string plain = asIdentifier(wanted);
  for (const auto& [name, itsValue] : m_parameters)
    if ((name == plain || m_firstNames.at(name) == plain) && itsValue == value) return name;
  const std::string name = unique(plain);
  m_firstNames[name] = plain;
  m_parameters.emplace_back(name, value);
  return name;
}

std::string ExperimentNames::define(const std::string& macro, const experiment::Scalar& value) {
  return m_defines[macro] = parameter(macro, value);
}

std::string ExperimentNames::buffer(const std::string& wanted) { return unique(asIdentifier(wanted)); }

std::optional<int64_t> ExperimentNames::integerNamed(const std::string& name) const {
  for (const auto& [own, value] : m_parameters)
    if (const auto* integer = std::get_if<int64_t>(&value); integer != nullptr && own == name) return *integer;
  return std::nullopt;
}

std::string ExperimentNames::tables() const {
  std::string text = m_parameters.empty() ? "" : "\n[params]\n";
  for (const auto& [name, value] : m_parameters)
    text += fmt::format("{} = {}\n", name, experiment::formatScalar(value));
  if (!m_defines.empty()) text += "\n[defines]\n";
  for (const auto& [macro, name] : m_defines) text += fmt::format("{} = \"{}\"\n", macro, name);
  return text;
}

}  // namespace launchlab::program::capture
