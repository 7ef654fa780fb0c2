#pragma once

#include <array>

#include <numeric>

#include "core/experiment/draft/fragment.h"
#include "core/experiment/draft/value.h"

namespace launchlab::experiment::draft {

struct Contents {
  /// By byte offset.
  std::map<int64_t, Value> cells;
  /// What is wherever no cell is.
  std::optional<Value> rest;

  [[nodiscard]] bool isSet() const { return rest || !cells.empty(); }
  [[nodiscard]] Value at(const Term& offset) const {
    if (const auto cell = cells.find(offset.value()); cell != cells.end()) return cell->second;
    return rest && (offset >= 0 || cells.empty()) ? *rest : Value{};
  }
};

struct Upload {
  MemorySpace from = MemorySpace::Heap;
  /// What the host has there.
  Term available;
  Term bytes;
};

/// A variable or an allocation.
struct Block {
  std::string name;
  MemorySpace space = MemorySpace::Stack;
  Term bytes;
  /// As it was declared; null for raw memory.
  TypePointer element;
  Contents contents;
  std::optional<Upload> upload;
  /// A host array that was given to cudaMalloc in place of a pointer.
  bool standsForPointer = false;
  /// Its entry among the recorded buffers, once a launch has used it, and whether the host has written it since.
  std::optional<size_t> buffer;
  bool changed = false;
  bool isDownloaded = false;
  bool isFreed = false;

  [[nodiscard]] bool isOnHost() const { return space < MemorySpace::Device; }
};

/// A variable that a fragment uses, and does not declare.
inline bool isLeftOut(const Value& place) { return place.isPlace() && place.block->space == MemorySpace::Unknown; }

struct Parameter {
  /// As the program calls it.
  std::string name;
  int64_t value = 0;
  /// Why it is a guess; empty when it is the program's own.
  std::string doubt;
  /// Device code uses it too: a macro, which then has to be defined for the compiler.
  bool isDefine = false;
  /// Device code has it built in, so a draft cannot let it change.
  bool isFixed = false;
};

struct Buffer {
  std::string name;
  TypePointer element;
  /// In elements, outermost axis first.
  std::vector<Term> shape;
  /// Null where its allocation was not found, and only how the program writes it is known.
  const Block* memory = nullptr;
  /// As the first launch that used it found them.
  Contents contents;
  bool isRead = false;
  bool isWritten = false;
  std::string written;
  /// Why it may not be what the program has.
  std::string doubt;

  [[nodiscard]] Term count() const { return std::accumulate(shape.begin(), shape.end(), Term(1), std::multiplies()); }
};

struct Argument {
  enum class Kind : uint8_t { Number, Buffer, Null, Fields };
  Kind kind = Kind::Number;
  /// The name of the kernel's parameter.
  std::string name;
  /// The number, or the offset in bytes.
  Value value;
  size_t buffer = 0;
  std::vector<Argument> fields;

  [[nodiscard]] bool isWhole() const { return kind == Kind::Number && value.isWhole(); }
  bool operator==(const Argument& other) const {
    return value.number() == other.value.number() && buffer == other.buffer && fields == other.fields;
  }
};

using Axes = std::array<Term, 3>;

struct FoundLaunch {
  const Function* kernel = nullptr;
  /// Text and numbers in turn: "reduce<float, ", 256, ">".
  std::vector<std::pair<std::string, std::optional<Term>>> name;
  Axes grid{1, 1, 1};
  Axes block{1, 1, 1};
  Term shared;
  bool optIn = false;
  bool cooperative = false;
  bool nonPortableCluster = false;
  std::optional<Axes> cluster;
  std::vector<Argument> arguments;

  Term repeat = 1;
  /// "`sum<<<blocks, 256>>>` at sum.cu:12"; empty when no launch was found.
  std::string written;
  /// By the experiment's key, why it is a guess.
  std::map<std::string, std::string> doubts;
};

/// What a program does with its GPU, as far as reading it can tell.
struct Recording {
  /// By the names that terms use, which tell apart those that the program calls the same.
  std::map<std::string, Parameter> parameters;
  std::vector<Buffer> buffers;
  std::vector<Buffer> symbols;
  std::vector<FoundLaunch> launches;
  /// Only for a fragment.
  std::vector<MemoryCall> memoryCalls;
  /// Owns every Block that the rest points to.
  std::shared_ptr<std::deque<Block>> blocks = std::make_shared<std::deque<Block>>();
};

struct ReadingOptions {
  /// Only its launches are recorded. Null takes all.
  const Function* kernel = nullptr;
  /// Where to start; null reads only what stands outside functions.
  const Function* entry = nullptr;
  /// Take the branches that lead to a launch, whatever their conditions.
  bool forcesBranches = false;
  /// Make up a launch from the kernel's text.
  bool inventsLaunch = false;
  /// A pasted piece of code: undeclared names are asked for, and undeclared kernels are launched too.
  bool isFragment = false;
  /// The answers for a fragment, which are no guesses.
  GivenValues given;
  /// Better guesses than the usual ones.
  std::map<std::string, int64_t> values;
};

/// Follows host code on paper: it works out constants and formulas, and executes nothing.
Recording readProgram(const Unit& unit, const ReadingOptions& options);

/// Lowers the guesses that make too large a block or problem. False when there are none.
bool improveGuesses(const Recording& recording, std::map<std::string, int64_t>& values);

/// The tables of an experiment file, from [params] on, with every guess listed in [guessed].
std::string writeExperiment(Recording recording);

/// `wanted`, made fit for an experiment, with a number added if it is taken.
std::string unusedName(std::string wanted, const std::function<bool(const std::string&)>& isTaken);

}  // namespace launchlab::experiment::draft
