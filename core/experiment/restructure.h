#pragma once

#include "core/experiment/written.h"

// Changes to an experiment's text that reach further than an Edit. Like one, each keeps the comments and order of
// everything else. They throw an InputError when the text is not TOML, or would no longer be.

namespace launchlab::experiment {

/// Sets a key or a list's item, adding the table or the [[launch]] that it is in if need be. An empty value removes
/// whatever is there, a whole buffer or launch included. Guesses about it end.
std::string withValue(std::string text, const KeyPath& path, const std::string& toml);

/// Makes in `text` the changes that led from `before` to `after`, key by key, with their guesses.
std::string withChangesBetween(std::string text, const std::string& before, const std::string& after);

}  // namespace launchlab::experiment
