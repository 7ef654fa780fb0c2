#pragma once

#include "core/experiment/toml_field.h"

namespace launchlab::experiment {

/// Reads any form of `init`, and checks it against the type where that is known. `keywords` are the words that the
/// key also takes, for a complaint to list.
Init readInit(const TomlField& field, const std::optional<BufferType>& type, const std::vector<std::string>& keywords);

/// The words that `init` takes.
const std::vector<std::string>& initKeywords();

}  // namespace launchlab::experiment
