#include "ui/model/symptoms.h"

namespace launchlab {

Result symptomsOf(Result result) {
  // A mistake in the file, or a compiler's error, is no puzzle.
  if (result.status == Status::Invalid) return result;
  result.findings.clear();
  result.execution.observed = {};
  if (result.status > Status::Stopped) result.message.clear();
  const bool isUnseen =
      result.status == Status::Hazard || (result.status == Status::WrongResult && result.origin == Origin::Prediction);
  if (isUnseen) result.status = Status::Ok;
  return result;
}

}  // namespace launchlab
