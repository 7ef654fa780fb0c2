#include "core/program/capture/taken_experiment.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/binary/cubin.h"
#include "core/cuda/compile/compiler.h"
#include "core/engine/run/single_run.h"
#include "core/experiment/draft/draft.h"
#include "core/program/capture/capture_cache.h"
#include "core/program/capture/experiment_text.h"
#include "core/program/capture/taken_code.h"

namespace launchlab::program::capture {
namespace {

constexpr double secondsForAReplay = 60;

const char* extensionOf(const TakenCode& code) {
  return std::array{"cu", "ptx", "cubin"}.at(static_cast<size_t>(code.form));
}

std::string whatCannotChange(const TakenCode& code) {
  if (code.isTritons)
    return "Triton compiled its block size (num_warps) and its constexpr values in, so they cannot be changed here. "
           "Change them in Python, capture again, and compare the runs. It can be simulated, checked and stepped.";
  if (code.form == TakenCode::Form::Ptx)
    return "Its kernel is the program's own PTX, so its launch and arguments can be changed, but not its code. It can "
           "be simulated, checked and stepped. --source names its source.";
  if (code.form == TakenCode::Form::Cubin)
    return "Its kernel is the program's own machine code, so its launch and arguments can be changed, but only a GPU "
           "can run it. It cannot be simulated, checked, stepped or edited. --source names its source.";
  return {};
}

/// "x" for "const float* x"; empty for a parameter with no name.
std::string nameInDeclaration(std::string_view declaration) {
  declaration = trimmed(declaration.substr(0, declaration.find_first_of("=[")));
  const size_t before = declaration.find_last_of(" *&");
  return before == notFound ? "" : std::string(declaration.substr(before + 1));
}

std::string whyItDiffers(const engine::Result& result) {
  const auto error = std::ranges::find_if(result.findings, &Finding::isError);
  return error != result.findings.end() ? error->message : result.message;
}

/// Makes an experiment of the launch with one form of its code after another.
class Taking {
 public:
  Taking(TakenLaunch taken, const TakenRequest& request, engine::Executor& executor)
      : m_taken(std::move(taken)), m_request(request), m_executor(executor) {
    m_launch.kernel = withoutUnnamedScopes(request.launch.kernel);
    m_launch.config = request.launch.config;
    m_launch.memory = std::move(m_taken.memory);
    m_stem = plainNameOf(m_launch.kernel).substr(0, 100);
  }

  TakenExperiment run() {
    std::optional<TakenExperiment> fallback;
    std::vector<std::string> problems;
    for (const TakenCode& code :
         formsOfCode(m_taken, m_request.device.architecture, m_request.sources, m_request.folders)) {
      std::string problem;
      try {
        TakenExperiment made = make(code);
        problem = replay(made);
        if (problem.empty() && !code.isCertain && !made.reproduces)
          problem = "With no outputs to compare, nothing shows that it is the kernel's.";
        if (problem.empty()) return withNotes(std::move(made), problems);
        if (!fallback && code.isCertain) {
          made.captured.notes.push_back("Its replay did not give what the program got. " + problem);
          fallback = withNotes(std::move(made), problems);
        }
      } catch (const InputError& error) {
        problem = error.what();
      } catch (const UnsupportedError& error) {
        problem = error.what();
      }
      const std::string what = code.file.empty() ? fmt::format("Its {}", nameOf(code)) : code.file.string();
      problems.push_back(fmt::format("{} was not used: {}", what, problem));
    }
    if (fallback) return std::move(*fallback);
    throw UnsupportedError(problems.empty() ? "The program has no code for it that can be read."
                                            : joined(problems, " "));
  }

 private:
  static const char* nameOf(const TakenCode& code) {
    return code.form == TakenCode::Form::Source ? "source" : extensionOf(code);
  }

  [[nodiscard]] TakenExperiment withNotes(TakenExperiment made, const std::vector<std::string>& problems) const {
    std::vector<std::string>& notes = made.captured.notes;
    notes.insert(notes.end(), problems.begin(), problems.end());
    for (const cuda::Launch::Allocation& allocation : m_launch.memory.value())
      if (allocation.isVariable && m_taken.results && m_taken.results->contains(allocation.address))
        notes.push_back(
            fmt::format("It also writes the variable '{}', which is not compared.", nameOfVariable(allocation.name)));
    if (!m_taken.results)
      notes.emplace_back("In the program it was refused or it faulted, so there are no outputs to compare with.");
    else if (m_taken.results->empty())
      notes.emplace_back(
          "In the program it changed no memory, so nothing is verified. An earlier launch may have left the same "
          "outputs.");
    return made;
  }

