#pragma once

#include "core/experiment/toml_field.h"

namespace launchlab {

/// Reads one [buffers.NAME] table.
BufferSpec readBuffer(const std::string& name, const TomlField& table);

}  // namespace launchlab
