#include "core/program/build/build_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <utility>

#include "core/base/text.h"
#include "core/cuda/compile/compiler_log.h"
#include "core/sim/decode/source_map.h"

namespace launchlab::program {
namespace {
using cuda::Diagnostic;

struct LogPlace {
  std::string file;
  int line = 0;
};

int leadingNumber(std::string_view text) {
  return parseNumber<int>(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0);
}

std::string_view textAfter(std::string_view text, std::string_view words) {
  const size_t at = text.find(words);
  return at == notFound ? std::string_view() : text.substr(at + words.size());
}

/// "FILE:12", or the "at line 12 of FILE" of a template's instantiation.
std::optional<LogPlace> userPlaceIn(std::string_view line, const std::vector<std::string>& userFiles) {
  std::optional<LogPlace> first;
  size_t firstAt = notFound;
  for (const std::string& file : userFiles) {
    if (line.ends_with(" of " + file) && contains(line, " at line "))
      return LogPlace{file, leadingNumber(textAfter(line.substr(line.rfind(" at line ")), " at line "))};
    const int number = leadingNumber(textAfter(line, file + ':'));
    if (const size_t at = line.find(file + ':'); number != 0 && at < firstAt) {
      first = LogPlace{file, number};
      firstAt = at;
    }
  }
  return first;
}

/// "file:12:3: error: text"
std::optional<Diagnostic> hostCompilerDiagnostic(std::string_view line) {
  for (const std::string_view severity : {": fatal error: ", ": error: ", ": warning: "}) {
    std::string_view place = line.substr(0, line.find(severity));
    if (place.size() == line.size() || place.empty() || !isDigit(place.back())) continue;
    Diagnostic diagnostic{.isError = severity != ": warning: ", .message = std::string(textAfter(line, severity))};
    for (int fields = 0; fields < 2; ++fields) {
      const auto number = parseNumber<int>(place.substr(place.rfind(':') + 1));
      if (!number) break;
      diagnostic.line = *number;
      place = place.substr(0, place.rfind(':'));
    }
    diagnostic.file = place;
    if (const std::string_view own = textAfter(diagnostic.message, "#error \""); own.ends_with('"'))
      diagnostic.message = std::string(own.substr(0, own.size() - 1));
    return diagnostic;
  }
  return std::nullopt;
}

std::optional<Diagnostic> linkerDiagnostic(std::string_view line, const std::vector<std::string>& userFiles) {
  for (const std::string_view words : {"undefined reference to ", "multiple definition of ", "cannot find -l"}) {
    const size_t at = line.find(words);
    if (at == notFound) continue;
    const LogPlace place = userPlaceIn(line.substr(0, at), userFiles).value_or(LogPlace{});
    std::string message = replacedAll(line.substr(at, line.find("'; ", at) - at), "`", "'");
    if (const auto first = userPlaceIn(line.substr(at), userFiles))
      message += fmt::format("', which {}:{} defines too", first->file, first->line);
    return Diagnostic{place.file, place.line, true, message};
  }
  return std::nullopt;
}

/// Of the last `.loc` before `end`, or with `forwards` the first after it, that is in one of the user's files.
std::optional<LogPlace> placeInPtx(std::string_view ptx, size_t end, bool forwards,
                                   const std::vector<std::string>& userFiles) {
  constexpr std::string_view loc = ".loc\t";
  const auto next = [&](size_t at) { return forwards ? ptx.find(loc, at + 1) : ptx.substr(0, at).rfind(loc); };
  for (size_t at = next(end); at != notFound; at = next(at)) {
    const std::string_view numbers = ptx.substr(at + loc.size());
    const std::string_view named = textAfter(ptx, fmt::format(".file\t{} \"", leadingNumber(numbers)));
    const std::string file = sim::unescapedFileName(named.substr(0, named.find('"')));
    if (std::ranges::count(userFiles, file) != 0) return LogPlace{file, leadingNumber(textAfter(numbers, " "))};
  }
  return std::nullopt;
}

/// ptxas names a line of PTX or a symbol, and nvlink a symbol.
std::optional<LogPlace> placeOfDeviceError(std::string_view line, const std::vector<std::string>& userFiles,
                                           const std::map<std::string, std::string>& ptxByName) {
  const std::vector<std::string_view> quoted = split(line, '\'');
  for (const auto& [name, ptx] : ptxByName) {
    if (const int number = leadingNumber(textAfter(line, name + ", line ")); number != 0) {
      size_t at = 0;
      for (int passed = 1; passed < number && at != notFound; ++passed) at = ptx.find('\n', at + 1);
      return placeInPtx(ptx, at, false, userFiles);
    }
    if (quoted.size() < 3 || contains(line, ", line ")) continue;
    if (const size_t entry = ptx.find(fmt::format(".entry {}(", quoted[1])); entry != notFound)
      return placeInPtx(ptx, entry, true, userFiles);
    if (const size_t use = ptx.rfind(quoted[1]); use != notFound) return placeInPtx(ptx, use, false, userFiles);
  }
  return std::nullopt;
}

std::string withReadableSymbols(std::string_view message) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(message.substr(0, message.find(" in 'source")), '\''))
    parts.push_back(part.starts_with("_Z") ? demangle(part) : std::string(part));
  return joined(parts, "'");
}

