#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/json_input.h"
#include "core/base/json_output.h"
#include "core/base/output_kind.h"
#include "core/base/resource_limits.h"
#include "core/program/watch/trace.h"

namespace launchlab::program {
namespace {

constexpr uint64_t formatVersion = 1;
constexpr std::string_view kindOfFile = "launchlab-trace";

// These names are stored: add to them, but never rename or remove.

using Names = std::span<const std::string_view>;
constexpr auto placeNames = std::to_array<std::string_view>(
    {"unknown", "device", "freed", "variable", "managed", "pinned", "heap", "stack", "host", "nowhere"});
constexpr auto directionNames = std::to_array<std::string_view>({"unstated", "upload", "download", "on-device"});
constexpr auto typeNames =
    std::to_array<std::string_view>({"call", "launch", "opt-in", "allocation", "free", "copy", "overrun", "short-copy",
                                     "fault", "dangling", "memset-value", "pitch", "crash", "leak"});
constexpr auto sequelNames = std::to_array<std::string_view>({"none", "unchecked", "recovered", "died"});
Names namesOf(Pointee::Place /*tag*/) { return placeNames; }
Names namesOf(MemoryCopy::Direction /*tag*/) { return directionNames; }
Names namesOf(Incident::Type /*tag*/) { return typeNames; }
Names namesOf(Incident::Sequel /*tag*/) { return sequelNames; }

void forFields(cuda::Device& gpu, const auto& field) {
  field("name", gpu.name);
  field("architecture", gpu.architecture);
  field("family", gpu.family);
  field("sms", gpu.sms);
  field("memory_bytes", gpu.memoryBytes);
  field("l2_bytes", gpu.l2Bytes);
  field("bandwidth_gb_per_second", gpu.bandwidthGbPerSecond);
  field("clock_mhz", gpu.clockMhz);
  cuda::Limits& limits = gpu.limits;
  field("max_threads_per_block", limits.threadsPerBlock);
  field("max_block", limits.block);
  field("max_grid", limits.grid);
  field("max_threads_per_sm", limits.threadsPerSm);
  field("max_blocks_per_sm", limits.blocksPerSm);
  field("registers_per_sm", limits.registersPerSm);
  field("registers_per_block", limits.registersPerBlock);
  field("registers_per_thread", limits.registersPerThread);
  field("register_unit", limits.registerUnit);
  field("warp_granularity", limits.warpGranularity);
  field("shared_per_sm", limits.sharedPerSm);
  field("shared_per_block", limits.sharedPerBlock);
  field("shared_per_block_optin", limits.sharedPerBlockOptIn);
  field("shared_reserved", limits.sharedReserved);
  field("shared_unit", limits.sharedUnit);
  field("parameter_bytes", limits.parameterBytes);
  field("cluster_blocks", limits.clusterBlocks);
  field("cooperative", limits.cooperative);
}

void forFields(TracedLaunch& launch, const auto& field) {
  field("kernel", launch.kernel);
  field("gpu", launch.gpu);
  field("count", launch.count);
  field("error", launch.error);
  field("timed", launch.timed);
  field("time_us", launch.microseconds);
  field("grid", launch.config.grid);
  field("block", launch.config.block);
  field("shared", launch.config.shared);
  field("opt_in", launch.config.optIn);
  field("carveout", launch.config.carveout);
  field("cluster", launch.config.cluster);
  field("non_portable_cluster", launch.config.nonPortableCluster);
  field("cooperative", launch.config.cooperative);
  field("registers", launch.facts.registers);
  field("static_shared", launch.facts.staticShared);
  field("local_bytes", launch.facts.localBytes);
  field("launch_bounds", launch.facts.maxThreads);
  field("required_cluster", launch.facts.requiredCluster);
  field("dynamic_shared_limit", launch.dynamicSharedLimit);
}

void forFields(Pointee& pointee, const auto& field) {
  field("place", pointee.place);
  field("address", pointee.address);
  field("offset", pointee.offset);
  field("room", pointee.room);
}

void forFields(Incident& incident, const auto& field) {
  field("type", incident.type);
  field("call", incident.call);
  field("error", incident.error);
  field("count", incident.count);
  field("sequel", incident.sequel);
  field("file", incident.file);
  field("line", incident.line);
  field("gpu", incident.gpu);
  field("launch", incident.launch);
  field("direction", incident.transfer.direction);
  field("bytes", incident.transfer.bytes);
  field("destination", incident.transfer.destination);
  field("source", incident.transfer.source);
  field("free_bytes", incident.freeBytes);
  field("held_bytes", incident.heldBytes);
  field("suspects", incident.suspects);
  field("other_suspects", incident.hasOtherSuspects);
  field("argument", incident.argument);
  field("inside_argument", incident.isInsideArgument);
  field("value", incident.value);
  field("pitch", incident.pitch);
}

void forFields(Trace& trace, const auto& field) {
  field("command", trace.command);
  field("exit_status", trace.exitStatus);
  field("signal", trace.signal);
  field("processes", trace.processes);
  field("problem", trace.problem);
  field("driver_version", trace.driverVersion);
  field("runtime_major", trace.runtimeMajor);
  field("copies", trace.copies);
  field("allocations", trace.allocations);
  field("graph_launches", trace.graphLaunches);
  field("unlisted_launches", trace.unlistedLaunches);
  field("unlisted_incidents", trace.unlistedIncidents);
  field("gpus", trace.gpus);
  field("launches", trace.launches);
  field("incidents", trace.incidents);
}

template <class T>
concept Optional = requires(T value) { value.has_value(); };
template <class T>
concept List = requires(T value) { value.emplace_back(); };
template <class T>
concept Record = std::is_aggregate_v<T> && !std::is_same_v<T, Dim3>;

template <class T>
Json asJson(T& value) {
  if constexpr (std::is_enum_v<T>) {
    return namesOf(value)[static_cast<size_t>(value)];
  } else if constexpr (Optional<T>) {
    return orNull(value);
  } else if constexpr (List<T>) {
    Json list = Json::array();
    for (auto& item : value) list.push_back(asJson(item));
    return list;
  } else if constexpr (Record<T>) {
    Json object;
    forFields(value, [&](const char* key, auto& member) { object[key] = asJson(member); });
    return object;
  } else {
    return value;
  }
}

/// What the rules would divide by, or overflow on.
std::string_view flawOf(const cuda::Device& gpu) {
  const cuda::Limits& limits = gpu.limits;
  for (const uint64_t limit :
       {gpu.sms, limits.threadsPerBlock, limits.threadsPerSm, limits.blocksPerSm, limits.registersPerSm,
        limits.registersPerBlock, limits.registersPerThread, limits.registerUnit, limits.warpGranularity,
        limits.sharedPerSm, limits.sharedPerBlock, limits.sharedPerBlockOptIn, limits.sharedUnit,
        std::ranges::min(limits.block), std::ranges::min(limits.grid), limits.threadsPerSm / warpSize})
    if (limit == 0 || limit > INT32_MAX) return "one of this card's limits is missing, zero or too large";
  return limits.registersPerThread > 1024 ? "this card has too many registers per thread" : "";
}

std::string_view flawOf(const TracedLaunch& launch) {
  if (launch.kernel.empty()) return "this launch names no kernel";
  const LaunchConfig& config = launch.config;
  const uint64_t largest =
      std::max({std::ranges::max(config.grid), std::ranges::max(config.block), launch.facts.registers,
                launch.facts.staticShared, launch.facts.maxThreads, std::ranges::max(config.cluster.value_or(Dim3{})),
                std::ranges::max(launch.facts.requiredCluster.value_or(Dim3{}))});
  return largest > UINT32_MAX || config.carveout > 100 ? "this launch has a number too large for CUDA" : "";
}

template <class T>
void read(const JsonValue& in, T& value) {
  if constexpr (std::is_enum_v<T>) {
    // A later release may know more; the first name stands for those.
    const Names names = namesOf(value);
    value = static_cast<T>((std::ranges::find(names, in.as<std::string>()) - names.begin()) % std::ssize(names));
  } else if constexpr (List<T>) {
    for (const JsonValue& item : in.items()) read(item, value.emplace_back());
  } else if constexpr (Record<T>) {
    forFields(value, [&](std::string_view key, auto& member) {
      if constexpr (List<std::remove_cvref_t<decltype(member)>>) {
        // A null list of failures must not pass for an empty one.
        for (const auto& [name, found] : in.members())
          if (name == key) read(found, member);
      } else if (const std::optional<JsonValue> found = in.find(key)) {
        read(*found, member);
      }
    });
    if constexpr (requires { flawOf(value); })
      if (const std::string_view flaw = flawOf(value); !flaw.empty()) in.fail(flaw);
  } else {
    in.read(value);
  }
}

void checkHeading(const std::string& fileName, const JsonValue& in) {
  std::string kind;
  uint64_t format = 0;
  in.read("kind", kind);
  in.read("format", format);
  if (kind != kindOfFile || format == 0) throw InputError(fileName + ": is not a trace saved by launchlab watch.");
  if (format > formatVersion)
    throw InputError(fmt::format("{}: has format {}, and this launchlab reads only {}. Use a newer launchlab.",
                                 fileName, format, formatVersion));
}

void checkReferences(const std::string& fileName, const Trace& trace) {
  const auto require = [&](const char* list, size_t row, const char* key, std::optional<uint64_t> index, size_t size) {
    if (index && *index >= size)
      throw InputError(
          fmt::format("{}: {}[{}].{} is {}, but only {} are listed.", fileName, list, row, key, *index, size));
  };
  for (size_t row = 0; row < trace.launches.size(); ++row)
    require("launches", row, "gpu", trace.launches[row].gpu, trace.gpus.size());
  for (size_t row = 0; row < trace.incidents.size(); ++row) {
    const Incident& incident = trace.incidents[row];
    require("incidents", row, "gpu", incident.gpu, trace.gpus.size());
    require("incidents", row, "launch", incident.launch, trace.launches.size());
    for (const uint64_t suspect : incident.suspects)
      require("incidents", row, "suspects", suspect, trace.launches.size());
  }
}

}  // namespace

std::string traceAsText(const Trace& trace) {
  Trace fields = trace;  // one list of fields serves reading too, so it is not const
  Json json{{"format", formatVersion}, {"kind", kindOfFile}};
  json.update(asJson(fields));
  return dumpByLines(json);
}

Trace parseTrace(const std::string& fileName, std::string_view text) {
  const JsonValue in = JsonValue::parse(fileName, text);
  checkHeading(fileName, in);
  Trace trace;
  read(in, trace);
  checkReferences(fileName, trace);
  return trace;
}

Trace loadTrace(const std::string& path) { return parseTrace(path, readFile(path, traceLimit)); }

bool isTraceFile(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && isOfKind(path, OutputKind::Trace);
}

}  // namespace launchlab::program
