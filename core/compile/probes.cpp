#include "core/compile/probes.h"

#include <fmt/core.h>

#include "core/base/files.h"
#include "core/base/text.h"

namespace launchlab {
namespace {

constexpr std::string_view recordPacker =
#include "record_packer.cu.inc"
    ;

std::string packerSource(const RecordArgument& record) {
  std::vector<std::string> fields;
  fields.reserve(record.fields);
  for (size_t i = 0; i < record.fields; ++i) fields.push_back(fmt::format("fields[{}]", i));
  return fmt::format(
      "extern \"C\" __global__ void {}(launchlab_records::Field* fields, void* out) {{ "
      "using Record = launchlab_records::Parameter<{}, decltype({})>::Type; "
      "const Record record{{{}}}; memcpy(out, &record, sizeof record); }}\n",
      packerName(record), record.position, record.kernel, joined(fields, ", "));
}

}  // namespace

std::string probeSource(const CompileRequest& request) {
  std::string source =
      fmt::format("\n\n#line 1 \"{}\"\ntemplate <class> __device__ char launchlab_type_of;\n", probeFile);
  if (!request.records.empty()) source += recordPacker;
  for (const RecordArgument& record : request.records) source += packerSource(record);
  return source;
}

std::string typeProbe(const std::string& name) { return fmt::format("&launchlab_type_of<decltype({})>", name); }

std::string packerName(const RecordArgument& record) {
  return fmt::format("launchlab_pack_{}_{}_{}", contentHash(record.kernel).substr(0, 8), record.position,
                     record.fields);
}

}  // namespace launchlab
