#include "core/cuda/compile/compilation.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cuda/compile/describe.h"
#include "core/cuda/compile/diagnosis.h"
#include "core/cuda/compile/nvcc.h"
#include "core/cuda/compile/prepared_source.h"
#include "core/cuda/compile/probes.h"
#include "core/cuda/compile/source_files.h"
#include "core/cuda/compile/stand_ins.h"

namespace launchlab::cuda {
namespace {
namespace fs = std::filesystem;
using source::Declaration;

/// The function that one of ptxas's messages is about; empty when it quotes nothing.
std::string quotedFunction(std::string_view message) {
  if (!contains(message, "'")) return {};
  message.remove_prefix(message.find('\'') + 1);
  return demangle(message.substr(0, message.find('\'')));
}

/// `nearest` is NVRTC's target for the card.
std::string chooseArchitecture(const CodeTargets& targets, int card, int nearest, const Nvrtc& nvrtc) {
  // Code for a newer card may well not compile for this one, and the launch check is the one to tell of that.
  const CodeTarget chosen = targetFor(targets, card).value_or(targets.empty() ? CodeTarget{} : targets.front());
  // nvcc's plain code for an older card runs on a newer one because the driver compiles it again, for that card.
  const bool differs = chosen.architecture > nearest || chosen.features != CodeTarget::Features::Common;
  return differs && nvrtc.nearestTarget(chosen.architecture) == chosen.architecture ? chosen.number()
                                                                                    : std::to_string(nearest);
}

/// Tries ever less of a source, until what the request names compiles.
class Compilation {
 public:
  Compilation(const CompileRequest& request, const CudaInstall& install, const Nvrtc& nvrtc)
      : m_request(request),
        m_nvrtc(nvrtc),
        m_options(translateOptions(request.options)),
        m_target(nvrtc.nearestTarget(request.architecture)),
        m_architecture(chooseArchitecture(m_options.targets, request.architecture, m_target, nvrtc)),
        m_source(request, m_options, m_architecture, install, nvrtc) {}

  Compiled run(const std::optional<fs::path>& nvcc) {
    Program program = attempts(nvcc);
    if (program.compiler.empty()) program.compiler = m_nvrtc.name();
    for (auto& [name, kernel] : program.kernels) kernel.facts.builtFor = m_options.targets;
    program.sourceFiles = filesRead(program);
    return {std::move(program), m_source.isSelfContained()};
  }

 private:
  /// CUDA's headers define macros that only the compiler knows, so a header that it names was read as well.
  [[nodiscard]] std::vector<std::string> filesRead(const Program& program) const {
    std::vector<std::string> files{m_request.sources.path};
    for (const std::string& path : headerFilesOf(m_request.sources))
      if (m_source.unit().hasFile(path) || contains(program.ptx, '"' + path + '"') || contains(program.log, path + '('))
        files.push_back(path);
    return files;
  }

  [[nodiscard]] NvrtcOutput compile(const Sources& sources, std::vector<std::string> options) const {
    std::ranges::remove_copy_if(m_options.forNvrtc, std::back_inserter(options),
                                [&](const std::string& option) { return m_source.isDefinedInPlace(option); });
    options.push_back("-arch=sm_" + m_architecture);
    for (const std::string& folder : m_options.includeFolders) options.push_back("--include-path=" + folder);
    Sources probed = sources;
    probed.text += probeSource(m_request);
    NvrtcOutput output = m_nvrtc.compile(probed, options, m_source.nameExpressions());
    // An unclosed brace would be blamed on the probes, so let the user's own text speak first.
    if (!output.compiled && contains(output.log, probeFile))
      if (NvrtcOutput alone = m_nvrtc.compile(sources, options, {}); !alone.compiled) output = std::move(alone);
    return output;
  }

  /// CUDA's own headers need C++17.
  [[nodiscard]] std::string modernStandard() const { return std::max<std::string>(m_options.standard, "c++17"); }

  NvrtcOutput compileDeviceCode(bool onlyWhatIsNamed) {
    m_source.select(onlyWhatIsNamed);
    Sources sources = m_source.deviceSources();
    sources.headers[std::string(standInFile)] = m_source.standIns();
    if (sources != m_lastSources) {
      m_lastSources = sources;
      std::vector<std::string> options{"-std=" + modernStandard(), fmt::format("--pre-include={}", standInFile),
                                       "-DCUDA_VERSION=CUDART_VERSION"};
      if (!m_options.allOnDevice) options.emplace_back("-default-device");
      m_lastOutput = compile(sources, options);
    }
    return m_lastOutput;
  }

