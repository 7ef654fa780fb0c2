#include "core/engine/run/profile_json.h"

#include <algorithm>

namespace launchlab::engine {
namespace {

constexpr double microsecondsPerSecond = 1e6;

// These names are stored: add to them, but never rename or remove.

void forPlainMembers(auto& profile, const auto& member) {
  member("launch", profile.launch);
  member("kernel", profile.kernel);
  member("repeat", profile.repeat);
  member("estimated_time_us", profile.microseconds);
  member("rough", profile.isRough);
  member("bottleneck", profile.bottleneck);
  member("sectors", profile.sectors);
  member("ideal_sectors", profile.idealSectors);
  member("bank_conflicts", profile.bankConflicts);
  member("spill_traffic_bytes", profile.spillTraffic);
}

void forWork(auto& profile, const auto& member) {
  member("operations", profile.operations);
  member("memory_bytes", profile.memoryBytes);
  member("l2_bytes", profile.l2Bytes);
}

void forMembersOfLine(auto& line, const auto& member) {
  member("file", line.file);
  member("line", line.line);
  member("code", line.code);
  member("share", line.share);
  member("cause", line.cause);
}

void forMembersOfSuggestion(auto& suggestion, const auto& member) {
  member("kind", suggestion.kind);
  member("advice", suggestion.advice);
  member("file", suggestion.file);
  member("line", suggestion.line);
  member("estimated_gain", suggestion.gain);
}

auto writingTo(Json& json) {
  return [&json](const char* key, const auto& value) { json[key] = value; };
}

auto readingFrom(const JsonValue& json) {
  return [&json](const char* key, auto& value) { json.read(key, value); };
}

GpuPart readPart(const JsonValue& json) {
  const auto* name = std::ranges::find_if(gpuPartNames, [&](const char* each) { return json.is(each); });
  if (name == gpuPartNames.end()) json.fail("expected a part of a GPU, such as \"memory\".");
  return static_cast<GpuPart>(name - gpuPartNames.begin());
}

}  // namespace

Json profileAsJson(const Profile& profile, std::optional<double> measuredMicroseconds) {
  const double taken = measuredMicroseconds.value_or(profile.microseconds);
  Json json{{"counts", "estimated"}, {"measured_time_us", orNull(measuredMicroseconds)}};
  forPlainMembers(profile, writingTo(json));
  json["part"] = profile.part ? Json(nameOf(*profile.part)) : Json(nullptr);
  for (size_t part = 0; part < gpuPartNames.size(); ++part) {
    json["busy"][gpuPartNames[part]] = profile.busyShare(static_cast<GpuPart>(part), taken);
    json["busy_us"][gpuPartNames[part]] = profile.busyMicroseconds[part];
  }
  json["arithmetic"] = nameOf(profile.arithmetic);
  forWork(profile, [&](const char* key, const Work& work) {
    json[key] = {{"count", work.amount},
                 {"per_second", taken > 0 ? work.amount / taken * microsecondsPerSecond : 0},
                 {"peak_per_second", work.peakRate * microsecondsPerSecond}};
  });
  json["lines"] = Json::array();
  for (const CostlyLine& line : profile.lines) forMembersOfLine(line, writingTo(json["lines"].emplace_back()));
  json["suggestion"] = nullptr;
  if (profile.suggestion) forMembersOfSuggestion(*profile.suggestion, writingTo(json["suggestion"]));
  return json;
}

Profile readProfile(const JsonValue& json) {
  Profile profile{.arithmetic = readPart(json.at("arithmetic"))};
  forPlainMembers(profile, readingFrom(json));
  if (const auto part = json.find("part")) profile.part = readPart(*part);
  for (size_t part = 0; part < gpuPartNames.size(); ++part)
    json.at("busy_us").read(gpuPartNames[part], profile.busyMicroseconds[part]);
  forWork(profile, [&](const char* key, Work& work) {
    work = {json.at(key).at("count").as<double>(),
            json.at(key).at("peak_per_second").as<double>() / microsecondsPerSecond};
  });
  for (const JsonValue& line : json.at("lines").items())
    forMembersOfLine(profile.lines.emplace_back(), readingFrom(line));
  if (const auto suggestion = json.find("suggestion"))
    forMembersOfSuggestion(profile.suggestion.emplace(), readingFrom(*suggestion));
  return profile;
}

}  // namespace launchlab::engine
