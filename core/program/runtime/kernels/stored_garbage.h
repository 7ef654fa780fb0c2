#pragma once

#include <map>

#include "core/program/runtime/kernels/launch_list.h"

namespace launchlab::runtime {

/// Judges undefined values that kernels have stored without otherwise using them. A benchmark may never care what it
/// computes, and a struct's padding is copied with it, so one is an error only once the host fetches a result that is
/// largely made of them.
class StoredGarbage final : public Part {
 public:
  explicit StoredGarbage(Context& context) : m_context(context) {}

  /// `isExplained` when the launch has another finding that these follow from.
  void afterLaunch(const ListedLaunch& listed, bool isExplained);
  void noteDownload(const sim::Region& region, const sim::ByteRange& range);

 private:
  struct Suspect {
    /// Of the launch that read it.
    const Site* site = nullptr;
    std::optional<Recorder::FindingId> warning;
    /// Nothing more is to be said of it.
    bool isSettled = false;
  };

  [[nodiscard]] Finding describe(sim::Definedness suspect, Severity severity, const std::string& fate) const;

  Context& m_context;
  std::map<sim::Definedness, Suspect> m_suspects;
};

}  // namespace launchlab::runtime
