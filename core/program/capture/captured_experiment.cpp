#include "core/program/capture/captured_experiment.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/experiment/check/check.h"
#include "core/experiment/draft/draft.h"
#include "core/program/capture/experiment_text.h"
#include "core/sim/decode/loaded_module.h"

namespace launchlab::program {
namespace {

using capture::CaptureSubject;
using capture::ExperimentWriter;
using capture::KernelForm;

bool wasKept(const ProgramLaunch& launch) {
  return launch.code && launch.code->kernels.contains(launch.kernel) && launch.memory && launch.arguments &&
         launch.arguments->size() == launch.code->kernels.at(launch.kernel).parameters.size();
}

/// A GPU's record and the simulator's may differ in their other launches, and in how they name a kernel.
std::optional<int> sameLaunchIn(const DeviceRecord& record, const ProgramLaunch& launch, int index) {
  std::optional<int> found;
  for (int at = 0; const ProgramLaunch& other : record.launches) {
    const bool isSame = capture::plainNameOf(other.kernel) == capture::plainNameOf(launch.kernel) &&
                        other.config.grid == launch.config.grid && other.config.block == launch.config.block &&
                        other.config.shared == launch.config.shared &&
                        (launch.place.line == 0 || other.place.line == launch.place.line);
    if (isSame && (!found || at == index)) found = at;
    ++at;
  }
  return found;
}

/// Runs the program again, and returns where the launch is in that run.
int runToKeep(ProgramRun& again, ProgramRequest request, const ProgramRun& run, int index,
              const engine::Control& control) {
  const ProgramLaunch& launch = run.record.launches[index];
  if (run.ending && !run.ending->inputIsWhole)
    throw UnsupportedError("The program must run again for that launch's data, and its input was too long to keep.");
  request.input = {run.ending ? run.ending->input : request.input.text};
  request.onOutput = {};
  request.launchToKeep.reset();
  request.device.ordinal = -1;
  request.device.host.clear();
  for (std::optional<int> wanted = index; wanted && request.launchToKeep != wanted;) {
    request.launchToKeep = wanted;
    again = runProgram(request, control);
    if (again.result.status == engine::Status::Stopped) throw engine::Interrupted(false, {});
    wanted = sameLaunchIn(again.record, launch, index);
    if (wanted && wasKept(again.record.launches[*wanted])) return *wanted;
    if (request.launchToKeep != index) break;
  }
  std::string cause = again.result.message;
  if (cause.empty()) cause = again.record.observed.leftOut;
  if (cause.empty()) cause = "The program did not get as far when it ran again on the simulator.";
  throw UnsupportedError(fmt::format("The data of {} could not be had. {}",
                                     launchAsCode(capture::plainNameOf(launch.kernel), launch.config), cause));
}

CaptureSubject subjectOf(const ProgramRequest& request, const ProgramRun& run, int index) {
  const ProgramLaunch& launch = run.record.launches[index];
  std::vector<std::string> variables;
  for (const cuda::Launch::Allocation& allocation : *launch.memory)
    if (allocation.isVariable) variables.push_back(capture::plainNameOf(capture::nameOfVariable(allocation.name)));
  const std::string symbol(sim::withoutFilePrefix(launch.code->kernels.at(launch.kernel).symbol));
  CaptureSubject subject{launch, run.record.steps, capture::findLaunch(request.sources, launch),
                         capture::readKernelTypes(run.build.executable, symbol, variables),
                         capture::needsOf(launch, request.device)};
  for (const Finding& finding : run.result.findings) {
    if (finding.launch != index) continue;
    subject.failed = subject.failed || (finding.isError() && !isLaunchRule(finding.kind));
    if (finding.kind == FindingKind::UninitializedRead) subject.readUnwritten.insert(finding.buffer);
  }
  return subject;
}

/// The source that has the kernel's body; empty when none has.
std::filesystem::path sourceOfKernel(const ProgramSources& sources, const CaptureSubject& subject) {
  const std::string name = capture::plainNameOf(subject.launch.kernel);
  const auto definesIt = [&](const capture::SourceUnit& unit) {
    return std::ranges::any_of(unit.functionsNamed(name), [](const auto* function) { return function->isKernel; });
  };
  if (subject.written && definesIt(*subject.written->unit)) return subject.written->unit->pathOf(0);
  for (const std::filesystem::path& file : sources.files)
    if (experiment::isSourceFile(file) && definesIt(capture::SourceUnit(sources, file))) return file;
  return {};
}

/// Turns one launch into an experiment, from its source if that will do.
class Capture {
 public:
  Capture(const ProgramRequest& request, const CaptureSubject& subject, engine::Executor& compiler,
          const engine::Control& control)
      : m_request(request), m_subject(subject), m_compiler(compiler), m_control(control) {}

