#pragma once

#include <string_view>

#include "app/inject/launches.h"

// Saves one launch with its code, arguments and memory, when launchlab asks for that.
namespace launchlab::inject {

bool isCaptureWanted();
/// It is wanted, and this process has not come to its launch yet.
bool isCaptureAhead();
/// A word that the wanted kernel's symbol has.
std::string_view wordOfWantedKernel();

/// Before a launch. If it is the one, this waits for the GPU and saves what the kernel will find.
void beginCapture(const LaunchRequest& launch, const char* symbol);
/// After it. `row` is its place in the recording.
void endCapture(int32_t row, bool wasAccepted);

}  // namespace launchlab::inject
