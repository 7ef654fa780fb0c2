#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/base/error.h"
#include "kernels/samples.h"

namespace launchlab {
using namespace experiment;

/// Parameters and buffers for calling the samples' generators and references without an experiment.
class SampleData : public DataContext {
 public:
  explicit SampleData(std::map<std::string, int64_t> params) : m_params(std::move(params)) {}

  template <class T>
  void provide(const std::string& buffer, const std::vector<T>& values) {
    Array& array = m_buffers[buffer] = Array(elementTypeOf<T>(), {values.size()});
    std::ranges::copy(values, array.as<T>(values.size()).begin());
  }

  template <class T>
  std::vector<T> generate(const std::string& buffer, const std::string& generator, size_t count) {
    Array& array = m_buffers[buffer] = Array(elementTypeOf<T>(), {count});
    sampleRegistry().generators.at(generator)(*this, array);
    const auto values = array.as<T>(count);
    return {values.begin(), values.end()};
  }

  template <class T>
  std::vector<T> reference(const std::string& name, size_t count) {
    Expected expected{.values = Array(elementTypeOf<T>(), {count})};
    sampleRegistry().references.at(name)(*this, expected);
    const auto values = expected.values.as<T>(count);
    return {values.begin(), values.end()};
  }

  std::optional<int64_t> findParam(const std::string& name) override {
    if (!m_params.contains(name)) return std::nullopt;
    return m_params.at(name);
  }

  const Array& input(const std::string& buffer) override {
    if (!m_buffers.contains(buffer)) throw InputError("no buffer named " + buffer);
    return m_buffers.at(buffer);
  }

 protected:
  Remembered remember(const std::string& /*key*/, const std::function<Remembered()>& compute) override {
    return compute();
  }

 private:
  std::map<std::string, int64_t> m_params;
  std::map<std::string, Array> m_buffers;
};

}  // namespace launchlab
