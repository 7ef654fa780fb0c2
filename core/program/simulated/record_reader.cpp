#include "core/program/simulated/record_reader.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/base/descriptor.h"
#include "core/base/resource_limits.h"
#include "core/program/simulated/record_files.h"
#include "core/program/simulated/totals.h"

namespace launchlab::program {
namespace {

constexpr uint64_t longestValue = 8 << 20;
constexpr uint64_t longestLog = 64 << 20;
constexpr size_t mostCostFiles = 256;

/// An ordinary file, never reached through a link. Reading draws on an allowance that the whole record shares.
class PieceFile {
 public:
  PieceFile(const std::filesystem::path& path, uint64_t& allowance)
      : m_file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)), m_allowance(allowance) {
    if (struct stat info{}; m_file && fstat(m_file.get(), &info) == 0 && S_ISREG(info.st_mode)) m_left = info.st_size;
  }

  bool read(std::span<char> bytes) {
    if (bytes.size() > m_left) return false;
    m_left -= bytes.size();
    return m_file.readExactly(bytes);
  }
  std::optional<std::string> piece(uint64_t longest = saturated) {
    uint64_t bytes = 0;
    if (!read({reinterpret_cast<char*>(&bytes), sizeof bytes}) || bytes > std::min({longest, m_left, m_allowance}))
      return std::nullopt;
    m_allowance -= bytes;
    std::string contents(bytes, '\0');
    return read(contents) ? std::optional(std::move(contents)) : std::nullopt;
  }
  /// Throws a Wire::exception where there is none.
  Wire value() { return fromBinary(piece(longestValue).value_or("")); }

 private:
  Descriptor m_file;
  uint64_t m_left = 0;
  uint64_t& m_allowance;
};

/// Mistakes that CUDA lets pass come to light after their symptoms, and how a program ended is the last of those.
int causeRank(const Finding& finding) {
  using enum FindingKind;
  if (isOneOf(finding.kind, {MissingWait, StreamRace, Pitch, MemsetValue})) return 0;
  return isOneOf(finding.kind, {Crash, UncheckedError}) ? 2 : 1;
}

Finding findingIn(const Wire& value) {
  Finding finding = value.at(0).get<Finding>();
  value.at(1).get_to(finding.fixes);
  return finding;
}

class RecordReader {
 public:
  RecordReader(std::filesystem::path folder, const std::vector<std::string>& userFiles)
      : m_folder(std::move(folder)), m_userFiles(userFiles) {}

  DeviceRecord read() {
    if (!PieceFile(m_folder / record_files::totals, m_allowance)
             .read({reinterpret_cast<char*>(m_totals.get()), sizeof(Totals)}))
      return {};
    readLog();
    takeLaunches();
    takeSteps();
    takeFindings();
    readCosts();
    m_record.unlistedSteps = m_totals->unlistedSteps;
    m_record.readEstimatedTimes = m_totals->readEstimatedTimes != 0;
    m_record.launchesNeverRun = m_totals->launchesPending;
    m_record.launchesReused = m_totals->launchesReused;
    m_record.simulatedSeconds = static_cast<double>(m_totals->kernelMicroseconds) / 1e6;
    m_record.processes = m_totals->processes;
    m_record.observed.blocksRun = m_totals->blocksRun;
    m_record.observed.blocksInAll = m_totals->blocksInAll;
    return std::move(m_record);
  }

 private:
  template <class Read>
  static bool attempt(const Read& read) {
    try {
      read();
      return true;
    } catch (const Wire::exception&) {
      return false;
    }
  }

  void readLog() {
    uint64_t allowance = longestLog;
    PieceFile file(m_folder / record_files::log, allowance);
    while (attempt([&] { takeNote(file.value()); })) continue;
  }

  void takeNote(const Wire& note) {
    using record_files::Note;
    const auto number = note.at(1).get<uint64_t>();
    const Wire& value = note.at(2);
    const auto setOnce = [&](std::string& text) { text = text.empty() ? value.get<std::string>() : text; };
    switch (note.at(0).get<Note>()) {
      case Note::Step:
        if (number < Totals::mostSteps) m_steps[number] = value.get<Step>();
        break;
      case Note::Launch:
        if (number < Totals::mostLaunches)
          m_launches[number] = {value.at(0).get<ProgramLaunch>(), value.at(1).get<std::optional<int>>()};
        break;
      case Note::Finding:
        if (number < Totals::mostFindings) m_findings[number] = findingIn(value);
        break;
      case Note::Suspicion:
        if (m_suspicions.size() < Totals::mostFindingsOfASeverity) m_suspicions.push_back(findingIn(value));
        break;
      case Note::LeftOut: value.get_to(m_record.observed.leftOut); break;
      case Note::Unsupported: setOnce(m_record.unsupported); break;
      case Note::Error: setOnce(m_record.firstError); break;
      case Note::Printed: m_record.printed += value.get<std::string>(); break;
    }
  }

  /// Reports quote the files that places name, and fixes change them.
  [[nodiscard]] std::string ownFile(const std::string& file) const {
    if (m_userFiles.empty() || std::ranges::count(m_userFiles, file) != 0) return file;
    const auto namesake = std::ranges::find(m_userFiles, std::filesystem::path(file).filename(),
                                            [](const std::filesystem::path& path) { return path.filename(); });
    return namesake != m_userFiles.end() ? *namesake : "";
  }

  void confine(engine::SourceLine& place) const {
    place.file = ownFile(place.file);
    if (place.file.empty() || place.line < 0) place = {};
  }

  void renumber(std::optional<int>& launch) const {
    const auto found = launch ? m_launchPlaces.find(*launch) : m_launchPlaces.end();
    launch = found != m_launchPlaces.end() ? std::optional(found->second) : std::nullopt;
  }

