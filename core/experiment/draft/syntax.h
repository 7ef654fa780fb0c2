#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <type_traits>
#include <utility>

#include "core/experiment/draft/preprocess.h"

namespace launchlab::experiment::draft {

struct Function;
struct Node;

/// A type as it was written.
struct TypeName {
  /// "unsigned int", "std::vector"
  std::string name;
  std::vector<Node> arguments;
  bool isConst = false;
  /// __constant__, __device__ or __managed__.
  bool onDevice = false;
  bool isStatic = false;
  int pointers = 0;
  bool isReference = false;
  std::vector<Node> extents;
  /// From "(*rows)[4]": a pointer to the array, not an array of pointers.
  bool pointsToArray = false;
};

/// An expression or a statement. What could not be parsed is Nothing.
struct Node {
  enum class Kind : uint8_t {
    Nothing,
    Number,
    Text,
    Name,   ///< parts: template arguments
    Macro,  ///< parts: its value
    Type,
    Unary,
    Postfix,
    Binary,
    Assign,
    Conditional,
    Call,  ///< parts: the callee, then arguments
    Index,
    Member,
    Cast,
    SizeOf,
    List,
    New,
    Lambda,
    Launch,  ///< parts: the kernel, a List of what is between <<< and >>>, a List of arguments
    Block,
    Sequence,  ///< a Block with no scope of its own
    Declare,   ///< parts: its initial value, if any
    Alias,
    If,
    For,  ///< parts: start, condition, step, body. Also while and do
    ForEach,
    Switch,
    Case,
    Return,
    Break,
    Continue
  };
  Kind kind = Kind::Nothing;
  /// The literal, name or operator.
  std::string text;
  std::vector<Node> parts;
  std::shared_ptr<TypeName> type;
  const Function* lambda = nullptr;
  /// Its words.
  size_t first = 0;
  size_t last = 0;

  [[nodiscard]] const Node* firstPart() const { return parts.empty() ? nullptr : parts.data(); }
  /// The member that an item of a list names, as in {.x = 1}.
  std::string designator;
};

struct Function {
  std::string name;
  /// Its namespaces, each followed by "::".
  std::string scope;
  /// The class of a member function.
  std::string owner;
  /// Declare nodes. A template parameter without a type is itself a type.
  std::vector<Node> templateParameters;
  std::vector<Node> parameters;
  TypeName result;
  /// A constructor's, as Declare nodes.
  std::vector<Node> initializers;
  /// Not parsed for device code.
  Node body;
  bool isKernel = false;
  bool isOnDevice = false;
  /// The word that names it, and the first of its declaration.
  size_t at = 0;
  size_t first = 0;
};

struct Record {
  std::string scope;
  std::vector<Node> templateParameters;
  std::vector<TypeName> bases;
  std::vector<Node> fields;
  Node alignment;
};

/// As much of a program's C++ as a launch can depend on.
struct Unit {
  Preprocessed text;
  std::deque<Function> functions;
  std::multimap<std::string, const Function*> functionsByName;
  std::map<std::string, Record> records;
  /// Variables, enumerators and aliases, in order.
  std::vector<Node> globals;
  std::set<std::string> enumerators;
};

/// Never fails: it skips what it cannot parse. With `asStatements`, code may also stand outside any function, and
/// joins the globals.
std::unique_ptr<Unit> parseUnit(Preprocessed text, bool asStatements = false);

/// Whether it, or anything inside it, matches.
bool anyPart(const Node& node, const std::function<bool(const Node&)>& matches);

/// The variables from outside that a statement assigns to.
std::set<std::string> assignedNames(const Node& body);

/// "vector" for "std::vector"
std::string lastName(const std::string& name);

/// Gives a member a value for as long as it lives.
template <class T>
class Setting {
 public:
  Setting(T& target, std::type_identity_t<T> value) : m_target(target), m_old(std::move(target)) {
    target = std::move(value);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { m_target = std::move(m_old); }

 private:
  T& m_target;
  T m_old;
};

}  // namespace launchlab::experiment::draft
