#pragma once

namespace launchlab::inject {

/// Notes where the program crashes, and on what memory, for each signal that it does not handle itself. It then dies
/// as it would have.
void listenForCrashes();

}  // namespace launchlab::inject
