#pragma once

#include <cuda.h>

#include <optional>
#include <string_view>

#include "app/inject/launches.h"

// A kernel's fault is reported by some later call, so this keeps the launches that are not yet known to have ended.
namespace launchlab::inject {

/// `stream` is any number that tells streams apart.
void notePending(int32_t launch, CUcontext context, uintptr_t stream, int32_t site = program::recording::none,
                 const ArgumentWords& words = {});

/// Counts this process's launches.
uint64_t launchClock();

/// Those up to `clock` have ended well: on one stream, or on all.
void noteFinished(uint64_t clock, CUcontext context, std::optional<uintptr_t> stream);

/// Whether it ruins the context, so that every later call gives it too.
bool isFault(int error);

void recordFault(int error, std::string_view call);

/// For when a context goes.
void forgetFault();

}  // namespace launchlab::inject
