#include "core/cuda/source/declarations.h"

#include <algorithm>
#include <cstddef>
#include <tuple>

#include "core/base/text.h"

namespace launchlab::cuda::source {
namespace {
using Kind = Declaration::Kind;

bool marksDevice(std::string_view word) {
  return isOneOf(word, {"__global__", "__device__", "__constant__", "__shared__", "__managed__"});
}

/// Its brackets are not a parameter list.
bool isAttribute(std::string_view word) {
  return isOneOf(word, {"__launch_bounds__", "__align__", "__builtin_align__", "alignas", "__attribute__", "__declspec",
                        "__cluster_dims__", "__maxnreg__", "__block_size__", "decltype", "__typeof__", "noexcept",
                        "throw", "requires", "_Pragma"});
}

/// What has been seen so far of the declaration being read.
struct Progress {
  Declaration found;
  size_t name = nowhere;
  size_t classKey = nowhere;
  size_t classBody = nowhere;
  size_t classEnd = nowhere;
  bool inInitialiser = false;
  bool inBases = false;
  bool nameIsSettled = false;
  bool isConst = false;
  bool hasConstant = false;
  bool isConstexpr = false;
  bool isAlias = false;
  bool isStatic = false;
  bool isHost = false;
};

class Splitter {
 public:
  explicit Splitter(const Unit& unit) : m_unit(unit), m_words(unit.words) {}

  Outline all() {
    std::vector<std::string> scopes{""};
    for (size_t at = 0; at < m_words.size();) {
      if (const size_t inside = enterScope(at, scopes); inside != at) {
        at = inside;
      } else if (text(at) == "}" && scopes.size() > 1) {
        scopes.pop_back();
        ++at;
      } else if (isOneOf(text(at), {"}", "if", "else", "for", "while", "return"})) {
        at = rejoinFunction(at, text(at) == "}" ? at + 1 : read(at, m_words.size(), nowhere, "", 0));
      } else {
        at = read(at, m_words.size(), nowhere, scopes.back(), 0);
      }
    }
    inheritMarks();
    return std::move(m_outline);
  }

 private:
  [[nodiscard]] std::string_view text(size_t at) const { return at < m_words.size() ? m_words[at].text : ""; }
  [[nodiscard]] bool isName(size_t at) const { return at < m_words.size() && m_words[at].isName(); }
  [[nodiscard]] bool startsLine(size_t at) const {
    return m_words[at].file != m_words[at - 1].file ||
           m_unit.firstLineOf(m_words[at]) > m_unit.lastLineOf(m_words[at - 1]);
  }

  size_t enterScope(size_t at, std::vector<std::string>& scopes) {
    if (text(at) == "extern" && text(at + 1).starts_with('"') && text(at + 2) == "{") {
      scopes.push_back(scopes.back());
      return at + 3;
    }
    size_t next = text(at) == "inline" ? at + 1 : at;
    if (text(next) != "namespace") return at;
    std::string scope = scopes.back();
    for (++next; isName(next) || text(next) == "::"; ++next) {
      if (!isName(next)) continue;
      scope.append(text(next)).append("::");
      if (text(next + 1) != "=") m_outline.namespaces.insert(text(next));
    }
    if (text(next) != "{") return at;
    scopes.push_back(scope);
    return next + 1;
  }

  /// A brace too many ended a function early. A kernel must not compile without the rest of its body.
  size_t rejoinFunction(size_t at, size_t end) {
    std::vector<Declaration>& all = m_outline.declarations;
    size_t last = all.size();
    while (last > 0 && !all[last - 1].isMarked && (all[last - 1].body == nowhere || all[last - 1].begin >= at)) --last;
    if (last == 0 || all[last - 1].parent != nowhere || all[last - 1].body == nowhere) {
      if (all.empty() || all.back().end <= at) all.push_back({.begin = at, .end = end});
      return end;
    }
    all.resize(last);
    all.back().end = end;
    return end;
  }

