#include "core/experiment/experiment.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/source/options.h"
#include "core/experiment/read_argument.h"
#include "core/experiment/read_buffer.h"
#include "core/experiment/recorded.h"

namespace launchlab::experiment {
namespace {

constexpr int64_t formatVersion = 1;

void applyEdit(toml::table& root, const Edit& edit) {
  if (edit.table.size() == 1) root.emplace<toml::table>(edit.table[0]);
  toml::table* table = findTable(root, edit.table);
  if (table == nullptr) throw InputError(fmt::format("The experiment has no {}.", joined(edit.table, " ")));
  if (edit.value.empty()) {
    table->erase(edit.key);
    return;
  }
  // A copied node has no source position, so errors do not cite a line that the value is not on.
  const toml::table parsed = parseToml("value = " + edit.value, edit.key);
  table->insert_or_assign(edit.key, *parsed.get("value"));
}

NamedFormulas readFormulas(const TomlField& root, const std::string& table) {
  NamedFormulas formulas;
  for (const auto& [name, field] : root.entriesOf(table)) formulas.emplace_back(name, field.formula());
  return formulas;
}

NamedFormulas readParameterValues(const TomlField& root, const std::string& table, const NamedFormulas& params) {
  for (const auto& [name, field] : root.entriesOf(table))
    if (findFormula(params, name) == nullptr) field.fail("it is not in [params]." + didYouMean(name, keysOf(params)));
  return readFormulas(root, table);
}

Axes readAxes(const TomlField& field) {
  const std::vector<TomlField> items = field.items();
  if (items.empty() || items.size() > 3) field.fail("expected one value, or a list of up to three.");
  Axes axes = unitAxes();
  for (size_t axis = 0; axis < items.size(); ++axis) axes[axis] = items[axis].formula();
  return axes;
}

/// Its fields are its pointers, which name no buffer: each has only its offset.
LaunchSpec readLaunch(const TomlField& table, const std::vector<std::string>& buffers) {
  table.allowOnly({"kernel", "block", "grid", "shared", "opt_in", "args", "cluster", "cooperative", "carveout", "when",
                   "main", "repeat", "clear", "non_portable_cluster"});
  LaunchSpec launch{table.place(), table.require("kernel").text(), readAxes(table.require("grid")),
                    readAxes(table.require("block"))};
  if (const auto field = table.find("cluster")) launch.cluster = readAxes(*field);
  if (const auto field = table.find("shared")) launch.shared = field->formula();
  if (const auto field = table.find("opt_in")) launch.optIn = field->formula();
  if (const auto field = table.find("cooperative")) launch.cooperative = field->formula();
  if (const auto field = table.find("non_portable_cluster")) launch.nonPortableCluster = field->formula();
  if (const auto field = table.find("carveout")) launch.carveout = field->formula();
  if (const auto field = table.find("when")) launch.when = field->formula();
  if (const auto field = table.find("repeat")) launch.repeat = field->formula();
  if (const auto field = table.find("main")) launch.main = field->flag();
  for (const TomlField& item : table.itemsOf("args")) launch.arguments.push_back(readArgument(item, buffers));
  for (const TomlField& item : table.itemsOf("clear")) launch.clear.push_back(buffers[item.oneOf(buffers)]);
  return launch;
}

void readCompiler(const TomlField& table, Experiment& experiment) {
  table.allowOnly({"include", "options", "max_registers"});
  for (const TomlField& item : table.itemsOf("include")) experiment.includeFolders.push_back(item.path());
  for (const TomlField& item : table.itemsOf("options")) experiment.compilerOptions.push_back(item.text());
  if (const auto field = table.find("max_registers")) experiment.maxRegisters = field->formula();
}

Waiver readWaiver(const TomlField& table) {
  // After any other fault the kernel is over, so there is no result to accept.
  static const std::vector<std::string> kinds{"shared-race",        "global-race", "uninitialized-read",
                                              "barrier-divergence", "warp-mask",   "out-of-bounds"};
  table.allowOnly({"kind", "line", "file", "reason"});
  const TomlField line = table.require("line");
  Waiver waiver{findingKindNamed(kinds[table.require("kind").oneOf(kinds)]), line.node().value_or(0)};
  if (!line.node().is_integer() || waiver.line < 1) line.fail("expected the number of a line of the source.");
  if (const auto field = table.find("file")) waiver.file = field->path().filename();
  if (const auto field = table.find("reason")) waiver.reason = field->text();
  return waiver;
}

bool isRange(const TomlField& field) {
  return field.node().is_table() &&
         (field.find("from") || field.find("to") || field.find("step") || field.find("times"));
}

RangeSpec readRange(const TomlField& table) {
  table.allowOnly({"from", "to", "step", "times"});
  if (table.find("step") && table.find("times")) table.fail("give 'step' or 'times', not both.");
  RangeSpec range{table.require("from").formula(), table.require("to").formula(), constantFormula(1),
                  table.find("times").has_value()};
  if (const auto step = table.find(range.multiplies ? "times" : "step")) range.step = step->formula();
  return range;
}

void readAxis(const std::string& name, const TomlField& field, std::vector<AxisSpec>& axes) {
  if (isRange(field)) {
    const RangeSpec range = readRange(field);
    axes.push_back({name, field.place(), {}, range});
  } else if (field.node().is_table()) {
    // Without quotes, block.x is the key x of a table named block.
    for (const auto& [part, inner] : field.entries()) readAxis(std::string(name).append(".").append(part), inner, axes);
  } else {
    axes.push_back({name, field.place()});
    for (const TomlField& item : field.items()) {
      if (item.node().is_array()) item.fail("expected a number. To sweep shapes, list block.x and block.y apart.");
      axes.back().values.push_back(item.formula());
    }
    if (axes.back().values.empty()) field.fail("the list is empty.");
  }
}

/// It never throws: a mistake is kept as the problem.
SweepSpec readSweep(const TomlField& table) {
  SweepSpec sweep;
  try {
    for (const auto& [name, field] : table.entries()) {
      if (name != "where")
        readAxis(name, field, sweep.axes);
      else
        for (const TomlField& condition : field.items()) sweep.where.push_back(condition.formula());
    }
  } catch (const InputError& error) {
    sweep.problem = error.what();
  }
  return sweep;
}

Experiment readExperiment(const TomlField& root) {
  if (!root.find("format")) root.fail("an experiment starts with the line: format = 1");
  if (const TomlField format = root.require("format"); numberOf(format.number()) != formatVersion)
    format.fail(fmt::format("this launchlab reads format {}; a newer one may read this file.", formatVersion));
  root.allowOnly({"format", "title", "source", "story", "device", "params", "defines", "buffers", "symbols", "launch",
                  "sweep", "baseline", "simulator", "compiler", "guessed", "waive", "recorded"});
  Experiment experiment;
  if (const auto table = root.find("recorded")) {
    if (root.find("source"))
      table->fail("it stands for a kernel whose code is unknown, so it cannot go with 'source'.");
    experiment.recorded = readRecorded(*table);
  } else {
    experiment.source = root.require("source").path();
    experiment.recorded = recordedInComments(experiment.source);
  }
  experiment.title = root.find("title") ? root.require("title").text() : experiment.source.filename().string();
  if (const auto field = root.find("story")) experiment.story = field->path();
  if (const auto field = root.find("device")) experiment.device = field->text();
  experiment.params = readFormulas(root, "params");
  experiment.simulatorParams = readParameterValues(root, "simulator", experiment.params);
  experiment.baselineParams = readParameterValues(root, "baseline", experiment.params);
  experiment.defines = readFormulas(root, "defines");
  if (const auto table = root.find("compiler")) readCompiler(*table, experiment);
  if (const auto table = root.find("sweep")) experiment.sweep = readSweep(*table);
  for (const auto& [key, field] : root.entriesOf("guessed")) experiment.guesses.push_back({key, field.text()});
  for (const TomlField& table : root.itemsOf("waive")) experiment.waivers.push_back(readWaiver(table));
  for (const auto& [name, field] : root.entriesOf("symbols"))
    experiment.symbols[name] = readSymbol(field, experiment.params);

  std::vector<std::string> buffers;
  for (const auto& [name, field] : root.entriesOf("buffers")) {
    experiment.buffers.push_back(readBuffer(name, field));
    buffers.push_back(name);
  }
  const TomlField launches = root.require("launch");
  if (!launches.node().is_array_of_tables()) launches.fail("write each launch under [[launch]], with double brackets.");
  constexpr size_t mostLaunches = 4096;
  if (const size_t count = launches.node().as_array()->size(); count > mostLaunches)
    launches.fail(fmt::format("there are {} launches, and the limit is {}. 'repeat' runs one many times.",
                              withCommas(count), withCommas(mostLaunches)));
  for (const TomlField& launch : launches.items()) experiment.launches.push_back(readLaunch(launch, buffers));
  return experiment;
}

}  // namespace

const Formula* findFormula(const NamedFormulas& formulas, const std::string& name) {
  for (const auto& [key, formula] : formulas)
    if (key == name) return &formula;
  return nullptr;
}

Experiment parseExperiment(const ExperimentFile& file, const Edits& edits) {
  toml::table root = parseToml(file.text, file.path);
  for (const Edit& edit : edits) {
    applyEdit(root, edit);
    applyEdit(root, endOfGuess(edit));
  }
  Experiment experiment = readExperiment(TomlField(root, file.path));
  experiment.folder = file.path.parent_path();
  for (const std::string& folder : cuda::includeFoldersIn(experiment.compilerOptions))
    experiment.includeFolders.push_back(experiment.folder / folder);
  return experiment;
}

Edits parameterEdits(const Experiment& experiment, const std::string& name, const std::string& value) {
  if (findFormula(experiment.params, name) == nullptr)
    throw InputError(fmt::format("There is no parameter '{}'.{}", name, didYouMean(name, keysOf(experiment.params))));
  const auto real = value.find_first_of(".eE") != std::string::npos ? parseNumber<double>(value) : std::nullopt;
  Edits edits{{{"params"}, name, real ? formatScalar(*real) : tomlFormula(value)}};
  if (findFormula(experiment.simulatorParams, name) != nullptr) edits.push_back({{"simulator"}, name, ""});
  return edits;
}

}  // namespace launchlab::experiment
