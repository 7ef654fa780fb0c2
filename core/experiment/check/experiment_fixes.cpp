#include "core/experiment/check/experiment_fixes.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/cuda/launch/launch_fixes.h"
#include "core/experiment/check/arguments.h"
#include "core/experiment/check/grid_coverage.h"
#include "core/experiment/check/guesses.h"
#include "core/experiment/check/host_rules.h"
#include "core/experiment/check/parameter_names.h"
#include "core/experiment/edit.h"
#include "core/experiment/scope.h"

namespace launchlab::experiment {
namespace {

std::vector<std::string> textsOf(const Axes& axes) { return {axes[0].text(), axes[1].text(), axes[2].text()}; }

std::vector<std::string> namesIn(const Axes& axes) {
  std::vector<std::string> names;
  for (const Formula& formula : axes)
    for (std::string& name : formula.names()) names.push_back(std::move(name));
  return names;
}

bool mentionsBlock(const std::vector<std::string>& names) {
  return std::ranges::any_of(names, [](const std::string& name) { return name.starts_with("block."); });
}

/// Axes that keep their value keep their formula.
std::string changedAxes(const Axes& written, const Dim3& before, const Dim3& after) {
  std::vector<std::string> texts = textsOf(written);
  for (size_t axis = 0; axis < 3; ++axis)
    if (before[axis] != after[axis]) texts[axis] = std::to_string(after[axis]);
  return tomlAxes(texts);
}

/// None where the source cannot be read, which must not replace the complaint.
std::vector<ListedKernel> kernelsInSource(const Setup& setup, const Experiment& experiment) {
  try {
    return listKernels(experiment, setup.unsaved);
  } catch (const InputError&) {
    return {};
  }
}

/// The compiler knows only the parameters' types. Reading the source for their names is slow, so it waits for a
/// complaint.
Check checkNamingParameters(const Setup& setup, const Experiment& experiment, const Plan& plan,
                            const cuda::Program* program) {
  try {
    return checkPlan(plan, program, setup.device, setup.runtime);
  } catch (const InputError&) {
    if (program == nullptr) throw;
    const std::vector<ListedKernel> listed = kernelsInSource(setup, experiment);
    for (const LaunchPlan& launch : plan.launches) {
      const cuda::Kernel& kernel = program->kernels.at(launch.kernel);
      checkArguments(plan, launch, kernel, parameterNames(listed, launch.kernel, kernel.parameters.size()));
    }
    throw;
  }
}

Experiment withFix(const Setup& setup, const Fix& fix) {
  Edits edits = setup.edits;
  edits.insert(edits.end(), fix.edits.begin(), fix.edits.end());
  return parseExperiment(setup.file, edits);
}

bool isAllocatedShort(const BufferPlan& buffer) {
  return buffer.init.hasContents() && buffer.shape.size() == 1 && buffer.copyBytes > buffer.bytes() &&
         buffer.copyBytes <= buffer.hostCapacity() && buffer.copyBytes % sizeOf(buffer.type) == 0;
}

/// As a formula, so that it goes on following the parameters.
std::string elementsIn(const Formula& bytes, const BufferPlan& buffer) {
  if (bytes.literal) return std::to_string(buffer.copyBytes / sizeOf(buffer.type));
  return fmt::format("({}) / {}", bytes.text(), sizeOf(buffer.type));
}

/// Grows each buffer that is shorter than an upload which the host's array can supply, as after a cudaMalloc without
/// its sizeof. Nothing unless that mends the buffer named.
std::optional<Fix> allocationFix(const std::string& buffer, const Setup& setup, const Experiment& experiment,
                                 const Plan& plan) {
  const BufferPlan& named = *plan.findBuffer(buffer);
  if (!isAllocatedShort(named)) return std::nullopt;
  Fix fix{fmt::format("Allocate {}", counted(named.copyBytes, "byte")),
          fmt::format("cudaMalloc(&d_{0}, {1} * sizeof(*d_{0}));", buffer, named.copyBytes / sizeOf(named.type))};
  for (const BufferSpec& spec : experiment.buffers)
    if (const BufferPlan& other = *plan.findBuffer(spec.fixed.name); spec.copyBytes && isAllocatedShort(other))
      fix.edits.push_back(
          {{"buffers", other.name}, "shape", "[" + tomlFormula(elementsIn(*spec.copyBytes, other)) + "]"});
  if (fix.edits.size() > 1) fix.label = "Allocate as much as each upload copies";

  try {
    const Plan grown = setup.plan(withFix(setup, fix));
    const BufferPlan& mended = *grown.findBuffer(buffer);
    return mended.bytes() == mended.copyBytes ? std::optional(fix) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;  // as when its contents are a list of the old length
  }
}

/// Finds the fixes for one finding.
class FixFinder {
 public:
  FixFinder(const Setup& setup, const Experiment& experiment, const Plan& plan, const Finding& finding,
            const CheckedLaunch* launch)
      : m_setup(setup),
        m_experiment(experiment),
        m_plan(plan),
        m_finding(finding),
        m_launch(launch),
        m_before(judge(plan)) {}

