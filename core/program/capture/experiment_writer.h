#pragma once

#include "core/program/capture/captured_memory.h"
#include "core/program/capture/launch_formulas.h"
#include "core/program/capture/launch_needs.h"
#include "core/program/capture/set_constant.h"

namespace launchlab::program::capture {

/// What is known of a launch that is to become an experiment.
struct CaptureSubject {
  /// With its code, arguments and memory.
  const ProgramLaunch& launch;
  /// Those of its program.
  const std::vector<Step>& steps;
  std::optional<WrittenLaunch> written;
  KernelTypes types;
  LaunchNeeds needs;
  std::vector<SetConstant> constants;
  /// An error was found in it.
  bool failed = false;
  /// The buffers in which it read what nothing had written.
  std::set<std::string> readUnwritten;
  /// Where they are known from elsewhere than `written`.
  std::vector<std::string> parameterNames;
  /// By address: what a GPU left in the allocations that it changed. Null when that is not known.
  const std::map<uint64_t, std::string>* results = nullptr;
};

/// Where an experiment's kernel comes from, which decides what its arguments can be.
enum class KernelForm : uint8_t { Source, SourceWithRawStructs, Ptx };

struct DataToWrite {
  experiment::BufferType type;
  const std::string* contents;
  std::string fileName;
};

/// The tables of one launch's experiment, and the data files that they name.
class ExperimentWriter {
 public:
  /// It keeps the subject.
  ExperimentWriter(const CaptureSubject& subject, KernelForm form);
  ExperimentWriter(const ExperimentWriter&) = delete;
  ExperimentWriter& operator=(const ExperimentWriter&) = delete;

  /// From [params] on.
  [[nodiscard]] const std::string& tables() const { return m_tables; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return m_notes; }
  /// Those that are there already are passed over, since their names follow their contents.
  void writeDataTo(const std::filesystem::path& folder) const;

 private:
  std::string argument(size_t position);
  std::optional<std::string> pointer(uint64_t address, bool mayBeWritten, const std::string& otherName);
  std::optional<std::string> fields(size_t position);
  std::optional<std::string> texture(size_t position);
  void nameBuffer(Region& region, const std::string& otherName);
  std::string shapeOf(const Region& region);
  /// In quotes.
  std::string dataFile(const Region& region, const std::string& name, const std::string& contents);
  std::string expectationOf(const Region& region, bool isPerBlock);
  std::string initOf(const Region& region);
  [[nodiscard]] bool hasAnElementPerBlock(const Region& region) const;
  std::string bufferTable(Region& region);
  std::string symbolLine(const Region& region);

  const CaptureSubject& m_subject;
  const ProgramLaunch& m_launch;
  const cuda::Kernel& m_kernel;
  KernelForm m_form;
  ExperimentNames m_names;
  LaunchFormulas m_formulas;
  CapturedMemory m_memory;
  /// The arguments that could be sizes, each with its parameter.
  std::vector<std::pair<std::string, uint64_t>> m_sizes;
  std::vector<DataToWrite> m_data;
  std::vector<std::string> m_notes;
  std::string m_tables;
};

}  // namespace launchlab::program::capture
