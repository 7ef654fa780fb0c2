#include "core/program/binary/card_code.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "core/cuda/binary/cubin.h"
#include "core/sim/ptx/link.h"

namespace launchlab::program {
namespace {

/// CUDA 13 builds for nothing older, so that build stands in on a card from before it.
constexpr int oldestBuildable = 75;

/// Of one form: the nearest to the architecture among those that the card runs, or else among all. Null if none.
const CodeImage* nearestImage(std::span<const CodeImage> images, bool isPtx, int card, int architecture) {
  const auto distance = [&](const CodeImage& image) {
    const cuda::CodeTarget& target = image.target;
    return std::tuple(image.isPtx() != isPtx, !target.runsOn(card), std::abs(target.architecture - architecture),
                      -static_cast<int>(target.features));
  };
  const auto best = std::ranges::min_element(images, {}, distance);
  return best != images.end() && best->isPtx() == isPtx ? &*best : nullptr;
}

/// NVIDIA's libcudadevrt only passes calls on to the driver, and the simulator answers them itself.
bool isDeviceRuntime(const std::string& ptx) { return ptx.find("__cuda_syscall_cnpv2") != std::string::npos; }

cuda::CodeTargets targetsOf(std::span<const CodeImage> images, std::span<const std::vector<CodeImage>> parts) {
  cuda::CodeTargets targets;
  const auto add = [&](const CodeImage& image) {
    if (std::ranges::count(targets, image.target) == 0) targets.push_back(image.target);
  };
  std::ranges::for_each(images, add);
  for (const std::vector<CodeImage>& part : parts)
    for (const CodeImage& image : part)
      if (image.isPtx()) add(image);
  return targets;
}

}  // namespace

CardCode codeForCard(int card, std::span<const CodeImage> images, std::span<const std::vector<CodeImage>> parts) {
  CardCode code{targetsOf(images, parts)};
  const std::optional<cuda::CodeTarget> taken = cuda::targetFor(code.builtFor, card);
  const bool standsIn = !taken && card < oldestBuildable && cuda::targetFor(code.builtFor, oldestBuildable);
  if (standsIn) code.builtFor.clear();
  code.runs = taken || standsIn;
  const int architecture = taken ? taken->architecture : card;
  code.binaryArchitecture = taken && taken->form == cuda::CodeTarget::Form::Binary ? architecture : card;

  std::vector<std::string> files;
  const auto addPtx = [&](std::span<const CodeImage> from) {
    const CodeImage* ptx = nearestImage(from, true, card, architecture);
    if (ptx == nullptr) return;
    std::string text = ptx->contents();
    if (isDeviceRuntime(text)) return;
    if (files.empty()) code.ptxArchitecture = ptx->target.architecture;
    files.push_back(std::move(text));
  };
  if (parts.empty()) addPtx(images);
  std::ranges::for_each(parts, addPtx);
  code.ptx = files.size() == 1 ? std::move(files[0]) : sim::ptx::link(files);

  if (const CodeImage* cubin = nearestImage(images, false, card, architecture)) {
    code.cubin = cubin->contents();
    code.facts = cuda::readCubin(code.cubin).facts;
    code.cubinRuns = cubin->target.runsOn(card);
    code.cubinIsOfPtx = parts.empty() && cubin->target.architecture == code.ptxArchitecture;
    for (auto& [symbol, facts] : code.facts) facts.registersEstimated = !code.cubinRuns;
  }
  return code;
}

}  // namespace launchlab::program
