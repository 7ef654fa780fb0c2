#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace launchlab::source {

/// As iconv names it: "UTF-8", "UTF-16LE", "GBK" and so on. Without a byte-order mark, all but UTF-8 are guesses.
std::string guessEncoding(std::string_view bytes);

/// Bytes that mean nothing in that encoding become '?'. A byte-order mark stays one.
std::string toUtf8(std::string_view bytes, const std::string& encoding);

/// Nothing when the encoding lacks one of the characters.
std::optional<std::string> fromUtf8(std::string_view text, const std::string& encoding);

/// A source file as the compiler should see it: UTF-8 without a mark, with the same lines, and with plain spaces for
/// those that a web page or a word processor puts between tokens.
std::string cleanSource(std::string_view bytes);

}  // namespace launchlab::source
