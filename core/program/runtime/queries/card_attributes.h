#pragma once

#include <driver_types.h>

#include <optional>

#include "core/cuda/device/device.h"

namespace launchlab::runtime {

struct CardAttribute {
  int value = 0;
  /// What the figure is of, such as "memory clock", where the catalogue lacks it and the value is an assumption.
  const char* assumed = nullptr;
};

/// What cudaDeviceGetAttribute answers. A feature that the stand-in lacks is reported as absent, so that a program
/// which asks first does without it. Nothing for a number that is no attribute.
std::optional<CardAttribute> cardAttribute(const cuda::Device& card, int attribute);

cudaDeviceProp cardProperties(const cuda::Device& card);

}  // namespace launchlab::runtime
