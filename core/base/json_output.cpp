#include "core/base/json_output.h"

#include "core/base/text.h"

namespace launchlab::inline base {
namespace {

std::string indented(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// The library puts a space after a colon only when it also breaks lines.
std::string inOneLine(const Json& json) { return replacedAll(replacedAll(indented(json, 0), ",\n", ", "), "\n", ""); }

}  // namespace

std::string dump(const Json& json) { return indented(json, 2) + "\n"; }

std::string dumpByLines(const Json& record, const LongList& longList) {
  std::string text;
  for (const auto& [key, value] : record.get_ref<const Json::object_t&>()) {
    text += (text.empty() ? "{\n  " : ",\n  ") + inOneLine(key) + ": ";
    const bool isLong = longList.item && key == longList.key;
    const size_t items = isLong ? longList.size : value.size();
    if (!value.is_array() || items == 0) {
      text += inOneLine(value);
      continue;
    }
    for (size_t i = 0; i < items; ++i)
      text.append(i == 0 ? "[\n    " : ",\n    ").append(isLong ? inOneLine(longList.item(i)) : inOneLine(value[i]));
    text += "\n  ]";
  }
  text += "\n}\n";
  return text;
}

}  // namespace launchlab::inline base
