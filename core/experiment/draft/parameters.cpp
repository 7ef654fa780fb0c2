#include "core/experiment/draft/reading.h"

#include <algorithm>
#include <ranges>

#include "core/base/text.h"

namespace launchlab::experiment::draft {
namespace {

/// Names that device code or a type may depend on: all but those in host functions.
std::set<std::string_view> namesUsedOnDevice(const Unit& unit) {
  std::set<std::string_view> used;
  const auto gather = [&](Span span, const std::vector<Formal>& hidden) {
    for (size_t at = span.first; at < span.last; ++at)
      if (std::ranges::count(hidden, unit[at], &Formal::name) == 0) used.insert({unit[at], unit.word(at).numberMacro});
  };
  for (const Function& function : unit.functions)
    if (function.isOnDevice || unit.has(function.head, "constexpr"))
      gather({function.head.first, function.body.last}, function.parameters);
  for (const auto& [name, record] : unit.records)
    for (const Span field : record.fields) gather({unit.find(field, "[ <"), field.last}, {});
  for (const Span global : std::views::reverse(unit.globals)) {
    // Backwards, since a constant rests on those before it.
    for (size_t last = global.last, first = last; first-- > global.first;) {
      if (first != global.first && unit[first - 1] != ";") continue;
      const Span line{first, std::exchange(last, first)};
      const bool isUsed = used.contains(unit[unit.find(line, "= (") - 1]) && unit.has(line, "const constexpr");
      if (isUsed || unit.has(line, "__constant__ __device__ __managed__ typedef using")) gather(line, {});
    }
  }
  return used;
}

/// A value that is likely to work for a number with this name.
int64_t usualValue(const std::string& name) {
  const auto has = [lower = lowerCase(name)](std::string_view parts) {
    return std::ranges::any_of(split(parts, ' '), [&](std::string_view part) { return contains(lower, part); });
  };
  if (name.ends_with("_z")) return 1;
  if (has("offset start begin device verbose debug")) return 0;
  if (has("argc seed mode flag stride radius shift pad")) return 1;
  if (has("iter step rep round loop run trial gen stream chan batch")) return 4;
  if (has("thread tpb block bin")) return 256;
  return has("tile") ? 16 : 1024;
}

}  // namespace

std::string unusedName(std::string wanted, const std::function<bool(const std::string&)>& isTaken) {
  std::erase_if(wanted, std::not_fn(isNameLetter));
  if (wanted.empty() || isDigit(wanted[0])) wanted = "n";
  std::string name = wanted;
  for (int copy = 2; isTaken(name); ++copy) name = wanted + "_" + std::to_string(copy);
  return name;
}

Parameters::Parameters(Reading& reading) : m_reading(reading), m_usedOnDevice(namesUsedOnDevice(reading.unit)) {}

Term Parameters::add(const Parameter& own) {
  const std::string name = unusedName(own.name, [&](const std::string& tried) {
    m_reading.spend();
    const Parameter& held = m_reading.recording.parameters.try_emplace(tried, own).first->second;
    return held.value != own.value || held.doubt.empty() != own.doubt.empty() || held.isFixed != own.isFixed;
  });
  return Term::parameter(name, own.value, !own.doubt.empty());
}

Value Parameters::named(const std::string& name, Value value, bool isMacro) {
  if (m_reading.options.isFragment) return value;  // its only parameters are what it lacks
  if (name.empty() || !value.isWhole() || !value.term.isPlain() || value.term < 2) return value;
  const bool onDevice = m_usedOnDevice.contains(name) && (isMacro || m_reading.scope == m_reading.globals);
  const bool isFixed = onDevice && (!isMacro || m_reading.unit.fixedMacros.contains(name) || value.type->name != "int");
  if (isMacro || m_reading.namesConstants)
    value.term = add({name, value.term.value(), {}, onDevice && !isFixed, isFixed});
  return value;
}

Term Parameters::guess(const std::string& name, const std::string& doubt, std::optional<int64_t> value) {
  const ReadingOptions& options = m_reading.options;
  if (options.values.contains(name)) value = options.values.at(name);
  Term guessed = add({name, value.value_or(usualValue(name)), doubt});
  // It is asked for by the parameter's name, which may differ from the program's.
  for (const std::string& asked : {guessed.name(), name})
    if (options.given.contains(asked) && options.given.at(asked).size() == 1) return options.given.at(asked)[0];
  return guessed;
}

Term Parameters::integerOf(const Value& value, const std::string& name) {
  const Value whole = converted(value, builtInType("long"));
  if (whole.isNumber()) return whole.term;
  const std::string doubt = whole.text.empty() ? "Its value was not found." : "It comes from " + whole.text + ".";
  return guess(name, doubt, whole.term > 1 ? std::optional(whole.term.value()) : std::nullopt);
}

Value Parameters::askFor(Span written, const TypePointer& type) {
  std::string name;
  for (size_t at = written.first; at < written.last && name.size() < 200; ++at)
    if (const std::string_view word = m_reading.unit[at]; word == "*" || std::ranges::all_of(word, isNameLetter))
      name.append(name.empty() ? "" : "_").append(word == "*" ? "pointee" : word);
  return integer(guess(name, "It is not defined."), type);
}

bool improveGuesses(const Recording& recording, std::map<std::string, int64_t>& values) {
  const std::map<std::string, int64_t> before = values;
  const auto lower = [&](const Term& term, int64_t value) {
    for (const std::string& name : term.guesses())
      if (const Parameter& parameter = recording.parameters.at(name); parameter.value > value)
        values[parameter.name] = std::min(value, values.emplace(parameter.name, value).first->second);
  };
  for (const FoundLaunch& launch : recording.launches) {
    const auto& [x, y, z] = launch.block;
    if (x * y * z > 1024) lower(x * y * z, z > 1 ? 8 : (y > 1 ? 16 : 256));
  }
  for (const Buffer& buffer : recording.buffers) {
    const Term count = buffer.count();
    if (count >= 1 << 18 || count < 0) lower(count, count > 1 << 22 || count < 0 ? 16 : 128);
    if (count.symbol() == "<<") lower(count.operand(1), 12);
  }
  return values != before;
}

}  // namespace launchlab::experiment::draft
