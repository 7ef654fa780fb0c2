#include "core/cuda/compile/stand_ins.h"

#include <algorithm>

#include "core/base/text.h"

namespace launchlab::cuda {
namespace {

constexpr std::string_view allStandIns =
#include "stand_ins.cu.inc"
    ;

struct Entry {
  std::vector<std::string_view> names;
  std::string text;
};

std::vector<Entry> readEntries() {
  std::vector<Entry> entries{{}};
  bool each = false;
  for (const std::string_view line : split(allStandIns, '\n')) {
    if (line.starts_with("//# ")) {
      each = line == "//# each";
      if (!entries.back().text.empty()) entries.emplace_back();
      if (!each) std::ranges::copy(split(line.substr(4), ' '), std::back_inserter(entries.back().names));
    } else if (line.empty() || line.starts_with("//")) {
      continue;
    } else if (each) {
      const std::string name(source::tokenize(line.substr(line.find(' ')))[0].text);
      entries.push_back({{line.substr(line.find(' ') + 1, name.size())},
                         "#ifndef " + name + '\n' + std::string(line) + "\n#endif\n"});
    } else {
      entries.back().text.append(line) += '\n';
    }
  }
  return entries;
}

/// Each name in every form that an entry could list it.
std::set<std::string, std::less<>> mentionsIn(const source::DeviceCode& code, const source::Words& words) {
  std::set<std::string, std::less<>> mentions{"*"};
  std::set<std::string> opened;
  const auto text = [&](size_t at) { return at < words.size() ? words[at].text : ""; };
  for (size_t at = 0; at < words.size(); ++at) {
    if (!words[at].isName()) continue;
    const std::string name(text(at));
    const std::string_view next = text(at + 1);
    if (text(at - 2) == "using" && text(at - 1) == "namespace") opened.insert(name + "::");
    const bool qualified = text(at - 1) == "::" && at >= 2 && words[at - 2].isName();
    if (next == "(" || qualified) mentions.insert(name + "()");
    if (qualified) mentions.insert(std::string(text(at - 2)) + "::" + name);
    if (code.declares(name)) continue;
    mentions.insert(name);
    const bool declaresNext = !next.empty() && words[at + 1].isName();
    if (declaresNext || (next == "*" && text(at - 1) != "=") || text(at - 1) == "<") mentions.insert(name + ':');
    if (!qualified && (declaresNext || next == "(" || next == "<"))
      for (const std::string& scope : opened) mentions.insert(scope + name);
  }
  return mentions;
}

std::string withName(std::string_view text, std::string_view name) {
  name = name.substr(name.rfind(':') + 1);
  return replacedAll(text, "$", name.substr(0, name.find('(')));
}

bool startsWithAny(std::string_view name, std::string_view prefixes) {
  return std::ranges::any_of(split(prefixes, ' '), [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace

std::string standInsFor(const source::DeviceCode& code, const std::vector<std::string>& named,
                        const std::vector<std::string>& skippedHeaders) {
  static const std::vector<Entry> entries = readEntries();
  source::Words words = code.keptWords();
  for (const std::string& word : named)
    for (const source::Token& token : source::tokenize(word)) words.push_back({token.text, token.kind});
  std::set<std::string, std::less<>> mentions = mentionsIn(code, words);
  for (const std::string& header : skippedHeaders)
    mentions.insert('<' + header.substr(header.find_last_of("/\\") + 1) + '>');

  std::string text;
  for (const Entry& entry : entries) {
    for (const std::string_view name : entry.names) {
      if (!mentions.contains(name)) continue;
      text += withName(entry.text, name);
      if (!contains(entry.text, "$")) break;
    }
  }
  return text;
}

bool isHostHeader(std::string_view name) {
  const std::string lower = lowerCase(name);
  const bool isStandardCpp = lower.find_first_of("./") == std::string::npos;
  return isStandardCpp ||
         startsWithAny(lower,
                       "assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h limits.h locale.h math.h "
                       "memory.h malloc.h signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h "
                       "strings.h time.h wchar.h unistd.h fcntl.h getopt.h dirent.h pthread.h omp.h mpi.h sys/ bits/ "
                       "windows.h conio.h tchar.h io.h direct.h process.h intrin.h immintrin.h "
                       "cuda.h cuda_profiler_api.h cuda_gl_interop.h cuda_occupancy.h device_functions.h "
                       "math_functions.h cublas cufft curand.h cusparse cusolver cudnn nccl.h nvrtc.h nvml.h "
                       "nvtoolsext nvtx3/ thrust/ cub/cub.cuh cub/device/ cub/util_allocator.cuh gl/");
}

bool isDeviceHeader(std::string_view name) {
  return startsWithAny(name,
                       "cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h vector_types.h vector_functions.h "
                       "cuda_fp cuda_bf16 cuda_pipeline cuda_awbarrier cooperative_groups mma.h cuda/ nv/ cub/block/ "
                       "cub/warp/ cub/thread/ curand_kernel.h cuComplex.h math_constants.h thrust/functional.h");
}

}  // namespace launchlab::cuda
