#include "ui/model/program_launches.h"

#include "core/base/text.h"
#include "ui/text.h"

namespace launchlab {
namespace {

ChosenLaunch captureChosen(const ProgramRecord& record, int index, engine::Executor& executor,
                           const engine::Control& control) {
  const std::vector<program::ProgramLaunch>& launches = record.run->record.launches;
  program::ProgramSources asRun = record.request.sources;
  asRun.unsaved = record.texts;
  return {record.number,
          index,
          launches.size(),
          launches.at(index).place,
          program::captureLaunch(record.request, *record.run, index, executor, control),
          {asRun, *record.run, index}};
}

}  // namespace

void ProgramLaunches::choose(int index, const std::function<void()>& then) {
  if (!m_runner.isIdle() || m_runs.latestRun() == nullptr) return;
  ProgramRecord record = *m_runs.latest();
  for (const auto& [path, launch] : m_chosen)
    if (launch.run == record.number && launch.index == index) return show(launch, then);

  // If the program must run again for this launch's data, it runs as it was then.
  for (const auto& [path, text] : record.texts)
    if (m_documents.current()->editedFile(path).saved != text) record.request.sources.unsaved[path] = text;
  m_runner.start([this, record = std::move(record), index, then](
                     engine::Executor& executor, const engine::Control& control) -> std::function<void()> {
    const auto isStillWanted = [this, number = record.number] {
      return m_runs.latest() != nullptr && m_runs.latest()->number == number;
    };
    try {
      executor.aimAt(record.request.device);
      return [this, isStillWanted, then, launch = captureChosen(record, index, executor, control)] {
        m_chosen.insert_or_assign(launch.captured.file.path, launch);
        if (isStillWanted()) show(launch, then);
      };
    } catch (const engine::Interrupted&) {
      return [] {};
    } catch (const std::exception&) {
      return [this, isStillWanted, problem = engine::resultOfException().message] {
        if (isStillWanted()) m_documents.tell("This launch cannot be made an experiment. " + qt(problem));
      };
    }
  });
}

void ProgramLaunches::show(const ChosenLaunch& launch, const std::function<void()>& then) {
  m_documents.current()->addLaunch(launch.captured.file);
  m_documents.turnTo(launch.captured.file.path);
  m_documents.tell(qt(joined(launch.captured.notes, " ")));
  if (then) then();
}

void ProgramLaunches::chooseLike(const std::string& kernel, const std::function<void()>& then) {
  const auto chooseAfterRun = [this, kernel, then] {
    const program::ProgramRun& run = *m_runs.latestRun();
    const std::optional<int> launch = program::defaultLaunch(run, program::launchesOfKernel(run, kernel));
    if (!launch) return then();
    choose(*launch, then);
  };
  const engine::Result* standing = m_runs.standingResult();
  if (standing != nullptr && standing->status != engine::Status::Stopped) return chooseAfterRun();
  m_runs.run(chooseAfterRun);
}

const ChosenLaunch* ProgramLaunches::chosen() const {
  return m_programs.scope() == Programs::Scope::Launch ? &m_chosen.at(m_documents.current()->file().path) : nullptr;
}

}  // namespace launchlab
