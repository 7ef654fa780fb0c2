#include "ui/model/current_verdict.h"

#include "ui/model/symptoms.h"

namespace launchlab {

CurrentVerdict::CurrentVerdict(const LiveCheck& check, const Runs& runs) : m_check(check), m_runs(runs) {
  connect(&check, &LiveCheck::checked, this, &CurrentVerdict::update);
  connect(&runs, &Runs::changed, this, &CurrentVerdict::update);
}

const engine::Result& CurrentVerdict::whole() const {
  const engine::Result* result = m_runs.standingResult();
  return result != nullptr ? *result : m_check.prediction();
}

void CurrentVerdict::hideDiagnosis(bool hidden) {
  if (std::exchange(m_hidesDiagnosis, hidden) == hidden) return;
  if (!m_check.setup().file.path.empty()) update();
  emit diagnosisSwitched();
}

void CurrentVerdict::update() {
  if (m_hidesDiagnosis) m_symptoms = symptomsOf(whole());
  emit changed();
}

}  // namespace launchlab
