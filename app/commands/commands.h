#pragma once

#include "app/arguments.h"
#include "app/output.h"

namespace launchlab {

/// Each returns the exit status.
int devicesCommand(const Arguments& arguments);
int explainCommand(const Arguments& arguments);
int samplesCommand(const Arguments& arguments);
int checkCommand(const Arguments& arguments);
int runCommand(const Arguments& arguments);
int sweepCommand(const Arguments& arguments);
int compareCommand(const Arguments& arguments);
int debugCommand(const Arguments& arguments);
int newCommand(const Arguments& arguments);
int watchCommand(const Arguments& arguments);
int doctorCommand(const Arguments& arguments);

/// For a shell: `words` follow the program's name, and the last is the one being typed.
int printCompletions(std::vector<std::string> words);
int printManPage();

/// Becomes the script that fetches.
[[noreturn]] void fetchCudaCommand(const FetchFlags& flags);

/// Becomes launchlab-gui, so that this program needs no Qt.
[[noreturn]] void openCommand(const std::vector<std::string>& words);

/// Pasted text. On a terminal, it first says how to end the text.
std::string readStandardInput();

}  // namespace launchlab
