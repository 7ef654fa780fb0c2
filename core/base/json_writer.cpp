#include "core/base/json_writer.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

namespace launchlab {

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  m_text += ": ";
  m_afterKey = true;
  return *this;
}

void JsonWriter::text(std::string_view value) {
  const auto plain = [](unsigned char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (!std::ranges::all_of(value, plain))
    return token(nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  token("\"");
  m_text += value;
  m_text += '"';
}

void JsonWriter::number(double value) {
  if (std::isnan(value)) return text("nan");
  if (std::isinf(value)) return text(value > 0 ? "inf" : "-inf");
  std::array<char, 32> buffer{};
  const std::string_view digits(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr);
  token(digits);
  if (digits.find_first_of(".e") == std::string_view::npos) m_text += ".0";
}

void JsonWriter::begin(char bracket, Layout layout) {
  token({&bracket, 1});
  m_layouts.at(++m_depth) = layout;
  m_first = true;
}

void JsonWriter::end(char bracket) {
  const Layout layout = m_layouts.at(m_depth--);
  if (layout == Layout::LinePerItem && !m_first) newLine();
  m_text += bracket;
  m_first = false;
}

void JsonWriter::token(std::string_view written) {
  if (!m_afterKey) {
    if (!m_first) m_text += ',';
    if (m_layouts[m_depth] == Layout::LinePerItem)
      newLine();
    else if (!m_first)
      m_text += ' ';
  }
  m_first = m_afterKey = false;
  m_text += written;
}

void JsonWriter::newLine() {
  m_text += '\n';
  m_text.append(2 * m_depth, ' ');
}

}  // namespace launchlab
