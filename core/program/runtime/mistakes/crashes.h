#pragma once

namespace launchlab::runtime {

/// Handles the faults of guarded pages, and records where and why the program crashed before it lets it die. The
/// program's own handler gets all the others.
void watchForCrashes();
/// Lets this thread take the faults of guarded pages. False if the program has got round libc to handle them itself.
bool prepareForFaults();
/// If the program is crashing, and launchlab was only looking into what it had queued, it dies now.
void finishCrash();

}  // namespace launchlab::runtime
