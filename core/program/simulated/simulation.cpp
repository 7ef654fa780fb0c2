#include "core/program/simulated/simulation.h"

#include <algorithm>
#include <fstream>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/program/simulated/record_files.h"
#include "core/program/simulated/record_reader.h"
#include "core/program/simulated/totals.h"

namespace launchlab::program {
namespace {

std::filesystem::path standInFolder() { return programDirectory().parent_path() / "lib" / "launchlab" / "runtime"; }

std::vector<std::filesystem::path> standInLibraries() {
  std::error_code ignored;
  std::vector<std::filesystem::path> libraries(std::filesystem::directory_iterator(standInFolder(), ignored), {});
  if (libraries.empty())
    throw UnsupportedError("This launchlab cannot run a program without a GPU: there is no stand-in for CUDA's " +
                           ("runtime in " + standInFolder().string() + ". It is built with CUDA 13's headers."));
  std::ranges::sort(libraries);
  return libraries;
}

bool canBePreloaded(const std::filesystem::path& path) { return path.string().find_first_of(" :") == notFound; }

}  // namespace

Simulation::Simulation(SimulationSettings settings, const std::filesystem::path& folder)
    : m_settings(std::move(settings)), m_folder(std::filesystem::absolute(folder)) {
  // The program can read its settings.
  std::erase_if(m_settings.unsaved,
                [&](const auto& file) { return std::ranges::count(m_settings.userFiles, file.first) == 0; });
  std::filesystem::create_directories(m_folder);
  if (!(std::ofstream(m_folder / record_files::settings) << toBinary(m_settings)).flush() ||
      !(std::ofstream(m_folder / record_files::totals) << std::string(sizeof(Totals), '\0')).flush())
    throw UnsupportedError(m_folder.string() + ": the run's record cannot be written there.");
}

std::vector<std::string> Simulation::environment() const {
  std::vector<std::string> variables{std::string(simulationVariable) + "=" + m_folder.string()};
  // LD_PRELOAD has no way to quote. A bare name is found through the search path, where spaces do no harm.
  std::filesystem::path folder = standInFolder();
  if (!canBePreloaded(folder)) {
    std::error_code exists;
    std::filesystem::create_directory_symlink(folder, m_folder / "libraries", exists);
    folder = m_folder / "libraries";
  }
  if (!canBePreloaded(folder)) {
    variables.push_back("LD_LIBRARY_PATH=" + standInFolder().string());
    folder.clear();
  }
  std::vector<std::string> libraries;
  for (const std::filesystem::path& library : standInLibraries()) libraries.push_back(folder / library.filename());
  variables.push_back("LD_PRELOAD=" + joined(libraries, ":"));
  return variables;
}

// A bundle keeps the libraries that the stand-ins need beside their folder.
std::vector<std::filesystem::path> Simulation::runtimeFiles() { return {standInFolder().parent_path()}; }

DeviceRecord Simulation::read() const { return readRecord(m_folder, m_settings.userFiles); }

}  // namespace launchlab::program
