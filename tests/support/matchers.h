#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>

#include "core/base/error.h"

namespace launchlab::test {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// The message of the InputError that `action` throws.
inline std::string complaintOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace launchlab::test
