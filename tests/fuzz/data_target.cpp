#include <array>

#include "core/experiment/data/data_file.h"
#include "tests/fuzz/targets.h"

namespace launchlab::fuzz {
using namespace experiment;

void data(std::string_view input) {
  if (input.size() < 2) return;
  static const std::array<std::string, 4> names{"a.npy", "a.csv", "a.bin", "a"};
  static const std::array<std::optional<BufferType>, 8> types{
      std::nullopt,
      ElementType::Float32,
      ElementType::Int32,
      ElementType::UInt64,
      ElementType::BFloat16,
      bufferTypeNamed("bool"),
      bufferTypeNamed("float2"),
      structOf({{"x", ElementType::Float64}, {"id", ElementType::Int8}})};
  static const std::array<std::optional<Shape>, 8> shapes{std::nullopt, std::nullopt,   Shape{0},    Shape{1},
                                                          Shape{6},     Shape{3, 2, 1}, Shape{2, 3}, Shape{1ULL << 40}};
  static const std::array<FileOptions, 11> options{{{},
                                                    {.decimal = ",", .separator = ";"},
                                                    {.separator = " ", .skip = 1},
                                                    {.columns = {"2", "1"}},
                                                    {.columns = {"x"}},
                                                    {.columns = {"1"}, .transpose = true},
                                                    {.array = "x"},
                                                    {.stored = ElementType::Int16, .bigEndian = true},
                                                    {.skip = 3, .transpose = true},
                                                    {.transpose = true},
                                                    {.transpose = false}}};
  const auto choice = static_cast<uint8_t>(input[0]);
  const auto option = static_cast<uint8_t>(input[1]);
  const std::string& name = names.at(choice % 4);
  const std::optional<BufferType>& type = types.at(choice / 4 % 8);
  const FileOptions& chosen = options.at(option % 128 % options.size());
  accepts([&] {
    const Array array = option < 128 ? parseDataFile(name, input.substr(2), type, shapes.at(choice / 32), chosen)
                                     : parseStartOfArray(name, input.substr(2), type, 96, chosen);
    if (array.size() != elementCount(array.shape())) throw std::logic_error("An array does not have its shape.");
  });
}

}  // namespace launchlab::fuzz
