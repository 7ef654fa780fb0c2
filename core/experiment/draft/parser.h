#pragma once

#include <optional>

#include "core/base/text.h"
#include "core/experiment/draft/syntax.h"

namespace launchlab::experiment::draft {

/// Recursive descent that tries one reading, and backs out of it by throwing. Its parts are in the parse_*.cpp files.
class Parser {
 public:
  Parser(Unit& unit, bool asStatements);
  void parseDeclarations();

 private:
  struct Mismatch {};

  [[nodiscard]] const Word& word(size_t ahead = 0) const;
  [[nodiscard]] bool sees(std::string_view text, size_t ahead = 0) const { return word(ahead).text == text; }
  [[nodiscard]] bool done() const { return m_at >= m_words.size(); }
  [[nodiscard]] bool seesLaunch() const { return sees("<") && sees("<", 1) && sees("<", 2); }
  const Word& next();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// From an opening bracket to past its partner.
  void skipGroup();
  void skipStatement();
  /// The next value of m_depth. A chain such as a + b + c is as deep as it is long.
  [[nodiscard]] int deeper() const;
  [[nodiscard]] Node node(Node::Kind kind, size_t first, std::string text = {}, std::vector<Node> parts = {}) const;

  /// Runs `read`, and goes back to where it began if that fails.
  template <class Read>
  bool attempt(const Read& read) {
    const size_t before = m_at;
    try {
      if (read()) return true;
      m_at = before;
    } catch (const Mismatch&) {
      m_at = before;
    }
    return false;
  }

  static Node typed(Node node, TypeName type);
  bool skipSpecifier(TypeName& type);
  std::string qualifiedName();
  TypeName baseType();
  void pointers(TypeName& type);
  [[nodiscard]] bool isKnownType(const std::string& name) const;
  std::optional<TypeName> typeBefore(std::initializer_list<std::string_view> followers);
  std::vector<Node> templateArguments();

  Node expression();
  Node assignment();
  Node binary(int weakest);
  [[nodiscard]] std::string binaryOperator() const;
  Node unary();
  Node postfix();
  Node primary();
  Node named();
  Node list(std::string_view close);
  Node launch(Node kernel);
  Node lambda();

  Node statement();
  Node control();
  Node loop();
  Node block();
  bool declaration(Node& into);
  Node declarator(TypeName type, bool needsName);
  Node declarators(const TypeName& type, bool areAliases);
  std::vector<Node> parameters();
  std::vector<Node> templateParameters();
  bool definesType(TypeName& type, const std::vector<Node>& templated);
  void enumerators();
  bool function(const TypeName& result, const std::vector<Node>& templated, size_t first);
  Node outerDeclaration();

  Unit& m_unit;
  const std::vector<Word>& m_words;
  bool m_asStatements;
  size_t m_at = 0;
  /// Bounds the backing out, which could otherwise take exponential time.
  size_t m_fuel;
  int m_depth = 0;
  /// A '>' closes a template's or a launch's list instead of comparing.
  bool m_inAngles = false;
  std::string m_scope;
  std::string m_owner;
  std::set<std::string> m_types;
  std::set<std::string> m_variables;
};

}  // namespace launchlab::experiment::draft
