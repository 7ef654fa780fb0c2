#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/experiment/data/expected.h"

namespace launchlab::experiment {

/// What a generator or reference may read. Its result is kept until something that it read changes.
class DataContext {
 public:
  virtual ~DataContext() = default;

  /// An integer from [params]. Throws an InputError when it is missing or outside [least, most].
  int64_t param(const std::string& name, int64_t least = 1, int64_t most = INT32_MAX);
  virtual std::optional<int64_t> findParam(const std::string& name) = 0;

  /// A buffer's contents on the host, before any launch. Throws an InputError when there is no such buffer.
  virtual const Array& input(const std::string& buffer) = 0;

  /// Work that several generators or references share. `compute` must read only through this context.
  template <class Compute>
  std::shared_ptr<const std::invoke_result_t<Compute>> shared(const std::string& key, const Compute& compute) {
    using Value = std::invoke_result_t<Compute>;
    return std::static_pointer_cast<const Value>(remember(key, [&] { return std::make_shared<Value>(compute()); }));
  }

 protected:
  using Remembered = std::shared_ptr<const void>;
  virtual Remembered remember(const std::string& key, const std::function<Remembered()>& compute) = 0;
};

/// What `init = "generator:NAME"` and `expect = "reference:NAME"` can name.
/// Each function fills a zeroed array that already has the buffer's type and shape.
struct Registry {
  std::map<std::string, std::function<void(DataContext&, Array&)>> generators;
  std::map<std::string, std::function<void(DataContext&, Expected&)>> references;
};

}  // namespace launchlab::experiment
