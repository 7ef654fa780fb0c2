#include "core/cuda/source/options.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab::cuda {
namespace {

// Names are listed without their dashes.
constexpr std::string_view takeValues =
    "D define-macro U undefine-macro I include-path isystem include pre-include arch gpu-architecture code gpu-code "
    "gencode generate-code std maxrregcount Xptxas ptxas-options Xcompiler compiler-options Xlinker linker-options "
    "Xcudafe ccbin compiler-bindir o output-file l library L library-path x m machine O optimize rdc "
    "relocatable-device-code ftz prec-div prec-sqrt fmad diag-suppress diag-warn diag-error Werror cudart t threads "
    "default-stream Ofc Ofast-compile";
constexpr std::string_view forBoth =
    "use_fast_math ftz prec-div prec-sqrt fmad maxrregcount G device-debug dopt extra-device-vectorization restrict "
    "Ofc Ofast-compile w disable-warnings jump-table-density";
constexpr std::string_view forNvrtcAlone =
    "default-device device-as-default-execution-space minimal builtin-move-forward builtin-initializer-list "
    "diag-suppress diag-warn diag-error err-no display-error-number no-err-no no-display-error-number brief-diag "
    "brief-diagnostics device-float128 opt-info optimization-info modify-stack-limit no-source-include "
    "frandom-seed split-compile ewp extensible-whole-program Wreorder warning-as-error";
constexpr std::string_view withoutEffect =
    "O optimize g debug pg lineinfo generate-line-info device-int128 rdc "
    "relocatable-device-code dc device-c dw device-w dlto dlink-time-opt expt-relaxed-constexpr extended-lambda "
    "expt-extended-lambda Xcompiler compiler-options Xlinker linker-options Xcudafe ccbin compiler-bindir o "
    "output-file l library L library-path x m m64 machine c compile ptx cubin shared cudart t threads default-stream "
    "Werror Wall "
    "Wextra Wno-deprecated-gpu-targets Wno-deprecated-declarations allow-unsupported-compiler res-usage resource-usage "
    "v verbose keep save-temps src-in-ptx source-in-ptx forward-unknown-to-host-compiler fopenmp fPIC pthread "
    "use-local-env no-cache run nvcc";
constexpr std::string_view ptxasOptions =
    "v verbose O0 O1 O2 O3 opt-level dlcm def-load-cache dscm def-store-cache flcm force-load-cache fscm "
    "force-store-cache maxrregcount maxntid minnctapersm fmad warn-spills warn-on-spills warn-lmem-usage "
    "warn-on-local-memory-usage warn-double-usage warn-on-double-precision-use Werror warning-as-error w "
    "disable-warnings allow-expensive-optimizations regUsageLevel register-usage-level";

bool isPlain(std::string_view value) {
  return std::ranges::all_of(value, [](char letter) { return isLetterOrDigit(letter) || letter == '+'; });
}

struct Option {
  std::string name;
  std::string value;
};

Option parse(std::string_view text) {
  const std::string_view rest = text.substr(std::min(text.find_first_not_of('-'), text.size()));
  const size_t end = std::min(rest.find_first_of("= "), rest.size());
  const std::string_view name = rest.substr(0, end);
  const bool runsOn = text.size() == rest.size() + 1 && name.size() > 1 && contains("DUIlLO", name.substr(0, 1)) &&
                      name != "lineinfo" && name != "Ofc";
  if (runsOn) return {std::string(1, rest[0]), std::string(rest.substr(1))};
  return {std::string(name), std::string(trimmed(rest.substr(std::min(end + 1, rest.size()))))};
}

std::string unquoted(const std::string& value) {
  const bool quoted = value.size() >= 2 && value.front() == value.back() && contains("\"'", value.substr(0, 1));
  return quoted ? value.substr(1, value.size() - 2) : value;
}

/// At each " -name" that is not in quotes.
void splitInto(std::vector<std::string>& pieces, std::string_view text) {
  bool inQuotes = false;
  size_t begin = 0;
  for (size_t at = 0; at + 2 < text.size(); ++at) {
    if (text[at] == '"' || text[at] == '\'') inQuotes = !inQuotes;
    if (inQuotes || text[at] != ' ' || text[at + 1] != '-' || (text[at + 2] != '-' && text[at + 2] < 'A')) continue;
    pieces.emplace_back(trimmed(text.substr(begin, at - begin)));
    begin = at;
  }
  if (!text.empty()) pieces.emplace_back(trimmed(text.substr(begin)));
}

[[noreturn]] void refuse(std::string_view option) {
  throw InputError(fmt::format(
      "the compiler option '{}' is not allowed. launchlab passes on only those that it knows to change device code, "
      "and none that reads or writes a file or runs a command.",
      option));
}

void addPtxasOptions(CompilerOptions& result, const std::string& option, std::string list) {
  std::ranges::replace(list, ',', ' ');
  for (const std::string_view item : split(list, ' ')) {
    const std::string_view rest = item.substr(std::min(item.find_first_not_of('-'), item.size()));
    const std::vector<std::string_view> parts = split(rest, '=');
    const bool isValue = rest == item && (parseNumber<int>(item) || isListed(item, "ca cg cs cv true false"));
    if (item.empty() || rest == "v") continue;
    if (!isValue &&
        (!isListed(parts[0], ptxasOptions) || parts.size() > 2 || (parts.size() == 2 && !isPlain(parts[1]))))
      refuse(option);
    result.forNvrtc.push_back(fmt::format("--ptxas-options={}", item));
  }
}

void addMacro(CompilerOptions& result, const Option& option) {
  const size_t equals = option.value.find('=');
  const std::string name = option.value.substr(0, equals);
  std::erase_if(result.macros.definitions, [&](const std::string& old) { return old.starts_with(name + ' '); });
  const bool defines = option.name == "D" || option.name == "define-macro";
  result.forNvrtc.push_back((defines ? "-D" : "-U") + option.value);
  if (defines)
    result.macros.definitions.push_back(name + ' ' +
                                        (equals == std::string::npos ? "1" : option.value.substr(equals + 1)));
  if (option.name == "D") result.macros.winners.insert(name);
}

}  // namespace

