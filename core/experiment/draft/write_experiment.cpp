#include "core/experiment/draft/write_experiment.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/experiment/draft/tidy.h"
#include "core/experiment/draft/write_contents.h"
#include "core/experiment/edit.h"

namespace launchlab::experiment::draft {
namespace {

using Space = Block::Space;

class ExperimentWriter {
 public:
  explicit ExperimentWriter(const Recording& recording) : m_recording(recording) {}

  std::string write() {
    std::string text = writeOnce();
    // n_2 can be n again where the other n turned out not to be needed.
    for (const Parameter& parameter : m_recording.parameters) {
      const bool isFree =
          m_recording.findParameter(parameter.ownName) != nullptr && !m_used.contains(parameter.ownName) &&
          std::ranges::none_of(m_plainNames, [&](auto& entry) { return entry.second == parameter.ownName; });
      if (isFree && m_used.contains(parameter.name)) m_plainNames[parameter.name] = parameter.ownName;
    }
    return m_plainNames.empty() ? text : writeOnce();
  }

 private:
  [[nodiscard]] const std::string& shown(const std::string& name) const {
    const auto found = m_plainNames.find(name);
    return found == m_plainNames.end() ? name : found->second;
  }

  std::string writeOnce() {
    m_guesses.clear();
    m_guessedParameters = 0;
    std::string body;
    for (const Buffer& buffer : m_recording.buffers) body += bufferTable(buffer);
    if (!m_recording.symbols.empty()) body += "\n[symbols]\n";
    for (const Buffer& symbol : m_recording.symbols) body += symbolLine(symbol);
    for (size_t i = 0; i < m_recording.launches.size(); ++i) body += launchTable(m_recording.launches[i], i);
    const std::string head = parameterTables();
    if (m_guesses.empty()) return head + body;
    body +=
        "\n# These are not the program's own values. Correct them, and delete each line once it is "
        "settled.\n[guessed]\n";
    for (const auto& [key, reason] : m_guesses) body += fmt::format("{} = {}\n", tomlString(key), tomlString(reason));
    return head + body;
  }

  void doubt(const std::string& key, const std::string& reason) {
    const auto isKey = [&](const auto& guess) { return guess.first == key; };
    if (!reason.empty() && std::ranges::none_of(m_guesses, isKey)) m_guesses.emplace_back(key, reason);
  }

  /// The formula, noting the parameters that it uses. `key` is blamed for guesses that it does not show.
  std::string spell(const Term& term, const std::string& key) {
    const Term open = term.replaced([&](const Term& part) -> std::optional<Term> {
      const Parameter* parameter = part.name().empty() ? nullptr : m_recording.findParameter(part.name());
      return parameter != nullptr && parameter->isFixed ? std::optional<Term>(part.value()) : std::nullopt;
    });
    std::set<std::string> hidden;
    open.collectNames(m_used, hidden);
    for (const std::string& name : hidden)
      if (const Parameter* parameter = m_recording.findParameter(name);
          parameter != nullptr && !parameter->doubt.empty())
        doubt(key, fmt::format("It follows from {}, taken as {}. {}", name, parameter->value, parameter->doubt));
    m_pinned.merge(hidden);
    return open
        .replaced([&](const Term& part) -> std::optional<Term> {
          if (!m_plainNames.contains(part.name())) return std::nullopt;
          return Term::parameter(shown(part.name()), part.value());
        })
        .text();
  }

  std::string formula(const Term& term, const std::string& key) { return tomlFormula(spell(term, key)); }

  std::string contents(const Contents& held, const TypePointer& element, const Term& count, const std::string& key) {
    const WrittenContents written =
        writeContents(held, element, count.value(), [&](const Term& term) { return spell(term, key); });
    doubt(key, held.doubt);
    doubt(key, written.doubt);
    if (written.isList) count.collectNames(m_pinned, m_pinned);
    return written.value;
  }

  [[nodiscard]] std::set<std::string> guessesIn(const Term& term) const {
    std::set<std::string> names;
    term.collectNames(names, names);
    std::erase_if(names, [&](const std::string& name) {
      const Parameter* parameter = m_recording.findParameter(name);
      return parameter == nullptr || parameter->doubt.empty();
    });
    return names;
  }

