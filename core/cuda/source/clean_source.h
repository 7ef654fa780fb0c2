#pragma once

#include <string>
#include <string_view>

namespace launchlab::cuda::source {

/// A source file as the compiler should see it: text with the same lines, and with plain spaces for those that a web
/// page or a word processor puts between tokens.
std::string cleanSource(std::string_view bytes);

}  // namespace launchlab::cuda::source
