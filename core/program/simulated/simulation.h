#pragma once

#include <filesystem>
#include <map>

#include "core/program/device_record.h"

namespace launchlab::program {

/// Names the folder of a Simulation to the runtime.
inline constexpr const char* simulationVariable = "LAUNCHLAB_SIMULATION";

struct SimulationSettings {
  cuda::Device device;
  bool checks = true;
  /// For all its kernels together. When it is spent, the program is ended and the record says so. Zero means none.
  double budgetSeconds = 0;
  /// The run only checks one on a GPU: a large launch gets a spread of its blocks, and the program goes on.
  bool isSpotCheck = false;
  /// Keep this launch's arguments and memory whatever their size, by its place among the record's launches.
  std::optional<int> launchToKeep;
  /// Findings cite these. Where there are none, they cite whatever is not the system's or CUDA's.
  std::vector<std::string> userFiles;
  /// By name, the texts that it was built from where they are not those on disk.
  std::map<std::string, std::string> unsaved;
};

/// launchlab's side of a program's run on the stand-in runtime. It serves any number of processes.
class Simulation {
 public:
  /// The runtime reads its settings from this empty folder, and leaves its record there.
  Simulation(SimulationSettings settings, const std::filesystem::path& folder);

  /// NAME=VALUE, which put the stand-in under a program.
  [[nodiscard]] std::vector<std::string> environment() const;
  /// What a confined program must be able to read for that.
  [[nodiscard]] static std::vector<std::filesystem::path> runtimeFiles();
  /// What has happened so far, also of a process that was killed. Nothing in the folder is trusted.
  [[nodiscard]] DeviceRecord read() const;

 private:
  SimulationSettings m_settings;
  std::filesystem::path m_folder;
};

}  // namespace launchlab::program
