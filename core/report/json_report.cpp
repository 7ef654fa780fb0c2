#include "core/report/json_report.h"

#include "core/base/json_output.h"
#include "core/cuda/device/catalogue.h"
#include "core/cuda/device/own_cards.h"
#include "core/engine/run/profile_json.h"
#include "core/report/verdict.h"

namespace launchlab::report {
namespace {

constexpr int formatVersion = 1;

Json toJson(const LaunchConfig& config) {
  return {{"grid", config.grid},
          {"block", config.block},
          {"shared", config.shared},
          {"opt_in", config.optIn},
          {"carveout", orNull(config.carveout)},
          {"cluster", orNull(config.cluster)},
          {"non_portable_cluster", config.nonPortableCluster},
          {"cooperative", config.cooperative}};
}

Json toJson(const Finding& finding) {
  Json fixes = Json::array();
  for (const Fix& fix : finding.fixes) {
    fixes.push_back({{"label", fix.label}, {"code", fix.code}});
    if (fix.launch) fixes.back()["launch"] = toJson(*fix.launch);
    if (fix.maxRegisters != 0) fixes.back()["max_registers"] = fix.maxRegisters;
  }
  Json json{{"kind", nameOf(finding.kind)},
            {"severity", nameOf(finding.severity)},
            {"launch", orNull(finding.launch)},
            {"file", orNull(finding.file)},
            {"line", orNull(finding.line)},
            {"buffer", orNull(finding.buffer)},
            {"message", finding.message},
            {"value", orNull(finding.value)},
            {"limit", orNull(finding.limit)},
            {"cuda_error", orNull(finding.cudaError)},
            {"fixes", fixes}};
  if (finding.thread)
    json.update({{"block", orNull(finding.block)},
                 {"thread", *finding.thread},
                 {"index", orNull(finding.index)},
                 {"other_line", orNull(finding.otherLine)},
                 {"other_block", orNull(finding.otherBlock)},
                 {"other_thread", orNull(finding.otherThread)},
                 {"count", finding.count}});
  return json;
}

Json toJson(const experiment::CheckedLaunch& launch, const engine::Result& result) {
  const engine::Execution& execution = result.execution;
  Json json{{"index", launch.index}, {"kernel", launch.kernel}};
  json.update(toJson(launch.config));
  json.update({{"registers", launch.facts.registers},
               {"registers_estimated", launch.facts.registersEstimated},
               {"static_shared", launch.facts.staticShared},
               {"local_bytes", launch.facts.localBytes},
               {"spill_bytes", launch.facts.spillBytes},
               {"blocks_per_sm", launch.occupancy.blocksPerSm},
               {"occupancy", launch.occupancy.fraction},
               {"limited_by", launch.occupancy.limitedBy()},
               {"waves", launch.occupancy.waves}});
  if (const auto found = execution.timings.find(launch.index); found != execution.timings.end()) {
    const engine::Timing& timing = found->second;
    json.update({{"time_us", timing.spread.median},
                 {"timing", "measured"},
                 {"time_quartiles_us", {timing.spread.lowerQuartile, timing.spread.upperQuartile}},
                 {"samples", timing.spread.count},
                 {"cache", timing.cache == engine::CacheState::Warm ? "warm" : "cold"},
                 {"repeat", timing.launches},
                 {"throttled", timing.throttled},
                 {"gated", timing.gated}});
  }
  if (const auto found = execution.estimates.find(launch.index); found != execution.estimates.end())
    json.update({{"time_us", found->second.microseconds},
                 {"timing", "estimated"},
                 {"bottleneck", found->second.bottleneck},
                 {"estimated_size", result.estimatedSize == experiment::ProblemSize::Full ? "full" : "simulator"},
                 {"cache", found->second.cache == engine::CacheState::Warm ? "warm" : "cold"},
                 {"repeat", found->second.launches}});
  if (const engine::Profile* profile = result.profileOf(launch.index))
    json["why"] = engine::profileAsJson(*profile, result.measuredMicroseconds(launch.index));
  return json;
}

Json toJson(const engine::OutputReport& output) {
  const experiment::Comparison& comparison = output.comparison;
  return {{"buffer", output.buffer},          {"against", output.against}, {"subset", orNull(output.subset)},
          {"right", comparison.right},        {"wrong", comparison.wrong}, {"unwritten", comparison.unwritten},
          {"unchecked", comparison.unchecked}};
}

void addRun(Json& json, const engine::Result& result) {
  const engine::Execution& execution = result.execution;
  json["verified"] = engine::nameOf(result.verified);
  json["reference"] = engine::nameOf(result.reference);
  if (result.origin == engine::Origin::Prediction) return;
  json["baseline"] = orNull(result.baseline);
  json["size"] = result.smallerSize.empty() ? "full" : "simulator";
  json["checks"] = engine::nameOf(result.checks);
  json["checks_note"] = orNull(result.checksNote);
  json["waived"] = Json::array();
  for (const Finding& finding : result.waived) json["waived"].push_back(toJson(finding));
  json["outputs"] = Json::array();
  for (const engine::OutputReport& output : execution.outputs) json["outputs"].push_back(toJson(output));
  json["printed"] = execution.printed;
  if (result.origin == engine::Origin::Simulator) {
    json["lines"] = Json::array();
    for (const sim::LineCost& cost : execution.observed.lineCosts)
      json["lines"].push_back({{"file", cost.file},
                               {"line", cost.line},
                               {"instructions", cost.instructions},
                               {"active_lanes", cost.lanes},
                               {"sectors", cost.sectors},
                               {"ideal_sectors", cost.idealSectors},
                               {"bank_conflicts", cost.bankConflicts}});
    return;
  }
  json["driver_error"] =
      result.cudaError ? Json(execution.failure ? execution.failure->driverError : "CUDA_SUCCESS") : Json(nullptr);
  json["predicted_error"] = orNull(result.predictedError);
  json["upload_us"] = execution.upload.microseconds;
  json["download_us"] = execution.download.microseconds;
}

Json toJson(const cuda::Device& device) {
  const cuda::Limits& limits = device.limits;
  return {{"id", device.id()},
          {"name", device.name},
          {"detected", device.detected()},
          {"host", orNull(device.host)},
          {"compute_capability", device.capability()},
          {"family", device.family},
          {"sms", device.sms},
          {"memory_bytes", device.memoryBytes},
          {"max_threads_per_block", limits.threadsPerBlock},
          {"max_block", limits.block},
          {"max_grid", limits.grid},
          {"max_threads_per_sm", limits.threadsPerSm},
          {"registers_per_block", limits.registersPerBlock},
          {"shared_per_block", limits.sharedPerBlock},
          {"shared_per_block_optin", limits.sharedPerBlockOptIn}};
}

}  // namespace

std::string resultAsJson(const engine::Result& result) {
  Json json{{"format", formatVersion},
            {"status", engine::nameOf(result.status)},
            {"message", result.message.empty() ? headline(result) + "." : result.message},
            {"cuda_error", orNull(result.cudaError)},
            {"device", result.device ? Json(result.device->name) : Json(nullptr)},
            {"origin", std::array{"prediction", "gpu", "simulator"}.at(static_cast<size_t>(result.origin))},
            {"findings", Json::array()},
            {"launches", Json::array()}};
  for (const Finding& finding : result.findings) json["findings"].push_back(toJson(finding));
  for (const experiment::CheckedLaunch& launch : result.launches) json["launches"].push_back(toJson(launch, result));
  if (result.runRequested) addRun(json, result);
  return dump(json);
}

std::string devicesAsJson(const cuda::Environment& environment) {
  Json json{{"format", formatVersion},
            {"driver_problem", orNull(environment.driver.problem)},
            {"compiler_problem", orNull(environment.compilerProblem)},
            {"devices", Json::array()}};
  for (const auto* devices : {&environment.driver.gpus, &cuda::catalogueCards()})
    for (const cuda::Device& device : *devices) json["devices"].push_back(toJson(device));
  for (Json& device : json["devices"]) device["own"] = false;
  const cuda::OwnCards own = cuda::loadOwnCards();
  for (const cuda::OwnCard& card : own.cards) {
    Json& device = json["devices"].emplace_back(toJson(card.device()));
    device["own"] = true;
    device["notes"] = card.notes();
  }
  json["card_problems"] = own.problems;
  json["hosts"] = Json::array();
  for (const cuda::RemoteHost& host : environment.hosts)
    json["hosts"].push_back({{"name", host.name},
                             {"driver_version", host.driverVersion},
                             {"nvrtc_major", host.nvrtcMajor},
                             {"problem", orNull(host.problem)}});
  return dump(json);
}

std::string samplesAsJson(const std::vector<experiment::Sample>& samples) {
  Json json{{"format", formatVersion}, {"samples", Json::array()}};
  for (const experiment::Sample& sample : samples)
    for (const experiment::Scenario& scenario : sample.scenarios)
      json["samples"].push_back({{"name", scenario.name},
                                 {"title", sample.title + ": " + scenario.label},
                                 {"finding", orNull(scenario.finding)},
                                 {"path", scenario.path.string()}});
  return dump(json);
}

}  // namespace launchlab::report
