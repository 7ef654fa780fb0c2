#include "core/compile/nvcc.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/compile/compile_clock.h"
#include "core/source/device_code.h"

namespace launchlab {
namespace {
namespace fs = std::filesystem;

constexpr std::string_view nameVariable = "launchlab_name_";

class ScratchFolder {
 public:
  ScratchFolder() {
    std::error_code ignored;
    std::string pattern = fs::temp_directory_path(ignored) / "launchlab-nvcc-XXXXXX";
    if (mkdtemp(pattern.data()) != nullptr) m_path = pattern;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    if (!m_path.empty()) fs::remove_all(m_path, ignored);
  }
  [[nodiscard]] const fs::path& path() const { return m_path; }

 private:
  fs::path m_path;
};

/// Runs it in the folder, and adds what it prints to the log. False unless it succeeds.
bool run(std::vector<std::string> command, const fs::path& folder, std::string& log) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "log", O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);  // so that its own children can be ended too
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return false;

  int status = -1;
  try {
    while (waitpid(child, &status, WNOHANG) == 0) {
      CompileClock::requireTimeLeft();
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  } catch (...) {
    kill(-child, SIGKILL);
    waitpid(child, &status, 0);
    throw;
  }
  log += readFile(folder / "log");
  return status == 0;
}

/// The headers get plain names in the folder, and #line gives back their own.
void writeSources(const NvccJob& job, const fs::path& folder) {
  std::map<std::string, std::string> copies;
  for (const auto& [path, text] : job.sources.headers) copies[path] = fmt::format("header{}.h", copies.size());
  const auto copyOf = [&](const std::string& path, std::string text) {
    for (const auto& [original, copy] : copies)
      for (size_t at = 0; (at = text.find('"' + original + '"', at)) != std::string::npos;)
        text.replace(++at, original.size(), copy);
    return fmt::format("#line 1 \"{}\"\n{}\n", path, text);
  };
  for (const auto& [path, text] : job.sources.headers) writeFileAtomically(folder / copies[path], copyOf(path, text));

  std::string text = fmt::format(
      "#define _LLJOIN(a, b) a##b\n#define _LLNAME(number) _LLJOIN(launchlab_slot_, number)\n"
      "#define {} __device__ virtual void _LLNAME(__COUNTER__)() {{}}\n",
      source::virtualSlot);
  for (const std::string& header : job.headers)
    text += fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", header);
  // Here and not as -D, which would pass through nvcc's shell.
  for (const std::string& definition : job.options.macros.definitions) text += "#define " + definition + '\n';
  text += copyOf(job.sources.path, job.sources.text);
  for (size_t i = 0; i < job.nameExpressions.size(); ++i)
    text += fmt::format("__device__ void* {}{} = (void*){};\n", nameVariable, i, job.nameExpressions[i]);
  writeFileAtomically(folder / "program.cu", text);
}

/// Reads the mangled names from the variables that point to them, and leaves those out.
std::string takeNames(std::string_view ptx, const NvccJob& job, NvrtcOutput& output) {
  std::string rest;
  for (const std::string_view line : split(ptx, '\n')) {
    const size_t name = line.find(nameVariable);
    const size_t equals = line.find(" = ", name);
    if (equals == std::string_view::npos) {
      rest.append(line) += '\n';
      continue;
    }
    const size_t digits = name + nameVariable.size();
    const size_t index = parseNumber<size_t>(line.substr(digits, equals - digits)).value_or(job.nameExpressions.size());
    std::string_view symbol = line.substr(equals + 3);
    symbol = symbol.substr(symbol.find('(') + 1);
    if (index < job.nameExpressions.size())
      output.lowered[job.nameExpressions[index]] = symbol.substr(0, symbol.find_first_of(");"));
  }
  return rest;
}

}  // namespace

std::optional<fs::path> findNvcc(const CudaInstall& install) {
  const std::string chosen = environmentVariable("LAUNCHLAB_NVCC");
  if (chosen == "off") return std::nullopt;
  std::vector<fs::path> candidates{chosen};
  if (chosen.empty()) {
    candidates = {install.includeFolders.at(0).parent_path() / "bin/nvcc", "/usr/local/cuda/bin/nvcc",
                  findOnPath("nvcc").value_or("")};
  }
  std::error_code error;
  for (const fs::path& candidate : candidates)
    if (candidate.is_absolute() && access(candidate.c_str(), X_OK) == 0) return fs::canonical(candidate, error);
  return std::nullopt;
}

NvrtcOutput compileWithNvcc(const fs::path& nvcc, const NvccJob& job) {
  const ScratchFolder folder;
  NvrtcOutput output;
  if (folder.path().empty()) return output;
  writeSources(job, folder.path());
  const std::string architecture = "-arch=sm_" + job.architecture;
  std::vector<std::string> compile{nvcc,
                                   "-ptx",
                                   "-lineinfo",
                                   architecture,
                                   "--expt-relaxed-constexpr",
                                   "-o",
                                   "program.ptx",
                                   "program.cu",
                                   "-std=" + job.options.standard};
  compile.insert(compile.end(), job.options.forNvcc.begin(), job.options.forNvcc.end());
  if (!run(compile, folder.path(), output.log)) return output;

  output.ptx = takeNames(readFile(folder.path() / "program.ptx"), job, output);
  writeFileAtomically(folder.path() / "program.ptx", output.ptx);
  std::vector<std::string> assemble{nvcc,         "-cubin", "-lineinfo",     architecture,
                                    "-Xptxas=-v", "-o",     "program.cubin", "program.ptx"};
  assemble.insert(assemble.end(), job.options.forNvcc.begin(), job.options.forNvcc.end());
  for (const std::string& option : job.options.forNvrtc)
    if (option.starts_with("--ptxas-options=")) assemble.push_back(option);
  output.compiled = run(assemble, folder.path(), output.log);
  if (output.compiled) output.cubin = readFile(folder.path() / "program.cubin");
  return output;
}

}  // namespace launchlab
