#include "core/program/build/build_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cuda/source/code_target.h"

namespace launchlab::program {
namespace {

// Names are listed without their dashes.
constexpr std::string_view optionsWithPaths =
    "I include-path isystem system-include include pre-include L library-path";
constexpr std::string_view optionsForTools =
    "Xcompiler compiler-options Xlinker linker-options Xptxas ptxas-options Xnvlink nvlink-options Xcudafe";
constexpr std::string_view otherOptionsWithValues =
    "D define-macro U undefine-macro l library arch gpu-architecture code gpu-code gencode generate-code x rdc "
    "relocatable-device-code std O optimize maxrregcount ftz prec-div prec-sqrt fmad diag-suppress diag-warn "
    "default-stream Ofc Ofast-compile dopt ftemplate-depth ftemplate-backtrace-limit opt-info optimization-info jtd "
    "jump-table-density static-global-template-stub device-entity-has-hidden-visibility device-stack-protector";
constexpr std::string_view droppedWithValues =
    "o output-file odir output-directory ccbin compiler-bindir cudart cudadevrt m machine t threads Werror diag-error "
    "keep-dir MF MT dependency-output dependency-target-name run-args time compress-mode split-compile Xfatbin "
    "target-dir target-directory brief-diag brief-diagnostics";
constexpr std::string_view droppedAlone =
    "c compile link dlink device-link lib ptx cubin fatbin cuda E preprocess M MM MD MMD MP shared static run g debug "
    "pg profile s lineinfo generate-line-info m32 m64 v verbose dryrun keep save-temps clean clean-targets objtemp "
    "dlto lto dlink-time-opt use-local-env src-in-ptx source-in-ptx nodlink no-device-link no-compress";
constexpr std::string_view refusedOptions = "optf options-file arbin archiver-binary ldir libdevice-directory noprof";

struct NvccOption {
  std::string name;
  std::string value;
};

bool takesValue(std::string_view name) {
  return isListed(name, optionsWithPaths) || isListed(name, optionsForTools) ||
         isListed(name, otherOptionsWithValues) || isListed(name, droppedWithValues);
}

NvccOption nameAndValue(std::string_view text) {
  const std::string_view rest = text.substr(std::min(text.find_first_not_of('-'), text.size()));
  const std::string_view name = rest.substr(0, rest.find_first_of("= "));
  const bool runsOn = !text.starts_with("--") && name.size() > 1 && contains("DUIlLO", name.substr(0, 1)) &&
                      !takesValue(name) && !isListed(name, droppedAlone) && !isListed(name, refusedOptions);
  if (runsOn) return {std::string(1, rest[0]), std::string(rest.substr(1))};
  return {std::string(name), std::string(trimmed(rest.substr(std::min(name.size() + 1, rest.size()))))};
}

/// As a shell parts them, but a backslash that escapes nothing stays, for Windows's paths.
std::vector<std::string> wordsOfLine(std::string_view line) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (letter == '\\' && quote != '\'' && at + 1 < line.size() && contains("\"' \n", line.substr(at + 1, 1))) {
      if (line[++at] != '\n') words.back() += line[at];
    } else if (quote != 0 ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote != 0 ? '\0' : letter;
    } else if (quote == 0 && contains(" \t\r\n", {&letter, 1})) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  std::erase(words, "");
  return words;
}

bool namesAnInput(std::string_view word) {
  const size_t dot = word.rfind('.');
  return dot != notFound && isListed(lowerCase(word.substr(dot + 1)), "cu cpp cc cxx c o a so");
}

/// An item that is one option has passed through the user's shell already, so its quotes and spaces are meant.
std::vector<std::string> wordsOfItem(std::string_view item) {
  std::vector<std::string> words = wordsOfLine(item);
  if (words.empty() || !item.starts_with('-')) return words;
  const auto standsAlone = [](const std::string& word) { return word.starts_with('-') || namesAnInput(word); };
  const auto [name, value] = nameAndValue(item);
  const bool isLiteral = (isListed(name, optionsWithPaths) || isListed(name, "D define-macro")) &&
                         value.find_first_of("\"'") != 0 && !contains(value, "\\\"") && !contains(value, "'\"") &&
                         std::none_of(words.begin() + 1, words.end(), standsAlone);
  return isLiteral ? std::vector{std::string(item)} : words;
}

[[noreturn]] void refuseOption(std::string_view option) {
  throw InputError(fmt::format(
      "the compiler option '{}' is not allowed, since nvcc would read further options or run a command for it.",
      option));
}

void passOn(BuildOptions& options, std::string word) {
  if (!isSafeForNvcc(replacedAll(word, ",", ""))) refuseOption(word);
  options.passed.push_back(std::move(word));
}

/// Without Visual C++'s options, and those that would take away what a run needs.
void addToolOptions(BuildOptions& options, const NvccOption& option) {
  std::string list = option.value;
  std::ranges::replace(list, ' ', ',');
  const bool isForHost = isListed(option.name, "Xcompiler compiler-options");
  std::vector<std::string> kept;
  for (std::string_view item : split(list, ',')) {
    if (isForHost && item == "/openmp") item = "-fopenmp";
    const bool isUnwanted = item.rfind('/') == 0 || item.starts_with("-Werror") || item.starts_with("-g") ||
                            isListed(item, "-s -static -m32 -flto");
    if (!item.empty() && !(isForHost && isUnwanted)) kept.emplace_back(item);
  }
  if (!kept.empty())
    passOn(options, fmt::format("{}{}={}", option.name[0] == 'X' ? "-" : "--", option.name, joined(kept, ",")));
}

void addDefinition(BuildOptions& options, const NvccOption& option) {
  const std::string macro = option.value.substr(0, option.value.find('='));
  std::erase_if(options.definitions, [&](const std::string& old) { return old.substr(0, old.find('=')) == macro; });
  if (contains(option.value, "\n")) refuseOption("-D" + option.value);
  if (isListed(option.name, "D define-macro"))
    options.definitions.push_back(option.value);
  else
    passOn(options, "-U" + macro);
}

/// False for an option that launchlab has no need to understand.
bool understand(BuildOptions& options, const NvccOption& option) {
  const auto& [name, value] = option;
  if (isListed(name, "D define-macro U undefine-macro")) {
    addDefinition(options, option);
  } else if (isListed(name, "L library-path")) {
    options.libraryFolders.push_back(value);
  } else if (isListed(name, "include pre-include")) {
    options.firstHeaders.push_back(value);
  } else if (isListed(name, optionsWithPaths)) {
    options.includeFolders.push_back(value);
  } else if (isListed(name, "l library")) {
    if (!isSafeForNvcc(replacedAll(value, ",", "")) || contains(value, "/")) refuseOption("-l" + value);
    for (const std::string_view library : split(value, ',')) options.libraries.emplace_back(library);
  } else if (isListed(name, "arch gpu-architecture")) {
    options.arch = value;
  } else if (isListed(name, "code gpu-code")) {
    options.code += value + ',';
  } else if (isListed(name, "gencode generate-code")) {
    options.gencodes.push_back(value);
  } else if (isListed(name, "rdc relocatable-device-code dc device-c")) {
    options.relocatable = value != "false";
  } else if (isListed(name, "G device-debug")) {
    options.debugsDevice = true;
  } else if (name == "x") {
    options.allAreCuda = value == "cu";
  } else if (isListed(name, optionsForTools)) {
    addToolOptions(options, option);
  } else {
    return isListed(name, droppedWithValues) || isListed(name, droppedAlone);
  }
  return true;
}

/// The architecture of the PTX that the options make this binary from.
std::optional<cuda::CodeTarget> sourceOfBinary(const BuildOptions& options, const cuda::CodeTarget& binary) {
  for (const std::string_view gencode : options.gencodes) {
    const size_t arch = gencode.find("arch=");
    if (arch != notFound && std::ranges::count(cuda::targetsOfOptions("", "", {std::string(gencode)}), binary) != 0)
      return cuda::parseCodeTarget(split(gencode.substr(arch + 5), ',')[0]);
  }
  return cuda::parseCodeTarget(options.arch);
}

}  // namespace

