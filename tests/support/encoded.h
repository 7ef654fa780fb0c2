#pragma once

#include <iconv.h>

#include <stdexcept>
#include <string>

namespace launchlab::test {

/// As glibc writes it, so that no test relies on launchlab's own conversion.
inline std::string encodedAs(std::string text, const char* encoding) {
  std::string bytes(4 * text.size(), '\0');
  char* in = text.data();
  char* out = bytes.data();
  size_t left = text.size();
  size_t room = bytes.size();
  iconv_t converter = iconv_open(encoding, "UTF-8");
  iconv(converter, &in, &left, &out, &room);
  iconv_close(converter);
  if (left != 0) throw std::runtime_error(std::string(encoding) + " cannot hold " + text);
  return bytes.substr(0, bytes.size() - room);
}

}  // namespace launchlab::test
