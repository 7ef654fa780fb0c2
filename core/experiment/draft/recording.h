#pragma once

#include <array>

#include "core/experiment/draft/fragment.h"
#include "core/experiment/draft/memory.h"
#include "core/experiment/draft/syntax.h"

namespace launchlab::experiment::draft {

struct Parameter {
  std::string name;
  int64_t value = 0;
  /// Why it is a guess; empty when it is the program's own.
  std::string doubt;
  /// Device code uses it too: a macro, which then has to be defined for the compiler.
  bool isDefine = false;
  /// Device code has it built in, so a draft cannot let it change.
  bool isFixed = false;
  /// As the program calls it; `name` may have a number added to tell it from another.
  std::string ownName;
};

struct Buffer {
  std::string name;
  TypePointer element;
  /// As the first launch that used it found it.
  Block memory;
  /// For one whose allocation was not found.
  std::vector<Term> guessedShape;
  bool isRead = false;
  bool isWritten = false;
  bool isDownloaded = false;
  /// How the program changes it in a way that the draft does not.
  std::string doubt;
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
};

struct FoundLaunch {
  const Function* kernel = nullptr;
  /// Text and numbers in turn: "reduce<float, ", 256, ">".
  std::vector<std::pair<std::string, std::optional<Term>>> name;
  std::array<Term, 3> grid{1, 1, 1};
  std::array<Term, 3> block{1, 1, 1};
  Term shared;
  bool optIn = false;
  bool cooperative = false;
  bool nonPortableCluster = false;
  std::optional<std::array<Term, 3>> cluster;
  std::vector<Argument> arguments;
  std::set<size_t> clears;
  Term repeat = 1;
  /// The bounds of the loops that each thread goes through.
  std::vector<Term> loopBounds;
  bool stridesOverGrid = false;
  /// "`sum<<<blocks, 256>>>` at sum.cu:12"; empty when no launch was found.
  std::string written;
  /// By the experiment's key, why it is a guess.
  std::map<std::string, std::string> doubts;
};

/// What a program does with its GPU, as far as reading it can tell.
struct Recording {
  std::vector<Parameter> parameters;
  std::vector<Buffer> buffers;
  std::vector<Buffer> symbols;
  std::vector<FoundLaunch> launches;
  /// Only for a fragment.
  std::vector<MemoryCall> memoryCalls;
  /// Parameters that decided how often a loop went round.
  std::set<std::string> decisive;
  /// Owns every Block that the rest points to.
  std::shared_ptr<std::deque<Block>> memory;

  [[nodiscard]] const Parameter* findParameter(const std::string& name) const;
};

struct ReadingOptions {
  /// Only its launches are recorded. Null takes all.
  const Function* kernel = nullptr;
  /// Where to start; null runs only what stands outside functions.
  const Function* entry = nullptr;
  /// Take the branches that lead to a launch, whatever their conditions.
  bool forcesBranches = false;
  /// With no launch found, make one up from the kernel's signature.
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

}  // namespace launchlab::experiment::draft