  /// Past the '}'. One that is missing is taken to be before the next device declaration.
  [[nodiscard]] size_t skipBraces(size_t open, size_t limit) const {
    size_t statement = open + 1;
    size_t beforeDeviceCode = limit;
    int depth = 0;
    for (size_t at = open; at < limit; ++at) {
      const std::string_view word = text(at);
      if (word == "{") ++depth;
      if (word == "}" && --depth == 0) return at + 1;
      if (word == ";" || word == "}") statement = at + 1;
      const bool declares = marksDevice(word) && word != "__shared__" && !isOneOf(text(at - 1), {"]", "__host__"});
      if (declares && beforeDeviceCode == limit) beforeDeviceCode = statement;
    }
    return beforeDeviceCode;
  }

  /// Past the matching ')', ']' or '>', or else up to the end of the statement.
  [[nodiscard]] size_t skipBrackets(size_t open, size_t limit) const {
    const bool angles = text(open) == "<";
    int depth = angles ? 0 : 1;
    int openAngles = 1;
    for (size_t at = open + 1; at < limit; ++at) {
      const std::string_view word = text(at);
      if (word == ";" || word == "}" || word == "__global__") return angles ? open + 1 : at;
      if (word == "{") at = skipBraces(at, limit) - 1;
      if (word == "(" || word == "[") ++depth;
      if ((word == ")" || word == "]") && --depth == 0 && !angles) return at + 1;
      if (!angles || depth != 0) continue;
      if (word == "<" && text(at + 1) != "<" && (isName(at - 1))) ++openAngles;
      if (word == ">" && --openAngles == 0) return at + 1;
    }
    return angles ? open + 1 : limit;
  }

  void recordName(Progress& state) const {
    if (state.name == nowhere) return;
    state.found.names.push_back(text(state.name));
    size_t before = state.name - (text(state.name - 1) == "~" ? 2 : 1);
    if (text(before) == "::") {
      --before;
      for (int depth = 0; before > state.found.begin && before != nowhere && (depth > 0 || text(before) == ">");
           --before) {
        if (text(before) == ">") ++depth;
        if (text(before) == "<") --depth;
      }
      if (isName(before)) state.found.qualifier = text(before);
    }
    state.name = nowhere;
  }

  size_t readName(size_t at, size_t limit, Progress& state) const {
    const std::string_view word = text(at);
    Declaration& found = state.found;
    if (isAttribute(word)) return text(at + 1) == "(" ? skipBrackets(at + 1, limit) : at + 1;
    if (state.inInitialiser) {
      if (text(at - 1) == "=" && isOneOf(word, {"default", "delete"})) found.forDevice = true;
    } else if (marksDevice(word)) {
      found.isMarked = true;
      found.isKernel = found.isKernel || word == "__global__";
    } else if (isOneOf(word, {"struct", "class", "union", "enum"})) {
      state.classKey = std::min(state.classKey, at);
    } else if (isOneOf(word, {"typedef", "using", "namespace", "concept"})) {
      state.isAlias = true;
    } else if (isOneOf(word, {"virtual", "override", "final"})) {
      found.isVirtual = !state.inBases;
    } else if (found.parameters == nowhere && !state.inBases && !state.nameIsSettled) {
      state.isConst = state.isConst || word == "const";
      state.isConstexpr = state.isConstexpr || word == "constexpr" || word == "consteval";
      state.isStatic = state.isStatic || word == "static";
      state.isHost = state.isHost || word == "__host__";
      found.isTemplate = found.isTemplate || word == "template";
      state.name = at;
      if (word == "operator") {
        for (at += 2; at < limit && !isOneOf(text(at), {"(", ";", "{", "}"});) ++at;
        return std::min(at, limit);
      }
    }
    return text(at + 1) == "<" && !state.inInitialiser ? skipBrackets(at + 1, limit) : at + 1;
  }

