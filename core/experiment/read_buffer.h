#pragma once

#include "core/experiment/toml_field.h"

namespace launchlab::experiment {

/// A type's name, or a struct's table of fields.
BufferType readType(const TomlField& field);

/// Reads one value of [symbols].
SymbolPlan readSymbol(const TomlField& field, const NamedFormulas& params);

/// Reads one [buffers.NAME] table.
BufferSpec readBuffer(const std::string& name, const TomlField& table);

}  // namespace launchlab::experiment
