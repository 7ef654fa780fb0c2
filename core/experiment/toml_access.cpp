#include "core/experiment/toml_access.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab {

toml::table parseToml(std::string_view text, const std::string& file) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw InputError(fmt::format("{}: it is saved as UTF-16, and TOML must be UTF-8.", file));
  try {
    return toml::parse(text, file);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}:{}: {}.", file, error.source().begin.line, error.source().begin.column,
                                 error.description()));
  }
}

toml::table* findTable(toml::table& root, const std::vector<std::string>& path) {
  toml::node* node = &root;
  for (const std::string& step : path) {
    if (toml::array* list = node->as_array())
      node = list->get(parseNumber<size_t>(step).value_or(list->size()));
    else
      node = node->is_table() ? node->as_table()->get(step) : nullptr;
    if (node == nullptr) return nullptr;
  }
  return node->as_table();
}

}  // namespace launchlab
