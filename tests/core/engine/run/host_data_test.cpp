#include "core/engine/run/host_data.h"

#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace experiment;
using namespace engine;

TEST(HostData, RemakesOnlyWhatAChangeTouches) {
  int generated = 0;
  int referenced = 0;
  Registry registry;
  registry.generators["g"] = [&](DataContext& context, Array& out) {
    ++generated;
    out.set(0, context.param("seed"));
  };
  registry.references["r"] = [&](DataContext& context, Expected& out) {
    ++referenced;
    out.values.set(0, 2 * context.input("in").at(0));
  };
  Plan plan{.parameters = {{"seed", int64_t{3}}, {"threads", int64_t{32}}}};
  plan.buffers = {
      {.name = "in", .shape = {1}, .init = {Init::Kind::Generator, "g"}},
      {.name = "out", .place = "e.toml:9: buffers.out", .shape = {1}, .expect = {Expect::Kind::Reference, "r"}}};
  const DataFiles files;
  HostData data(registry);
  const auto expected = [&] {
    data.use(plan, files);
    return static_cast<int>(data.expected(plan.buffers[1])->values.at(0));
  };

  EXPECT_EQ(expected(), 6);
  plan.parameters["threads"] = int64_t{64};
  EXPECT_EQ(expected(), 6);
  EXPECT_EQ(generated + referenced, 2);
  plan.parameters["seed"] = int64_t{4};
  EXPECT_EQ(expected(), 8);
  plan.buffers[0].init = {.kind = Init::Kind::Constant, .low = int64_t{10}};
  EXPECT_EQ(expected(), 20);
  plan.buffers[0].init = {Init::Kind::None};
  EXPECT_EQ(complaintOf(expected), "e.toml:9: buffers.out.expect: r: it needs an input buffer named 'in'.");
}

}  // namespace launchlab::test
