#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

// How structs travel to a worker or into a cache. Heavy to compile: include it from .cpp files and their private
// headers only.

namespace launchlab::inline base {

template <class T, class = void>
struct WireSerializer : nlohmann::adl_serializer<T> {};

using Wire = nlohmann::basic_json<std::map, std::vector, std::string, bool, int64_t, uint64_t, double, std::allocator,
                                  WireSerializer>;

/// The library would cast a float to an integer, which is undefined when it does not fit. This throws instead.
template <class T>
  requires(std::is_integral_v<T> || std::is_enum_v<T>) && (!std::is_same_v<T, bool>)
struct WireSerializer<T> : nlohmann::adl_serializer<T> {
  static void from_json(const auto& in, T& value) {
    value = static_cast<T>(in.is_number_unsigned() ? in.template get_ref<const uint64_t&>()
                                                   : static_cast<uint64_t>(in.template get_ref<const int64_t&>()));
  }
};

template <class T>
struct WireSerializer<std::optional<T>> {
  static void to_json(Wire& out, const std::optional<T>& value) { out = value ? Wire(*value) : Wire(nullptr); }
  static void from_json(const Wire& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional<T>(in.get<T>());
  }
};

template <class... Kinds>
struct WireSerializer<std::variant<Kinds...>> {
  static void to_json(Wire& out, const std::variant<Kinds...>& value) {
    std::visit([&](const auto& held) { out = Wire::array({value.index(), held}); }, value);
  }
  static void from_json(const Wire& in, std::variant<Kinds...>& value) {
    size_t index = 0;
    ((in.at(0) == index++ ? void(value = in.at(1).get<Kinds>()) : void()), ...);
  }
};

/// A number says its own kind.
template <>
struct WireSerializer<std::variant<int64_t, double>> {
  using Value = std::variant<int64_t, double>;
  static void to_json(Wire& out, const Value& value) {
    std::visit([&](auto number) { out = number; }, value);
  }
  static void from_json(const Wire& in, Value& value) {
    value = in.is_number_float() ? Value(in.get<double>()) : Value(in.get<int64_t>());
  }
};

/// CBOR, whose strings carry any bytes.
std::string toBinary(const Wire& value);
/// Safe for any bytes: throws a Wire::exception unless they are one whole value.
Wire fromBinary(std::string_view bytes);

}  // namespace launchlab::inline base

/// Lists a struct's members for both directions. It stands in `launchlab` itself, whichever library has the struct.
#define LAUNCHLAB_JSON(Type, ...) LAUNCHLAB_JSON_BY(LAUNCHLAB_PUT, LAUNCHLAB_GET, Type, __VA_ARGS__)
#define LAUNCHLAB_PUT(member) json[#member] = value.member;
#define LAUNCHLAB_GET(member) json.at(#member).get_to(value.member);

/// For a struct that each of thousands of buffers has: a member that is as it starts is left out.
#define LAUNCHLAB_SPARSE_JSON(Type, ...) \
  LAUNCHLAB_JSON_BY(LAUNCHLAB_PUT_IF_SET, LAUNCHLAB_GET_IF_SET, Type, __VA_ARGS__)
#define LAUNCHLAB_PUT_IF_SET(member) \
  if (static const std::remove_cvref_t<decltype(value)> start{}; value.member != start.member) LAUNCHLAB_PUT(member)
#define LAUNCHLAB_GET_IF_SET(member) \
  if (json.contains(#member)) LAUNCHLAB_GET(member)

#define LAUNCHLAB_JSON_BY(put, get, Type, ...)                                                     \
  template <>                                                                                      \
  struct WireSerializer<Type> {                                                                    \
    static void to_json(Wire& json, const Type& value) { NLOHMANN_JSON_PASTE(put, __VA_ARGS__) }   \
    static void from_json(const Wire& json, Type& value) { NLOHMANN_JSON_PASTE(get, __VA_ARGS__) } \
  };