  /// Why it differs from the program's launch; empty when it does not, as far as that can be told.
  std::string replay(TakenExperiment& made) {
    const experiment::Setup setup{.file = made.captured.file, .device = m_request.device};
    const engine::RunOptions once{.timed = false, .checks = false, .timeoutSeconds = secondsForAReplay};
    const engine::Result result = m_taken.results ? engine::runSetup(setup, setup.file, once, m_executor, {})
                                                  : engine::checkSetup(setup, m_executor, {});
    if (result.status <= engine::Status::Stopped) throw UnsupportedError(result.message);
    if (!m_taken.results) return {};
    made.reproduces = result.status == engine::Status::Ok &&
                      std::ranges::any_of(result.execution.outputs, &engine::OutputReport::isIndependent);
    return result.status == engine::Status::Ok ? "" : whyItDiffers(result);
  }

  /// Gives the launch that code, with one parameter for each argument.
  void adopt(cuda::Program program, const std::string& known, const TakenCode& code) {
    if (!program.failure.empty()) throw UnsupportedError(program.failure);
    cuda::Kernel kernel = program.kernels.at(known);
    std::vector<cuda::KernelParameter>& parameters = kernel.parameters;
    if (!std::ranges::equal(parameters, m_taken.arguments, {}, &cuda::KernelParameter::bytes, &std::string::size))
      throw UnsupportedError("Its kernel has other parameters than the program's.");
    if (!code.isCertain && !hasTheProgramsNeeds(kernel.facts))
      throw UnsupportedError(
          fmt::format("Its kernel takes {} registers and {} bytes of shared memory, and the program's {} and {}.",
                      kernel.facts.registers, kernel.facts.staticShared, m_request.launch.facts.registers,
                      m_request.launch.facts.staticShared));
    std::erase_if(parameters,
                  [](const cuda::KernelParameter& parameter) { return parameter.scratchBytes.has_value(); });
    m_launch.arguments = m_taken.arguments;
    m_launch.arguments->resize(parameters.size());
    for (size_t i = 0; i < parameters.size() && code.form != TakenCode::Form::Source; ++i) {
      if (parameters[i].kind != cuda::KernelParameter::Kind::Arithmetic || !leadsToMemory(m_taken.arguments[i]))
        continue;
      parameters[i].kind = cuda::KernelParameter::Kind::Pointer;
      parameters[i].element = code.parameters.size() == parameters.size() ? code.parameters[i].second : std::nullopt;
    }
    program.kernels = {{m_launch.kernel, std::move(kernel)}};
    m_launch.code = std::make_shared<cuda::Program>(std::move(program));
  }

  /// Another version of a kernel gives the same outputs too. Two compilers differ by a few registers.
  [[nodiscard]] bool hasTheProgramsNeeds(const cuda::KernelFacts& facts) const {
    const cuda::KernelFacts& real = m_request.launch.facts;
    const auto [fewer, more] = std::minmax(facts.registers, real.registers);
    return real.registers == 0 ||
           (facts.staticShared == real.staticShared && more - fewer <= std::max<uint64_t>(fewer / 8, 4));
  }

  [[nodiscard]] bool leadsToMemory(const std::string& argument) const {
    return std::ranges::any_of(m_launch.memory.value(), [&](const cuda::Launch::Allocation& allocation) {
      return wordAt(argument) - allocation.address < allocation.contents.size();
    });
  }

  /// Machine code does not say what it uses, so all that its module has is kept.
  [[nodiscard]] LaunchNeeds needsOfCubin(const std::string& cubin) const {
    const cuda::CubinContents contents = cuda::readCubin(cubin);
    LaunchNeeds needs{.writesThrough = std::vector(m_taken.arguments.size(), true),
                      .nameInPtx = shortestNameOf(m_taken.symbol, keysOf(contents.facts))};
    const std::map<std::string, uint64_t>& own = contents.variableBytes;
    for (const cuda::Launch::Allocation& allocation : m_launch.memory.value())
      if (own.contains(allocation.name) && !allocation.name.starts_with('$') && !allocation.name.starts_with("__") &&
          (allocation.contents.size() > 1 || allocation.contents != std::string(1, '\0')))
        needs.variables.insert(allocation.name);
    return needs;
  }

