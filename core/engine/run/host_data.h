#pragma once

#include "core/engine/run/job.h"
#include "core/experiment/registry.h"

namespace launchlab::engine {

/// False for zeros, which the device writes itself, and for a buffer that starts with nothing.
inline bool needsMaking(const experiment::BufferPlan& buffer) {
  return buffer.init.hasContents() && buffer.init.kind != experiment::Init::Kind::Zeros;
}

/// The host's side of a run: what buffers start with and should end with. Each is made once, and kept between runs
/// until something that went into it changes.
class HostData final : public experiment::DataContext {
 public:
  explicit HostData(const experiment::Registry& registry) : m_registry(registry) {}

  /// Both must stay alive while this is in use.
  void use(const experiment::Plan& plan, const DataFiles& dataFiles);
  /// Drops what the current run has not asked for.
  void forgetUnused();

  std::optional<int64_t> findParam(const std::string& name) override;
  const experiment::Array& input(const std::string& buffer) override;
  /// For a buffer whose `init` has contents.
  std::shared_ptr<const experiment::Array> contents(const experiment::BufferPlan& buffer);
  /// For a buffer that expects a file or a reference.
  std::shared_ptr<const experiment::Expected> expected(const experiment::BufferPlan& buffer);
  /// The start of a device variable, or all of it.
  experiment::Array symbolContents(const std::string& name, const experiment::SymbolPlan& symbol,
                                   const cuda::DeviceVariable& variable);

 private:
  struct Entry {
    Remembered value;
    /// Each thing that it read, and how to read it again.
    std::vector<std::pair<std::function<std::string()>, std::string>> dependencies;
    bool used = true;
  };

  Remembered remember(const std::string& key, const std::function<Remembered()>& compute) override;
  void dependOn(const std::function<std::string()>& fingerprint);
  [[nodiscard]] std::string keyOf(const experiment::BufferPlan& buffer, const experiment::Init& init) const;
  experiment::Array make(const experiment::Init& init, const experiment::BufferPlan& buffer, const std::string& place);
  experiment::Expected makeExpected(const experiment::BufferPlan& buffer);

  const experiment::Registry& m_registry;
  const experiment::Plan* m_plan = nullptr;
  const DataFiles* m_dataFiles = nullptr;
  std::map<std::string, Entry> m_entries;
  std::vector<Entry*> m_beingMade;
};

}  // namespace launchlab::engine
