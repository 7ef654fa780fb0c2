#pragma once

#include <type_traits>
#include <utility>

#include "core/experiment/draft/recording.h"

namespace launchlab::experiment::draft {

/// Gives a variable a value for as long as it lives.
template <class T>
class Setting {
 public:
  Setting(T& target, std::type_identity_t<T> value)
      : m_target(target), m_old(std::exchange(target, std::move(value))) {}
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { m_target = std::move(m_old); }

 private:
  T& m_target;
  T m_old;
};

struct Scope {
  explicit Scope(ScopePointer within = nullptr) : outer(std::move(within)) {}
  ScopePointer outer;
  /// Variables, types and template parameters.
  std::map<std::string, Value> names;

  [[nodiscard]] const Value* find(const std::string& name) const {
    if (const auto found = names.find(name); found != names.end()) return &found->second;
    return outer ? outer->find(name) : nullptr;
  }
};

/// How far one reading of a program has got, which all parts of the reader share.
struct Reading {
  /// A loop with no CUDA calls is stepped through, if it is short and nothing in it is unknown. Code that cannot be
  /// followed is skimmed: each statement is read once, and whatever it sets becomes unknown.
  enum class Pace : uint8_t { Following, Stepping, Skimming };
  struct OutOfSteps {};
  /// Bounds the recursion.
  static constexpr int deepest = 600;

  const Unit& unit;
  const ReadingOptions& options;
  /// For the parts that the evaluator is built on: an expression's value, and a simple statement's effect.
  std::function<Value(Span)> valueOf;
  std::function<void(Span)> perform;
  Recording recording;
  ScopePointer globals = std::make_shared<Scope>();
  ScopePointer scope = globals;
  Pace pace = Pace::Following;
  /// What is being skimmed: "the loop at sum.cu:12".
  std::string skimmed;
  /// The statement at hand takes effect only where this holds.
  Term condition = 1;
  /// Constants become parameters only where they are set once.
  bool namesConstants = true;
  int depth = 0;
  int64_t steps = 0;
  int64_t stepLimit = 1'000'000;

  [[nodiscard]] bool isFollowing() const { return pace == Pace::Following; }
  [[nodiscard]] bool isSkimming() const { return pace == Pace::Skimming; }
  [[nodiscard]] bool isPassing() const { return condition.isPlain() && condition == 0; }
  void spend(int64_t count = 1) {
    steps += count;
    if (steps > stepLimit) throw OutOfSteps{};
  }
  /// Opens a scope inside `outer`, for as long as the result lives.
  [[nodiscard]] Setting<ScopePointer> enter(const ScopePointer& outer) {
    return {scope, std::make_shared<Scope>(outer)};
  }
};

/// Decides which of a program's numbers become the experiment's parameters, and guesses those that are not known.
class Parameters {
 public:
  explicit Parameters(Reading& reading);
  /// Makes a plain integer a parameter.
  Value named(const std::string& name, Value value, bool isMacro = false);
  Term guess(const std::string& name, const std::string& doubt, std::optional<int64_t> value = {});
  /// Its own value, or else a guess with this name.
  Term integerOf(const Value& value, const std::string& name);
  /// What a fragment leaves out, under a name made from its words: sizeof_T, or image_rows.
  Value askFor(Span written, const TypePointer& type);

 private:
  Term add(const Parameter& own);

  Reading& m_reading;
  std::set<std::string_view> m_usedOnDevice;
};

/// The program's variables and allocations, and as much of what they hold as is plainly written down.
class Memory {
 public:
  Memory(Reading& reading, Parameters& parameters) : m_reading(reading), m_parameters(parameters) {}
  Block& allocate(const std::string& name, MemorySpace space, const Term& bytes, TypePointer element = nullptr);
  Value variable(const TypePointer& type, const std::string& name = "value");
  /// Declares a name that a fragment does not: as a dim3 where it is used or given as one, and else of any type.
  Value leftOut(const std::string& name);
  /// What a Place holds; anything else is returned as it is. An integer variable that is not known becomes a guess.
  Value load(const Value& place);

  void store(const Value& place, const Value& given);
  /// Sets the members or elements that a list gives, and leaves the rest.
  void storeItems(const Value& place, const Values& items);
  void copy(const Value& to, const Value& from, const Term& bytes);
  void fill(Block& block, const Value& value);
  /// Something that is not followed sets this Place. An element stands for its whole array.
  void forget(const Value& place, const std::string& cause);

 private:
  void storeCell(const Value& place, const Value& value);
  void storeList(const Value& place, const Values& items);
  void storeContainer(const Value& place, const Value& value);

  Reading& m_reading;
  Parameters& m_parameters;
};

/// Reads types, and works out the templates and overloads that names stand for.
class Types {
 public:
  Types(Reading& reading, Parameters& parameters) : m_reading(reading), m_parameters(parameters) {}
  [[nodiscard]] bool knows(const std::string& name) const;
  /// Whether a declaration starts here, or else a type that stands alone.
  [[nodiscard]] bool sees(Cursor words, bool asDeclaration) const;
  /// What a declaration's names share, and then what one of them adds.
  TypePointer base(Cursor& words);
  Field declarator(Cursor& words, TypePointer type);
  TypePointer of(Span declaration);
  TypePointer named(const std::string& written, const Values& arguments);
  Values templateArguments(const Cursor& inside);
  /// Completes `given` from the arguments' types and the defaults, and declares them all in the current scope.
  Values bindTemplate(const Function& function, Values given, const Values& arguments);
  const Function* findOverload(const std::string& name, const std::string& owner, const Values& arguments,
                               bool isKernel = false);

 private:
  /// From `struct` or `enum` on. An enumeration's names are declared.
  TypePointer tagged(Cursor& words);
  TypePointer instantiate(const std::string& name, const Record& record, const Values& arguments);

  Reading& m_reading;
  Parameters& m_parameters;
  const Unit& m_unit = m_reading.unit;
  std::map<std::string, TypePointer> m_records;
};

}  // namespace launchlab::experiment::draft
