#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/draft/reader.h"

namespace launchlab::draft {

void Reader::record(const Callable& target, const std::vector<Value>& configuration, const Operands& arguments,
                    Launch launch) {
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
  launch.optIn = m_optedIn.contains(lastName(target.name));
  if (!m_options.isFragment) return completeLaunch(std::move(launch), target, arguments, gridDoubt);
  launch.name = {{target.name, std::nullopt}};
  m_recording.launches.push_back(std::move(launch));
}

void Reader::launch(const Node& node) {
  const Node& kernel = node.parts[0];
  const Value target = m_options.isFragment ? callable({kernel.text}) : valueOf(kernel);
  if (target.kind != Value::Kind::Function || node.parts[1].parts.size() < 2) return;
  std::vector<Value> configuration;
  for (const Node& part : node.parts[1].parts) {
    if (configuration.size() == 3) break;
    const Place braced = temporary(builtInType("dim3"));
    if (part.kind == Node::Kind::List) initialize(braced, &part);
    configuration.push_back(part.kind == Node::Kind::List ? load(braced) : valueOf(part));
  }
  record(m_callables[target.term.value()], configuration,
         m_options.isFragment ? Operands() : evaluateAll(node.parts[2].parts),
         {.written = quote({.first = node.first, .last = node.parts[1].last + 2})});
}

bool Reader::callLauncher(const Node& node, const std::string& name, const Operands& arguments) {
  const bool launches = name == "cudaLaunchKernel" || name == "cudaLaunchCooperativeKernel";
  if (arguments.size() < (launches ? 4 : 3) || (!launches && name != "cudaFuncSetAttribute")) return false;
  const Node* written = arguments[0].node;
  while (written->kind == Node::Kind::Cast || written->kind == Node::Kind::Unary) written = written->firstPart();
  const Value target = m_options.isFragment ? callable({written->text}) : valueOf(*written);
  if (target.kind != Value::Kind::Function) return true;
  const Callable& kernel = m_callables[target.term.value()];
  if (!launches) {
    if (contains(arguments[1].node->text, "MaxDynamicShared")) m_optedIn.insert(lastName(kernel.name));
    return true;
  }
  Operands given;
  const Value list = valueOf(arguments[3]);
  constexpr int64_t mostArguments = 512;
  for (int64_t at = 0; list.block != nullptr && at < std::min(list.block->bytes.value() / 8, mostArguments); ++at) {
    const Value address = list.block->contents.load(at * 8, 8);
    const bool isVariable = address.block != nullptr && address.block->element;
    given.push_back(isVariable
                        ? Operand{Place{address.block, address.term, address.block->element, address.block->name}}
                        : Operand{});
  }
  record(kernel,
         {valueOf(arguments[1]), valueOf(arguments[2]), arguments.size() > 4 ? valueOf(arguments[4]) : integer(0)},
         given, {.cooperative = contains(name, "Cooperative"), .written = quote(node)});
  return true;
}

}  // namespace launchlab::draft
