#include "core/fragment/explain.h"

#include <fmt/format.h>

#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/draft/fragment.h"
#include "core/fragment/pasted_text.h"
#include "core/launch/cuda_error.h"
#include "core/source/lexer.h"

namespace launchlab {
namespace {

constexpr size_t longestText = 1 << 20;

bool isBuiltInType(std::string_view name) {
  static const std::set<std::string_view> types{"bool", "char",  "short",  "int", "long",     "longlong", "size",
                                                "half", "float", "double", "dim", "unsigned", "signed",   "nv_bfloat"};
  if (name.ends_with("_t")) name.remove_suffix(2);
  name = name.substr(0, name.find_last_not_of("0123456789") + 1);
  if (name.starts_with("__")) name.remove_prefix(2);
  return types.contains(name) || (name.starts_with('u') && types.contains(name.substr(1)));
}

/// Turns the size of a type that the code does not define into a name, sizeof_T, to be asked for.
std::string withUnknownSizesNamed(const std::string& code) {
  const source::Tokens tokens = source::tokenize(code);
  std::set<std::string_view> defined;
  bool inTypedef = false;
  std::string named;
  size_t copied = 0;
  for (size_t i = 0; i + 3 < tokens.size(); ++i) {
    const source::Token& token = tokens[i];
    if (token.kind == source::Token::Kind::Directive)
      if (const source::Tokens words = source::tokensOfDirective(token); words.size() > 1)
        defined.insert(words[1].text);
    inTypedef = token == "typedef" || (inTypedef && token != ";");
    if (inTypedef || token == "struct" || token == "union" || token == "using" || token == "}")
      defined.insert(tokens[i + 1].text);
    const source::Token& type = tokens[i + 2];
    if (token != "sizeof" || tokens[i + 1] != "(" || tokens[i + 3] != ")" || type.kind != source::Token::Kind::Name ||
        isBuiltInType(type.text) || defined.contains(type.text))
      continue;
    named.append(code, copied, token.text.data() - code.data() - copied).append("sizeof_").append(type.text);
    copied = tokens[i + 3].text.data() - code.data() + 1;
  }
  return named.append(code, copied);
}

/// Declares what was declared out of sight: `n` in "n = 1000;", and `block` in "block.x", whose axes are then asked
/// for.
std::string withDeclarations(const std::string& code, const GivenValues& given) {
  const source::Tokens tokens = source::tokenize(code);
  std::set<std::string_view> seen;
  std::set<std::string_view> declared;
  std::set<std::string_view> sizes;
  std::string body;
  size_t copied = 0;
  for (size_t i = 0; i + 2 < tokens.size(); ++i) {
    const std::string_view name = tokens[i].text;
    if (tokens[i].kind != source::Token::Kind::Name) continue;
    const std::string_view before = i == 0 || tokens[i - 1].text.starts_with('#') ? ";" : tokens[i - 1].text;
    if (before == "." || before == "->") continue;
    if (seen.insert(name).second && contains(";{}", before) && tokens[i + 1] == "=") {
      const size_t at = name.data() - code.data();
      body.append(code, copied, at - copied) += "auto ";
      copied = at;
    }
    if (tokens[i + 1] == "." && tokens[i + 2].text.size() == 1 && contains("xyz", tokens[i + 2].text))
      sizes.insert(name);
    else if (isNameLetter(before.back()) || before == "&" || contains("({=", tokens[i + 1].text))
      declared.insert(name);
  }
  std::string declarations;
  for (const auto& [name, value] : given)
    if (value.size() > 1 || sizes.contains(name))
      declarations += fmt::format("dim3 {}({});\n", name, fmt::join(value, ", "));
  for (const std::string_view name : sizes)
    if (!declared.contains(name) && !given.contains(std::string(name)) && name != "threadIdx" && name != "blockIdx")
      declarations += fmt::format("dim3 {0}({0}_x, {0}_y, {0}_z);\n", name);
  return declarations + body.append(code, copied);
}

std::vector<FragmentLaunch> launchesIn(const std::string& code, const GivenValues& given) {
  if (!contains(code, "<<<")) return {};
  std::map<std::string, int64_t> numbers;
  for (const auto& [name, value] : given)
    if (value.size() == 1) numbers[name] = value[0];
  return launchesInFragment(withDeclarations(withUnknownSizesNamed(code), given), numbers);
}

PastedLaunch readLaunch(const FragmentLaunch& found) {
  PastedLaunch launch{.kernel = found.kernel.substr(0, found.kernel.find('<')), .unknownNames = found.unknownNames};
  std::optional<std::string> unknown;
  const auto take = [&](const FragmentValue& value) {
    if (!value.value && !unknown) unknown = value.written;
    return value.value.value_or(0);
  };
  const LaunchConfig config{.grid = {take(found.grid[0]), take(found.grid[1]), take(found.grid[2])},
                            .block = {take(found.block[0]), take(found.block[1]), take(found.block[2])},
                            .shared = take(found.shared),
                            .optIn = found.optIn};
  if (!unknown) {
    launch.config = config;
    launch.unknownNames.clear();
  } else if (launch.unknownNames.empty()) {
    launch.problem = fmt::format("'{}' cannot be worked out. Write a number in its place.", unknown->substr(0, 200));
  } else {
    launch.problem = fmt::format("The text gives no value for {}.", joined(launch.unknownNames, ", "));
  }
  return launch;
}

Result judge(const PastedLaunch& launch, const Device& device, int runtime) {
  Result verdict = predictedResult(checkLaunch({*launch.config, {}, &device}, runtime), device);
  for (CheckedLaunch& checked : verdict.launches) checked.kernel = launch.kernel;
  for (Finding& finding : verdict.findings)
    for (Fix& fix : finding.fixes)
      for (const std::string_view use : {"kernel<<<", "kernel, cudaFunc"})
        if (const size_t at = fix.code.find(use); at != std::string::npos) fix.code.replace(at, 6, launch.kernel);
  return verdict;
}

/// A cause that a pasted launch really has comes before the merely possible ones.
void putEvidentCausesFirst(KnownError& error, const std::vector<PastedLaunch>& launches) {
  std::stable_partition(error.causes.begin(), error.causes.end(), [&](Cause& cause) {
    for (const PastedLaunch& launch : launches) {
      if (!hasKind(launch.verdict.findings, cause.finding)) continue;
      cause.evidence = fmt::format("The pasted launch of {} has this mistake.", launch.kernel);
      return true;
    }
    return false;
  });
}

}  // namespace

Edits PastedLaunch::editsFor(int launch) const {
  const auto axes = [](const Dim3& size) {
    return tomlAxes({tomlCount(size[0]), tomlCount(size[1]), tomlCount(size[2])});
  };
  return {launchEdit(launch, "grid", axes(config->grid)), launchEdit(launch, "block", axes(config->block)),
          launchEdit(launch, "shared", tomlCount(config->shared)),
          launchEdit(launch, "opt_in", config->optIn ? "true" : "false")};
}

Explanation explain(std::string_view pasted, const ExplainOptions& options) {
  if (pasted.size() > longestText)
    throw InputError(fmt::format("The text is over {}. Paste only the part that matters.", formatBytes(longestText)));
  const std::string text = tidied(pasted);
  Explanation found{.query = readDeviceQuery(text), .device = options.device};
  if (!options.deviceIsChosen && !found.query.cards.empty()) found.device = found.query.cards[0].device();

  int runtime = options.runtimeIsChosen ? options.runtime : 0;
  if (runtime == 0 && found.query.runtime != 0) runtime = std::clamp(found.query.runtime, 12, 13);
  found.errors = errorsIn(text, runtime);
  for (const KnownError& error : found.errors)
    if (!options.runtimeIsChosen && error.name == cuda_error::invalidConfiguration) runtime = 12;
  found.runtime = runtime != 0 ? runtime : options.runtime;

  const std::string code = codeIn(text);
  const std::string python = contains(text, "<<<") ? "" : pythonLaunchesAsCpp(text, options.given);
  if (python.empty() && holdsWholeKernel(code)) found.source = code;
  for (const FragmentLaunch& one : launchesIn(python.empty() ? code : python, options.given)) {
    PastedLaunch launch = readLaunch(one);
    const auto isSame = [&](const PastedLaunch& other) {
      return other.kernel == launch.kernel && other.config == launch.config && other.problem == launch.problem;
    };
    if (std::any_of(found.launches.begin(), found.launches.end(), isSame)) continue;
    if (launch.config) launch.verdict = judge(launch, found.device, found.runtime);
    found.launches.push_back(std::move(launch));
  }
  for (KnownError& error : found.errors) putEvidentCausesFirst(error, found.launches);
  return found;
}

std::vector<int64_t> parseGivenValue(const std::string& name, std::string_view text) {
  const auto fail = [&](std::string_view why) { return InputError(fmt::format("{}: '{}' {}", name, text, why)); };
  std::vector<int64_t> numbers;
  const std::vector<std::string_view> parts = split(text, ',');
  for (const std::string_view part : parts) {
    if (parts.size() > 1 && part.size() > 1 && part[0] == '0')
      throw fail("has a comma, which separates the axes of a dim3. Write a number without one.");
    std::optional<int64_t> number = parseNumber<int64_t>(trimmed(part));
    if (!number && !trimmed(part).empty() && part.size() < 100) {
      const auto launches = launchesInFragment(fmt::format("k<<<1, 1, ({})>>>();", part), {});
      if (launches.size() == 1 && launches[0].shared.value) number = static_cast<int64_t>(*launches[0].shared.value);
    }
    if (!number || parts.size() > 3) throw fail("is not a whole number, or up to three with commas between them.");
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace launchlab
