#pragma once

#include "core/experiment/draft/control.h"

namespace launchlab::experiment::draft {

struct Call {
  /// Without its namespace, or an "Async" at its end.
  std::string name;
  Values arguments;
  Span written;
};

/// Follows calls into the program's own functions, methods and lambdas, and constructs its variables.
class Calls {
 public:
  Calls(Reading& reading, Parameters& parameters, Memory& memory, Types& types, Control& control)
      : m_reading(reading), m_parameters(parameters), m_memory(memory), m_types(types), m_control(control) {}
  /// With `object`, a Place, it calls a method. Nothing when the program has no body for it.
  std::optional<Value> call(const Value& callee, const Values& arguments, const Value& object = {});
  Value invoke(const Function& function, const Value& callee, const Values& arguments, const Value& object = {});
  void declare(const Field& declared, Span specifiers, bool isReference, std::optional<Value> start);
  /// As `new` does.
  Value make(const TypePointer& type, const std::optional<Value>& start);
  /// `dim3(4, 4)` or `make_float2(1, 2)`; nothing when the callee is no type.
  std::optional<Value> construct(const Value& callee, const Value& list);

 private:
  void initialize(const Value& place, const std::optional<Value>& start);

  Reading& m_reading;
  Parameters& m_parameters;
  Memory& m_memory;
  Types& m_types;
  Control& m_control;
};

/// Knows what the C, C++ and CUDA libraries do to sizes and allocations. What they do to data becomes unknown.
class Library {
 public:
  Library(Reading& reading, Parameters& parameters, Memory& memory)
      : m_reading(reading), m_parameters(parameters), m_memory(memory) {}
  Value call(const Call& call);
  Value callMethod(const Call& call, const Value& object);
  /// A name that the program does not declare.
  Value constant(const std::string& name);
  /// A member of a struct that the program does not define.
  Value member(const std::string& name, Span written);

 private:
  std::optional<Value> allocate(const std::string& name, const Values& values);
  bool transfer(const Call& call, const Values& values);
  void loseSize(const Value& container, Span cause);

  Reading& m_reading;
  Parameters& m_parameters;
  Memory& m_memory;
};

/// Records launches, in each way of writing them, with the attributes that their kernels were given.
class Launches {
 public:
  Launches(Reading& reading, Parameters& parameters, Memory& memory, Types& types)
      : m_reading(reading), m_parameters(parameters), m_memory(memory), m_types(types) {}
  /// `configuration` is what stands between <<< and >>>.
  void record(const Value& callee, const Values& configuration, const Call& call, FoundLaunch launch = {});
  /// cudaLaunchKernel and its kin, and cudaFuncSetAttribute. False for any other function.
  bool call(Call call);

 private:
  Axes axesOf(const Value& given, const std::string& name);
  Values argumentsBehind(const Value& list);
  void recordConfigured(const Value& kernel, const Value& config, const Call& call);

  Reading& m_reading;
  Parameters& m_parameters;
  Memory& m_memory;
  Types& m_types;
  /// Each kernel, attribute and value that has been set.
  std::vector<std::tuple<Value, std::string, Value>> m_attributes;
};

/// Adds the kernel's name, its arguments and their buffers, and guesses from its text whatever the program did not
/// tell.
void completeLaunch(FoundLaunch& launch, const Value& kernel, const Values& arguments, Reading& reading,
                    Parameters& parameters, Types& types);

/// Notes what a pasted fragment does with memory, once each call has taken effect.
class MemoryNotes {
 public:
  MemoryNotes(Reading& reading, Memory& memory) : m_reading(reading), m_memory(memory) {}
  void noteCall(const Call& call);
  void noteLaunch(const Call& call);

 private:
  FragmentPointer describe(const Value& argument);
  void noteAllocation(MemoryCall call);

  Reading& m_reading;
  Memory& m_memory;
  /// One that is not known is taken to be no other.
  std::string m_device = "0";
  std::map<std::string, std::vector<const Block*>> m_allocations;
};

}  // namespace launchlab::experiment::draft
