#include "core/program/build/entry_point.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/program/build/staged_sources.h"

namespace launchlab::program {
namespace {
using cuda::source::Word;
using cuda::source::Words;

/// For the name at `at`, which a '(' follows.
bool hasBody(const Words& words, size_t at) {
  int depth = 0;
  for (++at; at < words.size(); ++at) {
    depth += static_cast<int>(words[at] == "(") - static_cast<int>(words[at] == ")");
    if (depth > 0) continue;
    if (words[at] == "{") return true;
    if (isOneOf(words[at].text, {";", "=", ",", "}"})) return false;
  }
  return false;
}

}  // namespace

bool definesGlobalFunction(const cuda::source::Unit& unit, std::string_view name) {
  const Words& words = unit.words;
  int depth = 0;
  bool isForDevice = false;
  for (size_t at = 0; at + 1 < words.size(); ++at) {
    const Word& word = words[at];
    const bool opensLinkage = at > 1 && words[at - 2] == "extern";
    if (word == "{" && !opensLinkage) ++depth;
    if (word == "}") depth = std::max(depth - 1, 0);
    isForDevice = isOneOf(word.text, {"__global__", "__device__"}) || (isForDevice && word != ";" && word != "}");
    const bool isQualified = at > 0 && words[at - 1] == "::";
    if (word == name && depth == 0 && !isForDevice && !isQualified && words[at + 1] == "(" && hasBody(words, at))
      return true;
  }
  return false;
}

std::string mainForWmain() {
  return R"(
#line 1 "launchlab's main"
#include <stdlib.h>
#include <string.h>
static inline int launchlab_call(int (*entry)(), int, wchar_t**) { return entry(); }
template <class Words>
static int launchlab_call(int (*entry)(int, Words), int count, wchar_t** words) { return entry(count, (Words)words); }
int main(int count, char** words) {
  wchar_t** wide = (wchar_t**)calloc(count + 1, sizeof *wide);
  for (int i = 0; i < count; ++i) {
    wide[i] = (wchar_t*)calloc(strlen(words[i]) + 1, sizeof **wide);
    mbstowcs(wide[i], words[i], strlen(words[i]));
  }
  return launchlab_call(wmain, count, wide);
}
)";
}

bool isWholeProgram(const ProgramSources& sources) {
  if (sources.files.empty() || isListed(lowerCase(sources.files[0].extension().string()), ".toml .ptx .json"))
    return false;
  BuildOptions options;
  try {
    options = parseBuildOptions(sources.options);
  } catch (const InputError&) {
    options = {};  // building refuses the option, and says why
  }
  try {
    const StagedSources staged(sources, options, true, [](const std::filesystem::path&) { return false; });
    return std::ranges::any_of(staged.preprocessed({}), [](const StagedSources::Source& source) {
      return definesGlobalFunction(source.unit, "main") || definesGlobalFunction(source.unit, "wmain");
    });
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace launchlab::program