  [[nodiscard]] bool isNamedKernel(size_t index) const {
    const Declaration& declaration = m_source.code().declarations()[index];
    if (m_request.kernels.empty()) return declaration.isKernel;
    return declaration.isKernel && !declaration.names.empty() &&
           std::ranges::any_of(m_request.kernels, [&](const std::string& kernel) {
             const std::string name = kernel.substr(0, kernel.find_first_of("<("));
             return !contains(kernel, "(") && name.substr(name.rfind(':') + 1) == declaration.names[0];
           });
  }

  [[nodiscard]] std::vector<size_t> culpritsOf(const CompileError& error) const {
    const std::string_view clue =
        error.kind == CompileError::Kind::UnknownScope ? "::" : std::string_view(error.unknownName);
    return m_source.code().declarationsAt(error.file, error.line, clue);
  }

  /// The error that cannot be got round: one in a named kernel, or in something that was given up and is needed.
  [[nodiscard]] std::optional<CompileError> fatalAmong(const std::vector<CompileError>& errors) const {
    for (const CompileError& error : errors) {
      const std::string message =
          error.file.empty() ? quotedFunction(error.message) : replacedAll(error.message, "\"", " ");
      if (error.file.empty() || !error.unknownName.empty())
        for (const source::Token& token : source::tokenize(message))
          if (const auto found = m_givenUp.find(token.text); found != m_givenUp.end()) return found->second;
      const std::vector<size_t> there = culpritsOf(error);
      if (!there.empty() && (error.kind == CompileError::Kind::Assertion ||
                             std::ranges::all_of(there, [&](size_t index) { return isNamedKernel(index); })))
        return m_firstGivenUp.value_or(error);  // a new error follows from what was given up
    }
    return std::nullopt;
  }

  /// False when there is nothing to give up.
  bool giveUpWhatFailed(const std::vector<CompileError>& errors) {
    std::set<size_t> failed;
    for (const CompileError& error : errors) {
      for (size_t index : culpritsOf(error)) {
        if (isNamedKernel(index)) continue;
        failed.insert(index);
        if (!m_firstGivenUp) m_firstGivenUp = error;
        while (m_source.code().declarations()[index].kind == Declaration::Kind::Field)
          index = m_source.code().declarations()[index].parent;
        for (const std::string_view name : m_source.code().declarations()[index].names) m_givenUp.emplace(name, error);
      }
    }
    for (const size_t index : failed) m_source.code().giveUp(index);
    return !failed.empty() || m_source.skipDoubtfulHeaders();
  }

  [[nodiscard]] bool hasEveryKernel(const NvrtcOutput& output) const {
    return std::ranges::all_of(m_request.kernels, [&](const std::string& kernel) {
      const auto symbol = output.lowered.find(kernelExpression(kernel));
      return symbol != output.lowered.end() && contains(output.ptx, ".entry " + symbol->second + '(') &&
             !contains(output.ptx, ".extern .entry " + symbol->second + '(');
    });
  }

  [[nodiscard]] Program describe(NvrtcOutput output) const {
    return describeCompiled(m_request, std::move(output), m_target, m_source.code().kernelNames());
  }

  [[nodiscard]] std::optional<Program> tryNvcc(const fs::path& nvcc) const {
    NvccJob job{m_source.deviceSources(), m_source.skippedHeaders(), m_options, m_architecture,
                m_source.nameExpressions()};
    job.sources.text += probeSource(m_request);
    job.options.standard = modernStandard();
    NvrtcOutput output = compileWithNvcc(nvcc, job);
    if (!output.compiled) return std::nullopt;
    Program program = describe(std::move(output));
    program.compiler = "nvcc";
    return program;
  }

  /// Puts the error first, and leaves out those of code that did not matter.
  [[nodiscard]] Program failure(NvrtcOutput output, const CompileError& error) const {
    Program program = describe(std::move(output));
    if (!m_source.unit().hasFile(error.file)) return program;
    std::erase_if(program.diagnostics, [&](const Diagnostic& other) {
      return other.file == error.file && other.line == error.line && other.message == error.message;
    });
    program.diagnostics.insert(program.diagnostics.begin(), error)->message +=
        causeOf(error, m_source.unit(), m_source.code(), m_source.missingHeaders());
    program.failure = fmt::format("{}:{}: {}", error.file, error.line, program.diagnostics[0].message);
    return program;
  }

