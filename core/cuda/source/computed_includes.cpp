#include "core/cuda/source/computed_includes.h"

#include <algorithm>

#include "core/base/text.h"

namespace launchlab::cuda::source {

void ComputedIncludes::define(const std::string& definition) {
  add(tokenize(m_texts.emplace_back("define " + definition)));
}

void ComputedIncludes::add(const Tokens& definition) {
  constexpr size_t longestDefinition = 100;
  constexpr size_t mostDefinitions = 256;
  if (definition.size() < 2 || definition.size() > longestDefinition) return;
  std::vector<Tokens>& known = m_definitions[definition[1].text];
  const auto isSame = [&](const Tokens& other) {
    return std::ranges::equal(definition, other, {}, &Token::text, &Token::text);
  };
  if (known.size() < mostDefinitions && std::ranges::none_of(known, isSame)) known.push_back(definition);
}

void ComputedIncludes::read(const std::string& path, std::string_view text) {
  for (const Token& token : tokenize(m_texts.emplace_back(text))) {
    if (token.kind != Token::Kind::Directive) continue;
    const Tokens line = tokensOfDirective(token);
    if (line.size() < 2) continue;
    if (line[0] == "define") add(line);
    if (line[0] == "include" && line[1].kind == Token::Kind::Name) m_operands.emplace_back(path, wordsOf(line, 1));
  }
}

/// Expands with the definitions chosen so far. A macro that is still undecided is tried with each of its own, and also
/// left undefined.
void ComputedIncludes::expandEveryWay(const Words& operand, const Choice& choice, std::set<std::string>& names,
                                      int& budget) const {
  constexpr size_t mostMacros = 32;
  constexpr size_t longestName = 1000;
  if (--budget < 0 || choice.size() > mostMacros) return;
  std::deque<std::string> spellings;
  MacroExpander expander(spellings, false);
  expander.limitTo(longestName);
  for (const auto& [name, definition] : choice)
    if (definition != nullptr) expander.define(*definition);
  const Words words = expander.expand(operand);
  const std::string spelt = spellJoined(words);

  // A name inside a string or a pasted word may have been a macro that was not yet known.
  const auto isUndecided = [&](std::string_view name) {
    return m_definitions.contains(name) && !choice.contains(name);
  };
  Words reached = operand;
  reached.insert(reached.end(), words.begin(), words.end());
  for (const auto& [name, definition] : choice)
    if (definition != nullptr) std::ranges::copy(wordsOf(*definition, 2), std::back_inserter(reached));
  if (const auto next = std::ranges::find_if(reached, isUndecided, &Word::text); next != reached.end()) {
    const auto& [name, definitions] = *m_definitions.find(next->text);
    Choice further = choice;
    for (const Tokens& definition : definitions) {
      further[name] = &definition;
      expandEveryWay(operand, further, names, budget);
    }
    further[name] = nullptr;
    return expandEveryWay(operand, further, names, budget);
  }
  if (spelt.find_first_of("\"<") == 0) names.insert(spelt.substr(0, spelt.find_first_of("\">", 1) + 1));
  if (words.size() != 1 || !words[0].isName() || !contains(spelt, anyNumber)) return;
  for (const auto& [name, definitions] : m_definitions)
    if (matchesWithNumbers(spelt, name) && name != spelt)
      expandEveryWay({{name, Token::Kind::Name}}, choice, names, budget);
}

std::set<std::pair<std::string, std::string>> ComputedIncludes::candidates() const {
  std::set<std::pair<std::string, std::string>> found;
  int budget = 4000;
  for (const auto& [includer, operand] : m_operands) {
    std::set<std::string> names;
    expandEveryWay(operand, {}, names, budget);
    for (const std::string& name : names)
      if (name.size() > 2) found.emplace(includer, name);
  }
  return found;
}

bool matchesWithNumbers(std::string_view pattern, std::string_view text) {
  const size_t at = pattern.find(ComputedIncludes::anyNumber);
  if (at == notFound) return pattern == text;
  if (!text.starts_with(pattern.substr(0, at))) return false;
  const size_t end = std::min(text.find_first_not_of("0123456789", at), text.size());
  return end > at && matchesWithNumbers(pattern.substr(at + ComputedIncludes::anyNumber.size()), text.substr(end));
}

}  // namespace launchlab::cuda::source
