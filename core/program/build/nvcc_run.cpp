#include "core/program/build/nvcc_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/program/build/build_log.h"
#include "core/program/build/entry_point.h"
#include "core/program/confine/paths.h"

namespace launchlab::program {
namespace {
namespace fs = std::filesystem;

constexpr double mostBuildSeconds = 600;
constexpr const char* builtName = "built";
constexpr const char* rulesName = "headers.d";
constexpr std::string_view nvidiaLibraries =
    "cuda cublas cublasLt cufft cufftw curand cusparse cusolver cudnn nvrtc nvToolsExt nvidia-ml culibos";

/// In a folder that a -L names, unless that is a CUDA toolkit's, which may not be this nvcc's.
std::optional<fs::path> ownLibrary(const ProgramSources& sources, const BuildOptions& options,
                                   const std::string& name) {
  std::error_code ignored;
  for (const std::string& written : options.libraryFolders) {
    const fs::path folder = pathInOption(sources, written);
    if (fs::exists(folder / "libcudadevrt.a", ignored) || folder.filename() == "stubs") continue;
    for (const char* extension : {"so", "a"})
      if (fs::path file = folder / fmt::format("lib{}.{}", name, extension); fs::exists(file, ignored)) return file;
  }
  return std::nullopt;
}

std::optional<fs::path> standInLibrary(const std::string& name) {
  std::error_code ignored;
  for (const auto& file : fs::directory_iterator(programDirectory().parent_path() / "lib/launchlab/runtime", ignored))
    if (file.path().filename().string().starts_with(fmt::format("lib{}.so.", name))) return file.path();
  return std::nullopt;
}

}  // namespace

std::vector<fs::path> libraryFoldersOf(const ProgramSources& sources, const BuildOptions& options, const Nvcc& nvcc) {
  std::vector<fs::path> folders = nvcc.libraryFolders();
  for (const std::string& name : options.libraries)
    if (const auto file = ownLibrary(sources, options, name);
        file && file->extension() == ".so" && !isSharedFolder(file->parent_path()))
      folders.push_back(file->parent_path());
  return folders;
}

NvccRun::NvccRun(const BuildInputs& inputs, const BuildOptions& options, const BuildTarget& target,
                 const std::stop_token& stop)
    : m_inputs(inputs) {
  const fs::path& folder = m_folder->path();
  if (folder.empty()) throw UnsupportedError("No temporary folder could be made to build in. Check TMPDIR.");
  inputs.staged.writeTo(folder);
  // The log is read in English, and g++ adds the headers of each of its runs to the rules.
  m_command.variables = {"TMPDIR=.", "LC_ALL=C", "CCACHE_DISABLE=1", fmt::format("SUNPRO_DEPENDENCIES={}", rulesName),
                         fmt::format("PATH={}:/usr/bin:/bin", inputs.toolchain.hostCompiler.parent_path().string())};
  m_command.workingFolder = folder;
  m_command.writable = {folder};
  m_command.readable = inputs.toolchain.folders();
  m_command.trusted = inputs.trusted;
  m_command.limits.seconds = mostBuildSeconds;
  add({inputs.toolchain.nvcc.path, "-ccbin", inputs.toolchain.hostCompiler, "-o", builtName});
  addCompilingOptions(options, target);
  addSources();
  addLibraries(options);
  m_ending = runConfined(m_command, stop);
}

void NvccRun::add(std::initializer_list<std::string> words) { m_command.words.insert(m_command.words.end(), words); }

void NvccRun::addCompilingOptions(const BuildOptions& options, const BuildTarget& target) {
  add({"-gencode", target.gencode, "-cudart=shared", "-no-compress", "-keep", "-allow-unsupported-compiler",
       "-Wno-deprecated-gpu-targets", "-forward-unknown-to-host-compiler", "-forward-unknown-to-host-linker",
       options.debugsDevice ? "-G" : "-lineinfo"});
  // Objects may hold relocatable code. Otherwise, linking for the device only takes time.
  if (options.relocatable)
    add({"-rdc=true"});
  else if (m_inputs.staged.objects().empty() && options.libraryFolders.empty())
    add({"-nodlink"});
  m_command.words.insert(m_command.words.end(), options.passed.begin(), options.passed.end());
  // A finding needs lines, and a launch's experiment needs types. A tail call would leave no line to return to.
  // With DWARF 5, ld and addr2line pass over the name in a #line.
  add({"-Xcompiler=-g2,-fno-var-tracking,-gdwarf-4,-gz=none,-fno-optimize-sibling-calls"});
  for (const std::string& definition : options.definitions)
    if (isSafeForNvcc(definition)) add({"-D" + definition});
}

void NvccRun::addSources() {
  const StagedSources& staged = m_inputs.staged;
  add({fmt::format("-I{}", spelledFolder), "-Xcompiler=-iquote."});
  // For any header that could not be foreseen.
  for (size_t i = 0; i < staged.folders().size(); ++i)
    if (m_inputs.trusted || !isSharedFolder(staged.folders()[i]))
      add({(i < staged.includeFolderCount() ? "-I" : "-Xcompiler=-idirafter") +
           link(staged.folders()[i], fmt::format("launchlab_folder{}", i))});

  const std::vector<StagedSources::Source> sources = staged.preprocessed({});
  const bool hasMain = std::ranges::any_of(
      sources, [](const StagedSources::Source& source) { return definesGlobalFunction(source.unit, "main"); });
  for (const auto& [name, unit] : sources) {
    if (!hasMain && definesGlobalFunction(unit, "wmain"))
      std::ofstream(m_folder->path() / name, std::ios::app) << mainForWmain();
    m_cudaSources += name.ends_with(".cu") ? 1 : 0;
    add({name});
  }
  for (const fs::path& object : staged.objects())
    add({link(object, fmt::format("launchlab_object{}{}", m_links.size(), object.extension().string()))});
}

void NvccRun::addLibraries(const BuildOptions& options) {
  const Nvcc& nvcc = m_inputs.toolchain.nvcc;
  add({"-L.", "-Xlinker=--trace,--as-needed"});
  // Without this name, the linker would take any other CUDA's runtime that the system has.
  if (const auto runtime = nvcc.library("cudart")) link(*runtime, "libcudart.so");
  for (const fs::path& folder : nvcc.libraryFolders())
    add({"-L" + link(folder, fmt::format("launchlab_libraries{}", m_links.size()))});
  // So that it starts outside launchlab too. A preloaded runtime still comes first.
  const std::vector<fs::path> folders = libraryFoldersOf(m_inputs.sources, options, nvcc);
  m_command.variables.push_back("LD_RUN_PATH=" + joined({folders.begin(), folders.end()}, ":"));
  for (const std::string& written : options.libraries) {
    const std::string name = written.substr(0, written.find("_static"));
    if (name == "cudart" || name == "cudadevrt") continue;
    const bool isNvidias = isListed(name, nvidiaLibraries);
    std::optional<fs::path> file = isNvidias ? nvcc.library(name) : ownLibrary(m_inputs.sources, options, written);
    if (!file && isNvidias && !m_inputs.device.detected()) file = standInLibrary(name);
    // Makefiles name more libraries than they use. If this one is used, the linker says where.
    if (!file && isNvidias && (name != "cuda" || !m_inputs.device.detected())) {
      m_absentLibraries.push_back("-l" + name);
      continue;
    }
    if (!file) {
      add({isNvidias ? "-l:libcuda.so.1" : "-l" + written});
      continue;
    }
    link(*file, fmt::format("lib{}{}", name, file->extension() == ".a" ? ".a" : ".so"));
    add({"-l" + name});
  }
}

std::string NvccRun::link(const fs::path& target, const std::string& name) {
  std::error_code ignored;
  fs::create_symlink(target, m_folder->path() / name, ignored);
  m_command.readable.push_back(target);
  m_links[name] = target;
  return name;
}

std::string NvccRun::contentsOf(const fs::path& name) const {
  // A link could lead this process to a file that the build may not read.
  const fs::path path = m_folder->path() / name;
  std::error_code ignored;
  return fs::is_regular_file(fs::symlink_status(path, ignored)) ? readFile(path) : "";
}

std::string NvccRun::log() const {
  std::string text = m_inputs.staged.withRealNames(m_ending.errorOutput);
  for (const auto& [name, target] : m_links)
    text = replacedAll(text, fmt::format("{}/", name), fmt::format("{}/", target));
  for (const std::string& file : m_command.words)
    if (const std::string real = m_inputs.staged.realName(file); !real.empty())
      text = replacedAll(text, fmt::format("\"{}\"", file), fmt::format("\"{}\"", real));
  return text;
}

std::string NvccRun::executable() const { return m_inputs.staged.withRealNames(contentsOf(builtName)); }

std::map<std::string, std::string> NvccRun::ptxByName() const {
  std::map<std::string, std::string> all;
  std::error_code error;
  for (fs::directory_iterator entry(m_folder->path(), error); entry != fs::directory_iterator(); entry.increment(error))
    if (entry->path().extension() == ".ptx")
      all[entry->path().filename()] = m_inputs.staged.withRealNames(contentsOf(entry->path().filename()));
  return all;
}

std::vector<std::string> NvccRun::filesRead() const {
  std::vector<std::string> named = prerequisitesIn(contentsOf(rulesName));
  for (const std::string_view traced : split(m_ending.output, '\n')) named.emplace_back(traced);
  const std::string own = canonicalName(m_folder->path()) + '/';
  std::set<std::string> files;
  std::error_code ignored;
  for (const std::string& name : named) {
    const std::string path = name.starts_with('/') ? name : canonicalName(m_folder->path() / name);
    if (!path.starts_with(own) && fs::is_regular_file(path, ignored)) files.insert(path);
  }
  return {files.begin(), files.end()};
}

}  // namespace launchlab::program