std::optional<Diagnostic> diagnosticOn(std::string_view line, const std::vector<std::string>& userFiles,
                                       const std::map<std::string, std::string>& ptxByName) {
  if (line.starts_with(' ') || line.starts_with("collect2") || contains(line, "aborted due to errors")) return {};
  if (auto diagnostic = hostCompilerDiagnostic(line)) return diagnostic;
  if (auto diagnostic = linkerDiagnostic(line, userFiles)) return diagnostic;
  std::vector<Diagnostic> parsed = cuda::parseDiagnostics(line);
  const bool isDeviceTool = line.starts_with("ptxas") || line.starts_with("nvlink");
  // A path or a quoted name may hold the word "error".
  if (parsed.empty() || (parsed[0].line == 0 && (line.starts_with('/') || line.starts_with("In ")))) return {};
  if (isDeviceTool) {
    const LogPlace place = placeOfDeviceError(line, userFiles, ptxByName).value_or(LogPlace{});
    return Diagnostic{place.file, place.line, parsed[0].isError, withReadableSymbols(parsed[0].message)};
  }
  return parsed[0];
}

struct Remedy {
  std::string_view words;
  std::string_view option;
};

constexpr auto remedies = std::to_array<Remedy>({
    {"undefined reference to 'cublasLt", "-lcublasLt"},
    {"undefined reference to 'cublas", "-lcublas"},
    {"undefined reference to 'cufft", "-lcufft"},
    {"undefined reference to 'curand", "-lcurand"},
    {"undefined reference to 'cusparse", "-lcusparse"},
    {"undefined reference to 'cusolver", "-lcusolver"},
    {"undefined reference to 'cudnn", "-lcudnn"},
    {"undefined reference to 'nvrtc", "-lnvrtc"},
    {"undefined reference to 'omp_", "-fopenmp"},
    {"undefined reference to 'pthread_", "-lpthread"},
    {"requires separate compilation mode", "-rdc=true"},
    {"requires at least C++", "-std=c++17"},
    {"extended-lambda", "--extended-lambda"},
    {"--expt-relaxed-constexpr", "--expt-relaxed-constexpr"},
    {"not supported on .target 'sm_", ownFeaturesOption},
});

}  // namespace

