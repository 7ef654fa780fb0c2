#include "core/program/runtime/call.h"

#include "core/program/runtime/context.h"