  /// Whether ptxas refused a named kernel, which a sweep meets often and no further attempt would change.
  [[nodiscard]] bool breaksALimit(const NvrtcOutput& output) const {
    const std::vector<CompileError> errors = errorsIn(output, m_nvrtc);
    if (errors.empty() || !errors[0].file.empty()) return false;
    const std::string function = quotedFunction(errors[0].message);
    return std::ranges::any_of(m_request.kernels, [&](const std::string& kernel) {
      const std::string name = kernel.substr(0, kernel.find('<'));
      return function.starts_with(name + '(') || function.starts_with("void " + name + '<');
    });
  }

  /// All that ptxas holds against a function which is no kernel is that it lacks a body.
  [[nodiscard]] bool namesDeviceFunction(const CompileError& error) const {
    const std::string function = quotedFunction(error.message);
    const source::Tokens words = source::tokenize(function);
    return contains(function, "(") && std::ranges::none_of(m_source.code().kernelNames(), [&](std::string_view name) {
             return std::ranges::count(words, name.substr(name.rfind(':') + 1), &source::Token::text) != 0;
           });
  }

  /// NVRTC starts sooner without its declarations of textures and of the runtime, which most kernels never name.
  [[nodiscard]] std::vector<std::string> optionsAsWritten() const {
    const auto namesThem = [](const std::string& text) {
      return std::ranges::any_of(std::array{"#", "tex", "surf", "cuda", "CU", "<<<"}, [&](const char* word) {
        return contains(replacedAll(text, "#pragma unroll", ""), word);
      });
    };
    if (m_nvrtc.version() < std::pair(12, 4) || !m_request.sources.headers.empty() ||
        namesThem(m_request.sources.text) || std::ranges::any_of(m_request.options, namesThem) ||
        std::ranges::any_of(m_request.kernels, namesThem))
      return {"-std=" + m_options.standard};
    return {"-std=" + m_options.standard, "--minimal"};
  }

  Program attempts(const std::optional<fs::path>& nvcc) {
    const bool isOrdinary = m_source.lacksHeaders() || (m_source.code().hasHostFunctions() && !m_options.allOnDevice);
    NvrtcOutput output = isOrdinary ? compileDeviceCode(false) : compile(m_source.asWritten(), optionsAsWritten());
    if (output.compiled || breaksALimit(output)) return describe(std::move(output));
    output = compileDeviceCode(true);
    if (output.compiled) return describe(std::move(output));

    const std::vector<CompileError> firstErrors = errorsIn(output, m_nvrtc);
    if (firstErrors.empty()) return describe(std::move(output));
    std::vector<CompileError> errors = firstErrors;
    std::optional<CompileError> fatal = fatalAmong(errors);
    constexpr int mostRounds = 8;
    for (int round = 0; round < mostRounds && !fatal && giveUpWhatFailed(errors); ++round) {
      NvrtcOutput next = compileDeviceCode(true);
      if (next.compiled && hasEveryKernel(next)) return describe(std::move(next));
      errors = errorsIn(next, m_nvrtc);
      fatal = fatalAmong(errors);
      // The limits that ptxas enforces are reached only once everything else compiles.
      if (!fatal && !errors.empty() && errors[0].file.empty() && !namesDeviceFunction(errors[0]))
        return describe(std::move(next));
    }
    const CompileError error = fatal.value_or(firstErrors[0]);
    m_source.code().restore();
    m_source.select(true);
    if (nvcc && mayNeedNvcc(error, m_source.unit(), m_source.code()))
      if (std::optional<Program> program = tryNvcc(*nvcc)) return std::move(*program);
    return failure(std::move(output), error);
  }

  const CompileRequest& m_request;
  const Nvrtc& m_nvrtc;
  CompilerOptions m_options;
  int m_target;
  std::string m_architecture;
  PreparedSource m_source;
  /// The first error of each name that was given up.
  std::map<std::string_view, CompileError> m_givenUp;
  std::optional<CompileError> m_firstGivenUp;
  Sources m_lastSources;
  NvrtcOutput m_lastOutput;
};

}  // namespace

Compiled compileSources(const CompileRequest& request, const CudaInstall& install, const Nvrtc& nvrtc,
                        const std::optional<fs::path>& nvcc) {
  try {
    translateOptions(request.options);
  } catch (const InputError& error) {
    return {{.failure = fmt::format("{}: {}", request.sources.path, error.what())}};
  }
  return Compilation(request, install, nvrtc).run(nvcc);
}

}  // namespace launchlab::cuda
