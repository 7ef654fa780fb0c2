#pragma once

#include "ui/model/subject.h"
#include "ui/widgets/indicator.h"

namespace launchlab {

/// What each indicator says about the chosen launch.
struct Readings {
  Reading block;
  Reading grid;
  Reading shared;
  Reading registers;
  Reading occupancy;
  Reading memory;
};

Readings takeReadings(const Subject& subject);

}  // namespace launchlab
