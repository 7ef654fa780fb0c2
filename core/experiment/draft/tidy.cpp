#include "core/experiment/draft/tidy.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"

namespace launchlab::experiment::draft {
namespace {

using Values = std::map<std::string, int64_t>;

std::set<std::string> namesIn(const Term& term) {
  std::set<std::string> names;
  term.collectNames(names, names);
  return names;
}

Term productOf(const std::vector<Term>& terms) {
  Term product = 1;
  for (const Term& term : terms) product = product * term;
  return product;
}

void forEachNumber(std::vector<Argument>& arguments, const std::function<void(Argument&)>& visit) {
  for (Argument& argument : arguments) {
    if (argument.kind == Argument::Kind::Number && !argument.value.isReal()) visit(argument);
    forEachNumber(argument.fields, visit);
  }
}

/// For kernel<<<4, 256>>>(x, 1024) with 1,024 floats in x.
void tieSizesToArguments(Recording& recording) {
  for (FoundLaunch& launch : recording.launches) {
    forEachNumber(launch.arguments, [&](Argument& argument) {
      const Term number = argument.value.term;
      const Parameter* taken = recording.findParameter(argument.name);
      if (!number.isPlain() || number.value() < 8 || argument.name.size() > 40 || argument.name == positionName ||
          (taken != nullptr && (taken->value != number.value() || taken->isFixed || taken->isDefine)))
        return;
      const Term parameter = Term::parameter(argument.name, number.value());
      for (Buffer& buffer : recording.buffers) {
        const Term size = parameter * buffer.element->bytes;
        if (buffer.memory.bytes.value() != size.value() ||
            (!buffer.memory.bytes.isPlain() && buffer.memory.bytes.text() != size.text()))
          continue;
        buffer.memory.bytes = size;
        argument.value.term = parameter;
      }
      if (taken == nullptr && !argument.value.term.isPlain())
        recording.parameters.push_back({argument.name, number.value()});
    });
  }
}

/// Writes (n + 255) / 256 as ceil_div(n, block.x), unless other sizes are tied to the grid or the block.
void followBlock(FoundLaunch& launch, const std::string& otherSizes) {
  for (size_t axis = 0; axis < 3; ++axis) {
    const Term& threads = launch.block[axis];
    const Term block = Term::parameter(fmt::format("block.{}", "xyz"[axis]), threads.value(), threads.isGuessed());
    const auto isBlock = [&](const Term& term) { return term.text() == threads.text(); };
    if (threads.value() <= 1 || contains(otherSizes, threads.isPlain() ? launch.grid[axis].text() : threads.text()))
      continue;
    const Term followed = launch.grid[axis].replaced([&](const Term& part) -> std::optional<Term> {
      if (!isListed(part.symbol(), "/ % ceil_div") || !isBlock(part.operand(1))) return std::nullopt;
      const Term& top = part.operand(0);
      const Term padded = top + 1;
      if (part.symbol() == "/" && threads.isPlain() && top.symbol() == "+" && isBlock(top.operand(1) + 1))
        return Term::apply("ceil_div", {top.operand(0), block});
      for (size_t side = 0; side < 2 && part.symbol() == "/" && padded.symbol() == "+"; ++side)
        if (isBlock(padded.operand(side))) return Term::apply("ceil_div", {padded.operand(1 - side), block});
      return Term::apply(part.symbol(), {top, block});
    });
    if (followed.value() == launch.grid[axis].value() &&
        (threads.isPlain() || !contains(followed.text(), threads.text())))
      launch.grid[axis] = followed;
    if (!threads.name().empty()) launch.shared = launch.shared.with(threads.name(), block);
  }
}

/// The steps by which `next`'s whole-number arguments follow on from `launch`; nothing when more than that differs.
std::optional<std::vector<int64_t>> stepsBetween(const FoundLaunch& launch, const FoundLaunch& next) {
  const auto same = [](const Term& a, const Term& b) { return a.value() == b.value(); };
  if (launch.written != next.written || launch.kernel != next.kernel ||
      !std::ranges::equal(launch.grid, next.grid, same) || !std::ranges::equal(launch.block, next.block, same) ||
      !same(launch.shared, next.shared) || next.repeat.value() != 1 || launch.clears != next.clears ||
      launch.name.size() != 1 || launch.name[0].first != next.name[0].first)
    return std::nullopt;
  std::vector<int64_t> steps;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const Argument& a = launch.arguments[i];
    const Argument& b = next.arguments[i];
    if (a.kind == Argument::Kind::Fields || a.kind != b.kind || a.buffer != b.buffer ||
        (a.value.isReal() && a.value.number() != b.value.number()))
      return std::nullopt;
    steps.push_back(a.value.isReal() ? 0 : (b.value.term - a.value.term).value());
  }
  return steps;
}

void mergeLaunches(std::vector<FoundLaunch>& launches) {
  std::vector<FoundLaunch> merged;
  for (size_t first = 0, last = 1; first < launches.size(); first = last++) {
    const auto steps = last < launches.size() ? stepsBetween(launches[first], launches[last]) : std::nullopt;
    while (steps && launches[first].repeat.value() == 1 && last < launches.size() &&
           stepsBetween(launches[last - 1], launches[last]) == steps)
      ++last;
    if (last - first == 2) --last;
    FoundLaunch& launch = merged.emplace_back(launches[first]);
    if (last - first == 1) continue;
    launch.repeat = static_cast<int64_t>(last - first);
    launch.doubts.merge(launches[last - 1].doubts);
    for (size_t i = 0; i < steps->size(); ++i)
      launch.arguments[i].value.term = launch.arguments[i].value.term + (Term::parameter("iteration", 0) * (*steps)[i]);
  }
  constexpr size_t mostLaunches = 128;
  if (merged.size() > mostLaunches) {
    merged[mostLaunches - 1].doubts["repeat"] =
        fmt::format("The program goes on for {} more launches.", merged.size() - mostLaunches);
    merged.resize(mostLaunches);
  }
  launches = std::move(merged);
}

double valueWith(const Term& term, const Values& values) {
  return static_cast<double>(term.replaced([&](const Term& part) {
                                   const auto found = values.find(part.name());
                                   return found == values.end() ? std::nullopt : std::optional<Term>(found->second);
                                 })
                                 .value());
}

/// Roughly the number of times that a thread goes through a loop's body, or a byte is filled.
double workOf(const Recording& recording, const Values& values) {
  double work = 0;
  for (const FoundLaunch& launch : recording.launches) {
    double rounds = 1;
    for (const Term& bound : launch.loopBounds) rounds = std::max(rounds, valueWith(bound, values));
    rounds *= valueWith(launch.repeat, values);
    for (size_t axis = 0; axis < 3; ++axis)
      rounds *= valueWith(launch.grid[axis], values) * valueWith(launch.block[axis], values);
    work += rounds;
  }
  for (const Buffer& buffer : recording.buffers) work += valueWith(productOf(shapeOf(buffer)), values);
  return work;
}

/// Whether a buffer would shrink under a size that stays, as when that is written out as a number.
bool leavesASizeBehind(Recording recording, const Values& sizes) {
  std::vector<Term> numbers;
  for (const Parameter& parameter : recording.parameters)
    if (parameter.isFixed || parameter.isDefine) numbers.push_back(Term::parameter(parameter.name, parameter.value));
  for (FoundLaunch& launch : recording.launches) {
    forEachNumber(launch.arguments, [&](const Argument& argument) { numbers.push_back(argument.value.term); });
    for (size_t axis = 0; axis < 3 && !launch.stridesOverGrid; ++axis)
      numbers.push_back(launch.grid[axis] * launch.block[axis]);
  }
  for (const Buffer& buffer : recording.buffers) {
    const double before = valueWith(productOf(shapeOf(buffer)), {});
    const double after = valueWith(productOf(shapeOf(buffer)), sizes);
    for (const Term& number : numbers) {
      const double stays = valueWith(number, sizes);
      if (stays == valueWith(number, {}) &&
          ((before >= stays && after < stays) || (before == stays * stays && after < before)))
        return true;
    }
  }
  return false;
}

bool mayBeRefused(const Recording& recording) {
  double bytes = 0;
  for (const Buffer& buffer : recording.buffers) {
    const Block& memory = buffer.memory;
    bytes += static_cast<double>(memory.bytes.value());
    if (memory.host != nullptr &&
        (memory.copied.value() != memory.bytes.value() || memory.read.value() > memory.host->bytes.value() ||
         memory.host->space == Block::Space::Stack))
      return true;
  }
  return bytes > 4e9 || std::ranges::any_of(recording.launches, [](const FoundLaunch& launch) {
           return std::max(launch.grid[1].value(), launch.grid[2].value()) > 65535 ||
                  launch.grid[0].value() > INT32_MAX || launch.cooperative;
         });
}

}  // namespace