  /// What is wrong, or could be, on the host's side.
  std::string hostLines(const Block& memory, const std::string& key) {
    if (memory.space <= Space::Heap)
      return memory.host != nullptr ? "pointer = \"host-array\"\n" : "pointer = \"host\"\n";
    // Sizes that rest on different guesses differ through no fault of the program.
    if (memory.host == nullptr || guessesIn(memory.copied) != guessesIn(memory.bytes)) return {};
    std::string lines;
    const Block& host = *memory.host;
    if (host.space != Space::Heap) lines += host.space == Space::Stack ? "host = \"stack\"\n" : "host = \"pinned\"\n";
    if ((memory.read.value() > host.bytes.value() || memory.copied.value() > memory.bytes.value()) &&
        guessesIn(host.bytes) == guessesIn(memory.read))
      lines += "host_bytes = " + formula(host.bytes - (memory.read - memory.copied).value(), key + "host_bytes") + "\n";
    if (memory.copied.value() == memory.bytes.value()) return lines;
    lines += "copy_bytes = " + formula(memory.copied, key + "copy_bytes") + "\n";
    return memory.zeroedFirst ? lines + "zero_first = true\n" : lines;
  }

  std::string bufferTable(const Buffer& buffer) {
    const std::string key = "buffers." + buffer.name + ".";
    const Block& memory = buffer.memory;
    const bool isMadeUp = !buffer.guessedShape.empty();
    std::vector<std::string> shape;
    Term count = 1;
    for (const Term& extent : shapeOf(buffer)) {
      shape.push_back(formula(extent, key + "shape"));
      count = count * extent;
    }
    std::string init = buffer.isRead && isMadeUp ? "\"random\"" : "\"none\"";
    // What is copied up without having been filled is as good as never written, unless the kernel reads it.
    const bool isUnfilled = memory.host != nullptr && !memory.host->contents.isSet() && !buffer.isRead;
    if (isUnfilled) init = "\"zeros\"";
    if (!isMadeUp && !isUnfilled && (memory.contents.isSet() || (memory.space != Space::Device && buffer.isRead)))
      init = contents(memory.contents, buffer.element, count, key + "init");
    doubt(key + (isMadeUp ? "shape" : "init"), buffer.doubt);
    const std::vector<Field> leaves = leavesOf(buffer.element);
    for (const Field& leaf : leaves)
      if (leaf.type->kind == Type::Kind::Unknown)
        doubt(key + "type", fmt::format("What '{}' is made of was not found.", leaf.type->name));

    std::string table = fmt::format("\n[buffers.{}]\ntype = {}\nshape = [{}]\ninit = {}\n", buffer.name,
                                    writeType(buffer.element), joined(shape, ", "), init);
    if (!isMadeUp) table += hostLines(memory, key);
    const bool isSeen = buffer.isDownloaded || memory.space != Space::Device || isMadeUp;
    const bool noneIsSeen = std::ranges::none_of(m_recording.buffers, [](auto& b) { return b.isDownloaded; });
    if (!buffer.isWritten || !(isSeen || noneIsSeen) || buffer.element->name.starts_with("curand")) return table;
    table += "expect = \"baseline\"\n";
    const auto isHalf = [](const Field& leaf) {
      return leaf.type->kind == Type::Kind::Real && leaf.type->bytes.value() == 2;
    };
    // Another launch may add in another order.
    if (std::ranges::any_of(leaves, [](auto& leaf) { return leaf.type->kind == Type::Kind::Real; }))
      table += fmt::format("rtol = {}\natol = \"auto\"\n", std::ranges::any_of(leaves, isHalf) ? "1e-2" : "1e-4");
    return table;
  }

  std::string symbolLine(const Buffer& symbol) {
    const Block& memory = symbol.memory;
    const Term bytes = memory.host != nullptr ? Term::apply("min", {memory.copied, memory.bytes}) : memory.bytes;
    const std::string init =
        contents(memory.contents, symbol.element, bytes / symbol.element->bytes, "symbols." + symbol.name);
    if (symbol.element->isNumber()) return fmt::format("{} = {}\n", symbol.name, init);
    return fmt::format("{} = {{ type = {}, init = {} }}\n", symbol.name, writeType(symbol.element), init);
  }

  std::string argumentText(const Argument& argument, const std::string& key) {
    const Value& value = argument.value;
    if (argument.kind == Argument::Kind::Null) return "\"null\"";
    if (argument.kind == Argument::Kind::Fields) return argumentList(argument.fields, key);
    if (argument.kind == Argument::Kind::Number) {
      if (!value.isReal()) return formula(value.term, key);
      const bool isWhole = value.scale == 1 && value.divisor.value() == 1 && !value.term.isPlain();
      if (isWhole) return formula(value.term, key);
      spell(Term::frozen(0, {value.term, value.divisor}), key);  // notes the parameters that the number hides
      return writeNumber(value.number(), *value.type);
    }
    const Buffer& buffer = m_recording.buffers[argument.buffer];
    const Term offset = value.term.dividedBy(buffer.element->bytes.value());
    if (offset.isPlain() && offset.value() == 0) return tomlString(buffer.name);
    const std::string text = spell(offset, key);
    return tomlString(buffer.name + " + " +
                      (offset.symbol().empty() || offset.symbol() == "*" ? text : "(" + text + ")"));
  }

