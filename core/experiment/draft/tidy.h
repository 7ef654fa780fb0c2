#pragma once

#include "core/experiment/draft/recording.h"

namespace launchlab::experiment::draft {

/// In elements, outermost axis first.
std::vector<Term> shapeOf(const Buffer& buffer);

/// Makes a recording pleasant to edit, without changing any of its numbers: sizes are tied to the arguments that give
/// them, grids follow their blocks, and launches that differ by a counter become one.
void tidy(Recording& recording);

/// Better values for guessed parameters, where the first guess makes too large a block or problem. Empty when it is
/// fine.
std::map<std::string, int64_t> secondGuesses(const Recording& recording);

/// Smaller sizes, where the simulator would take too long over the program's own. Never where they could hide a
/// refusal. `pinned` cannot change.
std::map<std::string, int64_t> simulatorSizes(const Recording& recording, std::set<std::string> pinned);

}  // namespace launchlab::experiment::draft
