#pragma once

#include "core/program/runtime/call.h"

namespace launchlab::runtime {

/// Refuses the call for any device but 0.
void requireDevice(Call& call, int device);

/// Tells the user when the answer is an assumption.
int attributeOf(Call& call, int attribute);

/// Gives the program an answer, in the place that it named.
template <class Place, class Value>
void answer(Place* place, const Value& value) {
  require(place != nullptr);
  *place = value;
}

/// A query, which a kernel's fault does not spoil.
inline Entry query(const char* name) { return {.name = name, .survivesFault = true}; }

}  // namespace launchlab::runtime
