#include "core/cuda/compile/describe.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cuda/binary/cubin.h"
#include "core/cuda/compile/compiler_log.h"
#include "core/cuda/compile/probes.h"
#include "core/cuda/compile/signature.h"
#include "core/cuda/source/lexer.h"
#include "core/sim/ptx/triton.h"

namespace launchlab::cuda {
namespace {

constexpr std::string_view nameExpressionFile = "__nv_name_map";

std::string withoutScope(std::string_view name) { return std::string(name.substr(name.rfind(':') + 1)); }

std::string noSuchKernel(const CompileRequest& request, std::string_view name, const std::vector<std::string>& known) {
  if (std::ranges::find(known, name) != known.end())
    return fmt::format("{}: the kernel '{}' is declared, but its body is in another file.", request.sources.path, name);
  std::string hint = didYouMean(name, known);
  for (const std::string& candidate : known)
    if (withoutScope(candidate) == withoutScope(name) ||
        (hint.empty() && !didYouMean(withoutScope(name), {withoutScope(candidate)}).empty()))
      hint = fmt::format(" Did you mean '{}'?", candidate);
  return fmt::format("{}: there is no kernel '{}'.{}", request.sources.path, name,
                     hint.empty() && !known.empty() ? " It has " + joined(known, ", ") + "." : hint);
}

std::vector<std::string> wordsOfDeviceDeclarations(std::string_view text) {
  std::vector<std::string> words;
  bool inDeclaration = false;
  for (const source::Token& token : source::tokenize(text)) {
    if (inDeclaration) words.emplace_back(token.text);
    inDeclaration = token.text == "__constant__" || token.text == "__device__" ||
                    (inDeclaration && token.text != ";" && token.text != "(");
  }
  return words;
}

std::string explainFailure(const CompileRequest& request, const Program& program,
                           const std::vector<std::string>& known) {
  const auto error = std::ranges::find_if(program.diagnostics, &Diagnostic::isError);
  const std::string& path = request.sources.path;
  if (error == program.diagnostics.end()) return fmt::format("{}: {}", path, trimmed(program.log));
  if (error->file.empty()) return fmt::format("{}: {}", path, error->message);
  if (error->file != nameExpressionFile && error->file != probeFile)
    return fmt::format("{}:{}: {}", error->file, error->line, error->message);

  const auto names = [&](const std::string& name) {
    return contains(error->message, '"' + name + '"') || error->message.starts_with(name + ' ');
  };
  for (const std::string& kernel : request.kernels)
    if (const std::string name(trimmed(kernel.substr(0, kernel.find_first_of("<("))));
        std::ranges::find(known, name) == known.end() && (names(withoutScope(name)) || names("::")))
      return noSuchKernel(request, name, known);
  for (const std::string& variable : request.variables)
    if (names(variable) && error->file == nameExpressionFile)
      return fmt::format("{}: there is no variable '{}' for [symbols].{}", path, variable,
                         didYouMean(variable, wordsOfDeviceDeclarations(request.sources.text)));
  if (error->file == probeFile)
    return fmt::format("{}: a list in args does not match the struct that the kernel takes there: {}.", path,
                       error->message);
  return fmt::format(
      "{}: a kernel or symbol that the experiment names cannot be used: {}. A template needs its "
      "arguments, as in \"reduce<float, 256>\", and an overloaded kernel its parameters, as in \"add(float*, int)\".",
      path, error->message);
}

/// From "launchlab_type_of<launchlab_list<20, 0> >".
void addPointeeSizes(Kernel& kernel, std::string_view probe) {
  probe.remove_prefix(probe.rfind('<') + 1);
  const std::vector<std::string_view> sizes = split(probe.substr(0, probe.find('>')), ',');
  for (size_t i = 0; sizes.size() == kernel.parameters.size() && i < sizes.size(); ++i)
    kernel.parameters[i].pointeeBytes = parseNumber<uint64_t>(trimmed(sizes[i])).value_or(0);
}

auto variablesMentioned(const sim::ptx::Module& module, const sim::ptx::Function& function, std::string_view space) {
  std::map<std::string_view, const sim::ptx::Variable*> mentioned;
  for (const sim::ptx::Token& token : function.body)
    if (const auto found = module.variables().find(token.text);
        found != module.variables().end() && found->second.space == space)
      mentioned[token.text] = &found->second;
  return mentioned;
}

std::vector<DeviceVariable> mutableVariables(const sim::ptx::Module& module) {
  std::set<const sim::ptx::Variable*> seen;
  std::vector<DeviceVariable> variables;
  for (const auto& [name, function] : module.functions())
    for (const auto& [symbol, variable] : variablesMentioned(module, function, "global"))
      if (!variable->name.starts_with('$') && seen.insert(variable).second)  // $ marks a string literal
        variables.push_back({std::string(variable->name), variable->bytes});
  return variables;
}

DeviceVariable describeVariable(const sim::ptx::Module& module, const std::string& name, const std::string& symbol) {
  const auto found = module.variables().find(symbol);
  if (found == module.variables().end())
    throw InputError(fmt::format("'{}' in [symbols] is not a __device__ or __constant__ variable.", name));
  return {symbol, found->second.bytes};
}

uint64_t bytesDeclared(const sim::ptx::Module& module, const sim::ptx::Function& function, std::string_view directive) {
  uint64_t bytes = 0;
  const auto place = [&](const sim::ptx::Variable& variable) {
    bytes = saturatingAdd(roundUp(bytes, variable.alignment), variable.bytes);
  };
  for (const auto& [symbol, variable] : variablesMentioned(module, function, directive.substr(1))) place(*variable);
  for (sim::ptx::Cursor cursor(function.body); !cursor.done();) {
    if (cursor.peek() == directive)
      place(sim::ptx::parseVariable(cursor));
    else
      cursor.next();
  }
  return bytes;
}

}  // namespace

KernelFacts factsInPtx(const sim::ptx::Module& module, const sim::ptx::Function& function) {
  KernelFacts facts{.staticShared = bytesDeclared(module, function, ".shared"),
                    .localBytes = bytesDeclared(module, function, ".local")};
  if (const std::optional<CodeTarget> target = parseCodeTarget(module.target()))
    facts.builtFor = {{target->architecture, target->features, CodeTarget::Form::PtxFile}};
  return facts;
}

Kernel describeKernel(const sim::ptx::Function& function, std::string_view declaration, KernelFacts facts) {
  for (const sim::ptx::Variable& parameter : function.parameters)
    facts.parameterBytes = saturatingAdd(roundUp(facts.parameterBytes, parameter.alignment), parameter.bytes);
  if (const auto bound = function.requiredBlock ? function.requiredBlock : function.largestBlock)
    facts.maxThreads = volume(*bound);
  facts.requiredBlock = function.requiredBlock;
  facts.requiredCluster = function.requiredCluster;
  facts.maxClusterBlocks = function.largestCluster;
  facts.needsCluster = function.needsCluster;
  facts.gridCountsClusters = function.gridCountsClusters;
  return {std::string(function.name), facts, describeParameters(function, declaration)};
}

Program describeCompiled(const CompileRequest& request, NvrtcOutput output, int target,
                         const std::vector<std::string>& kernelsWritten) {
  Program program{.log = output.log,
                  .diagnostics = parseDiagnostics(output.log),
                  .architecture = target,
                  .ptx = std::move(output.ptx),
                  .cubin = std::move(output.cubin)};
  if (!output.compiled) {
    program.failure = explainFailure(request, program, kernelsWritten);
    return program;
  }
  const auto mentions = [&](std::string_view name) {
    return contains(request.sources.text, name) ||
           std::ranges::any_of(request.sources.headers,
                               [&](const auto& header) { return contains(header.second, name); });
  };
  program.setsStackLimit = mentions("cudaLimitStackSize");
  program.setsHeapLimit = mentions("cudaLimitMallocHeapSize");
  program.setsPendingLimit = mentions("cudaLimitDevRuntimePendingLaunchCount");
  const sim::ptx::Module module(program.ptx);
  const auto typeIn = [&](const std::string& expression) {
    const std::string probe = demangle(output.lowered[expression]);
    const size_t open = probe.find('<');
    return probe.substr(open + 1, probe.rfind('>') - open - 1);
  };
  for (const std::string& name : request.kernels) {
    const auto function = module.functions().find(output.lowered[kernelExpression(name)]);
    if (function == module.functions().end()) throw InputError(noSuchKernel(request, name, kernelsWritten));
    KernelFacts facts = parseResourceUse(program.log, function->first);
    facts.registersEstimated = target != request.architecture;
    program.kernels[name] = describeKernel(function->second, typeIn(typeProbe(name)), facts);
    addPointeeSizes(program.kernels[name], demangle(output.lowered[sizeProbe(name)]));
  }
  for (const std::string& name : request.variables) {
    program.variables[name] = describeVariable(module, name, output.lowered.emplace("&" + name, name).first->second);
    program.variables[name].typeName = typeIn(variableProbe(name));
    program.variables[name].element = elementTypeOfCType(program.variables[name].typeName);
  }
  program.mutableVariables = mutableVariables(module);
  return program;
}

namespace {

Kernel describeInPtx(const sim::ptx::Module& module, const sim::ptx::Function& function) {
  Kernel kernel = describeKernel(function, demangle(function.name), factsInPtx(module, function));
  const std::vector<uint64_t> scratch = sim::ptx::scratchParameters(module, function);
  for (size_t i = kernel.parameters.size() - scratch.size(); const uint64_t bytes : scratch)
    kernel.parameters[i++].scratchBytes = bytes;
  return kernel;
}

/// A cubin tells only a parameter's size, so the type is what the symbol says, or else an integer or bytes.
Kernel describeInCubin(const CubinContents& cubin, const std::string& symbol) {
  sim::ptx::Function function;
  if (const auto sizes = cubin.parameterBytes.find(symbol); sizes != cubin.parameterBytes.end())
    for (const uint64_t bytes : sizes->second)
      function.parameters.push_back({.type = bytes == sizeof(uint64_t) ? "b64" : "b8",
                                     .bytes = bytes,
                                     .isArray = bytes > 8 || !std::has_single_bit(bytes)});
  Kernel kernel{symbol, cubin.facts.at(symbol), describeParameters(function, demangle(symbol))};
  kernel.facts.builtFor = {
      {static_cast<uint16_t>(cubin.architecture), CodeTarget::Features::Common, CodeTarget::Form::Binary}};
  return kernel;
}

/// A kernel is known by its symbol, its name, or its name without template arguments where no other has that.
void addKernelsNamed(Program& program, const CompileRequest& request, const std::vector<std::string>& symbols,
                     const std::function<Kernel(const std::string&)>& describe) {
  std::vector<std::string> known;
  std::map<std::string, int> withStem;
  for (const std::string& symbol : symbols) ++withStem[kernelStemOf(symbol)];
  for (const std::string& symbol : symbols) {
    known.push_back(kernelNameOf(symbol));
    const std::string stem = withStem[kernelStemOf(symbol)] == 1 ? kernelStemOf(symbol) : known.back();
    for (const std::string& name : {known.back(), stem, symbol})
      if (request.kernels.contains(name)) program.kernels[name] = describe(symbol);
  }
  for (const std::string& name : request.kernels)
    if (!program.kernels.contains(name)) program.failure = noSuchKernel(request, name, known);
}

}  // namespace

Program describeCubin(const CompileRequest& request) {
  const std::string& path = request.sources.path;
  const CubinContents cubin = readCubin(request.sources.text);
  Program program{.architecture = cubin.architecture, .sourceFiles = {path}, .cubin = request.sources.text};
  std::vector<std::string> symbols;
  symbols.reserve(cubin.facts.size());
  for (const auto& [symbol, facts] : cubin.facts) symbols.push_back(symbol);
  addKernelsNamed(program, request, symbols, [&](const std::string& symbol) { return describeInCubin(cubin, symbol); });
  for (const std::string& name : request.variables) {
    if (const auto bytes = cubin.variableBytes.find(name); bytes != cubin.variableBytes.end())
      program.mutableVariables.push_back(program.variables[name] = {name, bytes->second});
    else
      program.failure = fmt::format("{}: there is no variable '{}' for [symbols].", path, name);
  }
  if (!request.records.empty())
    program.failure = path + ": a struct can be passed by value only to a kernel in a .cu file.";
  if (symbols.empty()) program.failure = path + ": it is no cubin, or a damaged one.";
  return program;
}

Program describePtx(const CompileRequest& request) {
  Program program{.sourceFiles = {request.sources.path}, .ptx = request.sources.text};
  program.setsStackLimit = contains(program.ptx, "cudaLimitStackSize");
  program.setsHeapLimit = contains(program.ptx, "cudaLimitMallocHeapSize");
  program.setsPendingLimit = contains(program.ptx, "cudaLimitDevRuntimePendingLaunchCount");
  try {
    if (!request.records.empty()) throw InputError("a struct can be passed by value only to a kernel in a .cu file.");
    const sim::ptx::Module module(program.ptx);
    std::vector<std::string> symbols;
    for (const auto& [symbol, function] : module.functions())
      if (function.isKernel) symbols.emplace_back(symbol);
    addKernelsNamed(program, request, symbols,
                    [&](const std::string& symbol) { return describeInPtx(module, module.functions().at(symbol)); });
    for (const std::string& name : request.variables) program.variables[name] = describeVariable(module, name, name);
    program.mutableVariables = mutableVariables(module);
  } catch (const InputError& error) {
    program.failure = fmt::format("{}: {}", request.sources.path, error.what());
  }
  return program;
}

}  // namespace launchlab::cuda