  std::shared_ptr<const cuda::Program> codeNumbered(int number) {
    const auto [entry, isNew] = m_code.try_emplace(number);
    if (isNew)
      attempt([&, &code = entry->second] {
        PieceFile file(m_folder / (record_files::code + std::to_string(number)), m_allowance);
        auto program = file.value().get<cuda::Program>();
        program.ptx = file.piece().value_or("");
        for (std::string& source : program.sourceFiles) source = ownFile(source);
        std::erase(program.sourceFiles, "");
        code = std::make_shared<cuda::Program>(std::move(program));
      });
    return entry->second;
  }

  void readKept(uint64_t number, ProgramLaunch& launch) {
    PieceFile file(m_folder / (record_files::kept + std::to_string(number)), m_allowance);
    const Wire kept = file.value();
    launch.arguments = kept.at(0).get<std::vector<std::string>>();
    auto memory = kept.at(1).get<std::optional<cuda::Launch::Memory>>();
    if (!memory) return;
    for (cuda::Launch::Allocation& allocation : *memory) {
      std::optional<std::string> contents = file.piece();
      if (!contents) return;
      allocation.contents = std::move(*contents);
    }
    launch.memory = std::move(memory);
  }

  void takeLaunches() {
    for (auto& entry : m_launches) {
      auto& [launch, code] = entry.second;
      launch.count = std::max<uint64_t>(m_totals->launchCounts.at(entry.first), 1);
      confine(launch.place);
      if (code) launch.code = codeNumbered(*code);
      attempt([&] { readKept(entry.first, entry.second.first); });
      m_launchPlaces[static_cast<int>(entry.first)] = static_cast<int>(m_record.launches.size());
      m_record.launches.push_back(std::move(launch));
    }
  }

  void takeSteps() {
    for (auto& [number, step] : m_steps) {
      step.kind = std::min(step.kind, Step::Kind::Other);
      step.count = std::max<uint64_t>(m_totals->stepCounts.at(number), 1);
      confine(step.place);
      renumber(step.launch);
      m_record.steps.push_back(std::move(step));
    }
  }

  void takeFinding(Findings& findings, Finding finding) const {
    if (finding.kind == FindingKind::None || finding.kind > lastFindingKind || finding.severity > Severity::Advice)
      return;
    renumber(finding.launch);
    finding.file = ownFile(finding.file);
    if (finding.file.empty() || finding.line < 1) finding.line.reset();
    for (Fix& fix : finding.fixes)
      if (std::ranges::any_of(fix.sourceEdits,
                              [&](const SourceEdit& edit) { return std::ranges::count(m_userFiles, edit.file) == 0; }))
        fix.sourceEdits.clear();
    findings.push_back(std::move(finding));
  }

  [[nodiscard]] uint64_t unlisted(Severity severity) const {
    const uint64_t found = m_totals->findingsBySeverity.at(static_cast<size_t>(severity));
    return found - std::min(found, Totals::mostFindingsOfASeverity);
  }

  void takeFindings() {
    Findings& findings = m_record.observed.findings;
    for (auto& [number, finding] : m_findings) {
      const uint64_t count = m_totals->findingCounts.at(number);
      if (count > 1) finding.count = count;
      if (count != 0) takeFinding(findings, std::move(finding));
    }
    for (Finding& suspicion : m_suspicions) takeFinding(m_record.suspicions, std::move(suspicion));
    m_record.unlistedErrors = unlisted(Severity::Error);
    m_record.unlistedFindings = m_record.unlistedErrors + unlisted(Severity::Warning) + unlisted(Severity::Advice);
    std::ranges::stable_sort(findings, {}, [](const Finding& it) { return std::pair(it.severity, causeRank(it)); });
  }

  void readCosts() {
    std::map<std::pair<std::string, int>, sim::LineCost> lines;
    for (uint64_t process = 0; process < std::min<uint64_t>(m_totals->processes, mostCostFiles); ++process)
      attempt([&] {
        PieceFile file(m_folder / (record_files::costs + std::to_string(process)), m_allowance);
        for (const sim::LineCost& cost : file.value().get<std::vector<sim::LineCost>>()) {
          const std::string source = ownFile(cost.file);
          sim::LineCost& sum = lines.try_emplace({source, cost.line}, sim::LineCost{source, cost.line}).first->second;
          sum.instructions += cost.instructions;
          sum.lanes += cost.lanes;
          sum.sectors += cost.sectors;
          sum.idealSectors += cost.idealSectors;
          sum.bankConflicts += cost.bankConflicts;
        }
      });
    for (auto& [place, cost] : lines) m_record.observed.lineCosts.push_back(std::move(cost));
  }

  std::filesystem::path m_folder;
  const std::vector<std::string>& m_userFiles;
  uint64_t m_allowance = std::max(freeHostMemory() / 2, longestLog);
  std::unique_ptr<Totals> m_totals = std::make_unique<Totals>();
  /// By the numbers that the runtime gave them, of which a killed process may have left some unused.
  std::map<uint64_t, Step> m_steps;
  std::map<uint64_t, std::pair<ProgramLaunch, std::optional<int>>> m_launches;
  std::map<uint64_t, Finding> m_findings;
  Findings m_suspicions;
  std::map<int, std::shared_ptr<const cuda::Program>> m_code;
  std::map<int, int> m_launchPlaces;
  DeviceRecord m_record;
};

}  // namespace

DeviceRecord readRecord(const std::filesystem::path& folder, const std::vector<std::string>& userFiles) {
  return RecordReader(folder, userFiles).read();
}

}  // namespace launchlab::program
