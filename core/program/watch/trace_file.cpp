#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <span>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/json_reader.h"
#include "core/base/json_writer.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/program/watch/trace.h"

namespace launchlab {
namespace {

constexpr uint64_t formatVersion = 1;
constexpr std::string_view kindOfFile = "launchlab-trace";

// These names are stored: add to them, but never rename or remove.

using Names = std::span<const std::string_view>;
template <class... Words>
constexpr auto listOf(Words... words) {
  return std::array{std::string_view(words)...};
}
constexpr auto placeNames =
    listOf("unknown", "device", "freed", "variable", "managed", "pinned", "heap", "stack", "host", "nowhere");
constexpr auto directionNames = listOf("unstated", "upload", "download", "on-device");
constexpr auto typeNames =
    listOf("call", "launch", "opt-in", "allocation", "free", "copy", "overrun", "short-copy", "fault");
constexpr auto sequelNames = listOf("none", "unchecked", "recovered", "died");
Names namesOf(Pointee::Place /*tag*/) { return placeNames; }
Names namesOf(MemoryCopy::Direction /*tag*/) { return directionNames; }
Names namesOf(Incident::Type /*tag*/) { return typeNames; }
Names namesOf(Incident::Sequel /*tag*/) { return sequelNames; }

void forFields(Device& gpu, const auto& field) {
  field("name", gpu.name);
  field("architecture", gpu.architecture);
  field("family", gpu.family);
  field("sms", gpu.sms);
  field("memory_bytes", gpu.memoryBytes);
  field("l2_bytes", gpu.l2Bytes);
  field("bandwidth_gb_per_second", gpu.bandwidthGbPerSecond);
  field("clock_mhz", gpu.clockMhz);
  Limits& limits = gpu.limits;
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
void write(JsonWriter& out, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    out.flag(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    out.number(value);
  } else if constexpr (std::is_enum_v<T>) {
    out.text(namesOf(value)[static_cast<size_t>(value)]);
  } else if constexpr (std::is_same_v<T, std::string>) {
    out.text(value);
  } else if constexpr (std::is_same_v<T, Dim3>) {
    out.numbers(value);
  } else if constexpr (Optional<T>) {
    value ? write(out, *value) : out.null();
  } else if constexpr (List<T>) {
    out.beginList(std::is_aggregate_v<typename T::value_type> ? JsonWriter::Layout::LinePerItem
                                                              : JsonWriter::Layout::OneLine);
    for (auto& item : value) write(out, item);
    out.endList();
  } else {
    out.beginObject();
    forFields(value, [&](const char* key, auto& member) { write(out.key(key), member); });
    out.endObject();
  }
}

/// What the rules would divide by, or overflow on.
std::string_view flawOf(const Device& gpu) {
  const Limits& limits = gpu.limits;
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
void read(JsonReader& in, T& value) {
  const JsonReader start = in;
  if constexpr (std::is_same_v<T, bool>) {
    value = in.flag();
  } else if constexpr (std::is_floating_point_v<T>) {
    value = in.amount();
  } else if constexpr (std::is_integral_v<T>) {
    const uint64_t number = in.count();
    if (number > uint64_t{std::numeric_limits<T>::max()}) start.fail("this number is too large");
    value = static_cast<T>(number);
  } else if constexpr (std::is_enum_v<T>) {
    // A later release may know more; the first name stands for those.
    const Names names = namesOf(value);
    value = static_cast<T>((std::ranges::find(names, in.text()) - names.begin()) % std::ssize(names));
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = in.text();
  } else if constexpr (std::is_same_v<T, Dim3>) {
    std::vector<uint64_t> sizes;
    read(in, sizes);
    if (sizes.size() != value.size()) start.fail("expected three numbers");
    std::ranges::copy(sizes, value.begin());
  } else if constexpr (Optional<T>) {
    if (!in.acceptNull()) read(in, value.emplace());
  } else if constexpr (List<T>) {
    in.list([&] { read(in, value.emplace_back()); });
  } else {
    in.object([&](std::string_view key) {
      bool known = false;
      forFields(value, [&](std::string_view name, auto& member) {
        if (name == key) read(in, member);
        known = known || name == key;
      });
      if (!known) in.skip();
    });
    if constexpr (requires { flawOf(value); })
      if (const std::string_view flaw = flawOf(value); !flaw.empty()) start.fail(flaw);
  }
}

void checkHeading(const std::string& fileName, JsonReader in) {
  std::string kind;
  uint64_t format = 0;
  in.object([&](std::string_view key) {
    if (key == "kind")
      kind = in.text();
    else if (key == "format")
      format = in.count();
    else
      in.skip();
  });
  in.finish();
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
  JsonWriter out;
  out.beginObject(JsonWriter::Layout::LinePerItem);
  out.key("format").number(formatVersion);
  out.key("kind").text(kindOfFile);
  forFields(fields, [&](const char* key, auto& member) { write(out.key(key), member); });
  out.endObject();
  return std::move(out).finish();
}

Trace parseTrace(const std::string& fileName, std::string_view text) {
  JsonReader in(fileName, withoutByteOrderMark(text));
  checkHeading(fileName, in);
  Trace trace;
  read(in, trace);
  checkReferences(fileName, trace);
  return trace;
}

Trace loadTrace(const std::string& path) { return parseTrace(path, readFile(path, traceLimit)); }

bool isTraceFile(const std::string& path) {
  // A tool that sorts keys moves the kind to the middle of the file.
  constexpr size_t largestTrace = 16U << 20U;
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return false;
  std::string text(std::min<uintmax_t>(size, largestTrace), '\0');
  std::ifstream(path).read(text.data(), std::ssize(text));
  return trimmed(withoutByteOrderMark(text)).starts_with('{') && contains(text, fmt::format("\"{}\"", kindOfFile));
}

}  // namespace launchlab
