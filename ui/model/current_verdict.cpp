#include "ui/model/current_verdict.h"

#include "ui/model/symptoms.h"

namespace launchlab {

CurrentVerdict::CurrentVerdict(const LiveCheck& check, const Runs& runs, const Programs& programs,
                               const ProgramRuns& programRuns)
    : m_check(check), m_runs(runs), m_programs(programs), m_programRuns(programRuns) {
  connect(&check, &LiveCheck::checked, this, &CurrentVerdict::update);
  connect(&runs, &Runs::changed, this, &CurrentVerdict::update);
  connect(&programs, &Programs::changed, this, &CurrentVerdict::update);
  connect(&programRuns, &ProgramRuns::changed, this, &CurrentVerdict::update);
}

const engine::Result& CurrentVerdict::whole() const {
  static const engine::Result untried{
      .program = engine::ProgramVerdict{"This program has not been run as it stands",
                                        "No launch could be read from its source, so nothing is predicted."}};
  if (const engine::Result* result = m_programRuns.standingResult()) return *result;
  return m_programs.lacksDraft() ? untried : wholeOfExperiment();
}

bool CurrentVerdict::isOfProgram() const {
  return m_programRuns.standingResult() != nullptr ? !m_programRuns.latest()->fromDraft : m_programs.lacksDraft();
}

const engine::Result& CurrentVerdict::wholeOfExperiment() const {
  const engine::Result* result = m_runs.standingResult();
  return result != nullptr ? *result : m_check.prediction();
}

void CurrentVerdict::hideDiagnosis(bool hidden) {
  if (std::exchange(m_hidesDiagnosis, hidden) == hidden) return;
  if (!m_check.setup().file.path.empty()) update();
  emit diagnosisSwitched();
}

void CurrentVerdict::update() {
  if (m_hidesDiagnosis) {
    m_symptoms = symptomsOf(whole());
    m_experimentSymptoms = symptomsOf(wholeOfExperiment());
  }
  emit changed();
}

}  // namespace launchlab
