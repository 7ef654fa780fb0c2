#include "core/program/runtime/kernels/kernel_budget.h"

#include <fmt/core.h>

#include <cmath>

#include "core/base/units.h"

namespace launchlab::runtime {
namespace {

/// A grid that cannot fit ends the program, so little is spent on it.
constexpr double spreadShareOfTheBudget = 0.05;
/// A spot check goes on, and leaves most of what it has for later launches.
constexpr double spotShareOfWhatIsLeft = 0.25;
constexpr double spreadShareOfASpot = 0.5;
constexpr double mostInstructionsOfASpot = 20e6;

}  // namespace

KernelBudget::KernelBudget(Context& context)
    : m_context(context),
      m_limit(context.settings.budgetSeconds),
      m_before(static_cast<double>(context.record.totals().kernelMicroseconds) / 1e6) {}

KernelBudget::~KernelBudget() { m_context.record.totals().kernelMicroseconds += std::llround(m_watch.microseconds()); }

double KernelBudget::share(uint64_t instructions) const {
  if (isSpent()) return 1;
  const double ofWhatIsLeft = m_limit > 0 ? m_watch.seconds() / (m_limit - m_before) : 0;
  if (!m_context.settings.isSpotCheck) return ofWhatIsLeft;
  return m_limit > 0 ? ofWhatIsLeft / spotShareOfWhatIsLeft
                     : static_cast<double>(instructions) / mostInstructionsOfASpot;
}

double KernelBudget::spreadShare() const {
  return m_context.settings.isSpotCheck ? spreadShareOfASpot : spreadShareOfTheBudget;
}

void KernelBudget::endAt(const ListedLaunch& listed, uint64_t blocksDone, std::string_view why) const {
  const program::Totals& totals = m_context.record.totals();
  const std::string time = fmt::format("The kernels would take the simulator more than {:g} s", m_limit);
  const std::string before =
      m_context.settings.isSpotCheck || totals.blocksRun == blocksDone ? "" : " all the launches before it, and";
  m_context.record.setLeftOut(
      fmt::format("{}, so the program was ended at the launch of {} on {}. It checked{} {} of that launch's {}. Give "
                  "the program a smaller size{}.",
                  why.empty() ? time : why, listed.function->shortName, listed.site->lineAsSeenFrom(*listed.site),
                  before, withCommas(blocksDone), counted(volume(listed.record.config.grid), "block"),
                  why.empty() ? ", or allow longer with --timeout" : ""));
  m_context.end();
}

}  // namespace launchlab::runtime
