#include "core/program/capture/taken_code.h"

#include <algorithm>
#include <ranges>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/cuda/compile/signature.h"
#include "core/program/binary/card_code.h"
#include "core/program/capture/written_launch.h"
#include "core/sim/ptx/module.h"

namespace launchlab::program::capture {
namespace {

using Form = TakenCode::Form;

constexpr size_t mostSourcesTried = 4;

/// Empty for a file that is missing, unreadable or huge.
std::string contentsIfAny(const std::filesystem::path& file) {
  try {
    return readFile(file, sourceLimit);
  } catch (const InputError&) {
    return {};
  }
}

std::vector<std::filesystem::path> entriesOf(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); entry != std::filesystem::directory_iterator();
       entry.increment(error))
    entries.push_back(entry->path());
  std::ranges::sort(entries);
  return entries;
}

/// From "tt.func public @add(%x: !tt.ptr<f32> {…}, %n: i32 …)".
auto parametersInTritonIr(std::string_view ir) {
  using enum ElementType;
  static const std::map<std::string_view, ElementType> types{{"f16", Float16}, {"bf16", BFloat16}, {"f32", Float32},
                                                             {"f64", Float64}, {"i8", Int8},       {"i16", Int16},
                                                             {"i32", Int32},   {"i64", Int64}};
  decltype(TakenCode::parameters) parameters;
  ir.remove_prefix(std::min(ir.find("tt.func public"), ir.size()));
  for (const std::string_view part : split(ir.substr(0, ir.find('\n')), '%')) {
    if (part.starts_with("tt.func")) continue;
    const size_t start = std::min(part.find('<'), part.size() - 1) + 1;
    const auto type = types.find(part.substr(start, part.find('>') - start));
    parameters.emplace_back(part.substr(0, part.find(':')),
                            type != types.end() ? std::optional(type->second) : std::nullopt);
  }
  return parameters;
}

/// Its cache has a folder for each compile, with every stage of it.
std::optional<TakenCode> tritonsPtx(const TakenLaunch& taken) {
  std::vector<std::filesystem::path> folders = entriesOf(taken.tritonCache);
  if (!taken.owner.empty()) folders.insert(folders.begin(), taken.owner.parent_path());
  for (const std::filesystem::path& folder : folders) {
    const auto stage = [&](const char* extension) { return contentsIfAny(folder / (taken.symbol + extension)); };
    if (!stage(".cubin").starts_with(taken.code) || stage(".ptx").empty()) continue;
    return TakenCode{.form = Form::Ptx,
                     .contents = stage(".ptx"),
                     .isTritons = true,
                     .parameters = parametersInTritonIr(stage(".ttir"))};
  }
  return std::nullopt;
}

std::optional<TakenCode> cupysSource(const TakenLaunch& taken) {
  // CuPy leaves off the last byte, which is zero.
  const std::string_view kept = std::string_view(taken.code).substr(0, taken.code.size() - 1);
  for (const std::filesystem::path& file : entriesOf(taken.cupyCache))
    if (file.extension() == ".cubin" && contains(contentsIfAny(file), kept))
      if (std::string source = contentsIfAny(file.string() + ".cu"); !source.empty())
        return TakenCode{.contents = std::move(source)};
  return std::nullopt;
}

/// Those that line information names, those that PyTorch built the owner from, and those that lie near.
std::vector<TakenCode> sourcesNear(const TakenLaunch& taken, const std::string& ptx,
                                   std::vector<std::filesystem::path> folders) {
  std::vector<std::filesystem::path> files;
  for (const std::string_view line : split(ptx, '\n'))
    if (trimmed(line).starts_with(".file") && std::ranges::count(line, '"') == 2)
      files.emplace_back(split(line, '"')[1]);
  if (!taken.owner.empty()) {
    constexpr std::string_view rule = ": cuda_compile ";
    const std::string build = contentsIfAny(taken.owner.parent_path() / "build.ninja");
    for (const std::string_view line : split(build, '\n'))
      if (const size_t at = line.find(rule); at != notFound)
        files.emplace_back(replacedAll(line.substr(at + rule.size()), "$ ", " "));
    folders.insert(folders.begin(), taken.owner.parent_path());
  }
  const ptrdiff_t named = std::ssize(files);
  for (const std::filesystem::path& folder : folders) std::ranges::move(entriesOf(folder), std::back_inserter(files));
  std::stable_partition(files.begin() + named, files.end(),
                        [&](const std::filesystem::path& file) { return file.stem() == taken.owner.stem(); });
  const std::string name = plainNameOf(cuda::kernelNameOf(taken.symbol));
  std::vector<TakenCode> sources;
  for (const std::filesystem::path& file : files) {
    const std::filesystem::path whole = canonicalName(file);
    if (file.extension() != ".cu" || sources.size() == mostSourcesTried ||
        std::ranges::count(sources, whole, &TakenCode::file) != 0)
      continue;
    if (contains(contentsIfAny(whole), name)) sources.push_back({.file = whole, .isCertain = false});
  }
  return sources;
}

CardCode codeIn(const std::string& image, int architecture) {
  if (image.starts_with("\177ELF")) return {.cubin = image, .cubinRuns = true};
  if (!image.starts_with("\x50\xED\x55\xBA")) return {.ptx = image};
  return codeForCard(architecture, imagesIn(image));
}

}  // namespace

std::vector<TakenCode> formsOfCode(const TakenLaunch& taken, int architecture, const ProgramSources& named,
                                   const std::vector<std::filesystem::path>& folders) {
  CardCode code = codeIn(taken.code, architecture);
  const bool isBareCubin = code.cubin == taken.code;
  std::optional<TakenCode> made = isBareCubin ? tritonsPtx(taken) : std::nullopt;
  if (isBareCubin && !made) made = cupysSource(taken);
  std::vector<TakenCode> forms;
  forms.reserve(named.files.size());
  for (const std::filesystem::path& file : named.files) forms.push_back({.file = canonicalName(file)});
  if (made)
    forms.push_back(std::move(*made));
  else if (forms.empty())
    forms = sourcesNear(taken, code.ptx, folders);
  if (!code.ptx.empty()) forms.push_back({.form = Form::Ptx, .contents = std::move(code.ptx)});
  if (code.cubinRuns) forms.push_back({.form = Form::Cubin, .contents = std::move(code.cubin)});
  return forms;
}

}  // namespace launchlab::program::capture
