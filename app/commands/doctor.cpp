#include <fmt/core.h>

#include <algorithm>

#include "app/commands/commands.h"
#include "app/commands/doctor_checks.h"
#include "app/output.h"
#include "core/base/json_output.h"
#include "core/base/text.h"

namespace launchlab {
namespace {

std::string labelOf(const Checkup& checkup) {
  return checkup.host.empty() ? checkup.name : checkup.host + ": " + checkup.name;
}

std::string checkupsAsText(const std::vector<Checkup>& checkups, const std::string& verdict) {
  size_t width = 0;
  for (const Checkup& checkup : checkups) width = std::max(width, labelOf(checkup).size());
  std::string text;
  for (const Checkup& checkup : checkups) {
    std::vector<std::string> facts{checkup.version, checkup.detail, checkup.path};
    std::erase(facts, "");
    std::vector<std::string> lines{joined(facts, ", "), checkup.problem};
    if (!checkup.problem.empty()) {
      lines.push_back("cost: " + checkup.cost);
      if (!checkup.remedy.empty()) lines.push_back("fix:  " + checkup.remedy);
    }
    std::erase(lines, "");
    const char* mark = checkup.problem.empty() ? "ok" : checkup.required ? "MISSING" : "missing";
    text += fmt::format("{:7}  {:{}}  {}\n", mark, labelOf(checkup), width,
                        joined(lines, "\n" + std::string(width + 11, ' ')));
  }
  return text + "\n" + verdict + "\n";
}

std::string checkupsAsJson(const std::vector<Checkup>& checkups, engine::Status status, const std::string& verdict) {
  Json checks = Json::array();
  for (const Checkup& checkup : checkups) {
    const bool ok = checkup.problem.empty();
    checks.push_back({{"name", checkup.name},
                      {"host", orNull(checkup.host)},
                      {"ok", ok},
                      {"required", checkup.required},
                      {"version", orNull(checkup.version)},
                      {"path", orNull(checkup.path)},
                      {"detail", orNull(checkup.detail)},
                      {"problem", orNull(checkup.problem)},
                      {"cost", orNull(ok ? "" : checkup.cost)},
                      {"remedy", orNull(ok ? "" : checkup.remedy)}});
  }
  return dumpByLines({{"format", 1}, {"status", engine::nameOf(status)}, {"message", verdict}, {"checks", checks}});
}

}  // namespace

int doctorCommand(const Arguments& arguments) {
  const std::vector<Checkup> checkups = examineMachine(arguments.remotes);
  std::vector<std::string> lacking;
  bool hasGpu = false;
  for (const Checkup& checkup : checkups) {
    if (checkup.required && !checkup.problem.empty()) lacking.push_back(labelOf(checkup));
    hasGpu = hasGpu || (checkup.name == "gpu" && checkup.problem.empty());
  }
  const engine::Status status = lacking.empty() ? engine::Status::Ok : engine::Status::Unsupported;
  const std::string verdict = !lacking.empty() ? "Not ready. Mend these: " + joined(lacking, ", ") + "."
                              : hasGpu         ? "Ready: kernels run on a GPU or on the simulator."
                                               : "Ready: kernels run on the simulator.";
  printOutput(arguments.json ? checkupsAsJson(checkups, status, verdict) : checkupsAsText(checkups, verdict));
  return engine::exitCodeOf(status);
}

}  // namespace launchlab
