#include "core/cuda/compile/nvcc.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/compile/scratch_folder.h"
#include "core/cuda/source/device_code.h"

namespace launchlab::cuda {
namespace {
namespace fs = std::filesystem;

constexpr std::string_view nameVariable = "launchlab_name_";

/// The headers get plain names in the folder, and #line gives back their own.
void writeSources(const NvccJob& job, const fs::path& folder) {
  std::map<std::string, std::string> copies;
  for (const auto& [path, text] : job.sources.headers) copies[path] = fmt::format("header{}.h", copies.size());
  const auto copyOf = [&](const std::string& path, std::string text) {
    for (const auto& [original, copy] : copies)
      text = replacedAll(text, fmt::format("\"{}\"", original), fmt::format("\"{}\"", copy));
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
  for (const std::string& header : job.options.macros.firstHeaders)
    text += fmt::format("#include \"{}\"\n", copies.contains(header) ? copies[header] : header);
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

std::vector<fs::path> nvccCandidates() {
  std::vector<fs::path> places{environmentVariable("LAUNCHLAB_NVCC")};
  if (places[0].empty()) {
    for (const fs::path& toolkit : toolkitFolders()) places.emplace_back(canonicalName(toolkit / "bin/nvcc"));
    places.push_back(findOnPath("nvcc").value_or(""));
  }
  std::vector<fs::path> found;
  for (const fs::path& place : places) {
    if (!place.is_absolute() || access(place.c_str(), X_OK) != 0) continue;
    if (fs::path path = canonicalName(place); std::ranges::count(found, path) == 0) found.push_back(std::move(path));
  }
  return found;
}

std::optional<fs::path> findNvcc(const CudaInstall& install) {
  const std::vector<fs::path> candidates = nvccCandidates();
  if (candidates.empty()) return std::nullopt;
  const fs::path own = canonicalName(install.includeFolders.at(0).parent_path() / "bin/nvcc");
  return std::ranges::count(candidates, own) != 0 ? own : candidates[0];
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
  if (!folder.run(compile, output.log)) return output;

  output.ptx = takeNames(readFile(folder.path() / "program.ptx"), job, output);
  writeFileAtomically(folder.path() / "program.ptx", output.ptx);
  std::vector<std::string> assemble{nvcc,         "-cubin", "-lineinfo",     architecture,
                                    "-Xptxas=-v", "-o",     "program.cubin", "program.ptx"};
  assemble.insert(assemble.end(), job.options.forNvcc.begin(), job.options.forNvcc.end());
  for (const std::string& option : job.options.forNvrtc)
    if (option.starts_with("--ptxas-options=")) assemble.push_back(option);
  output.compiled = folder.run(assemble, output.log);
  if (output.compiled) output.cubin = readFile(folder.path() / "program.cubin");
  return output;
}

}  // namespace launchlab::cuda
