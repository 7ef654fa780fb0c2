#pragma once

#include "ui/model/document.h"

namespace launchlab {

/// What `expect = "baseline"` is compared with: the saved experiment, unless the user has since changed the data or the
/// arguments, which would make a right answer look wrong. Then it is `current` itself.
experiment::ExperimentFile trustedFile(const Document& document, const experiment::ExperimentFile& current);

}  // namespace launchlab