  size_t readParentheses(size_t at, size_t limit, Progress& state) const {
    const size_t end = skipBrackets(at, limit);
    if (state.inInitialiser || state.inBases || state.nameIsSettled || state.found.parameters != nowhere) return end;
    if (isOneOf(text(at + 1), {"*", "&"}) && isOneOf(text(end), {"(", "["})) {
      for (size_t inner = at; inner < end && text(inner) != "["; ++inner)
        if (isName(inner)) state.name = inner;
      state.nameIsSettled = true;
    } else if (state.classKey == nowhere || state.name != state.classKey + 1) {
      state.found.parameters = at;
    }
    return end;
  }

  size_t readClassBody(size_t at, size_t limit, Progress& state) const {
    recordName(state);
    state.inBases = false;
    state.classBody = at;
    state.classEnd = skipBraces(at, limit);
    for (size_t inner = at + 1; text(state.classKey) == "enum" && inner < state.classEnd; ++inner)
      if (isName(inner) && isOneOf(text(inner - 1), {"{", ","}) &&
          !isOneOf(text(state.classKey + 1), {"class", "struct"}))
        state.found.names.push_back(text(inner));
    return state.classEnd;
  }

  void readSign(size_t at, Progress& state) const {
    const std::string_view sign = text(at);
    const bool isFunction = state.found.parameters != nowhere;
    if (sign == "=") state.inInitialiser = true;
    if (sign == "=" && !isFunction) state.hasConstant = state.hasConstant || state.isConst;
    if (sign == "*" && !state.inInitialiser) state.isConst = false;
    if (sign == ":" && !state.inInitialiser) {
      if (isFunction) state.found.body = std::min(state.found.body, at);
      state.inBases = !isFunction;
    }
    if (sign == "," && state.found.body == nowhere && !state.inBases) {
      recordName(state);
      state.inInitialiser = state.nameIsSettled = false;
    }
  }

  /// Whether a new declaration starts here, after a macro that is not known or where a ';' was forgotten.
  [[nodiscard]] bool startsAnew(size_t at, const Progress& state) const {
    const Declaration& found = state.found;
    if (at == found.begin || !isName(at) || found.isMarked || !startsLine(at)) return false;
    if (found.parameters == found.begin + 1 && found.body == nowhere && text(at - 1) == ")")
      return !isOneOf(text(at), {"const", "noexcept", "try"});
    return (marksDevice(text(at)) || isOneOf(text(at), {"template", "typedef", "using", "namespace"})) &&
           (found.parameters != nowhere || state.inInitialiser || state.isAlias || at == state.classEnd) &&
           text(at - 1) != "]";
  }

  size_t scan(size_t at, size_t limit, Progress& state) const {
    Declaration& found = state.found;
    while (at < limit && !startsAnew(at, state)) {
      const std::string_view word = text(at);
      if (word == ";") return at + 1;
      if (word == "}") return std::max(at, found.begin + 1);
      if (isName(at)) {
        at = readName(at, limit, state);
      } else if (word == "(") {
        at = readParentheses(at, limit, state);
      } else if (word == "[") {
        at = skipBrackets(at, limit);
      } else if (word != "{") {
        readSign(at++, state);
      } else if (found.parameters != nowhere && !state.inInitialiser) {
        const bool initialisesMember = found.body != nowhere && (isName(at - 1) || text(at - 1) == ">");
        found.body = std::min(found.body, at);
        at = skipBraces(at, limit);
        if (!initialisesMember && text(at) != "catch") return at;
      } else if (state.classKey != nowhere && state.classBody == nowhere && !state.inInitialiser) {
        at = readClassBody(at, limit, state);
      } else {
        at = skipBraces(at, limit);
      }
    }
    return at;
  }

