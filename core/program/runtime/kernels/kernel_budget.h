#pragma once

#include "core/program/runtime/kernels/launch_list.h"

namespace launchlab::runtime {

/// One launch's part of the time that all the run's kernels may take. It is charged when this is destroyed.
class KernelBudget {
 public:
  explicit KernelBudget(Context& context);
  KernelBudget(const KernelBudget&) = delete;
  KernelBudget& operator=(const KernelBudget&) = delete;
  ~KernelBudget();

  [[nodiscard]] bool isSpent() const { return m_limit > 0 && m_before + m_watch.seconds() >= m_limit; }
  /// The share of what this launch may take that is gone, once it has run so many instructions.
  [[nodiscard]] double share(uint64_t instructions) const;
  /// See GridBudget.
  [[nodiscard]] double spreadShare() const;

  /// Ends the program, since all that follows would go by the results of blocks that never ran. `why` is the start of a
  /// sentence, and is about the time when empty.
  [[noreturn]] void endAt(const ListedLaunch& listed, uint64_t blocksDone, std::string_view why = {}) const;

 private:
  Context& m_context;
  double m_limit;
  double m_before;
  Stopwatch m_watch;
};

}  // namespace launchlab::runtime
