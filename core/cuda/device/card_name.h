#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace launchlab::cuda {

/// "RTX-4090" and "rtx 4090" are one name.
std::string comparableName(std::string_view name);

enum class NameMatch : uint8_t { None, Part, Whole };

/// How far `asked` is made of the whole words of a card's name, in any order and with or without spaces. Brands do not
/// count. A word that makes a model another, such as Ti or Laptop, must be among them.
NameMatch matchCardName(std::string_view asked, std::string_view card);

}  // namespace launchlab::cuda
