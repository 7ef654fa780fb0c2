#include "ui/model/sweeper.h"

#include "core/base/error.h"
#include "core/engine/sweep/provenance.h"
#include "core/engine/sweep/sweep_file.h"
#include "core/engine/sweep/sweep_gpus.h"
#include "core/experiment/sample_index.h"
#include "ui/model/sweep_edits.h"
#include "ui/model/trusted_file.h"

namespace launchlab {
namespace fs = std::filesystem;
namespace {

std::optional<experiment::ExperimentFile> experimentOf(const engine::SweepResult& sweep) {
  if (std::error_code ignored; fs::is_other(sweep.experiment, ignored)) return std::nullopt;
  try {
    return experiment::loadExperiment(sweep.experiment);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool hasSource(const engine::SweepResult& sweep, const LiveCheck& check) {
  try {
    return check.sources() && check.plan() &&
           engine::sourceHashOf(*check.sources(), *check.plan(), check.setup().unsaved) == sweep.origin.sourceHash;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

bool SweepRecord::isUnsaved() const {
  return !saved && !result->points.empty() && experiment != experiment::welcomeExperiment();
}

std::string sweepFileLabel(const fs::path& file, const fs::path& experiment) {
  const std::string start = experiment.stem().string() + ".";
  const std::string name = file.stem();
  return name.starts_with(start) && name != start ? name.substr(start.size()) : file.filename().string();
}

Sweeper::Sweeper(Documents& documents, const Machine& machine, LiveCheck& check, Selection& selection, Runner& runner)
    : m_documents(documents), m_machine(machine), m_check(check), m_selection(selection), m_runner(runner) {
  connect(&documents, &Documents::opened, this, &Sweeper::followExperiment);
  connect(&runner, &Runner::runningChanged, this, &Sweeper::changed);
}

void Sweeper::followExperiment() {
  m_problem.clear();
  if (canLoad()) return;
  m_shown = 0;
  for (SweepRecord& record : m_records) {
    record.overlaid = false;
    if (record.experiment == m_check.setup().file.path) m_shown = record.number;
  }
  emit changed();
}

const SweepRecord* Sweeper::find(int number) const {
  for (const SweepRecord& record : m_records)
    if (record.number == number) return &record;
  return nullptr;
}

void Sweeper::keep(SweepRecord record) {
  constexpr size_t mostKept = 30;
  for (SweepRecord& earlier : m_records) {
    if (earlier.number != record.number) continue;
    earlier.result = std::move(record.result);
    earlier.saved = false;
    return;
  }
  const auto oldest = std::find_if(m_records.begin(), m_records.end(), [this](const SweepRecord& kept) {
    return !kept.isUnsaved() && !kept.overlaid && kept.number != m_shown && kept.number != m_live;
  });
  if (m_records.size() >= mostKept && oldest != m_records.end()) m_records.erase(oldest);
  m_records.push_back(std::move(record));
}

experiment::Setup Sweeper::setup() const {
  experiment::Setup setup = m_check.setup();
  if (const auto loaded = m_loaded.find(setup.file.text); loaded != m_loaded.end())
    setup.file.text = loaded->second.textBefore;
  return setup;
}

std::optional<int> Sweeper::launch() const {
  const std::optional<experiment::Plan>& plan = m_check.plan();
  return plan && plan->mainLaunch != m_selection.launchIndex() ? std::optional(m_selection.launchIndex())
                                                               : std::nullopt;
}

std::vector<cuda::Device> Sweeper::otherGpus() const {
  return engine::othersOfItsModel(m_machine.device(), m_machine.environment());
}

void Sweeper::start() {
  if (!canStart() || !m_check.prepareToRun()) return;
  run({.setup = setup(), .options = {.launch = launch(), .cache = m_runner.cache()}}, ++m_count);
}

bool Sweeper::canResume() const {
  return canLoad() && canStart() && shown()->result->state != engine::SweepState::Finished;
}

void Sweeper::resume() {
  if (!canResume() || !m_check.prepareToRun()) return;
  const engine::SweepResult& earlier = *shown()->result;
  experiment::Setup before = m_check.setup();
  before.file.text = earlier.experimentText;
  run({.setup = before, .options = {.launch = earlier.launch, .cache = earlier.origin.cache}, .earlier = earlier},
      m_shown);
}

void Sweeper::run(engine::SweepRequest request, int number) {
  request.asWritten = trustedFile(*m_documents.current(), request.setup.file);
  request.environment = m_machine.environment();
  if (m_usesAllGpus) request.otherGpus = otherGpus();
  request.options.budgetPoints = m_budget.points;
  request.options.budgetSeconds = m_budget.seconds;
  const SweepRecord record{.number = number,
                           .label = request.earlier ? "" : "Sweep " + std::to_string(++m_made),
                           .experiment = request.setup.file.path,
                           .savedText = m_documents.current()->saved().text,
                           .unsaved = request.setup.unsaved};
  const int shownBefore = std::exchange(m_shown, number);
  m_live = number;
  m_spentBefore = request.earlier ? Budget{request.earlier->points.size(), request.earlier->seconds} : Budget{};
  m_sweeping = true;
  m_problem.clear();
  // The task may outlive this object, so only what it hands back uses `this`.
  m_runner.start([this, &runner = m_runner, request = std::move(request), record, shownBefore](
                     engine::Executor& executor, const engine::Control& control) {
    const auto publish = [&](engine::SweepResult result) {
      SweepRecord latest = record;
      latest.result = std::make_shared<engine::SweepResult>(std::move(result));
      runner.post([this, latest] {
        keep(latest);
        emit changed();
      });
    };
    std::string problem;
    try {
      publish(engine::runSweep(request, executor, [] { return std::make_unique<engine::Worker>(); }, control, publish));
    } catch (const std::exception&) {
      problem = "The sweep did not run. " + engine::resultOfException().message;
    }
    return [this, problem, shownBefore, experiment = record.experiment] {
      m_sweeping = false;
      const bool stillOpen = experiment == m_check.setup().file.path;
      if (stillOpen) m_problem = problem;
      if (stillOpen && shown() == nullptr) m_shown = find(m_live) != nullptr ? m_live : shownBefore;
    };
  });
  emit cameForward();
}

std::optional<double> Sweeper::progress() const {
  if (live() == nullptr) return std::nullopt;
  const engine::SweepResult& sweep = *live()->result;
  const auto share = [](auto done, auto all) {
    return all > 0 ? static_cast<double>(done) / static_cast<double>(all) : 0.0;
  };
  return std::min(1.0, std::max({share(sweep.points.size(), sweep.pointsInSpace),
                                 share(sweep.points.size() - m_spentBefore.points, m_budget.points),
                                 share(sweep.seconds - m_spentBefore.seconds, m_budget.seconds)}));
}

int Sweeper::read(const fs::path& file) {
  const auto result = std::make_shared<engine::SweepResult>(engine::openSweep(file));
  const fs::path located = fs::weakly_canonical(fs::absolute(file));
  std::erase_if(m_records, [&](const SweepRecord& record) {
    return record.file == located && &record != live() && !record.isUnsaved() &&
           record.result->points.size() <= result->points.size();
  });
  const std::optional<experiment::ExperimentFile> experiment = experimentOf(*result);
  keep({++m_count, sweepFileLabel(located, result->experiment), result,
        experiment ? fs::weakly_canonical(fs::absolute(experiment->path)) : "", located, false, true});
  return m_count;
}

void Sweeper::open(const fs::path& file) {
  const int number = read(file);
  const fs::path experiment = find(number)->experiment;
  if (!experiment.empty() && experiment != m_check.setup().file.path)
    m_documents.open(experiment::loadExperiment(experiment));
  if (m_documents.current() == nullptr) m_documents.open(experiment::loadExperiment(experiment::openingSample));
  show(number);
}

void Sweeper::overlay(const fs::path& file) {
  const int number = read(file);
  if (shown() == nullptr && !m_sweeping) show(number);
  setOverlaid(number, true);
}

void Sweeper::setOverlaid(int number, bool overlaid) {
  for (SweepRecord& record : m_records)
    if (record.number == number) record.overlaid = overlaid;
  emit changed();
}

void Sweeper::show(int number) {
  m_shown = number;
  m_problem.clear();
  emit changed();
  emit cameForward();
}

void Sweeper::markSaved(const engine::SweepResult& result) {
  for (SweepRecord& record : m_records) record.saved = record.saved || record.result.get() == &result;
}

std::vector<SweepRecord> Sweeper::overlays() const {
  std::vector<SweepRecord> chosen;
  for (const SweepRecord& record : m_records)
    if (record.overlaid && record.number != m_shown) chosen.push_back(record);
  return chosen;
}

std::vector<fs::path> Sweeper::filesBeside() const {
  const fs::path& experiment = m_check.setup().file.path;
  const std::string start = experiment.stem().string() + ".";
  std::vector<fs::path> files;
  std::error_code failed;
  for (fs::directory_iterator entry(experiment.parent_path(), failed), end; !failed && entry != end;
       entry.increment(failed)) {
    const std::string name = entry->path().filename();
    if (name.starts_with(start) && name.substr(start.size()).ends_with(".json") &&
        engine::kindOfSweepFile(name) == OutputKind::Sweep)
      files.push_back(entry->path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

bool Sweeper::canLoad() const {
  return shown() != nullptr && m_documents.current() != nullptr && shown()->experiment == m_check.setup().file.path;
}

void Sweeper::load(const std::vector<experiment::Scalar>& values) {
  if (!canLoad()) return emit changed();
  const engine::SweepResult& sweep = *shown()->result;
  const experiment::Setup before = setup();
  m_problem.clear();
  try {
    const std::string text = textAtPoint(before, sweep, values);
    m_loaded[text] = {before.file.text, m_shown, values};
    m_documents.current()->setText(text, "load a point of the sweep");
    m_selection.chooseLaunch(sweep.launch);
  } catch (const InputError& error) {
    m_problem = std::string("The point was not loaded. ") + error.what();
  }
  emit changed();
}

std::optional<size_t> Sweeper::loadedPoint() const {
  const auto loaded = m_loaded.find(m_check.setup().file.text);
  if (!canLoad()) return std::nullopt;
  const engine::SweepResult& sweep = *shown()->result;
  const bool wasLoaded = loaded != m_loaded.end() && loaded->second.sweep == m_shown;
  const experiment::CheckedLaunch* launch = m_selection.launch();
  const bool followsBlock =
      !wasLoaded && launch != nullptr && !m_check.isOutOfDate() && sweep.launch == this->launch() &&
      std::ranges::all_of(sweep.axes, [](const engine::SweepAxis& axis) { return axis.name.starts_with("block."); }) &&
      whatChanged().empty();
  for (size_t i = 0; i < sweep.points.size(); ++i) {
    const engine::SweepPoint& point = sweep.points[i];
    if (wasLoaded ? point.values == loaded->second.values
                  : followsBlock && point.block == launch->config.block && point.grid == launch->config.grid)
      return i;
  }
  return std::nullopt;
}

std::string Sweeper::whatChanged() const {
  if (!canLoad()) return {};
  const engine::SweepResult& sweep = *shown()->result;
  if (m_sourceCheck.sweep != m_shown || m_sourceCheck.sources != m_check.sources())
    m_sourceCheck = {m_shown, m_check.sources(), hasSource(sweep, m_check)};
  if (!m_sourceCheck.matches) return "the data or the source has";
  // A saved sweep is often of another card on purpose, and says which.
  if (shown()->file.empty() && sweep.origin.device != m_machine.device().name) return "the card has";
  // Save makes what was saved the baseline. Points that all agreed with the old one agree with that too.
  const bool anyDiffers =
      std::ranges::count(sweep.points, engine::Status::WrongResult, &engine::SweepPoint::status) != 0;
  if (shown()->file.empty() && !sweep.baseline.empty() && anyDiffers &&
      (shown()->unsaved != m_check.setup().unsaved || shown()->savedText != m_documents.current()->saved().text))
    return "the baseline has";
  return stillDescribes(sweep, setup()) ? "" : "settings that were not swept have";
}

}  // namespace launchlab
