#include <algorithm>

#include "core/base/text.h"
#include "core/experiment/draft/calls.h"

namespace launchlab::experiment::draft {
namespace {

/// Template arguments that either leaves to be deduced are taken to agree.
bool mayBeOneKernel(const Value& a, const Value& b) {
  const auto mayAgree = [](const Value& x, const Value& y) {
    if (x.isCertain() && y.isCertain()) return x.term == y.term;
    return !x.isType() || x.type->isUnknown() || y.type->isUnknown() || x.type->name == y.type->name;
  };
  const auto [left, right] = std::ranges::mismatch(a.items, b.items, mayAgree);
  return lastName(a.text) == lastName(b.text) && (left == a.items.end() || right == b.items.end());
}

}  // namespace

Axes Launches::axesOf(const Value& given, const std::string& name) {
  Value size = m_memory.load(given);
  if (size.isUnknown() && !size.type->isRecord()) size = integer(m_parameters.integerOf(size, name));
  // What a fragment leaves out is asked for by its own name.
  if (size.type->name != "dim3" || !isLeftOut(size)) {
    const Value copy = m_memory.variable(builtInType("dim3"), name);
    m_memory.store(copy, size);
    size = copy;
  }
  const auto side = [&](size_t axis) { return m_memory.load(memberOf(size, size.type->fields[axis])).term; };
  return {side(0), side(1), side(2)};
}

void Launches::record(const Value& callee, const Values& configuration, const Call& call, FoundLaunch launch) {
  if (!call.written.empty()) launch.written = m_reading.unit.quote(call.written);
  const ReadingOptions& options = m_reading.options;
  const Value kernel = options.isFragment ? functionNamed(callee.text) : m_memory.load(callee);
  if (!kernel.isFunction() || m_reading.isSkimming() || m_reading.isPassing()) return;
  const Setting pace(m_reading.pace, Reading::Pace::Following);
  if (!configuration.empty()) launch.grid = axesOf(configuration[0], "blocks");
  if (configuration.size() > 1) launch.block = axesOf(configuration[1], "threads");
  if (configuration.size() > 2) launch.shared = m_parameters.integerOf(m_memory.load(configuration[2]), "shared_bytes");
  const bool hasOwnCluster = launch.cluster.has_value();
  for (const auto& [owner, name, value] : m_attributes) {
    m_reading.spend();
    if (!mayBeOneKernel(owner, kernel)) continue;
    if (contains(name, "MaxDynamicShared")) launch.optIn = true;
    if (contains(name, "NonPortableClusterSizeAllowed")) launch.nonPortableCluster = !value.isZero();
    if (hasOwnCluster || !contains(name, "RequiredCluster")) continue;
    const size_t axis = name.ends_with("Width") ? 0 : (name.ends_with("Height") ? 1 : 2);
    launch.cluster = launch.cluster.value_or(Axes{1, 1, 1});
    (*launch.cluster)[axis] = m_parameters.integerOf(value, std::string("cluster_") + "xyz"[axis]);
  }
  if (options.isFragment) {
    launch.name = {{kernel.text, std::nullopt}};
    if (configuration.size() > 1) m_reading.recording.launches.push_back(std::move(launch));
    return;
  }
  Values values = call.arguments;
  for (Value& value : values) value = m_memory.load(value);
  launch.kernel = launch.written.empty() ? options.kernel : m_types.findOverload(kernel.text, {}, values, true);
  if (launch.kernel == nullptr) return;
  if (options.kernel == nullptr || options.kernel == launch.kernel)
    return completeLaunch(launch, kernel, values, m_reading, m_parameters, m_types);
  for (const Value& value : values) m_memory.forget(pointee(value), "what " + kernel.text + " writes");
}

Values Launches::argumentsBehind(const Value& list) {
  constexpr int64_t mostArguments = 512;
  Values given;
  for (int64_t at = 0; list.block != nullptr && at < std::min(list.block->bytes.value() / 8, mostArguments); ++at) {
    Value place = pointee(list.block->contents.at(at * 8));
    if (place.block != nullptr && place.block->element) place.type = place.block->element;  // it was cast to void
    given.push_back(std::move(place));
  }
  return given;
}

void Launches::recordConfigured(const Value& kernel, const Value& config, const Call& call) {
  FoundLaunch launch;
  const auto member = [&](const Value& record, const char* name) {
    const Field* field = record.type->findField(name);
    return field != nullptr ? m_memory.load(memberOf(record, *field)) : Value{};
  };
  constexpr int64_t mostAttributes = 32;
  const Value count = member(config, "numAttrs");
  for (int64_t i = 0; count.isCertain() && i < std::min(count.term.value(), mostAttributes); ++i) {
    const Value attribute = pointee(combine("+", member(config, "attrs"), integer(i)));
    const std::string id = attribute.block != nullptr ? attribute.block->contents.at(attribute.term).text : "";
    const Value value = member(attribute, "val");
    if (id == "cudaLaunchAttributeCooperative") launch.cooperative = !member(value, "cooperative").isZero();
    if (id == "cudaLaunchAttributeClusterDimension") launch.cluster = axesOf(member(value, "clusterDim"), "cluster");
  }
  const Values sizes{member(config, "gridDim"), member(config, "blockDim"), member(config, "dynamicSmemBytes")};
  record(kernel, sizes, call, launch);
}

bool Launches::call(Call call) {
  const std::string& name = call.name;
  const Values given = std::move(call.arguments);
  const auto at = [&](size_t i) { return i < given.size() ? m_memory.load(given[i]) : integer(0); };
  if (name == "cudaFuncSetAttribute" && given.size() > 2) {
    if (!m_reading.isSkimming())
      m_attributes.emplace_back(isLeftOut(given[0]) ? given[0] : at(0), given[1].text, at(2));
  } else if (isListed(name, "cudaLaunchKernel cudaLaunchCooperativeKernel") && given.size() > 3) {
    call.arguments = argumentsBehind(at(3));
    record(given[0], {at(1), at(2), at(4)}, call, {.cooperative = contains(name, "Cooperative")});
  } else if (name.starts_with("cudaLaunchKernelEx") && given.size() > 1) {
    call.arguments = name.ends_with('C') ? argumentsBehind(at(2)) : Values(given.begin() + 2, given.end());
    recordConfigured(given[1], pointee(at(0)), call);
  }
  return name.starts_with("cudaLaunch") || name == "cudaFuncSetAttribute";
}

}  // namespace launchlab::experiment::draft
