#include "core/experiment/read_sweep.h"

#include "core/base/error.h"

namespace launchlab::experiment {
namespace {

bool isRange(const TomlField& field) {
  return field.node().is_table() &&
         (field.find("from") || field.find("to") || field.find("step") || field.find("times"));
}

RangeSpec readRange(const TomlField& table) {
  table.allowOnly({"from", "to", "step", "times"});
  if (table.find("step") && table.find("times")) table.fail("give 'step' or 'times', not both.");
  RangeSpec range{table.require("from").formula(), table.require("to").formula(), constantFormula(1),
                  table.find("times").has_value()};
  if (const auto step = table.find(range.multiplies ? "times" : "step")) range.step = step->formula();
  return range;
}

void readAxis(const std::string& name, const TomlField& field, std::vector<AxisSpec>& axes) {
  if (isRange(field)) {
    const RangeSpec range = readRange(field);
    axes.push_back({name, field.place(), {}, range});
  } else if (field.node().is_table()) {
    // Without quotes, block.x is the key x of a table named block.
    for (const auto& [part, inner] : field.entries()) readAxis(std::string(name).append(".").append(part), inner, axes);
  } else {
    axes.push_back({name, field.place()});
    for (const TomlField& item : field.items()) {
      if (item.node().is_array()) item.fail("expected a number. To sweep shapes, list block.x and block.y apart.");
      axes.back().values.push_back(item.formula());
    }
    if (axes.back().values.empty()) field.fail("the list is empty.");
  }
}

}  // namespace

SweepSpec readSweep(const TomlField& table) {
  SweepSpec sweep;
  try {
    for (const auto& [name, field] : table.entries()) {
      if (name != "where")
        readAxis(name, field, sweep.axes);
      else
        for (const TomlField& condition : field.items()) sweep.where.push_back(condition.formula());
    }
  } catch (const InputError& error) {
    sweep.problem = error.what();
  }
  return sweep;
}

}  // namespace launchlab::experiment
