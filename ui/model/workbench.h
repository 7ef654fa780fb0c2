#pragma once

#include "ui/model/buffer_viewer.h"
#include "ui/model/debugger.h"
#include "ui/model/drafter.h"
#include "ui/model/file_keeper.h"
#include "ui/model/gpu_hosts.h"
#include "ui/model/memory_replay.h"
#include "ui/model/source_editor.h"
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
  Programs programs{documents, check, drafter};
  ProgramRuns programRuns{documents, programs, runs, runner};
  ProgramLaunches launches{documents, programs, programRuns, runner};
  SourceEditor editor{documents, check, drafter, programs, launches};
  CurrentVerdict verdict{check, runs, programs, programRuns};
  Sweeper sweeper{documents, machine, check, selection, runner};
  MemoryReplay replay{documents, check};
  BufferViewer viewer{documents, check};
  Debugger debugger{documents, check, selection};

  /// What Run does: it runs the whole program while that is what is shown, and otherwise the experiment.
  void run();
  /// A whole program is swept on one of its real launches, unless the user has changed its draft.
  void sweep();

  [[nodiscard]] Subject subject() {
    return {documents, check, verdict, selection, programs, programRuns, launches, editor};
  }
  [[nodiscard]] bool isBusy() const {
    return !runner.isIdle() || check.isBusy() || runs.isChecking() || replay.isBusy() || viewer.isBusy() ||
           debugger.isBusy();
  }
};

}  // namespace launchlab
