#include "core/report/explanation_report.h"

#include <fmt/core.h>

#include "core/base/json_output.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/report/json_report.h"
#include "core/report/safe_text.h"
#include "core/report/text_report.h"
#include "core/report/verdict.h"

namespace launchlab::report {
namespace {

std::string launchAsText(const engine::PastedLaunch& launch, const engine::Explanation& explanation) {
  const std::string heading = fmt::format("Launch of {}\n", launch.kernel);
  if (launch.config) {
    std::string verdict = resultAsText(launch.prediction);
    if (launch.passes()) verdict.replace(0, verdict.find('\n'), launchHeadline(launch, explanation) + ".");
    return heading + "Only its numbers are judged; the kernel's own registers and shared arrays are not counted.\n" +
           verdict;
  }
  std::string flags;
  for (const std::string& name : launch.unknownNames) flags += fmt::format(" --set {}=VALUE", name);
  return heading + launch.problem + (flags.empty() ? "" : " Add" + flags) + "\n";
}

std::string memoryAsText(const Findings& findings) {
  std::string text = "Allocations and copies\n";
  for (const Finding& finding : findings)
    text += fmt::format("{} [{}]: {}\n{}", nameOf(finding.severity), nameOf(finding.kind), finding.message,
                        fixesAsText(finding));
  return findings.empty() ? text + memoryShowsNoMistake + "\n" : text;
}

std::string errorAsText(const experiment::KnownError& error) {
  std::string text = error.heading() + "\n" + (error.note.empty() ? "" : error.note + "\n");
  if (error.causes.size() > 1) text += "Possible causes, most likely first:\n";
  for (int number = 1; const experiment::Cause& cause : error.causes) {
    text += fmt::format("\n{:>2}. {}{}\n", number++, cause.title,
                        cause.runtime != 0 ? " (" + cause.runtimeNote() + ")" : "");
    if (!cause.evidence.empty()) text += fmt::format("    {}\n", cause.evidence);
    text += fmt::format("    tell:   {}\n    fix:    {}\n", cause.howToTell, cause.fix);
    if (!cause.sample.empty()) text += fmt::format("    sample: {}\n", cause.command());
  }
  if (error.causes.empty() || !error.causes[0].sample.empty())
    text += "\nTo find yours, run 'launchlab watch -- ./program', or open its source with 'launchlab open FILE.cu'.\n";
  return text;
}

Json toJson(const cuda::OwnCard& card) {
  Json json{{"name", card.name}, {"compute_capability", card.device().capability()}};
  for (const auto& [key, value] : card.values) json[key] = value;
  json["notes"] = card.notes();
  return json;
}

Json toJson(const experiment::KnownError& error) {
  Json json{{"name", orNull(error.name)},
            {"wording", error.wordings.empty() ? Json(nullptr) : Json(error.wordings[0])},
            {"note", orNull(error.note)},
            {"causes", Json::array()}};
  for (const experiment::Cause& cause : error.causes)
    json["causes"].push_back({{"title", cause.title},
                              {"how_to_tell", cause.howToTell},
                              {"fix", cause.fix},
                              {"evidence", orNull(cause.evidence)},
                              {"cuda", cause.runtime != 0 ? Json(cause.runtime) : Json(nullptr)},
                              {"finding", orNull(cause.finding)},
                              {"sample", orNull(cause.sample)},
                              {"command", orNull(cause.command())}});
  return json;
}

Json launchesAsJson(const engine::Explanation& explanation) {
  Json list = Json::array();
  for (const engine::PastedLaunch& launch : explanation.launches) {
    Json check = launch.config ? Json::parse(resultAsJson(launch.prediction)) : Json(nullptr);
    if (launch.passes()) check["message"] = launchHeadline(launch, explanation) + ".";
    list.push_back({{"kernel", launch.kernel},
                    {"unknown_names", launch.unknownNames},
                    {"problem", orNull(launch.problem)},
                    {"check", check}});
  }
  return list;
}

engine::Result memoryVerdict(const engine::Explanation& explanation) {
  return engine::predictedResult({.findings = explanation.findings}, explanation.device);
}

template <class Item>
Json listOf(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(toJson(item));
  return list;
}

}  // namespace

engine::Status statusOf(const engine::Explanation& explanation) {
  if (hasError(explanation.findings)) return memoryVerdict(explanation).status;
  engine::Status status = explanation.query.cards.empty() && !explanation.query.problems.empty()
                              ? engine::Status::Invalid
                              : engine::Status::Ok;
  for (const engine::PastedLaunch& launch : explanation.launches)
    status = std::min(status, launch.config ? launch.prediction.status : engine::Status::Invalid);
  return status;
}

std::string launchHeadline(const engine::PastedLaunch& launch, const engine::Explanation& explanation) {
  if (!launch.passes()) return headline(launch.prediction);
  return explanation.errors.empty() ? "These numbers are within the limits"
                                    : "These numbers do not explain the error: they are within the limits";
}

std::string describeCard(const cuda::Device& card) {
  return fmt::format("Compute capability {}, {}, {}", card.capability(), counted(card.sms, "SM"),
                     formatBytes(card.memoryBytes));
}

std::string explanationAsText(const engine::Explanation& explanation) {
  std::vector<std::string> parts;
  const auto addLaunches = [&](bool leading) {
    for (const engine::PastedLaunch& launch : explanation.launches)
      if (explanation.leadsWith(launch) == leading) parts.push_back(launchAsText(launch, explanation));
  };
  if (!explanation.findings.empty()) parts.push_back(memoryAsText(explanation.findings));
  addLaunches(true);
  for (const experiment::KnownError& error : explanation.errors) parts.push_back(errorAsText(error));
  addLaunches(false);
  if (explanation.findings.empty() && explanation.memoryCalls != 0) parts.push_back(memoryAsText({}));
  for (const cuda::OwnCard& card : explanation.query.cards)
    parts.push_back(fmt::format("Card: {}\n{}.\n{}\nTo keep it, give the same text to 'launchlab devices --add'.\n",
                                card.name, describeCard(card.device()), joined(card.notes(), "\n")));
  if (!explanation.query.problems.empty()) parts.push_back(joined(explanation.query.problems, "\n") + "\n");
  if (!explanation.source.empty())
    parts.emplace_back("The text holds a whole kernel. To run it, save it as a .cu file and open that.\n");
  return printable(joined(parts, "\n"));
}

std::string explanationAsJson(const engine::Explanation& explanation) {
  return dump({{"format", 1},
               {"status", engine::nameOf(statusOf(explanation))},
               {"findings", Json::parse(resultAsJson(memoryVerdict(explanation)))["findings"]},
               {"launches", launchesAsJson(explanation)},
               {"errors", listOf(explanation.errors)},
               {"cards", listOf(explanation.query.cards)},
               {"card_problems", explanation.query.problems},
               {"source", orNull(explanation.source)}});
}

std::string cardChangesAsJson(const std::vector<cuda::OwnCard>& added, const std::vector<std::string>& problems,
                              const std::string& removed) {
  return dump({{"format", 1},
               {"status", engine::nameOf(engine::Status::Ok)},
               {"added", listOf(added)},
               {"card_problems", problems},
               {"removed", orNull(removed)}});
}

}  // namespace launchlab::report
