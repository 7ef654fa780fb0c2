#include "core/experiment/fragment/error_causes.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/experiment/fragment/pasted_text.h"
#include "core/experiment/toml_field.h"

namespace launchlab::experiment {
namespace {

std::string textOf(const TomlField& table, const std::string& key) {
  const auto field = table.find(key);
  return field ? field->text() : "";
}

std::vector<std::string> textsOf(const TomlField& table, const std::string& key) {
  std::vector<std::string> texts;
  for (const TomlField& item : table.itemsOf(key)) texts.push_back(item.text());
  return texts;
}

Cause readCause(const TomlField& entry) {
  entry.allowOnly({"title", "tell", "fix", "sample", "finding", "run", "clues"});
  const auto run = entry.find("run");
  return {.title = entry.require("title").text(),
          .howToTell = entry.require("tell").text(),
          .fix = entry.require("fix").text(),
          .sample = textOf(entry, "sample"),
          .finding = textOf(entry, "finding"),
          .needsRun = run && run->flag(),
          .clues = textsOf(entry, "clues")};
}

std::vector<KnownError> readTable() {
  const std::filesystem::path file = resourceDirectory() / "samples" / "errors.toml";
  const toml::table root = parseToml(readFile(file), file);
  const TomlField table(root, file);
  std::vector<KnownError> errors;
  for (const TomlField& entry : table.require("error").items()) {
    entry.allowOnly({"name", "wordings", "unless", "codes", "note", "causes"});
    KnownError error{.name = textOf(entry, "name"),
                     .wordings = textsOf(entry, "wordings"),
                     .unless = textsOf(entry, "unless"),
                     .note = textOf(entry, "note")};
    for (const TomlField& code : entry.itemsOf("codes"))
      error.codes.push_back(static_cast<int>(std::get<int64_t>(code.number())));
    for (const std::string& reference : textsOf(entry, "causes")) {
      const std::vector<std::string_view> parts = split(reference, '@');
      Cause& cause = error.causes.emplace_back(readCause(table.require("cause").require(std::string(parts[0]))));
      if (parts.size() > 1) cause.runtime = parseNumber<int>(parts[1]).value_or(0);
    }
    errors.push_back(std::move(error));
  }
  return errors;
}

/// Where `words` first stand in the text, other than within longer words.
size_t findWords(std::string_view text, std::string_view words) {
  for (size_t at = text.find(words); at != notFound; at = text.find(words, at + 1)) {
    const size_t end = at + words.size();
    if ((at == 0 || !isNameLetter(text[at - 1])) && (end == text.size() || !isNameLetter(text[end]))) return at;
  }
  return notFound;
}

/// Every cudaErrorX and CUDA_ERROR_X by the runtime's name, and where it first is.
std::map<std::string, size_t> errorNamesIn(std::string_view text) {
  std::map<std::string, size_t> names;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t end = std::find_if_not(text.begin() + at, text.end(), isNameLetter) - text.begin();
    const std::string_view word = text.substr(at, end - at);
    const std::string lower = lowerCase(word);
    // Programs name their own checking macros alike.
    if (word.size() < 80 && !contains(lower, "check")) {
      if (word.starts_with("CUDA_ERROR_") && word.size() > 11) names.emplace(cuda::runtimeErrorFor(word), at);
      if (word.starts_with("cudaError") && word.size() > 11) names.emplace(word, at);
    }
    at = end;
  }
  return names;
}

/// The numbers in "CUDA error 9", "error code: 700", "cuda runtime error (77)" and "code=700", and where they are.
std::map<int, size_t> errorCodesIn(std::string_view lower) {
  std::map<int, size_t> codes;
  if (const auto alone = parseNumber<int>(trimmed(lower))) codes.emplace(*alone, 0);
  const bool isShort = lower.size() < 30;
  for (const std::string_view lead :
       {"error", "cudaerror", "cudaerror_t", "curesult", "code", "failure", "returned", "status", "cudaapierror"}) {
    for (size_t at = lower.find(lead); at != notFound; at = lower.find(lead, at + 1)) {
      const size_t first = lower.find_first_not_of(" :=#([", at + lead.size());
      if (first == notFound || !isDigit(lower[first])) continue;
      const size_t end = std::find_if_not(lower.begin() + first, lower.end(), isNameLetter) - lower.begin();
      const std::string_view context = lower.substr(at - std::min<size_t>(at, 80), std::min<size_t>(at, 80) + 8);
      // make ends with "Error 1", and a shell with "exit status 1".
      const bool isCuda = (isShort || contains(context, "cuda") || contains(context, "curesult")) &&
                          !contains(context, "***") && !contains(context, "exit");
      if (const auto code = parseNumber<int>(lower.substr(first, end - first)); code && isCuda)
        codes.emplace(*code, at);
    }
  }
  return codes;
}

size_t findWording(std::string_view lower, const KnownError& error) {
  size_t first = notFound;
  for (const std::string& wording : error.wordings) first = std::min(first, findWords(lower, lowerCase(wording)));
  const auto isThere = [&](const std::string& words) { return contains(lower, words); };
  return std::ranges::any_of(error.unless, isThere) ? notFound : first;
}

void narrowCauses(KnownError& error, std::string_view lower, int runtime) {
  const auto isOthers = [&](const Cause& cause) {
    return runtime != 0 && cause.runtime != 0 && cause.runtime != runtime;
  };
  // An error that this runtime never gives shows that the program had another.
  if (!std::ranges::all_of(error.causes, isOthers)) std::erase_if(error.causes, isOthers);
  for (Cause& cause : error.causes)
    for (const std::string& clue : cause.clues)
      if (cause.evidence.empty() && contains(lower, lowerCase(clue)))
        cause.evidence = fmt::format("The text mentions \"{}\".", clue);
  std::ranges::stable_partition(error.causes, [](const Cause& cause) { return !cause.evidence.empty(); });
}

KnownError unlistedError(const std::string& name) {
  return {.name = name, .note = "launchlab has no list of causes for this error."};
}

}  // namespace