std::vector<std::string> separateOptions(const std::vector<std::string>& pasted) {
  std::vector<std::string> pieces;
  for (const std::string& item : pasted) splitInto(pieces, trimmed(item));
  std::vector<std::string> options;
  for (size_t i = 0; i < pieces.size(); ++i) {
    auto [name, value] = parse(pieces[i]);
    if (!pieces[i].starts_with('-') || !isListed(name, takeValues)) {
      options.push_back(pieces[i]);
      continue;
    }
    if (value.empty() && i + 1 < pieces.size()) value = pieces[++i];
    if (name == "D") name = "define-macro";
    if (name == "I" || name == "isystem") name = "include-path";
    const bool mayHaveSpaces = isListed(name, "define-macro include-path include pre-include Xptxas ptxas-options") ||
                               isListed(name, "code gpu-code gencode generate-code");
    options.push_back(fmt::format("--{}={}", name, mayHaveSpaces ? unquoted(value) : value.substr(0, value.find(' '))));
  }
  return options;
}

std::vector<std::string> includeFoldersIn(const std::vector<std::string>& pasted) {
  std::vector<std::string> folders;
  for (const std::string& text : separateOptions(pasted))
    if (const Option option = parse(text); option.name == "include-path") folders.push_back(option.value);
  return folders;
}

std::string firstHeaderIn(const std::string& option) {
  const auto [name, value] = parse(option);
  return isListed(name, "include pre-include") ? value : "";
}

CompilerOptions translateOptions(const std::vector<std::string>& options) {
  CompilerOptions result;
  std::string arch;
  std::string code;
  std::vector<std::string> gencodes;
  for (const std::string& text : options) {
    const Option option = parse(text);
    const auto& [name, value] = option;
    if (isListed(name, withoutEffect) || (!text.starts_with('-') && !text.starts_with('@') && text.ends_with(".cu")))
      continue;
    if (!text.starts_with('-')) refuse(text);
    if (isListed(name, "D define-macro U undefine-macro")) {
      addMacro(result, option);
    } else if (isListed(name, "I include-path")) {
      result.includeFolders.push_back(value);
    } else if (isListed(name, "include pre-include")) {
      result.macros.firstHeaders.push_back(value);
      result.forNvrtc.push_back("--pre-include=" + value);
    } else if (isListed(name, "arch gpu-architecture")) {
      arch = unquoted(value);
    } else if (isListed(name, "code gpu-code")) {
      code += value + ',';
    } else if (isListed(name, "gencode generate-code")) {
      gencodes.push_back(value);
    } else if (name == "std" && isPlain(value)) {
      result.standard = value;
    } else if (isListed(name, "Xptxas ptxas-options")) {
      addPtxasOptions(result, text, value);
    } else if (isListed(name, forBoth) || isListed(name, forNvrtcAlone)) {
      // Both compilers take the long form with two dashes, and a short form with one.
      const bool isShort = isListed(name, "G w Ofc default-device err-no no-err-no brief-diag opt-info ewp");
      const bool hasValue = !value.empty() && (contains(text, "=") || isListed(name, takeValues));
      const std::string spelt = (isShort ? "-" : "--") + name + (hasValue ? '=' + value : "");
      if (hasValue && !std::ranges::all_of(split(value, ','), isPlain)) refuse(text);
      result.forNvrtc.push_back(spelt);
      if (isListed(name, forBoth)) result.forNvcc.push_back(spelt);
      result.allOnDevice = result.allOnDevice || isListed(name, "default-device device-as-default-execution-space");
    } else {
      refuse(text);
    }
  }
  result.targets = targetsOfOptions(arch, code, gencodes);
  return result;
}

}  // namespace launchlab::cuda
