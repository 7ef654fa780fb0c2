#include <fmt/core.h>

#include <algorithm>

#include "app/command_help.h"
#include "app/commands/commands.h"
#include "app/output.h"
#include "core/base/text.h"

namespace launchlab {
namespace {

constexpr const char* manPage = R"(.TH LAUNCHLAB 1 "" "launchlab {version}" "User Commands"
.nh
.ad l
.SH NAME
launchlab, launchlab\-gui \- check, run, time and verify CUDA launch configurations
.SH SYNOPSIS
.B launchlab
.RI [ command "] [" arguments "] [" flags ]
.SH DESCRIPTION
launchlab judges a kernel's grid, block and shared memory against a GPU, runs it, checks its outputs and sweeps for
the fastest configuration.
With no GPU, kernels run on its simulator.
With no command it opens its window, which is the program
.BR launchlab\-gui .
.PP
Kernels are compiled with NVIDIA's NVRTC.
.B launchlab doctor
says whether that was found, and
.B launchlab fetch\-cuda
gets it.
.SH OPTIONS
{options}.SH COMMANDS
{commands}.SH EXIT STATUS
.TP
.B 0
No error was found.
.TP
.B 1
The kernel or its launch is at fault, or a download failed.
.TP
.B 2
Bad arguments, a bad file, or source that does not compile.
.TP
.B 3
launchlab cannot do this here, or did only a part of it.
.PP
.B watch
passes on its program's status.
.SH ENVIRONMENT
.TP
.B LAUNCHLAB_CUDA
The only folder to take NVRTC and CUDA's headers from.
.TP
.B LAUNCHLAB_NVCC
The nvcc for whole programs and for sources that NVRTC refuses, or
.BR off .
.TP
.B LAUNCHLAB_CUPTI
The CUPTI library for
.BR watch .
.TP
.BR LAUNCHLAB_SSH ", " LAUNCHLAB_SRUN
The commands that reach other hosts, with any options.
.TP
.B LAUNCHLAB_REMOTE_PROGRAM
The path of launchlab on those hosts.
.TP
.B LAUNCHLAB_COMPILE_SECONDS
The longest that a compile may take.
.TP
.B LAUNCHLAB_MEMORY_MIB
The memory to assume free, in place of what the system reports.
.TP
.B LAUNCHLAB_SIM_CORES
How many cores the simulator gives a launch, in place of all. Zero runs every block in order.
.SH FILES
The XDG variables move these.
.TP
.I ~/.local/share/launchlab/cuda
What
.B fetch\-cuda
fetched.
.TP
.I ~/.config/launchlab
Settings, and your own cards.
.TP
.I ~/.local/state/launchlab
Unsaved edits.
.TP
.I ~/.cache/launchlab
Compiled kernels.
It can be deleted at any time.
.SH EXAMPLES
.nf
launchlab check \-\-grid 256 \-\-block 200 \-\-shared 110082
launchlab run vector\-add/fixed
launchlab open my_program.cu
.fi
.SH SEE ALSO
The manual starts at
.I share/doc/launchlab/README.md
under the prefix that launchlab was installed in, such as
.IR /usr .
)";

std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
  for (const char letter : text) escaped += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : std::string(1, letter);
  return escaped;
}

std::string manEntry(const FlagHelp& flag) {
  const std::string names = flag.names.empty() ? "" : fmt::format("\\fB{}\\fR ", roff(joined(flag.names, ", ")));
  return fmt::format(".TP\n{}\\fI{}\\fR\n{}\n", names, roff(flag.value), roff(flag.help));
}

std::string manSection(const CommandHelp& command) {
  std::string usage = command.name;
  std::string entries;
  for (const FlagHelp& flag : command.flags) {
    if (flag.names.empty()) usage += flag.required ? " " + flag.value : " [" + flag.value + "]";
    if (std::ranges::count(flag.names, "--help") == 0) entries += manEntry(flag);
  }
  return fmt::format(".SS launchlab {}\n{}.\n{}", roff(usage), roff(command.help), entries);
}

}  // namespace

int printManPage() {
  const std::vector<CommandHelp> commands = describeCommands();
  std::string options;
  for (const FlagHelp& flag : commands[0].flags) options += manEntry(flag);
  std::string sections;
  for (size_t index = 1; index < commands.size(); ++index) sections += manSection(commands[index]);
  printOutput(fmt::format(manPage, fmt::arg("version", LAUNCHLAB_VERSION), fmt::arg("options", options),
                          fmt::arg("commands", sections)));
  return 0;
}

}  // namespace launchlab
