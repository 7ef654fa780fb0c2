#include "app/commands/standard_input.h"

#include <unistd.h>

#include <cstdio>

#include "app/output.h"

namespace launchlab {

std::string readStandardInput() {
  if (isatty(STDIN_FILENO) != 0) printRemark("Paste the text, and then press Ctrl+D on a line of its own.\n");
  // A little more than can be explained, so that an endless pipe gets that complaint.
  std::string text(2 << 20, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), stdin));
  return text;
}

}  // namespace launchlab
