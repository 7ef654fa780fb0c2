#pragma once

#include <string_view>

#include "app/inject/launches.h"

// Calls that CUDA accepts, although they cannot be what was meant.
namespace launchlab::inject {

void doubtMemset(const cupti::Memset& memset, std::string_view call);
void doubtPitches(const cupti::Copy2D& copy, std::string_view call);
void doubtArguments(const ArgumentWords& words, int32_t launch, std::string_view call);

/// For one that CUDA refused: the pitch, if that is why.
program::recording::Event refusedPitch(const cupti::Copy2D& copy);

}  // namespace launchlab::inject