std::vector<Diagnostic> diagnosticsOfBuild(std::string_view log, const std::vector<std::string>& userFiles,
                                           const std::map<std::string, std::string>& ptxByName) {
  std::vector<Diagnostic> all;
  // For an error in a library's template, g++ gives the user's line before it, and nvcc after it.
  std::optional<LogPlace> requiredFrom;
  const auto moveTo = [&](const std::optional<LogPlace>& place) {
    if (!place || all.empty() || all.back().line == 0 || std::ranges::count(userFiles, all.back().file) != 0) return;
    all.back().message += fmt::format(" (in {}:{})", all.back().file, all.back().line);
    all.back().file = place->file;
    all.back().line = place->line;
  };
  for (const std::string_view line : split(log, '\n')) {
    if (std::optional<Diagnostic> diagnostic = diagnosticOn(line, userFiles, ptxByName)) {
      all.push_back(std::move(*diagnostic));
      moveTo(std::exchange(requiredFrom, std::nullopt));
    } else if (line.ends_with("required from here")) {
      requiredFrom = userPlaceIn(line, userFiles);
    } else if (line.starts_with(' ') && contains(line, " at line ")) {
      moveTo(userPlaceIn(line, userFiles));
    }
  }
  // The host's pass and the device's say the same.
  std::set<std::string> seen;
  std::erase_if(all, [&](const Diagnostic& each) {
    return !seen.insert(fmt::format("{}:{}:{}", each.file, each.line, each.message)).second;
  });
  return all;
}

std::string failureOfBuild(const std::vector<Diagnostic>& diagnostics, std::string_view log) {
  const auto first = std::ranges::find_if(diagnostics, &Diagnostic::isError);
  if (first == diagnostics.end()) {
    const std::string_view said = trimmed(log);
    return said.empty() ? "nvcc failed, and did not say why." : std::string(said.substr(0, said.find('\n')));
  }
  return first->line == 0 ? first->message : fmt::format("{}:{}: {}", first->file, first->line, first->message);
}

Findings hostUsesOfDeviceVariables(const std::vector<cuda::Diagnostic>& diagnostics) {
  Findings findings;
  for (const cuda::Diagnostic& diagnostic : diagnostics) {
    const bool writes = contains(diagnostic.message, "\" cannot be directly written in a host function");
    if (diagnostic.line == 0 ||
        (!writes && !contains(diagnostic.message, "\" cannot be directly read in a host function")))
      continue;
    const std::string name(split(diagnostic.message, '"').at(1));
    findings.push_back(
        {.kind = FindingKind::DevicePointer,
         .severity = Severity::Warning,
         .message =
             fmt::format("The host {} '{}', which is on the device. It reaches only a stand-in that no kernel sees.",
                         writes ? "writes" : "reads", name),
         .fixes = {{"Copy it", writes ? fmt::format("cudaMemcpyToSymbol({0}, &host, sizeof({0}));", name)
                                      : fmt::format("cudaMemcpyFromSymbol(&host, {0}, sizeof({0}));", name)}},
         .buffer = name,
         .file = diagnostic.file,
         .line = diagnostic.line});
  }
  return findings;
}

std::vector<std::string> optionsMissingFrom(const std::vector<Diagnostic>& diagnostics, size_t cudaSources) {
  constexpr std::string_view driverCall = "undefined reference to 'cu";
  std::set<std::string> options;
  for (const auto& [file, line, isError, message] : diagnostics) {
    // NVIDIA's functions have C names, so one with parameters is the user's own.
    if (!isError || (message.starts_with("undefined") && contains(message, "("))) continue;
    const auto* remedy =
        std::ranges::find_if(remedies, [&text = message](const Remedy& each) { return contains(text, each.words); });
    const std::string_view name = textAfter(message, driverCall);
    if (remedy != remedies.end())
      options.emplace(remedy->option);
    else if (!name.empty() && name[0] >= 'A' && name[0] <= 'Z')
      options.emplace("-lcuda");
    else if (contains(message, "Unresolved extern") && (cudaSources > 1 || contains(message, "'cuda")))
      options.emplace("-rdc=true");
  }
  return {options.begin(), options.end()};
}

std::vector<std::string> prerequisitesIn(std::string_view rules) {
  std::set<std::string> files;
  std::string word;
  for (size_t at = 0; at <= rules.size(); ++at) {
    const std::string_view pair = rules.substr(at, 2);
    if (isOneOf(pair, {"\\ ", "\\#", "$$"})) {
      word += rules[++at];
    } else if (pair.empty() || pair == "\\\n" || pair[0] == ' ' || pair[0] == '\n') {
      if (!word.empty() && !word.ends_with(':')) files.insert(word);
      word.clear();
    } else {
      word += pair[0];
    }
  }
  return {files.begin(), files.end()};
}

}  // namespace launchlab::program
