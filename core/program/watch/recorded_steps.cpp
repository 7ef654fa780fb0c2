#include <csignal>

#include "core/base/arithmetic.h"
#include "core/program/watch/recording_reader.h"
#include "core/program/watch/recording_rows.h"

// What a RecordingReader makes of the program's steps, and of its end.
namespace launchlab::program {
using recording::callersAt;
using recording::textOf;

std::vector<RecordedStep> RecordingReader::steps(const Trace& trace) {
  const recording::Recording& shared = *m_shared;
  std::vector<std::string> callerLists;
  for (const recording::Site& site : rowsOf(shared.sites)) callerLists.push_back(textOf(shared, site.callers));
  m_sites.lookUp(callerLists);

  std::vector<RecordedStep> steps;
  for (const recording::StepRow& row : rowsOf(shared.steps)) {
    const recording::StepKey& key = row.key;
    const std::string callers = callersAt(shared, key.site);
    const std::optional<uint64_t> launch = launchOf(key.launch);
    const auto known = std::ranges::find(rowsOf(shared.events), key.error, &recording::Event::error);
    steps.push_back({.call = textOf(key.call),
                     .error = recording::errorNameOf(
                         key.error, known != rowsOf(shared.events).end() ? textOf(known->errorName) : ""),
                     .library = libraryAmong(callers),
                     .place = m_sites.find(callers, launch ? trace.launches[*launch].kernel : ""),
                     .bufferPlace = m_sites.find(callersAt(shared, key.bufferSite), ""),
                     .count = row.count,
                     .bytes = key.bytes,
                     .stream = key.stream,
                     .direction = static_cast<MemoryCopy::Direction>(key.direction & 3),
                     .launch = launch});
    for (const float time : std::span(row.microseconds).first(std::min<size_t>(row.timed, row.microseconds.size())))
      if (time > 0 && time < 1e12F) steps.back().microseconds.push_back(time);
  }
  return steps;
}

uint64_t RecordingReader::unlistedSteps() const { return m_shared->unlistedSteps; }

void RecordingReader::addLeaks(Trace& trace) {
  const recording::Recording& shared = *m_shared;
  const std::span sites = rowsOf(shared.sites);
  std::map<int32_t, std::string> leaking;
  std::vector<std::string> callerLists;
  for (const recording::StepRow& row : rowsOf(shared.steps)) {
    const int32_t site = row.key.site;
    // What the driver's own functions and the libraries hold is seldom the user's to free.
    if (site != row.key.bufferSite || !recording::indexInto(sites.size(), site) || sites[site].liveAllocations == 0 ||
        !textOf(row.key.call).starts_with("cuda") || !libraryAmong(callersAt(shared, site)).empty())
      continue;
    if (leaking.emplace(site, textOf(row.key.call)).second) callerLists.push_back(callersAt(shared, site));
  }
  m_sites.lookUp(callerLists);

  constexpr size_t mostLeaks = 16;
  std::vector<Incident> leaks;
  for (const auto& [site, call] : leaking) {
    const engine::SourceLine place = m_sites.find(callersAt(shared, site), "");
    const Incident leak{.type = Incident::Type::Leak,
                        .call = call,
                        .count = 0,
                        .file = place.file,
                        .line = static_cast<uint64_t>(place.line)};
    auto same = std::ranges::find_if(leaks, [&](const Incident& other) {
      return other.file == leak.file && other.line == leak.line && other.call == leak.call;
    });
    if (same == leaks.end() && leaks.size() == mostLeaks) continue;
    if (same == leaks.end()) same = leaks.insert(same, leak);
    same->count = saturatingAdd(same->count, sites[site].liveAllocations);
    same->transfer.bytes = saturatingAdd(same->transfer.bytes, sites[site].liveBytes);
  }
  trace.incidents.insert(trace.incidents.end(), leaks.begin(), leaks.end());
}

void RecordingReader::addCrash(Trace& trace) {
  const recording::Crash& crash = m_shared->crash;
  if (crash.signal <= 0 || crash.signal >= NSIG || crash.pointee.place > Pointee::Place::Nowhere) return;
  const std::string callers = textOf(crash.callers);
  const engine::SourceLine place = m_sites.find(callers, "");
  auto told = std::ranges::find(trace.incidents, Incident::Sequel::Died, &Incident::sequel);
  if (told == trace.incidents.end()) {
    Incident incident{.type = Incident::Type::Crash,
                      .call = "Host code",
                      .sequel = Incident::Sequel::Died,
                      .value = static_cast<uint64_t>(crash.signal)};
    Pointee& touched = incident.transfer.source = crash.pointee;
    if (touched.place == Pointee::Place::Unknown && crash.hasAddress) touched.place = Pointee::Place::Nowhere;
    const bool isInCLibrary =
        std::string_view(callers).substr(0, callers.find('\n')).find("/libc.so") != std::string_view::npos;
    if (isInCLibrary && crash.following.place == Pointee::Place::Device && crash.following.offset == 0) {
      incident.call = "free";
      touched = crash.following;
    }
    told = trace.incidents.insert(told, incident);
  }
  if (told->line != 0) return;
  told->file = place.file;
  told->line = place.line;
}

}  // namespace launchlab::program
