#include "core/experiment/story.h"

#include <fmt/core.h>

#include "core/base/decoding.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/toml_field.h"

namespace launchlab::experiment {
namespace {

/// A line that opens or closes a block of code.
struct Fence {
  std::string_view marks;
  std::string_view info;

  [[nodiscard]] bool closes(const Fence& opening) const { return info.empty() && marks.starts_with(opening.marks); }
};

/// Markdown allows three spaces before a heading or a fence; with more, it is code.
std::string_view withoutIndent(std::string_view line) {
  const size_t indent = line.find_first_not_of(' ');
  return indent <= 3 ? line.substr(indent) : std::string_view{};
}

std::optional<Fence> fenceOn(std::string_view line) {
  line = withoutIndent(line);
  if (!line.starts_with("```") && !line.starts_with("~~~")) return std::nullopt;
  const size_t length = std::min(line.find_first_not_of(line[0]), line.size());
  const Fence fence{line.substr(0, length), trimmed(line.substr(length))};
  if (line[0] == '`' && contains(fence.info, "`")) return std::nullopt;  // code within a line
  return fence;
}

std::string launchValue(const std::string& key, const TomlField& field) {
  if (key == "opt_in" && field.node().is_boolean()) return field.flag() ? "true" : "false";
  const auto wholeFormula = [](const TomlField& item) {
    if (item.node().is_floating_point()) item.fail("expected a whole number, or an expression in quotes.");
    return item.formula().text();
  };
  if (key != "block" && key != "grid") return tomlFormula(wholeFormula(field));
  std::vector<std::string> formulas;
  for (const TomlField& item : field.items()) formulas.push_back(wholeFormula(item));
  if (formulas.empty() || formulas.size() > 3) field.fail("expected one value, or a list of up to three.");
  return tomlAxes(formulas);
}

int countIn(const TomlField& field, int64_t least) {
  const int64_t count = field.node().value_exact<int64_t>().value_or(-1);
  if (count < least || count > INT32_MAX) field.fail(fmt::format("expected a whole number, counting from {}.", least));
  return static_cast<int>(count);
}

StepMoment readMoment(const TomlField& table) {
  if (table.node().value_exact<std::string>() == "finding") return {};
  if (!table.node().is_table()) table.fail(R"(expected "finding", or a table such as { line = 12 }.)");
  table.allowOnly({"line", "visit", "block", "warp"});
  StepMoment moment{countIn(table.require("line"), 1)};
  if (const auto visit = table.find("visit")) moment.visit = countIn(*visit, 1);
  if (const auto warp = table.find("warp")) moment.warp = countIn(*warp, 0);
  const std::optional<TomlField> block = table.find("block");
  for (size_t axis = 0;
       const TomlField& item : block && !block->node().is_array() ? std::vector{*block} : table.itemsOf("block")) {
    if (axis == moment.block.size()) item.fail("a block has at most three numbers.");
    moment.block.at(axis++) = countIn(item, 0);
  }
  return moment;
}

void readBlock(const std::string& toml, const std::filesystem::path& file, StoryStep& step) {
  const toml::table table = parseToml(toml, file);
  const TomlField root(table, file);
  root.allowOnly({"experiment", "device", "set", "launch", "block", "grid", "shared", "opt_in", "view", "array", "line",
                  "plot", "stop", "run", "sweep", "hide_diagnosis"});
  if (const auto field = root.find("experiment")) step.experiment = {"experiment", field->path(), field->place()};
  if (const auto field = root.find("device")) step.device = {"device", field->text(), field->place()};
  for (const auto& [name, value] : root.entriesOf("set"))
    step.parameters.push_back({name, value.formula().text(), value.place()});
  if (const auto field = root.find("launch")) {
    const std::optional<int64_t> index = field->node().value_exact<int64_t>();
    if (!index || *index < 0 || *index > INT32_MAX) field->fail("expected a launch's number, counting from 0.");
    step.launch = static_cast<int>(*index);
    step.launchPlace = field->place();
  }
  for (const char* key : {"block", "grid", "shared", "opt_in"})
    if (const auto field = root.find(key))
      step.launchSettings.push_back({key, launchValue(key, *field), field->place()});
  const std::vector<std::string> views = viewKeywords();
  if (const auto field = root.find("view")) step.view = views[field->oneOf(views)];
  if (const auto field = root.find("array")) step.array = field->text();
  if (const auto field = root.find("line")) step.line = countIn(*field, 1);
  const std::vector<std::string> plots{"curve", "heat map", "occupancy", "table", "numbers", "image", "warps", "lanes"};
  if (const auto field = root.find("plot")) step.plot = plots[field->oneOf(plots)];
  if (const auto field = root.find("stop")) step.stop = readMoment(*field);
  if (step.stop && step.view.empty()) step.view = "debug";
  if (const auto field = root.find("run")) step.run = field->flag();
  if (const auto field = root.find("sweep"); field && field->node().is_string())
    step.savedSweep = {"sweep", field->path(), field->place()};
  else if (field)
    step.sweep = field->flag();
  if (const auto field = root.find("hide_diagnosis")) step.hidesDiagnosis = field->flag();
}

class StoryReader {
 public:
  StoryReader(std::string_view text, const std::filesystem::path& file) : m_lines(split(text, '\n')), m_file(file) {
    for (std::string_view& line : m_lines)
      if (line.ends_with('\r')) line.remove_suffix(1);
  }

