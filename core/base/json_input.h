#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace launchlab::inline base {

/// A value in a JSON file. Its InputErrors name the file, the line and the column.
class JsonValue {
 public:
  static JsonValue parse(std::string fileName, std::string_view bytes);

  /// A member that is null counts as missing.
  [[nodiscard]] std::optional<JsonValue> find(std::string_view key) const;
  [[nodiscard]] JsonValue at(std::string_view key) const;
  [[nodiscard]] std::vector<std::pair<std::string_view, JsonValue>> members() const;
  [[nodiscard]] std::vector<JsonValue> items() const;
  [[nodiscard]] bool is(std::string_view text) const;

  void read(std::string& text) const;
  void read(bool& flag) const;
  /// Not negative.
  void read(double& amount) const;
  /// An integer if it is written as one. The texts "inf", "-inf" and "nan" count as numbers.
  void read(std::variant<int64_t, double>& scalar) const;
  template <std::integral T>
  void read(T& count) const {
    count = static_cast<T>(countUpTo(std::numeric_limits<T>::max()));
  }
  template <class T, size_t size>
  void read(std::array<T, size>& numbers) const {
    const std::vector<JsonValue> all = items();
    if (all.size() != size) fail("expected a list of " + std::to_string(size) + " numbers.");
    for (size_t i = 0; i < size; ++i) all[i].read(numbers[i]);
  }
  template <class T>
  void read(std::vector<T>& list) const {
    for (const JsonValue& item : items()) item.read(list.emplace_back());
  }
  template <class T>
  void read(std::optional<T>& value) const {
    read(value.emplace());
  }

  /// Leaves `value` as it is when the member is missing.
  void read(std::string_view key, auto& value) const {
    if (const std::optional<JsonValue> member = find(key)) member->read(value);
  }
  template <class T>
  [[nodiscard]] T as() const {
    T value{};
    read(value);
    return value;
  }

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct File;
  /// A simdjson element, whose header is heavy to compile.
  using Element = std::array<uintptr_t, 2>;

  JsonValue(std::shared_ptr<const File> file, Element element) : m_file(std::move(file)), m_element(element) {}
  template <class T>
  [[nodiscard]] T get(std::string_view expected) const;
  [[nodiscard]] uint64_t countUpTo(uint64_t most) const;

  std::shared_ptr<const File> m_file;
  Element m_element;
};

}  // namespace launchlab::inline base
