#include "core/program/capture/source_unit.h"

#include <algorithm>

#include "core/base/decoding.h"
#include "core/base/text.h"

#include "core/cuda/source/options.h"
#include "core/experiment/draft/draft.h"
#include "core/program/build/staged_sources.h"

namespace launchlab::program::capture {
namespace {

using cuda::source::Declaration;
using cuda::source::Token;
using cuda::source::Tokens;
using cuda::source::Word;

cuda::source::Macros macrosOfOptions(std::vector<std::string> options) {
  std::erase_if(options, [](const std::string& option) { return !option.starts_with("--define-macro="); });
  return cuda::translateOptions(options).macros;
}

bool comeFromOnePlace(const Word& a, const Word& b) { return a.file == b.file && a.first == b.first; }

}  // namespace

experiment::Experiment compiledAs(const ProgramSources& sources, const std::filesystem::path& file) {
  experiment::Experiment experiment{.source = canonicalName(file)};
  for (const std::filesystem::path& folder : sources.includeFolders)
    experiment.includeFolders.emplace_back(canonicalName(folder));
  for (const std::string& folder : cuda::includeFoldersIn(sources.options))
    experiment.includeFolders.emplace_back(canonicalName(pathInOption(sources, folder)));
  experiment.compilerOptions = cuda::separateOptions(sources.options);
  std::erase_if(experiment.compilerOptions,
                [](const std::string& option) { return option.starts_with("--include-path="); });
  return experiment;
}

SourceUnit::SourceUnit(const ProgramSources& sources, const std::filesystem::path& file) {
  const experiment::Experiment experiment = compiledAs(sources, file);
  m_sources = experiment::loadSources(experiment, sources.unsaved);
  cuda::source::Macros macros = macrosOfOptions(experiment.compilerOptions);
  for (const std::string& definition : macros.definitions)
    m_optionMacros.insert(definition.substr(0, definition.find(' ')));
  macros.definitions.insert(macros.definitions.end(), {"__CUDACC__ 1", "__NVCC__ 1", "__linux__ 1", "__unix__ 1",
                                                       "__GNUC__ 12", "__cplusplus 201703"});
  macros.bracketsNumbers = true;
  m_unit = cuda::source::preprocess(m_sources.path, m_sources.text, m_sources.headers, macros);
  m_outline = cuda::source::outline(m_unit);
  for (const cuda::source::File& read : m_unit.files) {
    Original& original = m_originals.emplace_back(Original{read.path});
    if (!std::filesystem::path(read.path).is_absolute()) continue;  // it only leads to a header that a macro names
    original.bytes = EditableText(experiment::readSource(read.path, sources.unsaved)).text;
    original.tokens = cuda::source::tokenize(withoutByteOrderMark(original.bytes));
    if (original.tokens.size() != read.tokens.size()) original.tokens.clear();
  }
  for (const std::filesystem::path& other : sources.files)
    if (experiment::isSourceFile(other) && !m_unit.hasFile(canonicalName(other)))
      m_otherSources.push_back(experiment::readSource(other, sources.unsaved));
  matchBrackets();
  for (size_t at = 0; at < size(); ++at) {
    if (text(at) == "<" && text(at + 1) == "<" && text(at + 2) == "<") addChevronLaunch(at);
    if (isOneOf(text(at), {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"})) addCalledLaunch(at);
  }
}

void SourceUnit::matchBrackets() {
  m_partners.assign(size(), nowhere);
  std::vector<size_t> open{nowhere};
  for (size_t at = 0; at < size(); ++at) {
    if (isOneOf(text(at), {")", "]", "}"}) && open.size() > 1) {
      m_partners[at] = open.back();
      m_partners[open.back()] = at;
      open.pop_back();
    }
    m_parents.push_back(open.back());
    if (isOneOf(text(at), {"(", "[", "{"})) open.push_back(at);
  }
}

/// The name that these words end with, before any template arguments.
size_t SourceUnit::nameBefore(size_t end) const {
  size_t at = end - 1;
  for (int depth = 0; at < size() && (depth > 0 || text(at) == ">") && text(at) != ";"; --at) {
    if (text(at) == ")" && partnerOf(at) != nowhere) at = partnerOf(at);
    depth += static_cast<int>(text(at) == ">") - static_cast<int>(text(at) == "<");
  }
  return isName(at) ? at : nowhere;
}

void SourceUnit::addChevronLaunch(size_t chevrons) {
  const size_t name = nameBefore(chevrons);
  size_t close = chevrons + 3;
  const auto closes = [&] {
    return text(close) == ">" && text(close + 1) == ">" && text(close + 2) == ">" && text(close + 3) == "(";
  };
  while (close < size() && text(close) != ";" && !closes())
    close = partnerOf(close) != nowhere && partnerOf(close) > close ? partnerOf(close) : close + 1;
  if (name == nowhere || !closes() || partnerOf(close + 3) == nowhere) return;
  size_t first = name;
  while (text(first - 1) == "::") first -= isName(first - 2) && text(first - 2) != "else" ? 2 : 1;
  const std::vector<Range> configuration = itemsIn({chevrons + 3, close});
  if (configuration.size() < 2) return;
  m_launches.push_back(
      {{first, partnerOf(close + 3) + 1}, {first, chevrons}, name, configuration, itemsIn(inside(close + 3))});
}

void SourceUnit::addCalledLaunch(size_t call) {
  const std::vector<Range> items = text(call + 1) == "(" ? itemsIn(inside(call + 1)) : std::vector<Range>();
  const size_t name = items.size() < 4 ? nowhere : nameBefore(items[0].end);
  if (name == nowhere) return;
  size_t first = name;
  while (text(first - 1) == "::" && isName(first - 2)) first -= 2;
  m_launches.push_back({{call, partnerOf(call + 1) + 1}, {first, items[0].end}, name, {items[1], items[2]}});
  if (items.size() > 4) m_launches.back().configuration.push_back(items[4]);
}

std::string_view SourceUnit::macroAt(size_t word) const {
  return text(word) == "(" ? m_unit.words[word].numberMacro : "";
}

Range SourceUnit::inside(size_t bracket) const {
  return partnerOf(bracket) != nowhere ? Range{bracket + 1, partnerOf(bracket)} : Range{};
}

std::vector<Range> SourceUnit::itemsIn(Range list) const {
  std::vector<Range> items;
  for (size_t at = list.first, first = at; !list.empty() && at <= list.end; ++at) {
    if (at == list.end || text(at) == ",") {
      items.push_back({first, at});
      first = at + 1;
    } else if (partnerOf(at) > at && partnerOf(at) < list.end) {
      at = partnerOf(at);
    }
  }
  return items;
}

size_t SourceUnit::startOfStatement(size_t word) const {
  for (; word > 0 && !isOneOf(text(word - 1), {";", "{"}); --word) {
    if (text(word - 1) != "}") continue;
    // Braces that a comma follows are a value.
    if (text(word) != "," || partnerOf(word - 1) == nowhere) break;
    word = partnerOf(word - 1) + 1;
  }
  return word;
}

std::string SourceUnit::spelling(Range range) const {
  std::string spelt;
  for (size_t at = range.first; at < range.end; ++at) spelt += text(at);
  return spelt;
}

bool SourceUnit::isOnLine(Range range, const std::string& canonicalFile, int line) const {
  const Word& first = m_unit.words[range.first];
  return m_unit.firstLineOf(first) <= line && line <= m_unit.lastLineOf(m_unit.words[range.end - 1]) &&
         pathOf(first.file) == canonicalFile;
}

Span SourceUnit::spanOf(Range range) const {
  if (range.empty()) return {};
  const Word& first = m_unit.words[range.first];
  const Word& last = m_unit.words[range.end - 1];
  if (first.file != last.file || (range.first > 0 && comeFromOnePlace(first, m_unit.words[range.first - 1])) ||
      (range.end < size() && comeFromOnePlace(last, m_unit.words[range.end])))
    return {};
  const Original& original = m_originals[first.file];
  if (original.tokens.empty()) return {};
  for (size_t token = first.first; token <= last.last; ++token)
    if (original.tokens[token].text != m_unit.files[first.file].tokens[token].text ||
        original.tokens[token].kind == Token::Kind::Directive)
      return {};
  const std::string_view closing = original.tokens[last.last].text;
  return {first.file, static_cast<size_t>(original.tokens[first.first].text.data() - original.bytes.data()),
          static_cast<size_t>(closing.data() - original.bytes.data()) + closing.size()};
}

Span SourceUnit::definitionOfMacro(size_t word) const {
  const std::string name(macroAt(word));
  const std::string value = spelling(inside(word));
  std::vector<Span> found;
  for (size_t file = 0; file < m_originals.size() && !m_optionMacros.contains(name); ++file) {
    const char* start = m_originals[file].bytes.data();
    for (const Token& token : m_originals[file].tokens) {
      const Tokens line = token.kind == Token::Kind::Directive ? cuda::source::tokensOfDirective(token) : Tokens();
      if (line.size() < 3 || line[0] != "define" || line[1] != name) continue;
      std::string body;
      for (size_t at = 2; at < line.size(); ++at) body += line[at].text;
      if (body == value)
        found.push_back({file, static_cast<size_t>(line[2].text.data() - start),
                         static_cast<size_t>(line.back().text.data() - start) + line.back().text.size()});
    }
  }
  return found.size() == 1 ? found[0] : Span{};
}

bool SourceUnit::isSharedWithOtherSources(const Span& definition, std::string_view name) const {
  return definition.exists() && definition.file != 0 &&
         std::ranges::any_of(m_otherSources, [&](const std::string& other) { return contains(other, name); });
}

std::string SourceUnit::bytesOf(const Span& span) const {
  return span.exists() ? bytesOf(span.file).substr(span.begin, span.end - span.begin) : "";
}

std::vector<const Declaration*> SourceUnit::functionsNamed(std::string_view name) const {
  std::vector<const Declaration*> functions;
  for (const Declaration& declaration : m_outline.declarations)
    if (declaration.body != nowhere && declaration.parameters != nowhere && !declaration.names.empty() &&
        declaration.names[0] == name)
      functions.push_back(&declaration);
  return functions;
}

const Declaration* SourceUnit::deviceCodeAt(size_t word) const {
  for (const Declaration& declaration : m_outline.declarations)
    if (declaration.isMarked && Range{declaration.begin, declaration.end}.has(word)) return &declaration;
  return nullptr;
}

}  // namespace launchlab::program::capture
