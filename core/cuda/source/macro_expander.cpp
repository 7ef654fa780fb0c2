#include "core/cuda/source/macro_expander.h"

#include <algorithm>

#include "core/base/text.h"

namespace launchlab::cuda::source {
namespace {

constexpr int deepestArgument = 64;

/// One integer, or integers in one pair of parentheses: only then does it mean the same wherever it stands.
bool standsForANumber(const Words& body) {
  int depth = 0;
  for (size_t i = 0; i < body.size(); ++i) {
    const bool isInteger = body[i].kind == Token::Kind::Number && body[i].text.find('.') == std::string_view::npos;
    depth += static_cast<int>(body[i] == "(") - static_cast<int>(body[i] == ")");
    if ((body[i].kind != Token::Kind::Punctuation && !isInteger) || (depth <= 0 && i + 1 != body.size())) return false;
  }
  return !body.empty() && (body.back().kind == Token::Kind::Number || body.back() == ")");
}

}  // namespace

Words wordsOf(const Tokens& tokens, size_t from) {
  Words words;
  for (size_t i = from; i < tokens.size(); ++i) words.push_back({tokens[i].text, tokens[i].kind});
  return words;
}

std::string spellJoined(const Words& words) {
  const auto joins = [](const Word& word) { return word.text.find_first_of("./-<>") == 0; };
  std::string text;
  for (size_t i = 0; i < words.size(); ++i) {
    const bool isApart = i != 0 && words[i - 1].text.end() != words[i].text.begin();
    if (isApart && !joins(words[i - 1]) && !joins(words[i])) text += ' ';
    text += words[i].text;
  }
  return text;
}

bool definesParameters(const Tokens& line) { return line.size() > 2 && line[2] == "(" && !line[2].afterSpace; }

void MacroExpander::define(const Tokens& line) {
  Macro macro{.takesArguments = definesParameters(line)};
  size_t at = 2;
  for (; macro.takesArguments && at < line.size() && line[at - 1] != ")"; ++at) {
    if (line[at].kind == Token::Kind::Name) macro.parameters.push_back(line[at].text);
    if (line[at] != "...") continue;
    macro.isVariadic = true;
    if (line[at - 1].kind != Token::Kind::Name) macro.parameters.emplace_back("__VA_ARGS__");
  }
  macro.body = wordsOf(line, at);
  if (m_bracketsNumbers && !macro.takesArguments && standsForANumber(macro.body)) {
    macro.body.insert(macro.body.begin(), {.text = "(", .numberMacro = line[1].text});
    macro.body.push_back({.text = ")", .numberMacro = line[1].text});
  }
  m_macros[line[1].text] = std::move(macro);
}

Words MacroExpander::expand(const Words& input, int depth) {
  Words output;
  for (Words pending(input.rbegin(), input.rend()); skipEnds(pending);) {
    Word word = pending.back();
    pending.pop_back();
    const auto found = word.isName() && !word.spent ? m_macros.find(word.text) : m_macros.end();
    if (found != m_macros.end() && found->second.expanding) word.spent = true;
    std::vector<Words> arguments;
    if (found == m_macros.end() || word.spent || depth > deepestArgument || m_budget < 0 ||
        (found->second.takesArguments && !takeArguments(found->second, pending, word, arguments))) {
      output.push_back(word);
      continue;
    }
    const Words body = substitute(found->second, arguments, depth);
    found->second.expanding = true;
    pending.push_back({word.text, Token::Kind::Directive});
    for (size_t i = body.size(); i-- > 0;)
      pending.push_back(
          {body[i].text, body[i].kind, word.file, word.first, word.last, true, body[i].spent, body[i].numberMacro});
  }
  return output;
}

/// A word of the kind Directive marks where a macro's expansion ends. False when no word is left.
bool MacroExpander::skipEnds(Words& pending) {
  for (; !pending.empty() && pending.back().kind == Token::Kind::Directive; pending.pop_back())
    m_macros[pending.back().text].expanding = false;
  return !pending.empty();
}

bool MacroExpander::takeArguments(const Macro& macro, Words& pending, Word& use, std::vector<Words>& arguments) {
  if (!skipEnds(pending) || pending.back() != "(") return false;
  size_t close = pending.size();
  for (int open = 0; close == pending.size() || open != 0; --m_budget) {
    if (close-- == 0) return false;
    if (pending[close] == "(") ++open;
    if (pending[close] == ")") --open;
  }
  use.last = std::max(use.last, pending[close].last);
  pending.pop_back();
  arguments.emplace_back();
  for (int open = 0; skipEnds(pending) && pending.size() > close + 1; pending.pop_back()) {
    const Word& word = pending.back();
    if (word == "(") ++open;
    if (word == ")") --open;
    if (word == "," && open == 0 && !(macro.isVariadic && arguments.size() == macro.parameters.size()))
      arguments.emplace_back();
    else
      arguments.back().push_back(word);
  }
  pending.pop_back();
  arguments.resize(macro.parameters.size());
  return true;
}

Word MacroExpander::quoted(const Words& words) {
  const std::string text = '"' + replacedAll(replacedAll(spellJoined(words), "\\", "\\\\"), "\"", "\\\"");
  m_budget -= std::ssize(text);
  return {m_spellings.emplace_back(text + '"'), Token::Kind::String};
}

Words MacroExpander::substitute(const Macro& macro, const std::vector<Words>& arguments, int depth) {
  Words result;
  bool leftIsEmpty = true;
  for (size_t i = 0; i < macro.body.size() && m_budget >= 0; ++i) {
    const Word& word = macro.body[i];
    const std::string_view before = i == 0 ? "" : macro.body[i - 1].text;
    if (word == "##" || word == "#") continue;
    const size_t index = std::ranges::find(macro.parameters, word.text) - macro.parameters.begin();
    Words piece = index < arguments.size() ? arguments[index] : Words{word};
    if (before == "#")
      piece = {quoted(piece)};
    else if (index < arguments.size() && before != "##" && (i + 1 == macro.body.size() || macro.body[i + 1] != "##"))
      piece = expand(piece, depth + 1);
    m_budget -= std::ssize(piece) + 1;
    const bool pastes = before == "##" && !leftIsEmpty && !result.empty();
    leftIsEmpty = piece.empty() && !pastes;
    if (pastes && result.back() == ",") {
      if (piece.empty()) result.pop_back();
    } else if (pastes && !piece.empty()) {
      result.back().text = m_spellings.emplace_back(std::string(result.back().text).append(piece[0].text));
      result.back().spent = false;
      m_budget -= std::ssize(result.back().text);
      piece.erase(piece.begin());
    }
    result.insert(result.end(), piece.begin(), piece.end());
  }
  return result;
}

}  // namespace launchlab::cuda::source
