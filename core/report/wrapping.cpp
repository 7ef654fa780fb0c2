#include "core/report/wrapping.h"

#include <vector>

#include "core/base/decoding.h"
#include "core/base/text.h"

namespace launchlab::report {

size_t widthOf(std::string_view text) {
  size_t width = 0;
  for (; !text.empty(); ++width) text.remove_prefix(firstCharacter(text).bytes);
  return width;
}

std::string wrapped(std::string_view text, size_t indent, size_t hanging) {
  std::vector<std::string> words;
  bool glue = false;
  for (const std::string_view word : split(text, ' ')) {
    if (!words.empty() && (glue || word == "=" || word.starts_with("µs")))
      words.back().append(" ").append(word);
    else
      words.emplace_back(word);
    glue = word == "=";
  }
  std::string lines;
  std::string line = std::string(indent, ' ') + words[0];
  for (size_t i = 1; i < words.size(); ++i) {
    if (widthOf(line) + 1 + widthOf(words[i]) > pageWidth) {
      lines += line + '\n';
      line.assign(indent + hanging, ' ');
    } else {
      line += ' ';
    }
    line += words[i];
  }
  return lines + line + '\n';
}

std::string alignedColumns(const std::vector<std::vector<std::string>>& rows, size_t numberColumns) {
  std::vector<size_t> widths(rows[0].size());
  for (const auto& row : rows)
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], widthOf(row[column]));
  std::string text;
  for (const auto& row : rows) {
    for (size_t column = 0; column + 1 < row.size(); ++column) {
      const size_t spare = widths[column] - widthOf(row[column]);
      const size_t before = column < numberColumns ? spare : 0;
      text.append(before, ' ').append(row[column]).append(spare - before + 2, ' ');
    }
    text += row.back() + "\n";
  }
  return text;
}

}  // namespace launchlab::report
