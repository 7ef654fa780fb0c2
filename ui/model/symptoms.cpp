#include "ui/model/symptoms.h"

#include "core/report/verdict.h"

namespace launchlab {

engine::Result symptomsOf(engine::Result result) {
  // A mistake in the file, or a compiler's error, is no puzzle.
  if (result.status == engine::Status::Invalid) return result;
  if (result.program && result.runRequested && result.status > engine::Status::Stopped)
    result.program->headline = "The program was run";
  result.findings.clear();
  result.waived.clear();
  result.profilesBesideGpu.clear();
  result.execution.observed = {.leftOut = result.execution.observed.leftOut};
  for (auto& [launch, estimate] : result.execution.estimates)
    estimate.profile = {.bottleneck = estimate.bottleneck = "something to guess"};
  if (result.status > engine::Status::Stopped) result.message.clear();
  const bool isUnseen = result.status == engine::Status::Hazard ||
                        (result.status == engine::Status::WrongResult && result.origin == engine::Origin::Prediction);
  if (isUnseen) result.status = engine::Status::Ok;
  return result;
}

RunLog symptomsOf(const RunLog& runs) {
  std::deque<RunRecord> records = runs.records();
  for (RunRecord& record : records) {
    record.title = "name hidden";
    record.result = symptomsOf(std::move(record.result));
  }
  return RunLog(std::move(records));
}

engine::SweepResult symptomsOf(engine::SweepResult sweep) {
  sweep.title = "name hidden";
  for (engine::SweepPoint& point : sweep.points) {
    if (point.status == engine::Status::Invalid) continue;
    if (point.status == engine::Status::Hazard) point.status = engine::Status::Ok;
    point.kind = point.reason = point.bottleneck = "";
    point.registers = point.spillBytes = 0;
    point.profiles.clear();
    point.occupancy = 0;
  }
  return sweep;
}

std::string symptomHeadline(const engine::Result& symptoms) {
  const bool isSilent = !symptoms.program && symptoms.status == engine::Status::Fault &&
                        symptoms.origin == engine::Origin::Simulator && !symptoms.cudaError;
  return isSilent ? "CUDA may report no error, but this run cannot be trusted" : report::headline(symptoms);
}

QString viewForSymptoms(const engine::Result& symptoms, const QString& current) {
  if (symptoms.status == engine::Status::WrongResult) return "Correctness";
  const bool ran = symptoms.status == engine::Status::Ok && symptoms.origin != engine::Origin::Prediction;
  return ran && (current == "Timing" || current == "Correctness") ? current : "Source";
}

}  // namespace launchlab
