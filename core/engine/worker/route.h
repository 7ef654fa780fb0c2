#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace launchlab::engine {

/// Hosts named so are reached through srun, and all others through ssh.
inline constexpr std::string_view slurmPrefix = "slurm:";

/// Throws an InputError unless the name can be neither an option nor shell text.
void requireHostName(std::string_view host);

/// The command whose standard input and output are those of a worker on the host.
std::vector<std::string> commandForHost(const std::string& host);

/// Why no worker started there and what to do about it, from how the command ended and what it wrote as errors.
std::string explainFailedStart(const std::string& host, std::string_view ending, std::string_view errors);

/// A further line that quotes the end of `errors`; nothing when there are none.
std::string quoteErrors(const std::string& host, std::string_view errors);

}  // namespace launchlab::engine