  [[nodiscard]] CaptureSubject subjectWith(LaunchNeeds needs) const {
    if (needs.usesTextures) throw UnsupportedError("The kernel uses a texture, which cannot be taken from a GPU.");
    std::vector<std::string> variables;
    variables.reserve(needs.variables.size());
    for (const std::string& symbol : needs.variables) variables.push_back(plainNameOf(nameOfVariable(symbol)));
    return {.launch = m_launch,
            .steps = m_noSteps,
            .types = readKernelTypes(m_taken.owner, m_taken.symbol, variables),
            .needs = std::move(needs),
            .results = m_taken.results ? &*m_taken.results : nullptr};
  }

  TakenExperiment make(const TakenCode& code) {
    const std::string name = nameForCode(m_stem, code.contents, extensionOf(code));
    const std::filesystem::path file = code.file.empty() ? folderForCapture(code.contents) / name : code.file;
    if (code.file.empty()) writeFileAtomically(file, code.contents);
    TakenExperiment made{code.form == TakenCode::Form::Source ? fromSource(code, file) : fromCompiled(code, file),
                         nameOf(code)};
    if (!code.file.empty())
      made.captured.notes.insert(
          made.captured.notes.begin(),
          fmt::format("Its kernel is compiled from {}{}.", file.string(),
                      code.isCertain ? ""
                                     : ", which was found nearby, and has the same outputs and needs. If that is not "
                                       "its source, name the right one with --source"));
    return made;
  }

  CapturedExperiment fromCompiled(const TakenCode& code, const std::filesystem::path& file) {
    adopt(cuda::compileProgram({.sources = {file, code.contents}, .kernels = {m_taken.symbol}}), m_taken.symbol, code);
    CaptureSubject subject = subjectWith(code.form == TakenCode::Form::Cubin ? needsOfCubin(code.contents)
                                                                             : needsOf(m_launch, m_request.device));
    if (code.parameters.size() == m_launch.arguments.value().size())
      for (const auto& [name, type] : code.parameters) subject.parameterNames.push_back(name);
    const ExperimentWriter writer(subject, KernelForm::Ptx);
    const std::string note = whatCannotChange(code);
    const std::string text = experimentText(m_launch, sourceLines({.source = file}), writer, note);
    CapturedExperiment captured{writeToCache(m_stem, text, writer), false, {note}};
    if (!code.isTritons) captured.notes.insert(captured.notes.end(), writer.notes().begin(), writer.notes().end());
    return captured;
  }

  CapturedExperiment fromSource(const TakenCode& code, const std::filesystem::path& file) {
    ProgramSources sources = m_request.sources;
    sources.files = {file};
    const experiment::Experiment compiled = compiledAs(sources, file);
    cuda::CompileRequest request =
        experiment::compileRequest(compiled, {}, experiment::loadSources(compiled), m_request.device.architecture);
    request.kernels = {m_launch.kernel};
    m_executor.aimAt(m_request.device);
    adopt(m_executor.compile(request, {}), m_launch.kernel, code);
    CaptureSubject subject = subjectWith(needsOf(m_launch, m_request.device));
    subject.written = findLaunch(sources, m_launch);
    for (const experiment::ListedKernel& kernel : experiment::listKernels(compiled))
      if (plainNameOf(kernel.name) == plainNameOf(m_launch.kernel) &&
          kernel.parameters.size() == m_taken.arguments.size()) {
        subject.parameterNames.clear();
        std::ranges::transform(kernel.parameters, std::back_inserter(subject.parameterNames), nameInDeclaration);
      }
    const ExperimentWriter writer(subject, KernelForm::Source);
    return {writeToCache(m_stem, experimentText(m_launch, sourceLines(compiled), writer, {}), writer), true,
            writer.notes()};
  }

  TakenLaunch m_taken;
  const TakenRequest& m_request;
  engine::Executor& m_executor;
  ProgramLaunch m_launch;
  std::string m_stem;
  std::vector<Step> m_noSteps;
};

}  // namespace
}  // namespace launchlab::program::capture

namespace launchlab::program {

TakenExperiment experimentOfTaken(TakenLaunch taken, const TakenRequest& request, engine::Executor& executor) {
  return capture::Taking(std::move(taken), request, executor).run();
}

}  // namespace launchlab::program