bool isSafeForNvcc(std::string_view word) {
  return std::ranges::all_of(word,
                             [](char letter) { return isNameLetter(letter) || contains("-+=./:", {&letter, 1}); });
}

BuildOptions parseBuildOptions(const std::vector<std::string>& items) {
  std::vector<std::string> words;
  for (const std::string& item : items) std::ranges::move(wordsOfItem(trimmed(item)), std::back_inserter(words));
  BuildOptions options;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const std::string program = std::filesystem::path(word).filename();
    if (!word.starts_with('-')) {
      if (namesAnInput(word))
        options.files.push_back(word);
      else if (word.starts_with('@'))
        refuseOption(word);
      else if (!isListed(program, "nvcc !nvcc nvcc.exe $"))
        throw InputError(fmt::format("'{}' is neither one of nvcc's options nor a source file.", word));
      continue;
    }
    NvccOption option = nameAndValue(word);
    if (isListed(option.name, refusedOptions)) refuseOption(word);
    const bool isApart = option.value.empty() && takesValue(option.name);
    const bool hasNext = at + 1 < words.size() && (isListed(option.name, optionsForTools) || words[at + 1][0] != '-');
    if (isApart && hasNext) option.value = words[++at];
    if (isApart && !hasNext && !isListed(option.name, "O Werror"))
      throw InputError(fmt::format("the compiler option '{}' needs a value.", word));
    if (understand(options, option) || (isApart && !hasNext)) continue;
    passOn(options, isApart ? fmt::format("{}={}", word, option.value) : word);
  }
  return options;
}

