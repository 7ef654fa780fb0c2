#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace launchlab {

/// Writes JSON straight into text, for files too large to build as a tree first.
class JsonWriter {
 public:
  enum class Layout : uint8_t { OneLine, LinePerItem };

  void beginObject(Layout layout = Layout::OneLine) { begin('{', layout); }
  void endObject() { end('}'); }
  void beginList(Layout layout = Layout::OneLine) { begin('[', layout); }
  void endList() { end(']'); }

  JsonWriter& key(std::string_view name);

  /// Bytes that are not UTF-8 become U+FFFD.
  void text(std::string_view value);
  void textOrNull(std::string_view value) { value.empty() ? null() : text(value); }
  void flag(bool value) { token(value ? "true" : "false"); }
  void null() { token("null"); }
  /// Exact, and never mistaken for an integer. What JSON has no number for is the text "inf", "-inf" or "nan".
  void number(double value);
  void number(std::integral auto value) { token(std::to_string(value)); }
  void number(const std::variant<int64_t, double>& value) {
    std::visit([this](auto held) { number(held); }, value);
  }
  template <class Number>
  void numberOrNull(const std::optional<Number>& value) {
    value ? number(*value) : null();
  }
  template <class Numbers>
  void numbers(const Numbers& values) {
    beginList();
    for (const auto& value : values) number(value);
    endList();
  }

  /// The whole text, with a last newline.
  std::string finish() && { return std::move(m_text += '\n'); }

 private:
  void begin(char bracket, Layout layout);
  void end(char bracket);
  void token(std::string_view written);
  void newLine();

  std::string m_text;
  std::array<Layout, 16> m_layouts{};
  size_t m_depth = 0;
  bool m_first = true;
  bool m_afterKey = false;
};

}  // namespace launchlab
