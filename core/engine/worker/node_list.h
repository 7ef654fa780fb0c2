#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace launchlab::engine {

/// Spells out a list of Slurm's, such as "login,gpu[08-10,12]". Throws an InputError for anything else.
std::vector<std::string> expandNodeList(std::string_view list);

}  // namespace launchlab::engine