  std::vector<Fix> find() {
    if (m_launch == nullptr) {
      for (const std::string& name : problemParameters(m_experiment)) scaleParameter(name);
      return std::move(m_fixes);
    }
    const FindingKind kind = m_finding.kind;
    const bool isShared = isOfSharedSize(kind);
    // Changing what a formula is made from keeps the kernel's needs met, so those fixes lead; opting in is better yet.
    if (kind == FindingKind::SharedOptIn) bindLaunchFixes(1);
    if (kind == FindingKind::ZeroDim) roundGridUp();
    if (kind == FindingKind::GridDim || isShared) scaleBlock();
    if (m_finding.severity != Severity::Advice && kind != FindingKind::ZeroDim && kind != FindingKind::Cluster)
      for (const std::string& name : tuningParameters(isShared)) scaleParameter(name);
    bindLaunchFixes(m_finding.fixes.size());
    return std::move(m_fixes);
  }

 private:
  [[nodiscard]] const LaunchSpec& spec() const { return m_experiment.launches[m_launch->index]; }

  /// Only what this finding is about: the host's steps, or one launch in all its iterations.
  [[nodiscard]] Findings judge(const Plan& plan) const {
    if (m_launch == nullptr) return hostFindings(plan, m_setup.device);
    const LaunchPlan* launch = plan.findLaunch(m_launch->index);
    if (launch == nullptr) return {m_finding};
    cuda::KernelFacts facts = m_launch->facts;
    if (plan.maxRegisters != 0 && facts.maxThreads == 0) facts.registers = std::min(facts.registers, plan.maxRegisters);
    Findings findings;
    for (size_t i = 0; i < launch->steps.size(); ++i)
      if (i == 0 || launch->steps[i].config != launch->steps[i - 1].config)
        for (Finding& finding : cuda::judgeLaunch({launch->steps[i].config, facts, &m_setup.device}))
          findings.push_back(std::move(finding));
    return findings;
  }

