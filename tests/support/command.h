#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace launchlab::test {

struct Output {
  int exitCode = -1;
  std::string out;
  std::string err;
};

/// Runs the real program as a process.
/// `meanwhile` is given the process, which leads a group of its own as under a shell.
Output runLaunchlab(const std::vector<std::string>& arguments, const std::string& workingDirectory = ".",
                    const std::function<void(int process)>& meanwhile = {}, const std::string& input = "");

/// Adds --json, and puts the exit status in the answer as "exit".
nlohmann::json askLaunchlab(std::vector<std::string> arguments);

/// The kinds of an answer's findings of one severity, in order.
std::vector<std::string> kindsOf(const nlohmann::json& answer, const std::string& severity = "error");

/// The folders of tests/data/cases/`group`.
std::vector<std::string> caseNames(const std::string& group);

}  // namespace launchlab::test
