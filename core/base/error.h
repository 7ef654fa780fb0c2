#pragma once

#include <stdexcept>

namespace launchlab::inline base {

/// The user's arguments or files are at fault. The message names the file, the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// launchlab cannot do this here. The kernel is not to blame; the message says what would help.
class UnsupportedError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The device refused a call, or a kernel faulted. what() is the driver's name for it, such as
/// CUDA_ERROR_INVALID_VALUE.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace launchlab::inline base
