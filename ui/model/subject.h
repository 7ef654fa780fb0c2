#pragma once

#include "ui/model/current_verdict.h"
#include "ui/model/selection.h"

namespace launchlab {

/// What every view is about: the open experiment, its check, its verdict, and the part of it that is chosen.
struct Subject {
  Documents& documents;
  const LiveCheck& check;
  CurrentVerdict& verdict;
  Selection& selection;
};

}  // namespace launchlab
