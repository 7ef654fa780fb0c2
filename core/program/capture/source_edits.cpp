#include "core/program/capture/source_edits.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"

namespace launchlab::program {
namespace {

/// `notFound` when the line does not have it.
size_t offsetOfEdit(std::string_view text, const SourceEdit& edit) {
  size_t start = 0;
  for (int line = 1; line < edit.line; ++line) {
    start = text.find('\n', start);
    if (start++ == notFound) return notFound;
  }
  const size_t found = text.find(edit.before, start);
  return edit.line >= 1 && found <= text.find('\n', start) ? found : notFound;
}

}  // namespace

std::string withSourceEdits(std::string text, const std::filesystem::path& file, const SourceEdits& edits) {
  const std::string name = canonicalName(file);
  std::vector<std::pair<size_t, const SourceEdit*>> placed;
  for (const SourceEdit& edit : edits)
    if (canonicalName(edit.file) == name) placed.emplace_back(offsetOfEdit(text, edit), &edit);
  std::ranges::stable_sort(placed, {}, &std::pair<size_t, const SourceEdit*>::first);
  size_t end = text.size();
  std::ranges::reverse(placed);
  for (const auto& [offset, edit] : placed) {
    if (offset == notFound || offset + edit->before.size() > end)
      throw InputError(
          fmt::format("{}:{}: the line has changed since the program ran. Run it again.", file.string(), edit->line));
    text.replace(offset, edit->before.size(), edit->after);
    end = offset;
  }
  return text;
}

}  // namespace launchlab::program
