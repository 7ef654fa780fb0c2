#pragma once

namespace launchlab::runtime {

/// Handles the faults of guarded pages, and records where and why the program crashed before it lets it die. A handler
/// that the program has installed by now gets all the others.
void watchForCrashes();
/// False once the program has put a handler of its own in the place of that one.
bool handlesFaults();

}  // namespace launchlab::runtime
