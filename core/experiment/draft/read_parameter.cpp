#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "core/base/text.h"
#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {
namespace {

/// A value that is likely to work for a number with this name.
int64_t usualValue(const std::string& name) {
  const std::string lower = lowerCase(name);
  const auto has = [&](std::initializer_list<const char*> parts) {
    return std::ranges::any_of(parts, [&](const char* part) { return contains(lower, part); });
  };
  if (has({"offset", "start", "begin", "device", "verbose", "debug"})) return 0;
  if (has({"argc", "seed", "mode", "flag", "stride", "radius", "shift", "pad"})) return 1;
  if (has({"iter", "step", "rep", "round", "loop", "run", "trial", "gen", "stream", "chan", "batch"})) return 4;
  if (has({"thread", "tpb", "block", "bin"})) return 256;
  return has({"tile"}) ? 16 : 1024;
}

}  // namespace

std::optional<int64_t> usualProperty(const std::string& name) {
  static const std::map<std::string, int64_t> values{
      {"maxthreadsperblock", 1024}, {"maxthreadspermultiprocessor", 2048}, {"multiprocessorcount", 132},
      {"sharedmemperblock", 49152}, {"maxsharedmemoryperblock", 49152},    {"warpsize", 32}};
  const auto found = values.find(lowerCase(name.starts_with("cudaDevAttr") ? name.substr(11) : name));
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

Term Reader::addParameter(Parameter parameter) {
  parameter.ownName = parameter.name;
  std::erase_if(parameter.name, std::not_fn(isNameLetter));
  const std::string wanted = parameter.name.empty() || isDigit(parameter.name[0]) ? "n" : parameter.name;
  const bool reserved = !m_options.isFragment && isListed(wanted, "i iteration min max null ceil_div true false");
  for (int copy = reserved ? 2 : 1;; ++copy) {
    spend(static_cast<int64_t>(m_recording.parameters.size() / 16));
    parameter.name = copy == 1 ? wanted : fmt::format("{}_{}", wanted, copy);
    const Parameter* other = m_recording.findParameter(parameter.name);
    if (other == nullptr) m_recording.parameters.push_back(parameter);
    if (other == nullptr || (other->value == parameter.value && other->doubt.empty() == parameter.doubt.empty() &&
                             other->isFixed == parameter.isFixed))
      return Term::parameter(parameter.name, parameter.value, !parameter.doubt.empty());
  }
}

Value Reader::named(const std::string& name, Value value, bool isMacro) {
  if (m_options.isFragment) return value;  // its only parameters are what it lacks
  if (name.empty() || !value.isNumber() || value.isReal() || !value.term.isPlain() || value.term.value() < 2 ||
      (!isMacro && !m_names))
    return value;
  const bool onDevice = m_usedOnDevice.contains(name) && (isMacro || m_frame == nullptr);
  const bool isFixed = onDevice && (!isMacro || m_unit.text.fixedMacros.contains(name));
  value.term = addParameter({name, value.term.value(), {}, onDevice && !isFixed, isFixed});
  return value;
}

Term Reader::guess(const std::string& name, const std::string& doubt, std::optional<int64_t> value) {
  if (const auto better = m_options.values.find(name); better != m_options.values.end()) value = better->second;
  Term guessed = addParameter({name, value.value_or(usualValue(name)), doubt});
  // It is asked for by the parameter's name, which may differ from the program's.
  for (const std::string& asked : {guessed.name(), name})
    if (const auto given = m_options.given.find(asked); given != m_options.given.end() && given->second.size() == 1)
      return given->second[0];
  return guessed;
}

Term Reader::integerOf(const Value& value, const std::string& name) {
  const Value whole = converted(value, builtInType("long"));
  if (whole.isNumber()) return whole.varies() ? whole.term.valueAlong(0) : whole.term;
  if (whole.kind == Value::Kind::Range)
    return guess(name, "The program picks it at random.", converted(real(whole.high), whole.type).term.value());
  return guess(name,
               whole.text.empty() ? "Its value was not found in the program." : "It comes from " + whole.text + ".");
}

}  // namespace launchlab::experiment::draft