  std::string argumentList(const std::vector<Argument>& arguments, const std::string& key) {
    std::vector<std::string> texts;
    texts.reserve(arguments.size());
    for (const Argument& argument : arguments) texts.push_back(argumentText(argument, key));
    return "[" + joined(texts, ", ") + "]";
  }

  std::string launchTable(const FoundLaunch& launch, size_t index) {
    const std::string key = fmt::format("launch.{}.", index);
    for (const auto& [part, reason] : launch.doubts) doubt(key + part, reason);
    std::string name;
    for (const auto& [text, number] : launch.name) {
      const std::string spelt = number ? spell(*number, key + "kernel") : "";
      name += text;
      name += spelt.empty() || parseNumber<int64_t>(spelt) ? spelt : fmt::format("{{{}}}", spelt);
    }
    const auto axes = [&](const std::array<Term, 3>& size, const char* part) {
      return tomlAxes({spell(size[0], key + part), spell(size[1], key + part), spell(size[2], key + part)});
    };
    std::string comment = launch.written.empty() ? "" : "  # " + launch.written;
    std::erase_if(comment, [](char letter) { return letter == '`' || letter < ' ' || letter == 0x7F; });
    std::string table = fmt::format("\n[[launch]]{}\nkernel = {}\n", comment, tomlString(name));
    table += "block = " + axes(launch.block, "block") + "\n";
    table += "grid = " + axes(launch.grid, "grid") + "\n";
    if (launch.shared.value() != 0) table += "shared = " + formula(launch.shared, key + "shared") + "\n";
    if (launch.optIn) table += "opt_in = true\n";
    if (launch.cluster) table += "cluster = " + axes(*launch.cluster, "cluster") + "\n";
    if (launch.nonPortableCluster) table += "non_portable_cluster = true\n";
    if (launch.cooperative) table += "cooperative = true\n";
    table += "args = " + argumentList(launch.arguments, key + "args") + "\n";
    if (launch.repeat.value() != 1) table += "repeat = " + formula(launch.repeat, key + "repeat") + "\n";
    std::vector<std::string> cleared;
    cleared.reserve(launch.clears.size());
    for (const size_t buffer : launch.clears) cleared.push_back(tomlString(m_recording.buffers[buffer].name));
    return cleared.empty() ? table : table + "clear = [" + joined(cleared, ", ") + "]\n";
  }

  std::string parameterTables() {
    std::string params;
    std::string defines;
    std::string simulator;
    for (const Parameter& parameter : m_recording.parameters) {
      if (!m_used.contains(parameter.name)) {
        m_pinned.insert(parameter.name);
        continue;
      }
      const std::string& name = shown(parameter.name);
      params += fmt::format("{} = {}\n", name, parameter.value);
      if (parameter.isDefine) defines += fmt::format("{} = \"{}\"\n", parameter.ownName, name);
      if (!parameter.doubt.empty())
        m_guesses.emplace(m_guesses.begin() + m_guessedParameters++, "params." + name, parameter.doubt);
    }
    for (const auto& [name, value] : simulatorSizes(m_recording, m_pinned)) {
      simulator += fmt::format("{} = {}\n", shown(name), value);
      doubt("simulator." + shown(name), fmt::format("The program has {}, which would take the simulator too long.",
                                                    m_recording.findParameter(name)->value));
    }
    return (params.empty() ? "" : "\n[params]\n" + params) + (defines.empty() ? "" : "\n[defines]\n" + defines) +
           (simulator.empty() ? "" : "\n[simulator]\n" + simulator);
  }

  const Recording& m_recording;
  std::vector<std::pair<std::string, std::string>> m_guesses;
  ptrdiff_t m_guessedParameters = 0;
  std::set<std::string> m_used;
  std::map<std::string, std::string> m_plainNames;
  /// Parameters that the rest of the file does not follow.
  std::set<std::string> m_pinned;
};

}  // namespace

std::string writeExperiment(Recording recording) {
  tidy(recording);
  // An argument's text must name one thing only.
  for (Buffer& buffer : recording.buffers)
    while (recording.findParameter(buffer.name) != nullptr) buffer.name += "_";
  return ExperimentWriter(recording).write();
}

}  // namespace launchlab::experiment::draft
