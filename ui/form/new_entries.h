#pragma once

#include "ui/form/form_model.h"

namespace launchlab {

/// Of a kernel's parameter, as it is declared.
bool isPointer(const std::string& parameter);

/// The stem, or that with the first number that makes it a new name in the table.
std::string freeName(const experiment::Written& root, const std::string& table, const std::string& stem);
/// Gives the launch an argument for each parameter, keeping those that it has and matching the rest by name.
std::string withArgumentsFor(std::string text, const experiment::KeyPath& launch,
                             const std::vector<std::string>& parameters);

/// Each returns the new entry's key. The buffer has the shape of the last one.
experiment::KeyPath addNewBuffer(const FormModel& model);
/// Of a kernel that has no launch yet, if there is one.
experiment::KeyPath addNewLaunch(const FormModel& model);

}  // namespace launchlab
