#pragma once

#include "core/engine/run/executor.h"

namespace launchlab::engine {

/// Asks the hosts, all at once, what they have. Each gets an entry in `hosts`, which replaces any of its name, and its
/// GPUs are appended. One that cannot be used says why in its `problem`. Throws only an InputError for a bad name, or
/// Interrupted.
void addHosts(cuda::Environment& environment, const std::vector<std::string>& names, const Control& control);

/// Takes in the hosts of `others`, with their GPUs.
void mergeHosts(cuda::Environment& environment, const cuda::Environment& others);
void removeHost(cuda::Environment& environment, const std::string& name);

/// Throws an UnsupportedError with the problem of every host that has one.
void requireHosts(const cuda::Environment& environment);

/// Spells out a list of Slurm's, such as "login,gpu[08-10,12]". Throws an InputError for anything else.
std::vector<std::string> expandNodeList(std::string_view list);

/// The nodes of the Slurm allocation that this runs in, named like "slurm:node3". Throws an InputError outside one.
std::vector<std::string> slurmHosts();

}  // namespace launchlab::engine
