#include "core/program/runtime/recorder.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/base/descriptor.h"
#include "core/base/files.h"
#include "core/program/runtime/thread_state.h"
#include "core/program/simulated/record_files.h"

namespace launchlab::runtime {
namespace {
using program::Totals;
using program::record_files::Note;
namespace files = program::record_files;

/// So that one loop over sizes, streams or buffers leaves room for the rest of the program.
constexpr uint64_t mostStepsOfACall = 32;
constexpr size_t mostFindingsOfALine = 8;

Totals* mapTotals(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  void* pages = mmap(nullptr, sizeof(Totals), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (pages == MAP_FAILED) throw UnsupportedError(path.string() + " cannot be written.");
  return static_cast<Totals*>(pages);
}

std::optional<uint64_t> nextNumber(Totals::Count& given, uint64_t most) {
  const uint64_t number = given++;
  return number < most ? std::optional(number) : std::nullopt;
}

}  // namespace

struct Recorder::State {
  using StepKey = std::tuple<uint64_t, uint64_t, std::optional<int>, std::string, std::string>;
  using LineKey = std::tuple<FindingKind, Severity, std::string, std::optional<int>>;
  struct ListedStep {
    uint64_t number = 0;
    std::vector<FindingKind> blamedFor;
  };

  /// Each note opens the file anew, since a program may close descriptors that it does not know.
  void note(Note kind, uint64_t number, const Wire& value) const {
    const std::string piece = toBinary(Wire::array({kind, number, value}));
    const Descriptor file(open((folder / files::log).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
    std::ignore = file.writeAll(files::lengthOf(piece) + piece);
  }

  void replaceFile(const char* prefix, uint64_t number, const std::vector<std::string_view>& pieces) const {
    const std::string path = folder / (prefix + std::to_string(number));
    const std::string draft = path + ".new";
    const Descriptor file(open(draft.c_str(), O_WRONLY | O_TRUNC | O_CREAT | O_CLOEXEC, 0600));
    const auto write = [&](std::string_view it) { return file.writeAll(files::lengthOf(it)) && file.writeAll(it); };
    if (!std::ranges::all_of(pieces, write) || rename(draft.c_str(), path.c_str()) != 0) unlink(draft.c_str());
  }

  std::optional<int> storeCode(const std::shared_ptr<const cuda::Program>& program, int launch) {
    if (!program) return std::nullopt;
    auto& [number, kernelsStored] = code.try_emplace(program, launch, SIZE_MAX).first->second;
    if (std::exchange(kernelsStored, program->kernels.size()) != program->kernels.size()) {
      cuda::Program rest = *program;
      rest.ptx.clear();
      rest.cubin.clear();
      replaceFile(files::code, number, {toBinary(rest), program->ptx});
    }
    return number;
  }

  /// Advice and warnings never take the room of an error.
  std::optional<FindingId> numberFor(const LineKey& line) {
    if (unlistedLines.contains(line)) return std::nullopt;
    Totals::Count& given = totals->findingsBySeverity.at(static_cast<size_t>(std::get<Severity>(line)));
    if (nextNumber(given, Totals::mostFindingsOfASeverity)) return nextNumber(totals->findings, Totals::mostFindings);
    unlistedLines.insert(line);
    return std::nullopt;
  }

  /// True if that is news.
  bool blame(ListedStep& step, const std::vector<FindingId>& reported, const engine::SourceLine& place) const {
    const size_t before = step.blamedFor.size();
    for (const FindingId id : reported)
      if (const Finding& finding = findings.at(id); finding.line == place.line && finding.file == place.file &&
                                                    std::ranges::count(step.blamedFor, finding.kind) == 0)
        step.blamedFor.push_back(finding.kind);
    return step.blamedFor.size() != before;
  }

  std::filesystem::path folder;
  Totals* totals = mapTotals(folder / files::totals);
  uint64_t process = totals->processes++;
  std::map<const Site*, std::map<std::string, std::map<StepKey, ListedStep, std::less<>>>> steps;
  std::map<std::shared_ptr<const cuda::Program>, std::pair<int, size_t>> code;
  std::map<int, std::string> kernels;
  std::map<FindingId, Finding> findings;
  std::map<LineKey, std::vector<FindingId>> findingsByLine;
  std::set<LineKey> unlistedLines;
  std::vector<FindingId> reportedInCall;
  std::string leftOut;
  bool hasNotedError = false;
};

Recorder::Recorder(const std::filesystem::path& folder) : m_state(std::make_unique<State>(State{folder})) {}
Recorder::~Recorder() = default;

program::SimulationSettings Recorder::settingsIn(const std::filesystem::path& folder) {
  return fromBinary(readFile(folder / files::settings)).get<program::SimulationSettings>();
}

Totals& Recorder::totals() const { return *m_state->totals; }

void Recorder::addStep(const program::Step& step, const Site& site) {
  const std::vector<FindingId> reported = std::exchange(m_state->reportedInCall, {});
  auto& listed = m_state->steps[&site][step.call];
  const auto key = std::tie(step.bytes, step.stream, step.launch, step.buffer, step.error);
  auto entry = listed.find(key);
  const bool isNew = entry == listed.end();
  if (isNew) {
    const bool hasRoom = listed.size() < mostStepsOfACall * (step.launch || !step.error.empty() ? 8 : 1);
    const std::optional<uint64_t> number = hasRoom ? nextNumber(totals().steps, Totals::mostSteps) : std::nullopt;
    if (!number) {
      ++totals().unlistedSteps;
      return;
    }
    entry = listed.emplace(key, State::ListedStep{*number}).first;
  }
  State::ListedStep& known = entry->second;
  ++totals().stepCounts.at(known.number);
  if (!m_state->blame(known, reported, site.place) && !isNew) return;
  program::Step placed = step;
  placed.place = site.place;
  placed.blamedFor = known.blamedFor;
  m_state->note(Note::Step, known.number, placed);
}

std::optional<int> Recorder::addLaunch(const program::ProgramLaunch& launch) {
  const std::optional<uint64_t> number = nextNumber(totals().launches, Totals::mostLaunches);
  if (!number) return std::nullopt;
  updateLaunch(static_cast<int>(*number), launch);
  return static_cast<int>(*number);
}

void Recorder::countLaunch(int number) const { ++totals().launchCounts.at(number); }

void Recorder::updateLaunch(int number, const program::ProgramLaunch& launch) {
  m_state->kernels[number] = launch.kernel;
  m_state->note(Note::Launch, number, Wire::array({launch, m_state->storeCode(launch.code, number)}));
}

void Recorder::keepLaunch(int number, const std::vector<std::string>& arguments,
                          const std::optional<cuda::Launch::Memory>& memory) {
  const std::string list = toBinary(Wire::array({arguments, memory}));
  std::vector<std::string_view> pieces{list};
  if (memory)
    for (const cuda::Launch::Allocation& allocation : *memory) pieces.emplace_back(allocation.contents);
  m_state->replaceFile(files::kept, number, pieces);
}

std::string Recorder::kernelOf(int launch) const { return m_state->kernels[launch]; }

void Recorder::setLineCosts(const std::vector<sim::LineCost>& costs) {
  m_state->replaceFile(files::costs, m_state->process, {toBinary(costs)});
}

Recorder::FindingId Recorder::report(const Finding& finding) {
  if (beforeReport) beforeReport(finding);
  const State::LineKey line{finding.kind, finding.severity, finding.file, finding.line};
  std::vector<FindingId>& ofLine = m_state->findingsByLine[line];
  const auto same = std::ranges::find_if(ofLine, [&](FindingId id) {
    const Finding& other = m_state->findings.at(id);
    return std::tie(other.launch, other.otherLine, other.buffer) ==
               std::tie(finding.launch, finding.otherLine, finding.buffer) &&
           (finding.line || other.message == finding.message);
  });
  std::optional<FindingId> id;
  if (same != ofLine.end() || ofLine.size() == mostFindingsOfALine) {
    id = same != ofLine.end() ? *same : ofLine.back();
  } else if (id = m_state->numberFor(line); id) {
    ofLine.push_back(*id);
    revise(*id, finding);
  }
  if (!id) return Totals::mostFindings;
  totals().findingCounts.at(*id) += std::max<uint64_t>(finding.count, 1);
  if (thisThread.call != nullptr && !thisThread.isRunningWork) m_state->reportedInCall.push_back(*id);
  return *id;
}

const Finding* Recorder::finding(FindingId id) const {
  const auto found = m_state->findings.find(id);
  return found != m_state->findings.end() && totals().findingCounts.at(id) != 0 ? &found->second : nullptr;
}

void Recorder::revise(FindingId id, const Finding& finding) {
  if (id >= Totals::mostFindings) return;
  m_state->note(Note::Finding, id, Wire::array({finding, finding.fixes}));
  m_state->findings[id] = finding;
}

void Recorder::withdraw(FindingId id) const {
  if (finding(id) != nullptr) --totals().findingCounts.at(id);
}

void Recorder::noteSuspicion(const Finding& finding) {
  m_state->note(Note::Suspicion, 0, Wire::array({finding, finding.fixes}));
}

bool Recorder::hasError() const {
  return std::ranges::any_of(
      m_state->findings, [&](const auto& entry) { return entry.second.isError() && finding(entry.first) != nullptr; });
}

void Recorder::setLeftOut(const std::string& sentence) {
  if (std::exchange(m_state->leftOut, sentence) != sentence) m_state->note(Note::LeftOut, 0, sentence);
}

void Recorder::setUnsupported(const std::string& sentence) { m_state->note(Note::Unsupported, 0, sentence); }

void Recorder::notePrinted(const std::string& text) {
  const std::string kept = text.substr(0, m_roomForPrinted);
  m_roomForPrinted -= kept.size();
  if (!kept.empty()) m_state->note(Note::Printed, 0, kept);
}

void Recorder::noteError(const std::string& name) {
  if (!std::exchange(m_state->hasNotedError, true)) m_state->note(Note::Error, 0, name);
}

}  // namespace launchlab::runtime
