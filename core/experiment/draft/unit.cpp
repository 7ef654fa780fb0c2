#include "core/experiment/draft/unit.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <utility>

#include "core/base/text.h"
#include "core/cuda/source/options.h"

namespace launchlab::experiment::draft {

Unit::Unit(cuda::Sources sources, const std::vector<std::string>& options)
    : m_sources(std::move(sources)), m_macros(cuda::translateOptions(cuda::separateOptions(options)).macros) {
  m_macros.bracketsNumbers = true;
  for (const char* definition : {"__CUDACC__ 1", "__NVCC__ 1", "__cplusplus 201703", "__linux__ 1", "__GNUC__ 12",
                                 "CUDART_VERSION 13000", "CUDA_VERSION 13000", "__CUDACC_VER_MAJOR__ 13"})
    m_macros.definitions.emplace_back(definition);
  m_text = cuda::source::preprocess(m_sources.path, m_sources.text, m_sources.headers, m_macros);
  pairBrackets();
  findDeclarations();
  fixedMacros = m_text.rigidMacros;
  for (const std::string& definition : m_macros.definitions)
    fixedMacros.insert(definition.substr(0, definition.find(' ')));
}

void Unit::pairBrackets() {
  std::vector<size_t> open;
  for (size_t at = 0; at < size(); ++at) {
    // A brace that is never closed lasts to the end, and any other such bracket is only a word.
    m_after.push_back(word(at) == "{" ? size() + 1 : at + 1);
    while (word(at) == "}" && !open.empty() && word(open.back()) != "{") open.pop_back();
    if (isListed(word(at).text, "( [ {")) open.push_back(at);
    if (open.empty() || !isListed(std::string(word(open.back()).text).append(word(at).text), "() [] {}")) continue;
    m_after[open.back()] = at + 1;
    open.pop_back();
  }
}

void Unit::findDeclarations() {
  using cuda::source::nowhere;
  using Kind = cuda::source::Declaration::Kind;
  const auto [all, namespaces] = cuda::source::outline(m_text);
  size_t from = 0;
  for (const cuda::source::Declaration& found : all) {
    if (found.names.empty() || isListed(found.names[0], "if for while switch")) continue;
    const std::string name(found.names[0]);
    const bool isMember = found.parent != nowhere && !all[found.parent].names.empty();
    std::string owner(isMember ? all[found.parent].names[0] : found.qualifier);
    const size_t start = word(found.begin) == "template" ? afterAngles(found.begin + 1) : found.begin;
    const std::vector<Formal> templated = formalsIn({found.begin + 2, std::max(start, size_t{1}) - 1});
    const size_t key = find({start, found.end}, "struct class union");
    size_t open = find({std::min(found.body, key), found.end}, "{");
    if (found.kind == Kind::Function && found.body != nowhere) {
      // A member's initializer may have braces too.
      while (open > found.body && open < found.end && word(open - 1).isName())
        open = find({after(open), found.end}, "{");
      const Span head{start, find({start, found.parameters}, name)};
      const std::string scope = found.scope + (namespaces.contains(owner) ? std::exchange(owner, {}) + "::" : "");
      functionsByName.emplace(name, functions.size());
      const Span initializers{found.body + 1, open};
      const Span body{open, std::min(after(open), found.end)};
      functions.push_back({name, scope, owner, templated, head, formalsIn(inside(found.parameters)), initializers, body,
                           found.isKernel, found.isMarked});
      if (!isMember) globals.push_back({std::exchange(from, body.last), found.begin});
    } else if (open < find({key, found.end}, "=") && word(key - 1) != "enum") {
      records.emplace(name, Record{found.scope, templated, {key, open}});
      if (!isMember) globals.push_back({std::exchange(from, found.begin), found.begin});
    } else if (isMember && found.kind == Kind::Field && !has({start, start + 1}, "enum friend")) {
      records[owner].fields.push_back({found.begin, found.end});
    } else if (isMember && found.kind != Kind::Function) {
      globals.push_back({found.begin, found.end});
    }
  }
  globals.push_back({from, size()});
}

size_t Unit::afterAngles(size_t at) const {
  constexpr size_t longest = 200;
  if (word(at) != "<" || word(at + 1) == "<") return at;
  int depth = 0;
  for (size_t next = at; next < at + longest && !isListed(word(next).text, "; ) ] { } ? && ||"); next = after(next)) {
    const bool shiftsLeft = word(next) == "<" && (word(next + 1) == "<" || word(next - 1) == "<");
    if (word(next) == ">" && word(next + 1) == ">" && word(next + 2).kind == cuda::source::Token::Kind::Number)
      ++next;
    else if (!shiftsLeft)
      depth += static_cast<int>(word(next) == "<") - static_cast<int>(word(next) == ">");
    if (depth == 0) return next + 1;
  }
  return at;
}

size_t Unit::find(Span span, std::string_view words) const {
  while (!span.empty() && !isListed(word(span.first).text, words)) span.first = after(span.first);
  return std::min(span.first, span.last);
}

bool Unit::has(Span span, std::string_view words) const {
  while (!span.empty() && !isListed(word(span.first).text, words)) ++span.first;
  return !span.empty();
}

std::vector<Span> Unit::splitAtCommas(Span span) const {
  std::vector<Span> items;
  for (size_t at = span.first; !span.empty(); span.first = ++at) {
    while (at < span.last && word(at) != ",") at = std::max(after(at), afterAngles(at));
    items.push_back({span.first, std::min(at, span.last)});
  }
  return items;
}

std::vector<Formal> Unit::formalsIn(Span span) const {
  std::vector<Formal> formals;
  for (const Span item : splitAtCommas(span)) {
    if (item.last == item.first + 1 && has(item, "void ...")) continue;
    const size_t equals = find(item, "=");
    const size_t brackets = find({item.first, equals}, "( [");
    const bool isWrapped = word(brackets) == "(" && has({brackets + 1, brackets + 2}, "* &");  // as in (*rows)[4]
    const size_t at = isWrapped ? after(brackets) - 2 : find({item.first, equals}, "[") - 1;
    const bool isNamed = at > item.first && word(at).isName() && word(at - 1) != "::" &&
                         !isListed(word(at).text, "int long short char float double bool const __restrict__");
    const std::string name = isNamed ? std::string(word(at).text) : "arg" + std::to_string(formals.size());
    formals.push_back({name, {item.first, equals}, {equals + 1, item.last}});
  }
  return formals;
}

size_t Unit::endOfSimpleStatement(Span rest) const {
  bool mayBeLambda = false;
  for (size_t at = rest.first; at < rest.last; at = after(at)) {
    if (word(at) == ";" || (word(at) == "{" && has({rest.first, rest.first + 1}, "namespace extern"))) return at + 1;
    // A semicolon may be forgotten, and the prose around a pasted fragment has none.
    const bool startsAnother = (isListed(word(at).text, "if for while switch") && word(at + 1) == "(") ||
                               (word(at) == "{" && word(at - 1) == ")" && !mayBeLambda) || word(at) == "else";
    if (word(at) == "}" || (startsAnother && at != rest.first)) return std::max(at, rest.first + 1);
    mayBeLambda = mayBeLambda || word(at) == "[";
  }
  return rest.last;
}

Statement Unit::statementAt(Span rest, int depth) const {
  constexpr int deepest = 100;
  const size_t first = rest.first;
  if (depth > deepest) return {.whole = rest};
  const auto inner = [&](size_t at) { return statementAt({at, rest.last}, depth + 1).whole; };
  Statement found{.keyword = word(first).text};
  size_t end = after(first);
  const size_t open = first + (word(first + 1) == "constexpr" ? 2 : 1);
  if (found.keyword == "{") {
    found.body = inside(first);
  } else if (isListed(found.keyword, "if for while switch catch") && word(open) == "(") {
    const auto [from, to] = found.head = inside(open);
    if (const size_t mark = find(found.head, found.keyword == "for" ? "; :" : ";"); mark < to) {
      if (word(mark) == ":") found.item = word(mark - 1).text;
      if (word(mark) == ";") found.start = {from, mark};
      found.head = {mark + 1, find({mark + 1, to}, ";")};
      found.step = {found.head.last + 1, to};
    }
    found.body = inner(after(open));
    if (found.keyword == "if" && word(found.body.last) == "else") found.otherwise = inner(found.body.last + 1);
    end = std::max(found.body.last, found.otherwise.last);
  } else if (found.keyword == "do" && word(open) == "{") {
    found.body = inner(open);
    found.head = inside(found.body.last + 1);
    end = after(found.body.last + 1);
  } else if (word(first).isName() && (found.keyword == "case" || word(open) == ":")) {
    found.head = {open, find({open, endOfSimpleStatement(rest)}, ":")};
    end = found.head.last + 1;
  } else if (found.keyword != "try") {
    end = endOfSimpleStatement(rest);
    if (!isListed(found.keyword, "return throw goto break continue")) found.keyword = {};
    found.body = {found.keyword.empty() ? first : first + 1, word(end - 1) == ";" ? end - 1 : end};
  }
  found.whole = {first, std::min(end, rest.last)};
  return found;
}

std::vector<const Function*> Unit::entries() const {
  constexpr size_t mostEntries = 40;
  std::vector<const Function*> all;
  // Callers usually come after what they call, and know more.
  for (const Function& function : std::views::reverse(functions))
    if (!function.isOnDevice) all.insert(isListed(function.name, "main _tmain") ? all.begin() : all.end(), &function);
  all.resize(std::min(all.size(), mostEntries));
  return all;
}

std::string Unit::spelling(Span span) const {
  constexpr size_t longest = 90;
  std::string text;
  for (size_t at = span.first; at < std::min(span.last, size()); ++at) {
    if (text.size() > longest) return text + " ...";
    const cuda::source::Word& own = word(at);
    const cuda::source::Word& before = word(at - 1);
    const bool isInOneMacro = before.file == own.file && before.first == own.first;
    const bool isSpaced = isInOneMacro ? before.text.end() != own.text.begin() && own != ")" && before != "("
                                       : m_text.files[own.file].tokens[own.first].afterSpace;
    if (isSpaced && !text.empty()) text += ' ';
    // This goes into TOML, and a damaged file may hold any bytes.
    for (const char letter : own.numberMacro.empty() ? own.text : own.numberMacro) text += letter < ' ' ? '?' : letter;
    if (!own.numberMacro.empty()) at = after(at) - 1;
  }
  return text;
}

std::string Unit::placeOf(size_t at) const {
  return std::filesystem::path(fileOf(at)).filename().string() + ":" + std::to_string(lineOf(at));
}

std::string Cursor::qualifiedName() {
  accept("::");
  if (!seesName()) throw Mismatch{};
  std::string name = next();
  while (accept("::")) name += "::" + next();
  return name;
}

Cursor Cursor::group() {
  const size_t open = rest.first;
  rest.first = std::max(unit.after(open), unit.afterAngles(open));
  if (rest.first == open + 1 || rest.first > rest.last) throw Mismatch{};
  return {unit, {open + 1, rest.first - 1}};
}

}  // namespace launchlab::experiment::draft
