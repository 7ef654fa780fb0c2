#include "core/cuda/compile/probes.h"

#include <fmt/core.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/compile/signature.h"

namespace launchlab::cuda {
namespace {

constexpr std::string_view recordPacker =
#include "record_packer.cu.inc"
    ;

/// Every name has the prefix, because the user's macros are still in force.
constexpr std::string_view pointeeSizes = R"(
template <class launchlab_t, bool = __is_class(launchlab_t), class = void>
struct launchlab_size { enum { launchlab_bytes = 0 }; };
template <class launchlab_t>
struct launchlab_size<launchlab_t, true, decltype(void(sizeof(launchlab_t)))> {
  enum { launchlab_bytes = sizeof(launchlab_t) };
};
template <class> struct launchlab_pointee { enum { launchlab_bytes = 0 }; };
template <class launchlab_t> struct launchlab_pointee<launchlab_t*> : launchlab_size<launchlab_t> {};
template <class> struct launchlab_referent;
template <class launchlab_t> struct launchlab_referent<launchlab_t&> { using launchlab_all = launchlab_t; };
template <int...> struct launchlab_list {};
template <class> struct launchlab_sizes { using launchlab_all = launchlab_list<>; };
template <class... launchlab_t> struct launchlab_sizes<void(launchlab_t...)> {
  using launchlab_all = launchlab_list<launchlab_pointee<launchlab_t>::launchlab_bytes...>;
};
)";

std::string typeOf(const std::string& name) {
  const size_t list = parameterListOf(name);
  return list == std::string::npos ? fmt::format("decltype({})", name) : "void" + name.substr(list);
}

std::string packerSource(const RecordArgument& record) {
  std::vector<std::string> fields;
  fields.reserve(record.fields);
  for (size_t i = 0; i < record.fields; ++i) fields.push_back(fmt::format("fields[{}]", i));
  return fmt::format(
      "extern \"C\" __global__ void {}(launchlab_records::Field* fields, void* out) {{ "
      "using Record = launchlab_records::Parameter<{}, {}>::Type; "
      "const Record record{{{}}}; memcpy(out, &record, sizeof record); }}\n",
      packerName(record), record.position, typeOf(record.kernel), joined(fields, ", "));
}

}  // namespace

std::string probeSource(const CompileRequest& request) {
  std::string source =
      fmt::format("\n\n#line 1 \"{}\"\ntemplate <class> __device__ char launchlab_type_of;\n", probeFile);
  source += pointeeSizes;
  if (!request.records.empty()) source += recordPacker;
  for (const RecordArgument& record : request.records) source += packerSource(record);
  return source;
}

std::string kernelExpression(const std::string& kernel) {
  const size_t list = parameterListOf(kernel);
  if (list == std::string::npos) return kernel;
  return fmt::format("static_cast<void (*){}>({})", kernel.substr(list), kernel.substr(0, list));
}

std::string typeProbe(const std::string& name) { return fmt::format("&launchlab_type_of<{}>", typeOf(name)); }

std::string variableProbe(const std::string& name) {
  // decltype takes a __managed__ variable only in parentheses.
  return fmt::format("&launchlab_type_of<launchlab_referent<decltype(({}))>::launchlab_all>", name);
}

std::string sizeProbe(const std::string& kernel) {
  return fmt::format("&launchlab_type_of<launchlab_sizes<{}>::launchlab_all>", typeOf(kernel));
}

std::string packerName(const RecordArgument& record) {
  return fmt::format("launchlab_pack_{}_{}_{}", contentHash(record.kernel).substr(0, 8), record.position,
                     record.fields);
}

}  // namespace launchlab::cuda
