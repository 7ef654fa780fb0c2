#pragma once

#include <optional>

#include "core/program/runtime/call.h"

namespace launchlab::runtime {

struct Symbol {
  uint64_t address = 0;
  uint64_t bytes = 0;
};

/// A __device__, __constant__ or __managed__ variable, by the address that host code has for it. It loads the module.
/// kernels/ defines it; memory/ has the copies, cudaGetSymbolAddress and cudaGetSymbolSize.
std::optional<Symbol> findSymbol(Call& call, const void* hostAddress);

}  // namespace launchlab::runtime