BuildTarget chooseTarget(const BuildOptions& options, const Nvcc& nvcc, int card, bool ownFeatures) {
  using cuda::CodeTarget;
  constexpr int firstWithOwnFeatures = 90;
  const cuda::CodeTargets named = cuda::targetsOfOptions(options.arch, options.code, options.gencodes);
  const std::optional<CodeTarget> taken = cuda::targetFor(named, card);
  CodeTarget binary{nvcc.nearestTo(card)};
  if (ownFeatures && named.empty() && binary.architecture == card && card >= firstWithOwnFeatures)
    binary.features = CodeTarget::Features::OfArchitecture;
  CodeTarget ptx = binary;
  BuildTarget target;
  if (!named.empty()) {
    ptx = taken.value_or(named.front());
    // For PTX that the card runs, the binary is what its driver would make.
    if (!taken || ptx.form == CodeTarget::Form::Binary || ptx.features != CodeTarget::Features::Common) binary = ptx;
    if (ptx.form == CodeTarget::Form::Binary) ptx = sourceOfBinary(options, ptx).value_or(ptx);
  }
  for (CodeTarget* each : {&ptx, &binary}) {
    const int known = nvcc.nearestTo(each->architecture);
    if (known == each->architecture) continue;
    target.note = fmt::format("{} cannot build for sm_{}, so it built for sm_{}.", nvcc.name(), each->number(), known);
    *each = {known};
  }
  // PTX would let a card run what was built for older ones alone.
  ptx.form = CodeTarget::Form::Ptx;
  const bool hasPtx = taken || named.empty() || !target.note.empty() || !ptx.runsOn(card);
  target.architecture = ptx.architecture;
  target.gencode = fmt::format("arch=compute_{},code=[sm_{}{}]", ptx.number(), binary.number(),
                               hasPtx ? ",compute_" + ptx.number() : "");
  return target;
}

}  // namespace launchlab::program
