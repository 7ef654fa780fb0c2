#include "app/output.h"

#include <fmt/core.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "core/report/json_report.h"
#include "core/report/text_report.h"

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

int printResult(const engine::Result& result, bool asJson) {
  if (asJson)
    printOutput(report::resultAsJson(result));
  else if (result.status <= engine::Status::Unsupported && result.launches.empty() && result.findings.empty())
    printRemark(fmt::format("launchlab: {}\n", result.message));
  else
    printOutput(report::resultAsText(result));
  return engine::exitCodeOf(result.status);
}

void saveAndTell(OutputFile& file, std::string_view contents) {
  if (const std::filesystem::path kept = file.write(contents); !kept.empty())
    printRemark(fmt::format("launchlab: The earlier {} is kept as {}.\n", file.path().string(), kept.string()));
}

int exitCodeAfterOutput(int exitCode) {
  return exitCode == 0 && std::ferror(stdout) != 0 ? engine::exitCodeOf(engine::Status::Invalid) : exitCode;
}

}  // namespace launchlab