  Story read() {
    for (; m_at < m_lines.size(); ++m_at) {
      const std::string_view line = m_lines[m_at];
      const std::optional<Fence> fence = fenceOn(line);
      if (fence && fence->info == "launchlab")
        readSetup(*fence);
      else if (fence)
        keepCode(*fence);
      else if (withoutIndent(line).starts_with("## "))
        startStep(line);
      else
        keep(line);
    }
    if (m_lastWithBlock == 0) m_story.steps.clear();
    for (StoryStep& step : m_story.steps) step.text = std::string(trimmed(step.text));
    return m_story;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}:{}: {}", m_file.string(), m_at + 1, cause));
  }

  /// The number of lines when it is never closed.
  [[nodiscard]] size_t endOf(const Fence& opening) const {
    for (size_t at = m_at + 1; at < m_lines.size(); ++at)
      if (const std::optional<Fence> fence = fenceOn(m_lines[at]); fence && fence->closes(opening)) return at;
    return m_lines.size();
  }

  void keep(std::string_view line) {
    m_story.text.append(line) += '\n';
    if (!m_story.steps.empty()) m_story.steps.back().text.append(line) += '\n';
  }

  void keepCode(const Fence& fence) {
    const size_t last = std::min(endOf(fence), m_lines.size() - 1);
    while (m_at < last) keep(m_lines[m_at++]);
    keep(m_lines[last]);
  }

  void startStep(std::string_view heading) {
    m_story.text.append(heading) += '\n';
    m_story.steps.push_back({.title = std::string(trimmed(withoutIndent(heading).substr(3)))});
  }

  void readSetup(const Fence& fence) {
    if (m_story.steps.empty()) fail("a launchlab block belongs to a step. Put a '## ' heading before it.");
    if (std::exchange(m_lastWithBlock, m_story.steps.size()) == m_story.steps.size())
      fail("this step already has a launchlab block. Join the two, or start a step with a '## ' heading.");
    const size_t end = endOf(fence);
    if (end == m_lines.size()) fail(fmt::format("this block is never closed. End it with {}.", fence.marks));
    // Blank lines stand for the Markdown above, so that errors have the story's line numbers.
    std::string toml(m_at + 1, '\n');
    while (++m_at < end) toml.append(m_lines[m_at]) += '\n';
    readBlock(toml, m_file, m_story.steps.back());
    keep({});
  }

  std::vector<std::string_view> m_lines;
  const std::filesystem::path& m_file;
  size_t m_at = 0;
  /// Counting steps from 1.
  size_t m_lastWithBlock = 0;
  Story m_story;
};

}  // namespace

void StepSetting::fail(std::string_view cause) const { throw InputError(fmt::format("{}: {}", place, cause)); }

std::optional<size_t> Story::firstStepUsing(const std::filesystem::path& experiment) const {
  std::error_code missing;
  for (size_t step = 0; step < steps.size(); ++step)
    if (steps[step].experiment && std::filesystem::equivalent(steps[step].experiment->value, experiment, missing))
      return step;
  return std::nullopt;
}

size_t Story::startOf(size_t step) const {
  while (step > 0 && !steps.at(step).experiment) --step;
  return step;
}

Story parseStory(std::string_view text, const std::filesystem::path& file) {
  return StoryReader(decodeText(text), file).read();
}

std::string withStep(ExperimentFile file, const StoryStep& step, const cuda::Device& device) {
  for (const StepSetting& parameter : step.parameters) {
    const Experiment experiment = parseExperiment(file);
    withPlace(parameter.place,
              [&] { file.text = withEdits(file.text, parameterEdits(experiment, parameter.key, parameter.value)); });
  }
  if (!step.launch && step.launchSettings.empty()) return file.text;
  const Experiment experiment = parseExperiment(file);
  if (step.launch >= std::ssize(experiment.launches))
    throw InputError(fmt::format("{}: the last launch of {} is number {}.", step.launchPlace,
                                 file.path.filename().string(), experiment.launches.size() - 1));
  const int launch = step.launch ? *step.launch : resolve(experiment, device).mainLaunch;
  Edits edits;
  for (const StepSetting& setting : step.launchSettings)
    edits.push_back(launchEdit(launch, setting.key, setting.value));
  return withEdits(file.text, edits);
}

}  // namespace launchlab::experiment
