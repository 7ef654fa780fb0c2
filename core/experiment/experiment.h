#pragma once

#include <filesystem>

#include "core/base/error.h"
#include "core/cuda/compile/program.h"
#include "core/experiment/edit.h"
#include "core/experiment/expression.h"
#include "core/experiment/plan.h"

namespace launchlab::experiment {

/// Does `work`, whose InputErrors give only the cause, and puts the place before them.
template <class Work>
auto withPlace(const std::string& place, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(place + ": " + error.what());
  }
}

/// A number or an expression, and where it was written.
struct Formula {
  /// "file:line: key"
  std::string place;
  std::optional<Scalar> literal;
  /// Used when there is no literal.
  std::optional<Expression> expression;

  [[nodiscard]] std::string text() const { return literal ? formatScalar(*literal) : expression->text(); }
  [[nodiscard]] std::vector<std::string> names() const {
    return expression ? expression->names() : std::vector<std::string>{};
  }
};
inline Formula constantFormula(int64_t value) { return {.literal = value}; }

using Axes = std::array<Formula, 3>;
inline Axes unitAxes() { return {constantFormula(1), constantFormula(1), constantFormula(1)}; }

/// In file order.
using NamedFormulas = std::vector<std::pair<std::string, Formula>>;
const Formula* findFormula(const NamedFormulas& formulas, const std::string& name);

struct BufferSpec {
  /// Everything that needs no working out.
  BufferPlan fixed;
  std::vector<Formula> shape;
  std::optional<Formula> hostBytes;
  std::optional<Formula> copyBytes;
};

struct ArgumentSpec {
  Argument::Kind kind = Argument::Kind::Value;
  /// The number, or the offset into the buffer.
  Formula value = constantFormula(0);
  std::string buffer;
  std::vector<ArgumentSpec> fields;
  std::string bytes;
};

struct LaunchSpec {
  std::string place;
  /// May hold "{expression}".
  std::string kernel;
  Axes grid = unitAxes();
  Axes block = unitAxes();
  std::optional<Axes> cluster;
  Formula shared = constantFormula(0);
  Formula optIn = constantFormula(0);
  Formula cooperative = constantFormula(0);
  Formula nonPortableCluster = constantFormula(0);
  std::optional<Formula> carveout;
  Formula when = constantFormula(1);
  Formula repeat = constantFormula(1);
  std::vector<ArgumentSpec> arguments;
  std::vector<std::string> clear;
  bool main = false;
};

/// Values from `first` to `last`, each `step` more than the one before, or `step` times it.
struct RangeSpec {
  Formula first;
  Formula last;
  Formula step;
  bool multiplies = false;
};

struct AxisSpec {
  std::string name;
  std::string place;
  std::vector<Formula> values;
  /// In place of the values.
  std::optional<RangeSpec> range;
};

struct SweepSpec {
  std::vector<AxisSpec> axes;
  std::vector<Formula> where;
  /// A mistake in the table, which matters only to a sweep.
  std::string problem;
};

/// A value that was not taken from the user's program. An edit to its key ends the guess.
struct Guess {
  /// The table's path and the key, joined by dots: "params.n", "launch.0.grid", "buffers.x.init".
  std::string key;
  /// What the program has there.
  std::string reason;
};

/// An experiment's text is the document; everything else is worked out from it.
struct ExperimentFile {
  std::filesystem::path path;
  std::string text;
};

/// An experiment as written. Paths are already joined to its folder.
struct Experiment {
  std::string title;
  /// What its relative paths start from.
  std::filesystem::path folder;
  std::filesystem::path source;
  /// What its kernels need, in place of a source when their code is unknown. It can then be checked, but not run.
  std::optional<cuda::KernelFacts> recorded;
  std::filesystem::path story;
  std::string device;
  NamedFormulas params;
  NamedFormulas simulatorParams;
  NamedFormulas baselineParams;
  NamedFormulas defines;
  std::vector<BufferSpec> buffers;
  std::map<std::string, SymbolPlan> symbols;
  std::vector<LaunchSpec> launches;
  std::vector<std::filesystem::path> includeFolders;
  std::vector<std::string> compilerOptions;
  std::optional<Formula> maxRegisters;
  SweepSpec sweep;
  std::vector<Guess> guesses;
  std::vector<Waiver> waivers;
};

/// Reads the file as if `edits` had been made, but with the line numbers that it has now.
Experiment parseExperiment(const ExperimentFile& file, const Edits& edits = {});

/// Sets a parameter so that it holds on either back end. `value` is a number or an expression.
Edits parameterEdits(const Experiment& experiment, const std::string& name, const std::string& value);

}  // namespace launchlab::experiment
