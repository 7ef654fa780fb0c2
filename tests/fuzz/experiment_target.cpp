#include "core/cuda/device/catalogue.h"
#include "core/experiment/rename.h"
#include "core/experiment/resolve.h"
#include "core/experiment/restructure.h"
#include "core/experiment/story.h"
#include "tests/fuzz/targets.h"

namespace launchlab::fuzz {
using namespace cuda;
using namespace experiment;

void experiment(std::string_view input) {
  const std::string text(input);
  accepts([&] {
    const Expression expression(text);
    const auto lookup = [](const std::string& name) { return name.size() == 1 ? INT64_MIN : int64_t{7}; };
    (void)expression.roundedUp();
    (void)expression.evaluate(lookup);
    expression.asFunctionOf("i", lookup)(-1);
  });
  accepts([&] { parseStory(text, "/nonexistent/story.md"); });
  if (!accepts([&] { readWritten(text); })) return;

  // The window edits any TOML, valid as an experiment or not.
  switch (text.size() % 4) {
    case 0: accepts([&] { withEdits(text, {launchEdit(0, "block", "64"), {{"params"}, "n", ""}}); }); break;
    case 1: accepts([&] { withValue(text, {"launch", "0", "args", "1"}, "2"); }); break;
    case 2: accepts([&] { withRenamed(text, {"params", "n"}, "count"); }); break;
    default: accepts([&] { withValue(text, {"buffers", "x"}, ""); }); break;
  }
  accepts([&] {
    const Experiment parsed = parseExperiment({"/nonexistent/a.toml", text});
    const Plan plan = resolve(parsed, defaultCard(), ProblemSize::Simulator);
    problemParameters(parsed);
    resolveBaseline(parsed, plan, defaultCard(), ProblemSize::Simulator);
  });
}

}  // namespace launchlab::fuzz
