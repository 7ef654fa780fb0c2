#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <variant>

// Heavy to compile: include it from .cpp files and their private headers only.

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) {  // NOLINT(readability-identifier-naming)
    out = value ? json(*value) : json(nullptr);
  }
  static void from_json(const json& in, std::optional<T>& value) {  // NOLINT(readability-identifier-naming)
    value = in.is_null() ? std::nullopt : std::optional<T>(in.get<T>());
  }
};

template <class... Kinds>
struct nlohmann::adl_serializer<std::variant<Kinds...>> {
  static void to_json(json& out, const std::variant<Kinds...>& value) {  // NOLINT(readability-identifier-naming)
    std::visit([&](const auto& held) { out = json::array({value.index(), held}); }, value);
  }
  static void from_json(const json& in, std::variant<Kinds...>& value) {  // NOLINT(readability-identifier-naming)
    size_t index = 0;
    ((in.at(0) == index++ ? void(value = in.at(1).get<Kinds>()) : void()), ...);
  }
};

/// A number says its own kind.
template <>
struct nlohmann::adl_serializer<std::variant<int64_t, double>> {
  using Value = std::variant<int64_t, double>;
  static void to_json(json& out, const Value& value) {  // NOLINT(readability-identifier-naming)
    std::visit([&](auto number) { out = number; }, value);
  }
  static void from_json(const json& in, Value& value) {  // NOLINT(readability-identifier-naming)
    value = in.is_number_float() ? Value(in.get<double>()) : Value(in.get<int64_t>());
  }
};

namespace launchlab {

/// CBOR, whose strings carry any bytes.
inline std::string toBinary(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

inline nlohmann::json fromBinary(std::string_view bytes) { return nlohmann::json::from_cbor(bytes); }

}  // namespace launchlab

/// Lists a struct's members for both directions.
#define LAUNCHLAB_JSON(...) NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(__VA_ARGS__)
