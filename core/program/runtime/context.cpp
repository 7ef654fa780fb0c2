#include "core/program/runtime/context.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/engine/simulation/card_runtime.h"
#include "core/program/runtime/mistakes/crashes.h"
#include "core/program/runtime/mistakes/leaks.h"
#include "core/program/runtime/mistakes/refusals.h"
#include "core/program/runtime/mistakes/suspicions.h"
#include "core/program/runtime/streams/scheduler.h"
#include "core/program/runtime/thread_state.h"

namespace launchlab::runtime {
namespace {

/// As launchlab's own, for a run that it could not finish.
constexpr int endedEarlyStatus = 3;

std::atomic<Context*> startedContext = nullptr;

std::map<cudaLimit, size_t> firstLimits() {
  return {{cudaLimitStackSize, 1024},
          {cudaLimitPrintfFifoSize, 1 << 20},
          {cudaLimitMallocHeapSize, sim::defaultHeapLimit},
          {cudaLimitDevRuntimePendingLaunchCount, engine::defaultPendingLimit},
          {cudaLimitMaxL2FetchGranularity, 64},
          {cudaLimitPersistingL2CacheSize, 0}};
}

void flushProgramsOutput() {
  std::cout.flush();
  std::fflush(stdout);
  std::fflush(stderr);
}

/// This is asked for before the program starts, so it runs after even its last destructor has freed what it held.
[[gnu::constructor]] void judgeAtTheVeryEnd() {
  on_exit(
      [](int status, void*) {
        Context* context = Context::ifStarted();
        if (context == nullptr || context->isInherited || thisThread.holdsLock) return;
        // A destructor may have launched.
        if (context->record.totals().launchesPending != 0) context->atExit(status);
        const Locked locked(*context);
        if (status == 0) reportLeaks(*context);
      },
      nullptr);
}

}  // namespace

Locked::Locked(Context& context) : m_context(context) {
  m_context.lock.lock();
  thisThread.holdsLock = true;
}

Locked::~Locked() {
  thisThread.holdsLock = false;
  m_context.lock.unlock();
}

Context::Context(const std::filesystem::path& folder)
    : settings(Recorder::settingsIn(folder)),
      record(folder),
      gpu(std::max<uint64_t>(device.sms, 1), settings.checks),
      memory(*this),
      streams(*this),
      limits(firstLimits()) {
  record.beforeReport = [this](const Finding& finding) { part<Suspicions>().explain(finding); };
  on_exit(
      [](int status, void* self) {
        flushProgramsOutput();
        static_cast<Context*>(self)->atExit(status);
      },
      this);
  handleFork();
  watchForCrashes();
}

Context& Context::get() {
  static Context* const context = []() -> Context* {
    try {
      return startedContext = new Context(environmentVariable(program::simulationVariable));
    } catch (const std::exception& error) {
      std::fprintf(stderr, "This CUDA runtime works only under launchlab: %s\n", error.what());
      _exit(endedEarlyStatus);
    }
  }();
  return *context;
}

Context* Context::ifStarted() { return startedContext; }

void Context::handleFork() {
  pthread_atfork(
      [] {
        if (!thisThread.holdsLock) get().lock.lock();
      },
      [] {
        if (!thisThread.holdsLock) get().lock.unlock();
      },
      [] {
        get().isInherited = true;
        get().streams.scheduler().guard().lift();
        if (!thisThread.holdsLock) get().lock.unlock();
      });
}

void Context::finishParts() {
  // A part may make another.
  for (size_t i = 0; i < m_parts.size(); ++i) m_parts[i].second->finish();  // NOLINT(modernize-loop-convert)
}

void Context::atExit(int status) {
  if (getpid() != m_process || thisThread.holdsLock) return;
  const Locked locked(*this);
  streams.scheduler().runAbandonedWork();
  finishParts();
  part<Refusals>().forgiveRecovered(status != 0);
  if (status != 0)
    part<Suspicions>().programFailed();
  else
    part<Suspicions>().programExitedWell();
}

void Context::end() {
  finishParts();
  part<Refusals>().forgiveRecovered(false);
  finishCrash();
  flushProgramsOutput();
  _exit(endedEarlyStatus);
}

void Context::endAsUnsupported(const std::string& sentence) {
  record.setUnsupported(sentence);
  end();
}

void Context::endAtException() {
  try {
    throw;
  } catch (const UnsupportedError& error) {
    // Advice on an experiment's settings is of no use to a program.
    const std::string_view message = error.what();
    endAsUnsupported(std::string(message.substr(0, message.find(" Give it a smaller size"))));
  } catch (const std::bad_alloc&) {
    endAsUnsupported("This machine does not have enough memory to simulate the program.");
  } catch (const std::exception& error) {
    endAsUnsupported(std::string("launchlab failed, through no fault of the program: ") + error.what());
  }
}

void Context::reset() {
  for (size_t i = 0; i < m_parts.size(); ++i) m_parts[i].second->reset();  // NOLINT(modernize-loop-convert)
  streams.reset();
  memory.releaseAll(thisThread.call != nullptr ? &thisThread.call->site() : nullptr);
  limits = firstLimits();
  setStackLimit = heapIsInUse = false;
  gpu.heap().reset();
  stickyError = cudaSuccess;
}

}  // namespace launchlab::runtime

/// Called by the wrappers in system_calls/, for the ways out that run no handlers of exit.
// NOLINTNEXTLINE(readability-identifier-naming): named as the runtime's other hooks are
extern "C" void __cudaBeforeLeaving(int status) {
  if (auto* context = launchlab::runtime::Context::ifStarted()) context->atExit(status);
}

/// The library's own statics are never destroyed, since work still runs while the program's are.
// NOLINTNEXTLINE(readability-identifier-naming): the linker's name
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) { return 0; }
