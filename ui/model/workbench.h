#pragma once

#include "ui/model/drafter.h"
#include "ui/model/file_keeper.h"
#include "ui/model/gpu_hosts.h"
#include "ui/model/memory_replay.h"
#include "ui/model/subject.h"
#include "ui/model/sweeper.h"

namespace launchlab {

/// The window's state, as parts that never block. Each knows only those above it, and hears a signal before those below
/// it and before any widget.
struct Workbench {
  Workbench();

  Documents documents;
  Runner runner;
  Machine machine{runner};
  LiveCheck check{documents, machine};
  Selection selection{documents, check};
  Drafter drafter{documents, check};
  FileKeeper keeper{documents, check};
  GpuHosts hosts{machine, check};
  Runs runs{documents, check, runner};
  CurrentVerdict verdict{check, runs};
  Sweeper sweeper{documents, machine, check, selection, runner};
  MemoryReplay replay{documents, check};

  [[nodiscard]] Subject subject() { return {documents, check, verdict, selection}; }
  [[nodiscard]] bool isBusy() const {
    return !runner.isIdle() || check.isBusy() || runs.isChecking() || replay.isBusy();
  }
};

}  // namespace launchlab