std::vector<Term> shapeOf(const Buffer& buffer) {
  if (!buffer.guessedShape.empty()) return buffer.guessedShape;
  const Term count = buffer.memory.bytes.dividedBy(buffer.element->bytes.value());
  std::vector<Term> shape = count.factors();
  if (shape.size() > 3 || std::ranges::any_of(shape, [](auto& term) { return term.name().empty(); })) return {count};
  // Programs write width * height, but rows come first.
  const std::string first = lowerCase(shape[0].name());
  if (contains(first, "wid") || contains(first, "col") || first == "w" || first.ends_with('x'))
    std::reverse(shape.begin(), shape.end());
  return shape;
}

void tidy(Recording& recording) {
  tieSizesToArguments(recording);
  mergeLaunches(recording.launches);
  std::string otherSizes;
  for (const Buffer& buffer : recording.buffers) otherSizes += productOf(shapeOf(buffer)).text() + ";";
  for (const Parameter& parameter : recording.parameters)
    otherSizes += parameter.isDefine || parameter.isFixed ? parameter.name + ";" : "";
  for (FoundLaunch& launch : recording.launches) {
    forEachNumber(launch.arguments, [&](const Argument& argument) { otherSizes += argument.value.term.text() + ";"; });
    for (const auto& [text, number] : launch.name) otherSizes += number.value_or(0).text() + ";";
  }
  for (FoundLaunch& launch : recording.launches) followBlock(launch, otherSizes);
}

