#pragma once

#include <set>
#include <span>
#include <unordered_map>

#include "core/program/runtime/kernels/modules.h"

namespace launchlab::runtime {

/// One kernel with one configuration from one place, however often it is launched.
struct ListedLaunch {
  /// What is in the record of its arguments and memory.
  enum class Kept : uint8_t { NothingYet, First, Failing };

  Function* function = nullptr;
  const Site* site = nullptr;
  /// Nothing once the record's list is full.
  std::optional<int> number;
  /// Without its arguments and memory. Its configuration is in blocks.
  program::ProgramLaunch record;
  /// Why the card refuses it.
  Findings broken;
  uint64_t blocksResident = 1;

  Kept kept = Kept::NothingYet;
  /// Of the latest time that it was simulated.
  uint64_t instructions = 0;
  /// A spot check has left out some of its blocks.
  bool wasCut = false;
  /// The record gets their mean at the end.
  double microsecondsInAll = 0;
  uint64_t runs = 0;
};

/// One time that it is launched, which a graph may run again and again.
struct Invocation {
  std::shared_ptr<ListedLaunch> listed;
  /// Each parameter's bytes.
  std::vector<std::string> arguments;
  std::vector<Use> uses;
  bool isCounted = false;
  /// It points to `pointers`, which point to `arguments`.
  cudaKernelNodeParams node{};
  std::vector<void*> pointers;
};

/// Applies the card's rules, once for each distinct launch, and lists those launches in the record.
class LaunchList final : public Part {
 public:
  explicit LaunchList(Context& context) : m_context(context) {}

  /// Also for a launch that the card refuses. A node has only 32 bits for `shared`.
  std::shared_ptr<Invocation> prepare(Call& call, const cudaKernelNodeParams& node, uint64_t shared,
                                      std::span<const cudaLaunchAttribute> attributes);
  void finish() override;

 private:
  std::shared_ptr<ListedLaunch> find(Call& call, Function& function, cuda::LaunchOnCard launch);
  std::shared_ptr<ListedLaunch> add(Call& call, Function& function, cuda::LaunchOnCard launch);
  void advise(Call& call, const ListedLaunch& listed);

  Context& m_context;
  std::unordered_map<std::string, std::shared_ptr<ListedLaunch>> m_listed;
  std::set<std::tuple<const Function*, const Site*, FindingKind>> m_advised;
};

void requireAccepted(Call& call, const ListedLaunch& listed);
Work workOf(Context& context, const std::shared_ptr<Invocation>& launch);

/// Bytes that differ whenever the kernel or anything in the configuration does.
std::string identityOf(const Function& function, const LaunchConfig& config);

}  // namespace launchlab::runtime
