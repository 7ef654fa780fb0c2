#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "core/program/device_record.h"
#include "core/program/runtime/source/site.h"

namespace launchlab::runtime {

class Context;
using program::Step;

/// Ends a call with this error. `Call::refuse` and `require` throw it.
struct Refusal {
  cudaError_t error;
};

/// For an error that needs no explanation, such as a null place for the answer.
inline void require(bool holds, cudaError_t error = cudaErrorInvalidValue) {
  if (!holds) throw Refusal{error};
}

struct Entry {
  /// Use __func__.
  const char* name;
  /// A call without one, such as a query, is listed among the steps only when it fails.
  std::optional<Step::Kind> kind;
  /// It still works after a kernel has faulted.
  bool survivesFault = false;
  /// For a library, which has its own names for failures, and whose failures cudaGetLastError does not tell.
  const char* (*statusName)(cudaError_t) = nullptr;
};

/// One of the program's calls, while it holds the context's lock. Entry points do not call one another.
class Call {
 public:
  Call(const Entry& entry, const void* returnAddress);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  [[nodiscard]] const char* name() const { return m_entry.name; }
  /// For a function that an overload in CUDA's headers has called under another name.
  void rename(const char* written) { m_entry.name = written; }
  [[nodiscard]] bool isLibrarys() const { return m_entry.statusName != nullptr; }
  /// Where the user's own code made it, through whatever templates and launch stubs.
  [[nodiscard]] const Site& site();
  /// It came through a _ptsz or _ptds twin, so stream 0 is the thread's own.
  [[nodiscard]] bool isPerThread() const { return m_isPerThread; }

  /// Puts the finding on the call's line, unless it has one.
  void report(Finding finding);
  /// Fails the call. The findings get its line, unless they have one, and the error's name. They become advice if the
  /// program sees the error and recovers, and one is added if nobody checks.
  [[noreturn]] void refuse(cudaError_t error, Findings findings);
  [[noreturn]] void refuse(cudaError_t error, Finding finding) { refuse(error, Findings{std::move(finding)}); }
  /// Ends the program: "cudaFoo on line 3 uses <what>, which the simulator lacks." With nothing, it is the function
  /// itself that is lacking.
  [[noreturn]] void unsupported(std::string_view what = {});

  /// Runs the body, turns what it throws into an error or the program's end, and records the step. See `enter`.
  cudaError_t run(cudaError_t (*body)(void*, Call&), void* closure);

  Context& context;
  /// The body fills in `bytes`, `buffer` and `launch`. Streams::resolve sets `stream`.
  Step step;

 private:
  cudaError_t attempt(cudaError_t (*body)(void*, Call&), void* closure);
  void noteFailure(cudaError_t error);

  Entry m_entry;
  const void* m_returnAddress;
  const Site* m_site = nullptr;
  bool m_isPerThread;
  Findings m_explanation;
};

/// The whole of an entry point. The body takes a Call&, and returns a cudaError_t or nothing. It may throw a Refusal, a
/// DeviceError, or an UnsupportedError, which ends the program.
///
///     extern "C" cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
///       return enter({__func__, Step::Kind::Wait}, [&](Call& call) { ... });
///     }
///     LAUNCHLAB_PTSZ(cudaStreamSynchronize)
template <class Body>
cudaError_t enter(const Entry& entry, Body body, const void* returnAddress = __builtin_return_address(0)) {
  return Call(entry, returnAddress)
      .run(
          [](void* closure, Call& call) -> cudaError_t {
            if constexpr (std::is_void_v<std::invoke_result_t<Body, Call&>>)
              return (*static_cast<Body*>(closure))(call), cudaSuccess;
            else
              return (*static_cast<Body*>(closure))(call);
          },
          &body);
}

/// This thread's next Call takes stream 0 for the thread's own.
void usePerThreadStream();

template <auto Function>
struct PerThreadTwin;
template <class... Arguments, cudaError_t (*Function)(Arguments...)>
struct PerThreadTwin<Function> {
  static cudaError_t call(Arguments... arguments) {
    usePerThreadStream();
    return Function(arguments...);
  }
};

}  // namespace launchlab::runtime

/// Exports the twin that programs built with --default-stream per-thread call. cuda_runtime_api.h says which has which.
#define LAUNCHLAB_PTSZ(name) LAUNCHLAB_TWIN(name, name##_ptsz)
#define LAUNCHLAB_PTDS(name) LAUNCHLAB_TWIN(name, name##_ptds)
// NOLINTBEGIN(bugprone-macro-parentheses): they are declarators
#define LAUNCHLAB_TWIN(name, twin)                                                                       \
  extern "C" decltype(&name) resolve##twin() { return &launchlab::runtime::PerThreadTwin<&name>::call; } \
  extern "C" decltype(name) twin __attribute__((ifunc("resolve" #twin)));
// NOLINTEND(bugprone-macro-parentheses)