std::map<std::string, int64_t> secondGuesses(const Recording& recording) {
  Values better;
  const auto lower = [&](const Term& term, int64_t value) {
    for (const std::string& name : namesIn(term))
      if (const Parameter* parameter = recording.findParameter(name);
          parameter && !parameter->doubt.empty() && parameter->value > value)
        better[parameter->ownName] = std::min(value, better.emplace(parameter->ownName, value).first->second);
  };
  for (const FoundLaunch& launch : recording.launches) {
    const Term threads = launch.block[0] * launch.block[1] * launch.block[2];
    if (threads.value() > 1024)
      lower(threads, launch.block[2].value() > 1 ? 8 : (launch.block[1].value() > 1 ? 16 : 256));
  }
  for (const Buffer& buffer : recording.buffers) {
    const Term count = productOf(shapeOf(buffer));
    if (count.value() >= 1 << 18 || count.value() < 0)
      lower(count, count.value() > 1 << 22 || count.value() < 0 ? 16 : 128);
    if (count.symbol() == "<<") lower(count.operand(1), 12);
  }
  return better;
}

std::map<std::string, int64_t> simulatorSizes(const Recording& recording, std::set<std::string> pinned) {
  constexpr double patience = 4e7;
  Values sizes;
  if (workOf(recording, {}) < patience || mayBeRefused(recording)) return {};
  pinned.insert(recording.decisive.begin(), recording.decisive.end());
  std::set<std::string> names;
  for (const Buffer& buffer : recording.buffers) names.merge(namesIn(productOf(shapeOf(buffer))));
  for (const FoundLaunch& launch : recording.launches) {
    names.merge(namesIn(launch.repeat));
    for (const Term& term : {launch.block[0], launch.block[1], launch.block[2], launch.shared})
      pinned.merge(namesIn(term));
  }
  for (const Parameter& parameter : recording.parameters)
    if (names.contains(parameter.name) && !pinned.contains(parameter.name) && !parameter.isFixed)
      sizes[parameter.name] = parameter.value;
  const auto repeats = [&](const std::string& name) {
    return std::ranges::any_of(recording.launches, [&](auto& l) { return l.repeat.name() == name; });
  };
  for (bool shrank = true; shrank && workOf(recording, sizes) >= patience / 4;) {
    shrank = false;
    for (auto& [name, value] : sizes) {
      // The remainder stays, since a bug often shows only when a size is no multiple of the block.
      const int64_t unit = value > 8192 ? 1024 : 32;
      const int64_t half = repeats(name) ? std::min<int64_t>(value, 2) : (value / unit / 2 * unit) + (value % unit);
      if (half == value || (half < 128 && !repeats(name))) continue;
      value = half;
      shrank = true;
    }
  }
  std::erase_if(sizes, [&](const auto& size) { return recording.findParameter(size.first)->value == size.second; });
  return leavesASizeBehind(recording, sizes) ? Values() : sizes;
}

}  // namespace launchlab::experiment::draft
