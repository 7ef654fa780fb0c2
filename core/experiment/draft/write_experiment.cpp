#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/base/text.h"
#include "core/experiment/draft/recording.h"
#include "core/experiment/edit.h"

namespace launchlab::experiment::draft {
namespace {

constexpr const char* guessed =
    "\n# These are not the program's own values. Correct them, and delete each line once it is settled.\n[guessed]\n";

/// As TOML: an integer unless its type is a float.
std::string writeNumber(const Value& value) {
  if (!value.isReal()) return std::to_string(value.term.value());
  const double number = std::isnan(value.number()) ? 0 : value.number();
  const auto single = static_cast<float>(std::clamp<double>(number, -FLT_MAX, FLT_MAX));
  const std::string text = value.type->bytes == 8 ? fmt::format("{}", number) : fmt::format("{}", single);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

/// A buffer's `type`, as TOML.
std::string writeType(const Type& type) {
  if (type.isArray()) return fmt::format("[{}, {}]", writeType(*type.inner), type.inner->countIn(type.bytes).value());
  if (type.fields.empty() || !type.element.empty()) return tomlString(type.element.empty() ? "uint8" : type.element);
  std::vector<std::string> fields;
  std::set<std::string> taken{"alignas"};
  int64_t alignment = 1;
  for (const Field& field : type.fields) {
    const std::string name = unusedName(field.name, [&](auto& tried) { return !taken.insert(tried).second; });
    fields.push_back(name + " = " + writeType(*field.type));
    alignment = std::max(alignment, field.type->alignment);
  }
  if (type.alignment > alignment) fields.push_back(fmt::format("alignas = {}", type.alignment));
  return "{ " + joined(fields, ", ") + " }";
}

/// The one number that a buffer holds throughout, if it does. Other data is for a run of the program to give.
std::optional<Value> fillerOf(const Buffer& buffer) {
  const Value first = buffer.contents.at(0);
  const bool isAlone = buffer.count() == 1 && buffer.element->isNumber();
  if (!first.isCertain() || (!isAlone && !buffer.contents.cells.empty())) return std::nullopt;
  return buffer.element->isNumber() ? converted(first, buffer.element) : first;
}

std::vector<Argument*> wholeNumbersIn(std::vector<Argument>& arguments) {
  std::vector<Argument*> all;
  for (Argument& argument : arguments) {
    if (argument.isWhole()) all.push_back(&argument);
    for (Argument* field : wholeNumbersIn(argument.fields)) all.push_back(field);
  }
  return all;
}

/// For kernel<<<4, 256>>>(x, 1024) with 1,024 floats in x.
void tieSizes(Argument& argument, Recording& recording) {
  const Term number = argument.value.term;
  if (!number.isPlain() || number < 8 || !std::ranges::all_of(argument.name, isNameLetter)) return;
  const Parameter& held =
      recording.parameters.try_emplace(argument.name, Parameter{argument.name, number.value()}).first->second;
  if (held.value != number || held.isFixed || held.isDefine || !held.doubt.empty()) return;
  for (Buffer& buffer : recording.buffers)
    if (buffer.shape == std::vector{number} && (buffer.shape[0].isPlain() || buffer.shape[0].name() == argument.name))
      buffer.shape[0] = argument.value.term = Term::parameter(argument.name, number.value());
}

/// Writes (n + 255) / 256 as ceil_div(n, block.x), unless other sizes are tied to the grid or the block.
void followBlock(FoundLaunch& launch, size_t axis, const std::string& otherSizes) {
  const Term& threads = launch.block[axis];
  const Term block = Term::parameter(std::string("block.") + "xyz"[axis], threads.value());
  const auto isBlock = [&](const Term& term) { return term.text() == threads.text(); };
  if (threads <= 1 || contains(otherSizes, threads.isPlain() ? launch.grid[axis].text() : threads.text())) return;
  const Term followed = launch.grid[axis].replaced([&](const Term& part) -> std::optional<Term> {
    if (!isListed(part.symbol(), "/ % ceil_div") || !isBlock(part.operand(1))) return std::nullopt;
    const Term& top = part.operand(0);
    const Term padded = top + 1;
    for (size_t side = 0; side < 2 && part.symbol() == "/" && padded.symbol() == "+"; ++side)
      if (isBlock(padded.operand(side))) return Term::apply("ceil_div", {padded.operand(1 - side), block});
    return Term::apply(part.symbol(), {top, block});
  });
  if (followed == launch.grid[axis] && (threads.isPlain() || !contains(followed.text(), threads.text())))
    launch.grid[axis] = followed;
  if (!threads.name().empty()) launch.shared = launch.shared.with(threads.name(), block);
}

/// Makes a recording pleasant to edit, without changing any of its numbers: sizes are tied to the arguments that give
/// them, and grids follow their blocks.
void tidy(Recording& recording) {
  std::string otherSizes;
  for (FoundLaunch& launch : recording.launches) {
    for (Argument* argument : wholeNumbersIn(launch.arguments)) {
      tieSizes(*argument, recording);
      otherSizes += argument->value.term.text() + ";";
    }
    for (const auto& [text, number] : launch.name) otherSizes += number.value_or(0).text() + ";";
  }
  for (const auto& [name, parameter] : recording.parameters)
    if (parameter.isDefine || parameter.isFixed) otherSizes += name + ";";
  for (Buffer& buffer : recording.buffers) {
    otherSizes += buffer.count().text() + ";";
    // An argument's text must name one thing only.
    while (recording.parameters.contains(buffer.name)) buffer.name += "_";
  }
  for (FoundLaunch& launch : recording.launches)
    for (size_t axis = 0; axis < 3; ++axis) followBlock(launch, axis, otherSizes);
}

class ExperimentWriter {
 public:
  explicit ExperimentWriter(const Recording& recording) : m_recording(recording) {}

  std::string write() {
    std::string body;
    for (const Buffer& buffer : m_recording.buffers) body += bufferTable(buffer);
    if (!m_recording.symbols.empty()) body += "\n[symbols]\n";
    for (const Buffer& symbol : m_recording.symbols) {
      std::string init = contents(symbol, "symbols." + symbol.name);
      if (!symbol.element->isNumber())
        init = fmt::format("{{ type = {}, init = {} }}", writeType(*symbol.element), init);
      body += symbol.name + " = " + init + "\n";
    }
    for (size_t i = 0; i < m_recording.launches.size(); ++i) body += launchTable(m_recording.launches[i], i);
    const auto table = [](const char* heading, const std::string& lines) {
      return lines.empty() ? "" : heading + lines;
    };
    return table("\n[params]\n", m_params) + table("\n[defines]\n", m_defines) + body + table(guessed, m_guesses);
  }

 private:
  void doubt(const std::string& key, const std::string& reason) {
    if (reason.empty() || !m_doubted.insert(key).second) return;
    // Sizes come first, as they matter most.
    const std::string line = tomlString(key) + " = " + tomlString(reason) + "\n";
    m_guesses = key.starts_with("params.") ? line + m_guesses : m_guesses + line;
  }

  /// A parameter is written down when it is first used, so n_2 can be n again where the other n is not needed.
  const std::string& shown(const std::string& name, const Parameter& parameter) {
    if (m_shown.contains(name)) return m_shown.at(name);
    const std::string fresh = unusedName(parameter.name, [&](auto& tried) { return !m_taken.insert(tried).second; });
    m_params += fmt::format("{} = {}\n", fresh, parameter.value);
    if (parameter.isDefine) m_defines += fmt::format("{} = \"{}\"\n", parameter.name, fresh);
    doubt("params." + fresh, parameter.doubt);
    return m_shown[name] = fresh;
  }

  /// The formula, noting the parameters that it uses. `key` is blamed for guesses that it does not show.
  std::string spell(const Term& term, const std::string& key) {
    for (const std::string& name : term.hiddenGuesses()) {
      const Parameter& parameter = m_recording.parameters.at(name);
      doubt(key, fmt::format("It follows from {}, taken as {}. {}", parameter.name, parameter.value, parameter.doubt));
    }
    const auto show = [&](const Term& part) -> std::optional<Term> {
      const auto found = m_recording.parameters.find(part.name());
      if (found == m_recording.parameters.end()) return std::nullopt;
      return found->second.isFixed ? part.value() : Term::parameter(shown(found->first, found->second), part.value());
    };
    return term.replaced(show).text();
  }

  std::string formula(const Term& term, const std::string& key) { return tomlFormula(spell(term, key)); }

  std::string contents(const Buffer& buffer, const std::string& key) {
    if (const auto filler = fillerOf(buffer)) return filler->isZero() ? "\"zeros\"" : writeNumber(*filler);
    if (std::ranges::any_of(leavesOf(buffer.element), [](const Field& leaf) { return leaf.type->inner != nullptr; })) {
      doubt(key, "It holds pointers, which an experiment cannot set.");
      return "\"zeros\"";
    }
    const std::string origin = buffer.contents.at(0).text;
    doubt(key, origin.empty() ? "What fills it was not followed." : "It is filled from " + origin + ".");
    return buffer.element->name == "bool" ? "{ random = [0, 2] }" : "\"random\"";
  }

  /// What is wrong, or could be, on the host's side.
  std::string hostLines(const Block& memory, const std::string& key) {
    if (memory.standsForPointer) return "pointer = \"host-array\"\n";
    if (memory.space <= MemorySpace::Heap) return "pointer = \"host\"\n";
    // Sizes that rest on different guesses differ through no fault of the program.
    if (!memory.upload || memory.upload->bytes.guesses() != memory.bytes.guesses()) return {};
    const auto& [from, available, copied] = *memory.upload;
    std::string lines;
    if (from != MemorySpace::Heap) lines = from == MemorySpace::Stack ? "host = \"stack\"\n" : "host = \"pinned\"\n";
    if (copied > std::min(available, memory.bytes) && available.guesses() == copied.guesses())
      lines += "host_bytes = " + formula(available, key + "host_bytes") + "\n";
    return copied == memory.bytes ? lines : lines + "copy_bytes = " + formula(copied, key + "copy_bytes") + "\n";
  }

  std::string bufferTable(const Buffer& buffer) {
    const std::string key = "buffers." + buffer.name + ".";
    const Block* memory = buffer.memory;
    std::vector<std::string> shape;
    shape.reserve(buffer.shape.size());
    for (const Term& extent : buffer.shape) shape.push_back(formula(extent, key + "shape"));
    doubt(key + (memory == nullptr ? "shape" : "init"), buffer.doubt);
    const bool isOnDevice = memory != nullptr && memory->space == MemorySpace::Device;
    std::string init = memory == nullptr && buffer.isRead ? "\"random\"" : "\"none\"";
    if (memory != nullptr && (buffer.contents.isSet() || (!isOnDevice && buffer.isRead)))
      init = buffer.isRead || fillerOf(buffer) ? contents(buffer, key + "init") : "\"zeros\"";
    // Another launch may add in another order.
    std::string tolerance;
    for (const Field& leaf : leavesOf(buffer.element)) {
      if (leaf.type->isUnknown()) doubt(key + "type", "What '" + leaf.type->name + "' is made of was not found.");
      if (leaf.type->kind == Type::Kind::Real && tolerance != "1e-2")
        tolerance = leaf.type->bytes == 2 ? "1e-2" : "1e-4";
    }
    std::string table = fmt::format("\n[buffers.{}]\ntype = {}\nshape = [{}]\ninit = {}\n", buffer.name,
                                    writeType(*buffer.element), joined(shape, ", "), init);
    if (memory != nullptr) table += hostLines(*memory, key);
    const auto isDownloaded = [](const Buffer& one) { return one.memory != nullptr && one.memory->isDownloaded; };
    if (isOnDevice && !isDownloaded(buffer) && std::ranges::any_of(m_recording.buffers, isDownloaded)) return table;
    if (!buffer.isWritten || buffer.element->name.starts_with("curand")) return table;
    table += "expect = \"baseline\"\n";
    return tolerance.empty() ? table : table + "rtol = " + tolerance + "\natol = \"auto\"\n";
  }

  std::string argumentText(const Argument& argument, const std::string& key) {
    const Value& value = argument.value;
    if (argument.kind == Argument::Kind::Null) return "\"null\"";
    if (argument.kind == Argument::Kind::Fields) return argumentList(argument.fields, key);
    if (argument.kind == Argument::Kind::Number) {
      if (!value.isReal() || (value.isFormula() && !value.term.isPlain())) return formula(value.term, key);
      spell(Term::frozen(0, {value.term, value.divisor}), key);  // notes the guesses that the number hides
      return writeNumber(value);
    }
    const Buffer& buffer = m_recording.buffers[argument.buffer];
    const Term offset = buffer.element->countIn(value.term);
    if (offset.isPlain() && offset == 0) return tomlString(buffer.name);
    const std::string text = spell(offset, key);
    return tomlString(buffer.name + " + " + (offset.symbol().empty() ? text : "(" + text + ")"));
  }

  std::string argumentList(const std::vector<Argument>& arguments, const std::string& key) {
    std::string text;
    for (const Argument& argument : arguments) text += (text.empty() ? "" : ", ") + argumentText(argument, key);
    return "[" + text + "]";
  }

  std::string launchTable(const FoundLaunch& launch, size_t index) {
    const std::string key = fmt::format("launch.{}.", index);
    for (const auto& [part, reason] : launch.doubts) doubt(key + part, reason);
    std::string name;
    for (const auto& [text, number] : launch.name) {
      const std::string spelt = number ? spell(*number, key + "kernel") : "";
      name.append(text).append(spelt.empty() || parseNumber<int64_t>(spelt) ? spelt : fmt::format("{{{}}}", spelt));
    }
    const auto axes = [&](const Axes& size, const std::string& part) {
      const auto side = [&](size_t axis) { return spell(size[axis], key + part); };
      return part + " = " + tomlAxes({side(0), side(1), side(2)}) + "\n";
    };
    std::string comment = launch.written.empty() ? "" : "  # " + launch.written;
    std::erase_if(comment, [](char letter) { return letter == '`' || letter < ' ' || letter == 0x7F; });
    std::string table = fmt::format("\n[[launch]]{}\nkernel = {}\n", comment, tomlString(name));
    table += axes(launch.block, "block");
    table += axes(launch.grid, "grid");
    if (launch.shared != 0) table += "shared = " + formula(launch.shared, key + "shared") + "\n";
    if (launch.optIn) table += "opt_in = true\n";
    if (launch.cluster) table += axes(*launch.cluster, "cluster");
    if (launch.nonPortableCluster) table += "non_portable_cluster = true\n";
    if (launch.cooperative) table += "cooperative = true\n";
    table += "args = " + argumentList(launch.arguments, key + "args") + "\n";
    return launch.repeat == 1 ? table : table + "repeat = " + formula(launch.repeat, key + "repeat") + "\n";
  }

  const Recording& m_recording;
  /// The lines of these tables so far.
  std::string m_params;
  std::string m_defines;

  std::string m_guesses;
  std::set<std::string> m_doubted;
  std::map<std::string, std::string> m_shown;
  std::set<std::string> m_taken{"i", "iteration", "min", "max", "null", "ceil_div", "true", "false"};
};

}  // namespace

std::string writeExperiment(Recording recording) {
  tidy(recording);
  return ExperimentWriter(recording).write();
}

}  // namespace launchlab::experiment::draft
