#include "app/output.h"

#include <fmt/core.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "core/base/output_file.h"
#include "core/engine/run/result.h"

namespace launchlab {

void surviveFileSizeLimit() {
  // Children would inherit an ignored signal, but not a handler.
  if (std::signal(SIGXFSZ, [](int /*number*/) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
}

void printOutput(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  printRemark(fmt::format("launchlab: standard output cannot be written: {}.\n", std::strerror(errno)));
}

void printRemark(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void saveAndTell(OutputFile& file, std::string_view contents) {
  if (const std::filesystem::path kept = file.write(contents); !kept.empty())
    printRemark(fmt::format("launchlab: The earlier {} is kept as {}.\n", file.path().string(), kept.string()));
}

int exitCodeAfterOutput(int exitCode) {
  return exitCode == 0 && std::ferror(stdout) != 0 ? engine::exitCodeOf(engine::Status::Invalid) : exitCode;
}

}  // namespace launchlab