std::string Cause::command() const {
  if (sample.empty()) return {};
  return fmt::format("launchlab {} {}{}", needsRun ? "run" : "check", sample,
                     runtime != 0 ? fmt::format(" --cuda {}", runtime) : "");
}

std::string Cause::runtimeNote() const {
  if (runtime == 0) return {};
  return runtime == 12 ? "CUDA 12 and older" : "CUDA 13 only";
}

std::string KnownError::heading() const {
  if (wordings.empty()) return name;
  return name.empty() ? wordings[0] : name + ": " + wordings[0];
}

const std::vector<KnownError>& knownErrors() {
  static const std::vector<KnownError> errors = readTable();
  return errors;
}

std::vector<KnownError> errorsIn(std::string_view text, int runtime) {
  const std::string line = onOneLine(text);
  const std::string lower = lowerCase(line);
  std::map<std::string, size_t> names = errorNamesIn(line);
  std::multimap<size_t, KnownError> found;
  for (const KnownError& error : knownErrors()) {
    const size_t named = error.name.empty() ? notFound : findWords(lower, lowerCase(error.name));
    size_t at = std::min(findWording(lower, error), named);
    if (const auto name = names.extract(error.name)) at = std::min(at, name.mapped());
    if (at != notFound) found.emplace(at, error);
  }
  if (found.empty())
    for (const auto& [name, at] : names) found.emplace(at, unlistedError(name));
  // Numbers have changed between releases, so they count only when nothing else is said.
  for (const auto& [code, at] : found.empty() ? errorCodesIn(lower) : std::map<int, size_t>{}) {
    const auto known = std::ranges::find_if(knownErrors(), [wanted = code](const KnownError& error) {
      return std::count(error.codes.begin(), error.codes.end(), wanted) != 0;
    });
    if (code == 0) continue;
    KnownError& error =
        found.emplace(at, known != knownErrors().end() ? *known : unlistedError(fmt::format("CUDA error {}", code)))
            ->second;
    if (!error.codes.empty() && error.codes[0] != code)
      error.note = trimmed(fmt::format("It was number {} before CUDA 10.1. {}", code, error.note));
  }
  std::vector<KnownError> errors;
  for (auto& [at, error] : found) {
    narrowCauses(error, lower, runtime);
    errors.push_back(std::move(error));
  }
  return errors;
}

}  // namespace launchlab::experiment