  CapturedExperiment make() {
    std::string problem;
    try {
      const std::string source = capture::sourceLines(capture::compiledAs(m_request.sources, usableSource()));
      for (const KernelForm form : {KernelForm::Source, KernelForm::SourceWithRawStructs}) {
        const ExperimentWriter writer(m_subject, form);
        const std::string text = capture::experimentText(m_subject.launch, source, writer, {});
        if (text != std::exchange(m_lastTried, text)) problem = problemOf(text);
        if (problem.empty()) return write(text, writer, {});
      }
    } catch (const UnsupportedError& error) {
      problem = error.what();
    }
    const ExperimentWriter writer(m_subject, KernelForm::Ptx);
    const cuda::Program& code = *m_subject.launch.code;
    const std::string ptx =
        code.ptx + (code.setsStackLimit ? "\n// Its program sets cudaLimitStackSize.\n" : "") +
        (code.setsHeapLimit ? "\n// Its program sets cudaLimitMallocHeapSize.\n" : "") +
        (code.setsPendingLimit ? "\n// Its program sets cudaLimitDevRuntimePendingLaunchCount.\n" : "");
    const std::string ptxName = capture::nameForCode(stem(), ptx, "ptx");
    const std::string note = "Its kernel is the program's own PTX, which edits to the source do not reach. " + problem;
    CapturedExperiment captured =
        write(capture::experimentText(m_subject.launch, capture::sourceLines({.source = ptxName}), writer, note),
              writer, note);
    writeFileAtomically(captured.file.path.parent_path() / ptxName, ptx);
    return captured;
  }

 private:
  [[nodiscard]] std::string stem() const { return m_request.sources.files.at(0).stem(); }

  /// Throws an UnsupportedError with the reason when there is none.
  [[nodiscard]] std::filesystem::path usableSource() const {
    for (const SetConstant& constant : m_subject.constants)
      if (constant.isInDeviceCode && !constant.isMacro)
        throw UnsupportedError(fmt::format("The source has another value for {}.", constant.name));
    if (m_subject.needs.callsThroughPointers)
      throw UnsupportedError("It calls functions through pointers, which hold only for that code on the simulator.");
    std::filesystem::path source = sourceOfKernel(m_request.sources, m_subject);
    if (source.empty()) throw UnsupportedError("It is a library's kernel.");
    if (contains(m_subject.launch.kernel, "{"))
      throw UnsupportedError("It takes a lambda, which has no name to ask for it by.");
    return source;
  }

  /// Why the source does not give the kernel that ran; empty when it does.
  [[nodiscard]] std::string problemOf(const std::string& text) const {
    try {
      const experiment::Experiment parsed = experiment::parseExperiment({stem() + ".toml", text});
      const experiment::Plan plan = experiment::resolve(parsed, m_request.device);
      const cuda::Program program = m_compiler.compile(
          experiment::compileRequest(parsed, plan, experiment::loadSources(parsed, m_request.sources.unsaved),
                                     m_request.device.architecture),
          m_control);
      if (!program.failure.empty()) return "It does not compile apart from its program: " + program.failure;
      experiment::checkPlan(plan, &program, m_request.device, 13);
      return {};
    } catch (const InputError& error) {
      return fmt::format("It cannot be launched apart from its program: {}", error.what());
    }
  }

  [[nodiscard]] CapturedExperiment write(const std::string& text, const ExperimentWriter& writer,
                                         const std::string& ptxNote) const {
    CapturedExperiment captured{capture::writeToCache(stem(), text, writer), ptxNote.empty(), writer.notes()};
    if (!ptxNote.empty()) captured.notes.insert(captured.notes.begin(), ptxNote);
    return captured;
  }

  const ProgramRequest& m_request;
  const CaptureSubject& m_subject;
  engine::Executor& m_compiler;
  const engine::Control& m_control;
  std::string m_lastTried;
};

}  // namespace

bool isLaunchAtHand(const ProgramRun& run, int launch) {
  // The check beside a GPU may have left out blocks of the launches before it.
  const bool isWhole =
      run.result.origin != engine::Origin::Gpu || run.result.checks == engine::Checks::All || launch == 0;
  return isWhole && wasKept(run.record.launches.at(launch));
}

CapturedExperiment captureLaunch(const ProgramRequest& request, const ProgramRun& run, int launch,
                                 engine::Executor& compiler, const engine::Control& control,
                                 const std::vector<SetConstant>& constants) {
  if (launch < 0 || launch >= std::ssize(run.record.launches))
    throw UnsupportedError("The program made no such launch.");
  ProgramRun again;
  const bool isAtHand = isLaunchAtHand(run, launch);
  if (!isAtHand) launch = runToKeep(again, request, run, launch, control);
  try {
    CaptureSubject subject = subjectOf(request, isAtHand ? run : again, launch);
    subject.constants = constants;
    compiler.aimAt(request.device);
    return Capture(request, subject, compiler, control).make();
  } catch (const InputError& error) {
    throw UnsupportedError(fmt::format("The launch cannot be made an experiment: {}", error.what()));
  }
}

}  // namespace launchlab::program
