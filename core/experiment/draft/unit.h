#pragma once

#include "core/cuda/compile/request.h"
#include "core/cuda/source/declarations.h"

namespace launchlab::experiment::draft {

/// A program's words from `first` up to `last`.
struct Span {
  size_t first = 0;
  size_t last = 0;

  [[nodiscard]] bool empty() const { return first >= last; }
};

/// A parameter of a function or of a template.
struct Formal {
  std::string name;
  Span declaration;
  Span defaultValue;
};

struct Function {
  std::string name;
  /// Its namespaces, each followed by "::".
  std::string scope;
  /// The class of a member function.
  std::string owner;
  std::vector<Formal> templateParameters;
  /// What stands before its name.
  Span head;
  std::vector<Formal> parameters;
  /// A constructor's.
  Span initializers;
  Span body;
  bool isKernel = false;
  bool isOnDevice = false;
};

struct Record {
  std::string scope;
  std::vector<Formal> templateParameters;
  /// What stands before its brace.
  Span head;
  std::vector<Span> fields;
};

struct Statement {
  /// Its first word, or empty for a declaration or an expression.
  std::string_view keyword;
  Span whole;
  /// As in "for (start; head; step)". The head is also a condition, a range or the value of a case.
  Span start;
  Span head;
  Span step;
  /// The variable of a loop over a range.
  std::string item;
  Span body;
  /// After an `else`.
  Span otherwise;
};

/// A program's words as the host compiler would see them, without the system's headers, and where its parts are.
/// Any text is accepted. Nothing is parsed ahead: the reader takes words as it comes to them.
class Unit {
 public:
  /// `options` are the compiler's, of which -D is read.
  Unit(cuda::Sources sources, const std::vector<std::string>& options);
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  [[nodiscard]] size_t size() const { return m_text.words.size(); }
  [[nodiscard]] const cuda::source::Word& word(size_t at) const { return at < size() ? m_text.words[at] : m_none; }
  std::string_view operator[](size_t at) const { return word(at).text; }
  [[nodiscard]] const std::string& fileOf(size_t at) const { return m_text.files[word(at).file].path; }
  [[nodiscard]] int lineOf(size_t at) const { return at < size() ? m_text.firstLineOf(word(at)) : 0; }
  /// Past this word, or past the bracket that closes it.
  [[nodiscard]] size_t after(size_t at) const { return at < size() ? m_after[at] : at + 1; }
  [[nodiscard]] Span inside(size_t open) const { return {open + 1, after(open) - 1}; }
  /// Past a template's list that starts here, or else `at` itself.
  [[nodiscard]] size_t afterAngles(size_t at) const;
  /// The first of these words outside any brackets, or else the span's end.
  [[nodiscard]] size_t find(Span span, std::string_view words) const;
  /// Whether any of these words is in it, at any depth.
  [[nodiscard]] bool has(Span span, std::string_view words) const;
  [[nodiscard]] std::vector<Span> splitAtCommas(Span span) const;
  [[nodiscard]] std::vector<Formal> formalsIn(Span span) const;
  [[nodiscard]] Statement statementAt(Span rest, int depth = 0) const;

  /// The functions that reading may start from, the likeliest first.
  [[nodiscard]] std::vector<const Function*> entries() const;

  /// As it was written, shortened if long.
  [[nodiscard]] std::string spelling(Span span) const;
  /// "sum.cu:12"
  [[nodiscard]] std::string placeOf(size_t at) const;
  /// "`atoi(argv[1])` at sum.cu:12"
  [[nodiscard]] std::string quote(Span span) const { return "`" + spelling(span) + "` at " + placeOf(span.first); }

  /// Those with a body, in the order of the text, and their positions by name.
  std::vector<Function> functions;
  std::multimap<std::string, size_t, std::less<>> functionsByName;
  std::map<std::string, Record> records;
  /// All that stands outside functions, with the constants and types of classes.
  std::vector<Span> globals;
  /// Number macros that a -D could not replace: they decide an #if, or are defined twice.
  std::set<std::string> fixedMacros;

 private:
  void pairBrackets();
  void findDeclarations();

  [[nodiscard]] size_t endOfSimpleStatement(Span rest) const;

  cuda::Sources m_sources;
  cuda::source::Macros m_macros;
  cuda::source::Unit m_text;
  cuda::source::Word m_none;
  std::vector<size_t> m_after;
};

/// Takes the words of a span one by one.
struct Cursor {
  /// Thrown where the words are not what was expected.
  struct Mismatch {};
  const Unit& unit;
  Span rest;

  [[nodiscard]] std::string_view peek(size_t i = 0) const {
    return rest.first + i < rest.last ? unit[rest.first + i] : "";
  }
  [[nodiscard]] size_t at() const { return rest.first; }
  [[nodiscard]] Span since(size_t first) const { return {first, rest.first}; }
  [[nodiscard]] bool seesName() const { return !rest.empty() && unit.word(rest.first).isName(); }
  [[nodiscard]] bool seesThree(const char* sign) const { return peek() == sign && peek(1) == sign && peek(2) == sign; }
  std::string next() { return rest.empty() ? throw Mismatch{} : std::string(unit[rest.first++]); }
  bool accept(std::string_view text) { return peek() == text && !next().empty(); }
  std::string qualifiedName();
  /// Passes the brackets at hand, which may be a template's, and gives what is inside them.
  Cursor group();
};

/// "vector" for "std::vector"
inline std::string lastName(const std::string& name) { return name.substr(name.rfind(':') + 1); }

/// C++ with the same kernels as a PTX file, on the same lines. Their bodies only hint at how they use their parameters.
/// Throws an InputError.
std::string prototypesOfPtx(const std::string& ptx);

}  // namespace launchlab::experiment::draft