  [[nodiscard]] Kind kindOf(const Progress& state) const {
    const Declaration& found = state.found;
    const std::string_view first = text(found.begin);
    const bool isMember = found.parent != nowhere;
    if (first == "static_assert") return Kind::Assertion;
    if (first == "using" && text(found.begin + 1) == "namespace") return Kind::UsingNamespace;
    const size_t keyword = first == "extern" ? found.begin + 1 : found.begin;
    if (text(keyword) == "template" && text(keyword + 1) != "<" && !found.isMarked) return Kind::Other;
    if (state.isAlias) return Kind::Type;
    if (found.parameters != nowhere) {
      const bool constructs = found.body == nowhere && !isMember && state.isConst && !found.isMarked;
      return constructs ? Kind::Constant : Kind::Function;
    }
    if (isMember && !state.isStatic) return Kind::Field;
    const bool declaresClass = state.classKey != nowhere && state.classKey + 4 > found.end;
    if (state.classBody != nowhere || declaresClass || text(state.classKey) == "enum") return Kind::Type;
    return state.isConst || state.hasConstant || state.isConstexpr ? Kind::Constant : Kind::Variable;
  }

  size_t read(size_t begin, size_t limit, size_t parent, const std::string& scope, int depth) {
    Progress state{.found = {.begin = begin, .parent = parent, .scope = scope}};
    Declaration& found = state.found;
    const size_t end = found.end = scan(begin, limit, state);
    if (text(begin) == ";") return end;
    recordName(state);
    found.kind = kindOf(state);
    const bool isEmptyConstructor = parent != nowhere && found.parameters == begin + 1 && end == begin + 5;
    found.forDevice = found.isMarked || (!state.isHost && (found.forDevice || isEmptyConstructor)) || state.isConstexpr;
    const bool addsHostVariable = found.kind == Kind::Type && !state.isAlias && !found.forDevice && !state.isConst &&
                                  parent == nowhere && state.classBody != nowhere && state.classEnd + 1 < end &&
                                  found.names.size() > 1 && !isAttribute(text(state.classEnd));
    const size_t index = m_outline.declarations.size();
    m_outline.declarations.push_back(std::move(found));
    constexpr int deepest = 32;
    if (state.classBody == nowhere || text(state.classKey) == "enum" || depth > deepest) return end;
    for (size_t at = state.classBody + 1; at + 1 < state.classEnd;) {
      const bool grantsAccess = isOneOf(text(at), {"public", "protected", "private"});
      at = grantsAccess ? at + 2 : read(at, state.classEnd - 1, index, scope, depth + 1);
    }
    if (addsHostVariable)
      m_outline.declarations.push_back(
          {.kind = Kind::Variable, .begin = state.classEnd, .end = end - 1, .parent = index});
    return end;
  }

  /// A definition need not repeat the __device__ of its prototype.
  void inheritMarks() {
    std::vector<Declaration>& all = m_outline.declarations;
    const auto keyOf = [&](const Declaration& function) {
      const bool inClass = function.parent != nowhere && !all[function.parent].names.empty();
      const auto first = m_words.begin() + static_cast<std::ptrdiff_t>(function.parameters);
      const auto last = m_words.begin() + static_cast<std::ptrdiff_t>(skipBrackets(function.parameters, function.end));
      return std::tuple(inClass ? all[function.parent].names[0] : function.qualifier, function.names[0],
                        std::count(first, last, std::string_view(",")));
    };
    std::map<std::tuple<std::string_view, std::string_view, std::ptrdiff_t>, int> undefined;
    for (const bool marked : {true, false}) {
      for (Declaration& function : all) {
        if (function.kind != Kind::Function || function.names.empty() || function.isMarked != marked) continue;
        if (marked) undefined[keyOf(function)] += function.body == nowhere ? 1 : -1;
        const bool mayInherit =
            !marked && function.body != nowhere && (!function.isTemplate || !function.qualifier.empty());
        if (mayInherit && undefined[keyOf(function)] > 0 && function.parent == nowhere) function.forDevice = true;
      }
    }
  }

  const Unit& m_unit;
  const Words& m_words;
  Outline m_outline;
};

}  // namespace

Outline outline(const Unit& unit) { return Splitter(unit).all(); }

}  // namespace launchlab::cuda::source
