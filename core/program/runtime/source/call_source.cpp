#include "core/program/runtime/source/call_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/program/runtime/source/host_code.h"

namespace launchlab::runtime {
namespace {
using cuda::source::Token;

constexpr size_t mostNamesFollowed = 32;
constexpr size_t longestBufferName = 40;
/// In tokens.
constexpr size_t longestHelper = 120;

bool endsStatement(const Token& token) {
  return token.kind == Token::Kind::Directive || isOneOf(token.text, {";", "{", "}"});
}

/// As it stands in the file.
std::string textOf(TokenSpan tokens) {
  return tokens.empty() ? "" : std::string(tokens.front().text.begin(), tokens.back().text.end());
}

/// Up to the first comma, semicolon or closing bracket that is in no brackets.
TokenSpan firstExpression(TokenSpan tokens) {
  size_t end = 0;
  while (end < tokens.size() && !isOneOf(tokens[end].text, {",", ";", ")", "]", "}"}))
    end = isOneOf(tokens[end].text, {"(", "[", "{"}) ? afterBrackets(tokens, end) : end + 1;
  return tokens.first(end);
}

/// What the name was last given, before the line.
std::optional<TokenSpan> lastValueOf(std::string_view name, TokenSpan tokens, int line) {
  std::optional<TokenSpan> value;
  for (size_t i = 0; i + 2 < tokens.size() && tokens[i].line <= line; ++i) {
    if (tokens[i].text != name) continue;
    if (tokens[i + 1] == "=") value = firstExpression(tokens.subspan(i + 2));
    if (isOneOf(tokens[i + 1].text, {"*=", "+=", "<<=", "/="})) value.reset();
  }
  return value;
}

std::string bufferNameOf(TokenSpan tokens) {
  tokens = withoutCasts(tokens);
  if (!tokens.empty() && tokens[0] == "&") tokens = withoutCasts(tokens.subspan(1));
  std::string name;
  for (const Token& token : tokens) name += token.text;
  if (name.starts_with("this->")) name.erase(0, std::string_view("this->").size());
  const bool isPlain =
      std::ranges::all_of(name, [](char it) { return isNameLetter(it) || contains(".->[]", {&it, 1}); });
  return isPlain && name.size() <= longestBufferName ? name : "";
}

/// For an allocation inside a library: `d` in `device_vector<int> d(n)` or `auto d = make(n)`.
std::string declaredIn(TokenSpan statement) {
  if (std::ranges::count_if(statement, endsStatement) != 0) return {};
  for (size_t i = 1; i + 1 < statement.size() && statement[i].text != "("; ++i)
    if (statement[i].kind == Token::Kind::Name && isOneOf(statement[i - 1].text, {">", "auto", "*"}) &&
        isOneOf(statement[i + 1].text, {"(", "="}))
      return std::string(statement[i].text);
  return {};
}

/// Whether the function's next `return` gives it back.
bool isReturned(std::string_view variable, TokenSpan rest) {
  const auto next = std::ranges::find(rest.first(std::min(rest.size(), longestHelper)), "return", &Token::text);
  const TokenSpan value = firstExpression({next, rest.end()});
  return !variable.empty() && !value.empty() && value[0] == "return" && bufferNameOf(value.subspan(1)) == variable;
}

/// For each call of the helper: `d` in `d = helper(n)` or, failing that, in `helper(&d, n)`.
std::vector<std::string> receiversOf(std::string_view helper, TokenSpan statement) {
  std::vector<std::string> names;
  for (size_t at = 0; at < statement.size(); ++at) {
    if (statement[at].text != helper) continue;
    const TokenSpan call = statement.subspan(at);
    const size_t open = std::ranges::find(call, "(", &Token::text) - call.begin();
    if (at >= 2 && statement[at - 1] == "=") {
      size_t start = at - 2;
      while (start >= 2 && isOneOf(statement[start - 1].text, {".", "->"})) start -= 2;
      names.push_back(
          statement[at - 2].kind == Token::Kind::Name ? bufferNameOf(statement.subspan(start, at - 1 - start)) : "");
    } else {
      names.push_back(
          open + 1 < call.size() && call[open + 1] == "&" ? bufferNameOf(firstExpression(call.subspan(open + 1))) : "");
    }
  }
  return names;
}

/// CUDA's C++ overload of cudaMallocHost calls another function.
bool leadsTo(std::string_view written, std::string_view function) {
  return written == function || (written == "cudaMallocHost" && function == "cudaHostAlloc");
}

bool startsStatement(TokenSpan file, size_t at) {
  if (at == 0 || endsStatement(file[at - 1]) || file[at - 1] == "else") return true;
  // After `if (...)`, but not after `(void)`, which says that the result is not wanted.
  return at >= 2 && file[at - 1] == ")" && file[at - 2].text != "void";
}

}  // namespace

const Argument& CallSource::operator[](size_t position) const {
  static const Argument unknown{.formula = {.isComplete = false}};
  return position < arguments.size() ? arguments[position] : unknown;
}

Fix CallSource::withArguments(std::string label, const std::map<size_t, std::string>& changes,
                              std::string otherwise) const {
  if (changes.rbegin()->first >= arguments.size()) return {std::move(label), std::move(otherwise)};
  std::vector<std::string> texts;
  texts.reserve(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    texts.push_back(changes.contains(i) ? changes.at(i) : arguments[i].text);
  SourceEdit changed = edit;
  changed.after = fmt::format("{}({})", edit.before.substr(0, edit.before.find('(')), joined(texts, ", "));
  return {.label = std::move(label), .code = changed.after + ";", .sourceEdits = {changed}};
}

Fix CallSource::withName(std::string label, std::string_view name, std::string otherwise) const {
  if (arguments.empty()) return {std::move(label), std::move(otherwise)};
  SourceEdit changed = edit;
  changed.after = std::string(name) + edit.before.substr(edit.before.find('('));
  return {.label = std::move(label), .code = changed.after + ";", .sourceEdits = {changed}};
}

const SourceText::File& SourceText::fileOf(const Site& site) {
  const auto [entry, isNew] = m_files.try_emplace(site.place.file);
  File& file = entry->second;
  if (!isNew || site.place.file.empty()) return file;
  try {
    const auto unsaved = m_context.settings.unsaved.find(site.place.file);
    file.text = unsaved != m_context.settings.unsaved.end() ? unsaved->second : readFile(site.place.file, sourceLimit);
  } catch (const InputError&) {
    return file;
  }
  file.tokens = cuda::source::tokenize(file.text);
  for (const Token& token : file.tokens) {
    if (token.kind != Token::Kind::Directive) continue;
    const cuda::source::Tokens words = cuda::source::tokensOfDirective(token);
    if (words.size() > 2 && words[0] == "define") file.macros[words[1].text].assign(words.begin() + 2, words.end());
  }
  return file;
}

TokenSpan SourceText::statementAt(const Site& site) {
  const cuda::source::Tokens& tokens = fileOf(site).tokens;
  auto [first, last] = std::ranges::equal_range(tokens, site.place.line, {}, &Token::line);
  if (first == last) return {};
  while (first != tokens.begin() && !endsStatement(first[-1])) --first;
  for (--last; last != tokens.end() && !endsStatement(*last);) ++last;
  return {first, last};
}

bool SourceText::mentions(const Site& site, std::string_view name) {
  const cuda::source::Tokens& tokens = fileOf(site).tokens;
  return std::ranges::adjacent_find(tokens, [&](const Token& before, const Token& token) {
           return token == name && before.text != "case";
         }) != tokens.end();
}

bool SourceText::declaresVolatile(const Site& site, std::string_view name) {
  bool isVolatile = false;
  return isNameLetter(name.front()) && std::ranges::any_of(fileOf(site).tokens, [&](const Token& token) {
           isVolatile =
               token == "volatile" || (isVolatile && !endsStatement(token) && token.text != "=" && token.text != ")");
           return isVolatile && token == name;
         });
}

void SourceText::addToFormula(SizeFormula& formula, TokenSpan expression, const File& file, int line,
                              const HostTypes& types) {
  for (size_t i = 0; i < expression.size(); ++i) {
    const Token& token = expression[i];
    const TokenSpan rest = expression.subspan(i + 1);
    if (token == "sizeof") {
      const bool isEnclosed = rest.size() > 2 && rest[0] == "(";
      const TokenSpan operand = isEnclosed ? rest.subspan(1, afterBrackets(rest, 0) - 2) : rest;
      formula.sizeofs.emplace_back(types.typeOf(operand), textOf(operand));
      i += operand.size() + (isEnclosed ? 2 : 0);
    } else if (token.kind == Token::Kind::Number) {
      if ((i > 0 && expression[i - 1] == "*") || (!rest.empty() && rest[0] == "*"))
        formula.factors.insert(std::strtoull(std::string(token.text).c_str(), nullptr, 0));
    } else if (token.kind == Token::Kind::Name && !isListed(token.text, "size_t int long unsigned static_cast std") &&
               formula.names.insert(token.text).second) {
      const auto macro = file.macros.find(token.text);
      const auto value =
          macro != file.macros.end() ? TokenSpan(macro->second) : lastValueOf(token.text, file.tokens, line);
      if (value && formula.names.size() < mostNamesFollowed)
        addToFormula(formula, *value, file, line, types);
      else
        formula.isComplete = false;
    }
  }
}

CallSource SourceText::read(const Site& site, std::string_view function) {
  const File& file = fileOf(site);
  const TokenSpan statement = statementAt(site);
  std::vector<TokenSpan> calls;
  for (size_t i = 0; i + 2 < statement.size(); ++i)
    if (leadsTo(statement[i].text, function) && statement[i + 1] == "(")
      calls.push_back(statement.subspan(i, afterBrackets(statement, i + 1) - i));
  if (calls.empty()) return {.variable = declaredIn(statement)};

  // Calls that share a line are mostly first reached in the order in which they are written.
  const TokenSpan call = calls[m_sitesSeen[{site.place.file, site.place.line, function}]++ % calls.size()];
  const auto start = static_cast<size_t>(call.data() - file.tokens.data());
  CallSource source{.variable = bufferNameOf(firstExpression(call.subspan(2))),
                    .isDiscarded = startsStatement(file.tokens, start),
                    .isWritten = true,
                    .edit = {site.place.file, call[0].line, textOf(call)}};
  const TokenSpan target = withoutCasts(firstExpression(call.subspan(2)));
  source.isForCaller = target.size() == 1 || isReturned(source.variable, TokenSpan(file.tokens).subspan(start));
  if (calls.size() > 1) return source;
  const HostTypes types(m_context.part<HostCode>().scopesOf(site), call.back().line);
  for (TokenSpan rest = call.subspan(2); rest.size() > 1;) {
    const TokenSpan tokens = firstExpression(rest);
    Argument& argument = source.arguments.emplace_back(Argument{textOf(tokens), tokens, types.pointeeOf(tokens)});
    addToFormula(argument.formula, tokens, file, call[0].line, types);
    rest = rest.subspan(std::min(tokens.size() + 1, rest.size()));
  }
  return source;
}

std::string SourceText::bufferName(Call& call) {
  const CallSource& source = of(call.site(), call.name());
  if (!source.isForCaller) return source.variable;
  const Site& caller = m_context.part<HostCode>().current(1);
  const auto [entry, isNew] = m_namesAtCallers.try_emplace(&caller);
  if (isNew) {
    const std::string_view function = call.site().function;
    const std::string_view helper = function.substr(0, function.find('<'));
    const std::vector<std::string> names = receiversOf(helper, statementAt(caller));
    if (!names.empty())
      entry->second = names[m_sitesSeen[{caller.place.file, caller.place.line, helper}]++ % names.size()];
  }
  return entry->second.empty() ? source.variable : entry->second;
}

const CallSource& SourceText::of(const Site& site, const char* function) {
  const auto found = m_calls.find({&site, function});
  if (found != m_calls.end()) return found->second;
  return m_calls[{&site, function}] = read(site, function);
}

}  // namespace launchlab::runtime
