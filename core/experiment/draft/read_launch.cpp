#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {
namespace {

/// Of one of CUDA's own structs. It has no name, so reading it makes no guess.
Place memberOf(const Place& record, const std::string& name) {
  const Field& field = *record.type->findField(name);
  return {record.block, record.offset + field.offset, field.type};
}

}  // namespace

void Reader::record(const Callable& target, const std::vector<Value>& configuration, const Operands& arguments,
                    FoundLaunch launch) {
  launch.kernel = m_options.inventsLaunch ? m_options.kernel : findOverload(target.name, {}, arguments, true);
  if (launch.kernel == nullptr && !m_options.isFragment) return;
  const Setting pace(m_pace, Pace::Outside);
  std::string gridDoubt;
  for (size_t part = 0; part < std::min<size_t>(configuration.size(), 2); ++part) {
    const Place size = temporary(builtInType("dim3"), part == 0 ? "blocks" : "threads");
    const Value& given = configuration[part];
    store(size, given.kind == Value::Kind::Record ? given : integer(integerOf(given, size.name)));
    for (size_t axis = 0; axis < 3; ++axis) {
      const Value value = size.block->contents.load(static_cast<int64_t>(axis) * 4, 4);
      const Term& term = (part == 0 ? launch.grid : launch.block)[axis] =
          integerOf(value, size.name + "_" + "xyz"[axis]);
      const Parameter* parameter = m_recording.findParameter(term.name());
      if (part == 0 && parameter != nullptr && gridDoubt.empty()) gridDoubt = parameter->doubt;
    }
  }
  if (configuration.size() > 2) launch.shared = integerOf(configuration[2], "shared_bytes");
  applyAttributes(target, launch);
  if (!m_options.isFragment) return completeLaunch(std::move(launch), target, arguments, gridDoubt);
  launch.name = {{target.name, std::nullopt}};
  m_recording.launches.push_back(std::move(launch));
}

void Reader::launch(const Node& node) {
  const Node& kernel = node.parts[0];
  const Value target = m_options.isFragment ? callable({kernel.text}) : valueOf(kernel);
  if (target.kind != Value::Kind::Function || node.parts[1].parts.size() < (m_options.isFragment ? 2U : 1U)) return;
  std::vector<Value> configuration;
  for (const Node& part : node.parts[1].parts) {
    if (configuration.size() == 3) break;
    const Place braced = temporary(builtInType("dim3"));
    if (part.kind == Node::Kind::List) initialize(braced, &part);
    configuration.push_back(part.kind == Node::Kind::List ? load(braced) : valueOf(part));
  }
  if (m_options.isFragment) noteKernelArguments(node);
  record(m_callables[target.term.value()], configuration,
         m_options.isFragment ? Operands() : evaluateAll(node.parts[2].parts),
         {.written = quote({.first = node.first, .last = node.parts[1].last + 2})});
}

Value Reader::kernelIn(const Operand& argument) {
  const Node* written = argument.node;
  while (written->kind == Node::Kind::Cast || written->kind == Node::Kind::Unary) written = written->firstPart();
  return m_options.isFragment ? callable({written->text}) : valueOf(*written);
}

bool Reader::mayBeOneKernel(const Callable& a, const Callable& b) {
  const auto differs = [](const TemplateArgument& x, const TemplateArgument& y) {
    if (x.type && y.type)
      return x.type->kind != Type::Kind::Unknown && y.type->kind != Type::Kind::Unknown && x.type->name != y.type->name;
    return x.value.isFixed() && y.value.isFixed() && !x.value.term.isGuessed() && !y.value.term.isGuessed() &&
           x.value.term.value() != y.value.term.value();
  };
  for (size_t i = 0; i < std::min(a.arguments.size(), b.arguments.size()); ++i)
    if (differs(a.arguments[i], b.arguments[i])) return false;
  return lastName(a.name) == lastName(b.name);
}

void Reader::setAttribute(const Callable& kernel, const Operands& arguments) {
  const std::string& name = arguments[1].node->text;
  spend(std::ssize(m_attributes));
  std::erase_if(m_attributes, [&](const KernelAttribute& old) {
    return old.name == name && old.kernel->arguments.size() == kernel.arguments.size() &&
           mayBeOneKernel(*old.kernel, kernel);
  });
  // Reading the size of shared memory could make a guess that nothing uses.
  m_attributes.push_back({&kernel, name, contains(name, "Cluster") ? valueOf(arguments[2]) : Value{}});
}

