#include <algorithm>

#include "core/cuda/source/clean_source.h"
#include "core/cuda/source/device_code.h"
#include "core/experiment/draft/draft.h"
#include "core/experiment/draft/fragment.h"
#include "tests/fuzz/targets.h"

namespace launchlab::fuzz {
using namespace experiment;
namespace {

void strip(const std::string& text) {
  const std::map<std::string, std::string> headers{{"self.h", text}};
  const launchlab::cuda::source::Unit unit =
      launchlab::cuda::source::preprocess("a.cu", text, headers, {{"N 16"}, {"N"}});
  launchlab::cuda::source::DeviceCode code(unit);
  code.select(code.kernelNames(), true);
  if (!code.declarations().empty()) code.giveUp(text.size() % code.declarations().size());
  code.select({"main"}, false);
  if (std::ranges::count(code.texts(unit.overridden).at(0), '\n') != std::ranges::count(text, '\n'))
    throw std::logic_error("Blanking host code has moved a line.");
}

}  // namespace

void source(std::string_view input) {
  accepts([&] { strip(launchlab::cuda::source::cleanSource(input)); });
  if (input.size() < 500) accepts([&] { readFragment(input, {}); });

  const std::string path = input.starts_with(".version") ? "/nonexistent/a.ptx" : "/nonexistent/a.cu";
  DraftedExperiment draft;
  if (accepts([&] { draft = draftExperiment(path, {.unsaved = {{path, std::string(input)}}}); }))
    parseExperiment(draft.file);  // a draft must never be refused
}

}  // namespace launchlab::fuzz