  /// The changed experiment's plan, if it clears the finding.
  [[nodiscard]] std::optional<Plan> tryOut(const Experiment& changed) const {
    try {
      Plan plan = m_setup.plan(changed);
      if (!cuda::clears(m_finding.kind, m_before, judge(plan))) return std::nullopt;
      // Recompiling changes the kernel's needs, and then only rules about the launch's shape can be vouched for.
      const bool recompiles = m_launch != nullptr && (plan.defines != m_plan.defines ||
                                                      plan.findLaunch(m_launch->index)->kernel != m_launch->kernel);
      if (recompiles && !isOfBlockSize(m_finding.kind) && m_finding.kind != FindingKind::GridDim) return std::nullopt;
      return plan;
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  void offer(Fix fix) {
    const std::optional<Plan> plan = tryOut(withFix(m_setup, fix));
    if (!plan) return;
    if (m_launch != nullptr && fix.maxRegisters == 0) {
      const LaunchConfig& config = plan->findLaunch(m_launch->index)->config();
      if (std::ranges::any_of(m_fixes, [&](const Fix& other) { return other.launch == config; })) return;
      if (fix.launch != config) fix.code = launchAsCode(plan->findLaunch(m_launch->index)->kernel, config) + "(...);";
      fix.launch = config;
    }
    m_fixes.push_back(std::move(fix));
  }

  /// A parameter of the block that the kernel is compiled with, such as a tile's size. Empty when there is none.
  [[nodiscard]] std::string blockParameterInKernel() const {
    const std::set<std::string> ofBlock = withDependencies(m_experiment, namesIn(spec().block));
    for (const auto& [macro, formula] : m_experiment.defines)
      for (const std::string& name : withDependencies(m_experiment, formula.names()))
        if (ofBlock.contains(name)) return macro;
    return {};
  }

  void bindLaunchFixes(size_t count) {
    std::vector<Fix> fixes = m_finding.fixes;
    fixes.resize(std::min(count, fixes.size()));
    const std::vector<std::string> gridNames = namesIn(spec().grid);
    const auto growsGrid = [&](const Fix& fix) {
      return fix.launch && fix.launch->block != m_launch->config.block && fix.launch->grid != m_launch->config.grid;
    };
    // A grid that follows the block needs no help, and one written as plain numbers was probably meant to cover the
    // data.
    if (mentionsBlock(gridNames) && m_finding.kind != FindingKind::ZeroDim) std::erase_if(fixes, growsGrid);
    if (gridNames.empty()) std::ranges::stable_partition(fixes, growsGrid);
    const bool mayGrowGrid = std::ranges::any_of(fixes, growsGrid);
    const std::string builtIn = blockParameterInKernel();
    for (Fix& fix : fixes) {
      if (fix.launch && volume(fix.launch->block) < volume(m_launch->config.block)) {
        if (!builtIn.empty())
          fix.label += fmt::format(" (the kernel keeps its {})", builtIn);
        else if (mayGrowGrid && !growsGrid(fix))
          fix.label += " (fewer threads in all)";
      }
      if (fix.launch) fix.edits = editsBetween(spec(), m_launch->index, m_launch->config, *fix.launch);
      if (fix.maxRegisters != 0) fix.edits = {{{"compiler"}, "max_registers", std::to_string(fix.maxRegisters)}};
      offer(std::move(fix));
    }
  }

  void roundGridUp() {
    std::vector<std::string> texts = textsOf(spec().grid);
    for (size_t axis = 0; axis < 3; ++axis)
      if (const auto& expression = spec().grid[axis].expression)
        texts[axis] = expression->roundedUp().value_or(texts[axis]);
    if (texts != textsOf(spec().grid))
      offer({.label = "Round the grid up", .edits = {launchEdit(m_launch->index, "grid", tomlAxes(texts))}});
  }

  /// Halves or doubles `value` until `change` clears the finding.
  template <class Change>
  std::optional<int64_t> search(int64_t value, bool upwards, const Change& change) const {
    Experiment changed = m_experiment;
    for (int tries = 0; tries < (upwards ? 10 : 40) && value > (upwards ? 0 : 1) && value < INT64_MAX / 2; ++tries) {
      value = upwards ? value * 2 : value / 2;
      change(changed, constantFormula(value));
      if (tryOut(changed)) return value;
    }
    return std::nullopt;
  }

  void scaleBlock() {
    const bool upwards = m_finding.kind == FindingKind::GridDim;
    if (!mentionsBlock(upwards ? namesIn(spec().grid) : spec().shared.names())) return;
    const Dim3& before = m_launch->config.block;
    for (size_t axis = 0; axis < 3; ++axis) {
      const auto value =
          search(static_cast<int64_t>(before[axis]), upwards, [&](Experiment& changed, const Formula& formula) {
            changed.launches[m_launch->index].block[axis] = formula;
          });
      if (!value) continue;
      Dim3 after = before;
      after[axis] = *value;
      offer({.label = fmt::format("Use a block of {}", formatDim(after)),
             .edits = {launchEdit(m_launch->index, "block", changedAxes(spec().block, before, after))}});
      return;
    }
  }

  /// Those that shape the launch but not the data, since a smaller problem is no fix.
  [[nodiscard]] std::set<std::string> tuningParameters(bool forSharedMemory) const {
    std::vector<std::string> names = namesIn(spec().block);
    const bool forGrid = m_finding.kind == FindingKind::GridDim || m_finding.kind == FindingKind::Cooperative;
    if (forSharedMemory || forGrid)
      for (std::string& name : forGrid ? namesIn(spec().grid) : spec().shared.names()) names.push_back(std::move(name));
    std::set<std::string> parameters = withDependencies(m_experiment, names);
    for (const std::string& name : problemParameters(m_experiment)) parameters.erase(name);
    return parameters;
  }

  void scaleParameter(const std::string& name) {
    const auto* current = std::get_if<int64_t>(&m_plan.parameters.at(name));
    if (current == nullptr || !findFormula(m_experiment.params, name)->literal) return;
    const bool upwards = m_finding.kind == FindingKind::GridDim || m_finding.kind == FindingKind::Cooperative;
    const auto value = search(*current, upwards, [&](Experiment& changed, const Formula& formula) {
      for (NamedFormulas* table : {&changed.params, &changed.simulatorParams})
        for (auto& [key, written] : *table)
          if (key == name) written = formula;
    });
    if (value)
      offer({fmt::format("Set {} to {}", name, withCommas(*value)), fmt::format("{} = {};", name, *value),
             parameterEdits(m_experiment, name, std::to_string(*value))});
  }

  const Setup& m_setup;
  const Experiment& m_experiment;
  const Plan& m_plan;
  const Finding& m_finding;
  const CheckedLaunch* m_launch;
  Findings m_before;
  std::vector<Fix> m_fixes;
};

}  // namespace

Edits editsBetween(const LaunchSpec& spec, int index, const LaunchConfig& before, const LaunchConfig& after) {
  Edits edits;
  const auto set = [&](const char* key, std::string value) {
    edits.push_back(launchEdit(index, key, std::move(value)));
  };
  if (after.block != before.block) set("block", changedAxes(spec.block, before.block, after.block));
  if (after.grid != before.grid) set("grid", changedAxes(spec.grid, before.grid, after.grid));
  if (after.shared != before.shared) set("shared", std::to_string(after.shared));
  if (after.optIn != before.optIn) set("opt_in", after.optIn ? "true" : "false");
  if (after.cooperative != before.cooperative) set("cooperative", after.cooperative ? "true" : "false");
  if (after.nonPortableCluster && !before.nonPortableCluster) set("non_portable_cluster", "true");
  if (after.cluster != before.cluster)
    set("cluster", after.cluster ? changedAxes(unitAxes(), {1, 1, 1}, *after.cluster) : "");
  return edits;
}

Check checkExperiment(const Setup& setup, const Experiment& experiment, const Plan& plan,
                      const cuda::Program* program) {
  Check check = checkNamingParameters(setup, experiment, plan, program);
  for (Finding& finding : check.findings) {
    if (finding.kind == FindingKind::CopySize)
      if (std::optional<Fix> fix = allocationFix(finding.buffer, setup, experiment, plan))
        finding.fixes.insert(finding.fixes.begin(), std::move(*fix));
    // The other findings about buffers already carry edits.
    if (finding.buffer.empty() ? finding.fixes.empty() && !finding.isError()
                               : finding.kind != FindingKind::DeviceMemory)
      continue;
    finding.fixes = FixFinder(setup, experiment, plan, finding, check.findLaunch(finding.launch.value_or(-1))).find();
  }
  if (program != nullptr)
    for (Finding& finding : gridsRoundedDown(experiment, plan, *program, setup.device))
      check.findings.push_back(std::move(finding));
  if (std::optional<Finding> warning = guessWarning(experiment, false))
    check.findings.insert(check.findings.begin(), std::move(*warning));
  sortBySeverity(check.findings);
  return check;
}

}  // namespace launchlab::experiment
