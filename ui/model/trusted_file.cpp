#include "ui/model/trusted_file.h"

#include "core/base/error.h"
#include "core/experiment/written.h"

namespace launchlab {
namespace {

bool isSameValue(const experiment::Written& a, const experiment::Written& b) {
  if (a.children.empty() && b.children.empty()) return a.text == b.text;
  return std::equal(
      a.children.begin(), a.children.end(), b.children.begin(), b.children.end(),
      [](const experiment::Written& x, const experiment::Written& y) { return x.key == y.key && isSameValue(x, y); });
}

bool isSameProblem(const experiment::Written& saved, const experiment::Written& now) {
  for (const experiment::Written& buffer : now["buffers"].children)
    for (const char* key : {"type", "shape", "init"})
      if (!isSameValue(buffer[key], saved["buffers"][buffer.key][key])) return false;
  // Another kernel may be another way to the same answer, with arguments of its own.
  for (const experiment::Written& launch : now["launch"].children)
    if (const experiment::Written& before = saved["launch"][launch.key];
        launch["kernel"].text == before["kernel"].text && !isSameValue(launch["args"], before["args"]))
      return false;
  for (const experiment::Written& parameter : now["params"].children)
    if (saved["guessed"]["params." + parameter.key].exists() && !isSameValue(parameter, saved["params"][parameter.key]))
      return false;
  return isSameValue(saved["symbols"], now["symbols"]);
}

}  // namespace

experiment::ExperimentFile trustedFile(const Document& document, const experiment::ExperimentFile& current) {
  const experiment::ExperimentFile& saved = document.saved();
  // A sample's saved experiment is the lesson's reference, whatever is done to it.
  if (document.isSample()) return saved;
  try {
    return document.savedExperiment() &&
                   isSameProblem(experiment::readWritten(saved.text), experiment::readWritten(current.text))
               ? saved
               : current;
  } catch (const InputError&) {
    return saved;
  }
}

}  // namespace launchlab