void Reader::applyAttributes(const Callable& kernel, FoundLaunch& launch) {
  constexpr std::array sides{"RequiredClusterWidth", "RequiredClusterHeight", "RequiredClusterDepth"};
  const bool hasOwnCluster = launch.cluster.has_value();
  spend(std::ssize(m_attributes));
  for (const auto& [owner, name, value] : m_attributes) {
    if (!mayBeOneKernel(*owner, kernel)) continue;
    if (contains(name, "MaxDynamicShared")) launch.optIn = true;
    if (contains(name, "NonPortableClusterSizeAllowed"))
      launch.nonPortableCluster = !value.isFixed() || value.number() != 0;
    for (size_t axis = 0; axis < 3 && !hasOwnCluster; ++axis) {
      if (!contains(name, sides[axis])) continue;
      if (!launch.cluster) launch.cluster = {1, 1, 1};
      (*launch.cluster)[axis] = integerOf(value, std::string("cluster_") + "xyz"[axis]);
    }
  }
}

Reader::Operands Reader::argumentsBehind(const Value& list) {
  Operands given;
  constexpr int64_t mostArguments = 512;
  for (int64_t at = 0; list.block != nullptr && at < std::min(list.block->bytes.value() / 8, mostArguments); ++at) {
    const Value address = list.block->contents.load(at * 8, 8);
    const bool isVariable = address.block != nullptr && address.block->element;
    given.push_back(isVariable
                        ? Operand{Place{address.block, address.term, address.block->element, address.block->name}}
                        : Operand{});
  }
  return given;
}

void Reader::launchConfigured(const Callable& kernel, const Value& address, const Operands& arguments,
                              FoundLaunch launch) {
  if (address.kind != Value::Kind::Pointer || address.block == nullptr) return;
  const Place config{address.block, address.term, builtInType("cudaLaunchConfig_t")};
  const Value first = load(memberOf(config, "attrs"));
  constexpr int64_t mostAttributes = 32;
  const int64_t count = std::min(load(memberOf(config, "numAttrs")).term.value(), mostAttributes);
  const TypePointer type = builtInType("cudaLaunchAttribute");
  for (int64_t i = 0; first.block != nullptr && i < count; ++i) {
    const Place attribute{first.block, first.term + (type->bytes * i), type};
    const int64_t id = load(memberOf(attribute, "id")).term.value();
    const Place value = memberOf(attribute, "val");
    if (id == cooperativeAttribute) launch.cooperative = load(memberOf(value, "cooperative")).term.value() != 0;
    if (id != clusterAttribute) continue;
    const auto axis = [&](const std::string& name) {
      return integerOf(load(memberOf(memberOf(value, "clusterDim"), name)), "cluster_" + name);
    };
    launch.cluster = {axis("x"), axis("y"), axis("z")};
  }
  const Value shared = load(memberOf(config, "dynamicSmemBytes"));
  record(kernel, {load(memberOf(config, "gridDim")), load(memberOf(config, "blockDim")), shared}, arguments,
         std::move(launch));
}

bool Reader::callLauncher(const Node& node, const std::string& name, const Operands& arguments) {
  const bool isPlain = isOneOf(name, {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"}) && arguments.size() >= 4;
  const bool hasList = name == "cudaLaunchKernelExC" && arguments.size() >= 3;
  const bool isConfigured = hasList || (name == "cudaLaunchKernelEx" && arguments.size() >= 2);
  if (!isPlain && !isConfigured && (name != "cudaFuncSetAttribute" || arguments.size() < 3)) return false;
  const Value target = kernelIn(arguments[isConfigured ? 1 : 0]);
  if (target.kind != Value::Kind::Function) return true;
  const Callable& kernel = m_callables[target.term.value()];
  if (isConfigured)
    launchConfigured(
        kernel, valueOf(arguments[0]),
        hasList ? argumentsBehind(valueOf(arguments[2])) : Operands(arguments.begin() + 2, arguments.end()),
        {.written = quote(node)});
  else if (isPlain)
    record(kernel,
           {valueOf(arguments[1]), valueOf(arguments[2]), arguments.size() > 4 ? valueOf(arguments[4]) : integer(0)},
           argumentsBehind(valueOf(arguments[3])),
           {.cooperative = contains(name, "Cooperative"), .written = quote(node)});
  else
    setAttribute(kernel, arguments);
  return true;
}

}  // namespace launchlab::experiment::draft
