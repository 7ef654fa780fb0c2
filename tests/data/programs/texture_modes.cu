// Reads and writes textures and surfaces in every mode. tests/data/arithmetic/h100-textures.txt has an H100's answers.
// A mode's name seeds its data, and has its settings in the order of the loops around it.
#include <cmath>
#include <sstream>

#include "texture_probe.cuh"

const Format f32{"f32", 32, cudaChannelFormatKindFloat}, f16{"f16", 16, cudaChannelFormatKindFloat};
const Format u8{"u8", 8, cudaChannelFormatKindUnsigned}, s8{"s8", 8, cudaChannelFormatKindSigned};
const Format u16{"u16", 16, cudaChannelFormatKindUnsigned}, s16{"s16", 16, cudaChannelFormatKindSigned};
const Format u32{"u32", 32, cudaChannelFormatKindUnsigned}, s32{"s32", 32, cudaChannelFormatKindSigned};
const Format formats[] = {u8, s8, u16, s16, u32, s32, f16, f32};
constexpr unsigned layered = cudaArrayLayered, cubemap = cudaArrayCubemap;
const Shape shapes[] = {{"1d", {9, 0, 0}}, {"2d", {9, 7, 0}}, {"3d", {9, 7, 5}}, {"a1d", {9, 0, 3}, layered},
                        {"a2d", {9, 7, 3}, layered}, {"cube", {4, 4, 6}, cubemap}, {"acube", {4, 4, 12}, cubemap | layered},
                        {"lin", {9, 0, 0}, 0, Linear}, {"pitch", {9, 7, 0}, 0, Pitched}, {"mip", {16, 12, 0}, 0, Mipmapped, 3}};
const Numbers oddNumbers{0, -0.0, INFINITY, -INFINITY, NAN, 1e-40, -1e-40, 1e-30, -1e-30, 1e-10, -1e-10, 1e30, -1e30, 1, -1, 2,
                         0.5, 3e9, -3e9, 1e5 + 0.3, -1e5 - 0.3, 2e7, -2e7, 1 - 0x1p-24, -0x1p-24, 300.7, -300.7, 70000.2,
                         5e6 + 0.5, -5e6 - 0.5, 1e9, -1e9};

Numbers operator+(Numbers a, const Numbers& b) { return a.insert(a.end(), b.begin(), b.end()), a; }
Numbers scaled(Numbers all, double factor, double shift = 0) {
  for (double& each : all) each = each * factor + shift;
  return all;
}
Numbers range(int first, int end) {
  Numbers all;
  while (first < end) all.push_back(first++);
  return all;
}
template <class... Parts>
std::string named(const Parts&... parts) {
  std::ostringstream name;
  ((name << parts << '.'), ...);
  return name.str().substr(0, name.str().size() - 1);
}

/// A probe, with the random numbers that its name gives. Until it is given others, each texel holds its own x, y, z and
/// level, from 1.
struct Mode : Probe {
  uint64_t counter;

  Mode(const std::string& name, const std::string& op, const Shape& shape, const Format& format = f32, int channels = 4)
      : Probe{name, op, shape, format, channels} {
    uint32_t crc = ~0U;
    for (const unsigned char letter : name)
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (((crc ^ (letter >> bit)) & 1) * 0xEDB88320);
    counter = uint64_t{~crc} << 24;
    sampler(cudaAddressModeClamp, false, true).how.readMode = cudaTextureReadMode(format.scales());
    for (int level = 0; level < shape.levels; ++level) {
      const auto [width, height, depth] = shape.at(level);
      for (size_t i = 0; i < width * height * depth; ++i) {
        const float own[] = {i % width + 1.0F, i / width % height + 1.0F, i / width / height + 1.0F, level + 1.0F};
        texels.append(reinterpret_cast<const char*>(own), sizeof own);
      }
    }
    if (shape.memory != Surface) return;
    texels.resize(shape.texels() * channels * format.bits / 8);
    for (size_t i = 0; i < texels.size(); ++i) texels[i] = i % 251 + 1;
  }

  Mode& sampler(int edge, bool normalised, bool linear) {
    std::fill_n(how.addressMode, 3, cudaTextureAddressMode(edge));
    return how.normalizedCoords = normalised, how.filterMode = cudaTextureFilterMode(linear), *this;
  }
  Mode& levels(bool blends, float bias, float least, float most) {
    how.normalizedCoords = 1, how.mipmapFilterMode = cudaTextureFilterMode(blends), how.disableTrilinearOptimization = 1;
    return how.mipmapLevelBias = bias, how.minMipmapLevelClamp = least, how.maxMipmapLevelClamp = most, *this;
  }
  void border(const Numbers& colour) { std::copy(colour.begin(), colour.end(), how.borderColor); }

  uint64_t bits() {
    uint64_t z = counter++ * 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
  }
  Numbers whole(int64_t first, int64_t end, size_t count) {
    Numbers all(count);
    for (double& each : all) each = first + int64_t(bits() % (end - first));
    return all;
  }
  Numbers real(double first, double end, size_t count) {
    Numbers all(count);
    for (double& each : all) each = float(first + (end - first) * ((bits() >> 11) * 0x1p-53));
    return all;
  }

  void setTexels(const std::vector<uint64_t>& values) {
    texels.clear();
    for (const uint64_t& value : values) texels.append(reinterpret_cast<const char*>(&value), format.bits / 8);
  }
  /// Floats get exponents that are up to `spread` apart.
  Mode& randomTexels(int spread = 3) {
    std::vector<uint64_t> values(shape.texels() * channels);
    for (uint64_t& value : values) value = bits();
    for (uint64_t& value : values) {
      if (format.name == "f32") value = (value & 0x807FFFFF) | (127 - spread + bits() % (spread + 1)) << 23;
      if (format.name == "f16") value = (value & 0x83FF) | (std::max(15 - spread, 0) + bits() % (spread + 1)) << 10;
    }
    return setTexels(values), *this;
  }

  /// Odd numbers, random ones, and those just beside a texel's edge or a step of the filter's weight.
  Numbers coordinates(int length, size_t count) {
    const Numbers anywhere = real(-1.5 * length, 2.5 * length, count);
    Numbers steps = scaled(whole(-768LL * length, 1280LL * length, count), 1 / 512.0);
    steps = steps + whole(-2 * length, 3 * length, count / 2);
    Numbers plain = anywhere + real(0, length, count / 2);
    const Numbers nudges = whole(-3, 4, steps.size()), shifts = whole(0, 5, steps.size());
    const int unit = how.normalizedCoords ? length : 1;
    for (double& each : plain) each = float(each) / float(unit);
    for (size_t i = 0; i < steps.size(); ++i) {
      float value = steps[i] / unit;
      int32_t word;
      memcpy(&word, &value, 4);
      if (value != 0) word += int(nudges[i]) * (1 << int(shifts[i]));
      steps[i] = (memcpy(&value, &word, 4), value);
    }
    return oddNumbers + plain + steps;
  }
};

template <class Visit>
void forEachSampler(const Visit& visit) {
  for (int edge = 0; edge < 4; ++edge)
    for (const int normalised : {0, 1})
      for (const int linear : {0, 1}) visit(edge, normalised, linear);
}
int axesOf(const Shape& shape) { return shape.name[0] - '0'; }
int lengthOf(const Shape& shape, int axis) { return (&shape.size.width)[axis]; }

void addressing() {
  forEachSampler([](int edge, int normalised, int linear) {
    for (const size_t width : {7, 1000, 16384}) {
      Mode mode(named("co", width, normalised, edge, linear), "1d", {"1d", {width, 0, 0}});
      mode.sampler(edge, normalised, linear).floats(X, mode.coordinates(width, 800)).run();
      if (width == 7) mode.name += ".odd", mode.floats(X, oddNumbers).run();
    }
    for (const Shape& shape : {Shape{"2d", {100, 37, 0}}, Shape{"3d", {100, 37, 11}}}) {
      if (shape.name == "3d" && edge != linear * 2 + normalised) continue;
      Mode mode(named("co" + shape.name, normalised, edge, linear), shape.name, shape);
      mode.sampler(edge, normalised, linear);
      for (int axis = 0; axis < axesOf(shape); ++axis) {
        Numbers all = mode.coordinates(lengthOf(shape, axis), 500);
        std::rotate(all.begin(), all.end() - axis * 11, all.end());
        mode.floats(Operand(axis), all);
      }
      mode.run();
    }
    for (const std::string op : {"int", "off", "intoff"}) {
      for (const int which : {1, 2, 3, 4, 7, 8}) {
        const Shape& shape = shapes[which];
        if ((which == 7 && op != "int") || (op != "off" && edge != linear * 2 + normalised)) continue;
        Mode mode(named(op, shape.name, edge, normalised, linear), named(op, which == 7 ? "1d" : which == 8 ? "2d" : shape.name), shape);
        mode.sampler(edge, normalised, linear).border({0.5, 0.25, 7, 9});
        for (const Operand axis : {X, Y, Z})
          op == "off" ? mode.floats(axis, scaled(mode.real(-0.3, 1.3, 100), normalised ? 1 : 8)) : mode.integers(axis, mode.whole(-2, 11, 100));
        mode.integers(Layer, mode.whole(-1, 5, 100)), mode.whole(-1, 4, 100), mode.integers(Ax, mode.whole(-8, 8, 100));
        mode.integers(Ay, mode.whole(-3, 4, 100)), mode.integers(Az, mode.whole(-3, 4, 100)), mode.run();
      }
    }
    for (const int seamless : {0, 1}) {
      Mode mode(named("cube", 4, edge, linear, seamless, normalised), "cube", shapes[5]);
      mode.sampler(edge, normalised, linear).how.seamlessCubemap = seamless;
      Numbers ties[3];
      for (const Operand axis : {X, Y, Z})
        ties[axis] = mode.whole(-2, 3, 300), mode.whole(0, 13, 100), mode.floats(axis, mode.real(-1, 1, 2000));
      mode.run();
      mode.name += ".ties", mode.floats(X, ties[X]).floats(Y, ties[Y]).floats(Z, ties[Z]).run();
    }
  });
}

void filtering() {
  const std::pair<Format, int> spreads[] = {{f32, 3}, {f32, 12}, {f32, 40}, {f16, 4}, {f16, 30}, {u8, 0}, {s8, 0}, {u16, 0}, {s16, 0}, {u8, -1}};
  const std::vector<uint64_t> odd[] = {
      {0, 1U << 31, 1, 0x807fffff, 0x400000, 0x800000, 0x80800001, 0x1000000, 0x7f7fffff, 0xff7fffff, 0x7f800000, 0xff800000, 0x7fc00001, 0xff800001, 0x3f800000, 0xbf800000},
      {0, 0x8000, 1, 0x83ff, 0x200, 0x400, 0x8401, 0x800, 0x7bff, 0xfbff, 0x7c00, 0xfc00, 0x7e01, 0xfc01, 0x3c00, 0xbc00}};
  for (const Shape& shape : {Shape{"1d", {4096, 0, 0}}, Shape{"2d", {64, 64, 0}}, Shape{"3d", {16, 16, 16}}}) {
    for (const auto& [format, spread] : spreads) {
      Mode mode(spread < 0 ? named("v", shape.name, "srgb") : named("v", shape.name, format.name, spread, 4), shape.name, shape, format);
      mode.randomTexels(spread).how.sRGB = spread < 0;
      for (int axis = 0; axis < axesOf(shape); ++axis)
        mode.floats(Operand(axis), scaled(mode.whole(0, (lengthOf(shape, axis) - 1) * 256, 6000), 1 / 256.0, 0.5));
      mode.run();
    }
    for (const Format& format : {f32, f16}) {
      for (const int kinds : {2, 8, 16}) {
        Mode mode(named("sp", shape.name, format.name, kinds, 1), shape.name, shape, format);
        std::vector<uint64_t> values(4096 * 4);
        for (uint64_t& value : values) value = odd[format.bits == 16][mode.bits() % kinds];
        mode.setTexels(values);
        for (int axis = 0; axis < axesOf(shape); ++axis) {
          Numbers all = scaled(mode.whole(0, (lengthOf(shape, axis) - 1) * 4, 800), 0.25, 0.5);
          for (double& each : all) each += (mode.bits() % 8 == 0) / 256.0;
          mode.floats(Operand(axis), all);
        }
        mode.run();
      }
    }
  }
}

void channelFormats() {
  for (const Format& format : formats) {
    for (const int channels : {1, 2, 4}) {
      for (int scales = 0; scales <= format.scales(); ++scales) {
        Mode linear(named("lf", format.name, channels, scales), "int.1d", shapes[7], format, channels);
        linear.sampler(1, 0, 0).randomTexels().how.readMode = cudaTextureReadMode(scales);
        linear.integers(X, range(-2, 12)).run();
        for (int filter = 0; filter <= (scales || format.kind == cudaChannelFormatKindFloat); ++filter) {
          for (int srgb = 0; srgb <= (format.bits == 8); ++srgb) {
            Mode mode(named("b", format.name, channels, scales, filter, 0, srgb), "2d", {"", {4, 4, 0}}, format, channels);
            mode.sampler(cudaAddressModeBorder, 0, filter).randomTexels().border({0.3, -0.7, 1.7, 0.123456});
            mode.how.readMode = cudaTextureReadMode(scales), mode.how.sRGB = srgb;
            for (const Operand axis : {X, Y}) mode.floats(axis, Numbers{-5, 1.5} + mode.real(-1, 5, 62));
            mode.run();
          }
        }
      }
    }
    for (const char* op : {"h2.2d", "sparse.2d"}) {
      if (format.bits == 32 && format.name != "f32") continue;
      Mode mode(named(op, format.name), op, shapes[1], format);
      mode.randomTexels(), mode.floats(X, mode.real(0, 9, 200)), mode.floats(Y, mode.real(0, 7, 200)).run();
    }
  }
  for (const int which : {1, 4, 5, 6}) {
    for (int channel = 0; channel < 4; ++channel) {
      for (const auto& [format, channels] : {std::pair{f32, 4}, {u8, 2}, {s8, 4}, {f16, 1}}) {
        const Shape& shape = shapes[which];
        const char letter = "rgba"[channel];
        Mode mode(named("tld4", shape.name, shape.flags, letter, format.name), named("tld4", letter, shape.name), shape, format, channels);
        mode.sampler(channel, 1, format.bits == 32).randomTexels().how.readMode = cudaTextureReadMode(format.name == "s8");
        for (const Operand axis : {X, Y, Z}) mode.floats(axis, mode.real(-1, axis == Z ? 1 : 1.5, 400));
        mode.integers(Layer, mode.whole(-1, 4, 400)).run();
      }
    }
  }
}

void mipmaps() {
  const Shape square{"2d", {64, 64, 0}, 0, Mipmapped, 7};
  const float bounds[][3] = {{0, 0, 10}, {0.3, 0, 10}, {-0.77, 1.2, 3.7}, {0, 0, 0}, {0, 3, 1}};
  for (const int blends : {0, 1}) {
    for (int which = 0; which < 5; ++which) {
      Mode mode(named("lod", blends, 1, which), "level.2d", square);
      mode.levels(blends, bounds[which][0], bounds[which][1], bounds[which][2]).floats(X, {0.4}).floats(Y, {0.3});
      Mode plain = mode, sloped = mode;
      mode.floats(Level, oddNumbers + scaled(range(-1024, 7168), 1 / 1024.0) + mode.real(-1, 7, 1000)).run();
      plain.name = "p" + plain.name, plain.op = "2d", plain.run();
      Numbers slopes = range(0, 8192);
      for (double& each : slopes) each = std::ldexp(int(each) % 1024 / 1024.0 + 1, int(each) / 1024 - 7);
      sloped.name = "g" + sloped.name, sloped.op = "grad.2d", sloped.floats(Ax, oddNumbers + slopes).run();
    }
    for (Shape shape : {Shape{"1d", {100, 0, 0}}, {"2d", {37, 20, 0}}, {"3d", {12, 9, 17}}, {"a1d", {50, 0, 3}, layered},
                        {"a2d", {20, 12, 3}, layered}, {"cube", {8, 8, 6}, cubemap}, {"acube", {12, 12, 12}, cubemap | layered}}) {
      shape.memory = Mipmapped, shape.levels = 4;
      for (const Format& format : {f32, f16, u8, s16}) {
        for (const int linear : {0, 1}) {
          Mode mode(named("m", shape.name, format.name, linear, blends), "level." + shape.name, shape, format);
          mode.sampler(1, 1, linear).levels(blends, 0, 0, 9).randomTexels();
          if (shape.flags < cubemap) mode.how.addressMode[0] = cudaAddressModeWrap, mode.how.addressMode[1] = cudaAddressModeMirror;
          for (const Operand axis : {X, Y, Z}) mode.floats(axis, mode.real(-1, 1, 1000));
          mode.integers(Layer, mode.whole(-1, 5, 1000)), mode.floats(Level, mode.real(-0.5, 4, 1000)).run();
        }
      }
    }
  }
  for (Shape shape : {Shape{"1d", {256, 0, 0}}, {"2d", {200, 77, 0}}, {"3d", {32, 32, 32}}, {"cube", {64, 64, 6}, cubemap}}) {
    shape.memory = Mipmapped, shape.levels = 6;
    const bool isCube = shape.flags != 0;
    Mode mode(named("grad", shape.name, shape.size.width, 0, isCube ? "ax ay az" : "ax ay az bx by bz"), "grad." + shape.name, shape);
    const Numbers exponents = mode.levels(1, 0, 0, 9).whole(-5, 0, 4000);
    for (const Operand axis : {X, Y, Z}) mode.floats(axis, mode.real(-1, 1, 4000));
    for (int part = Ax; part <= (isCube ? Az : Bz); ++part) {
      Numbers slopes = mode.real(-1, 1, 4000);
      for (size_t i = 0; i < slopes.size(); ++i) slopes[i] = std::ldexp(slopes[i], exponents[i]);
      mode.floats(Operand(part), slopes);
    }
    mode.run(true);
  }
}

void surfaces() {
  for (const Shape& shape : shapes) {
    Shape surface = shape;
    surface.memory = Surface;
    for (const char* axis : {"width", "height", "depth"}) {
      for (const char* op : {"txq", "txql"}) Mode(named(op, axis, shape.name), named(op, axis), shape).integers(Level, range(0, 5)).run();
      if (shape.memory == Array) Mode(named("suq", axis, shape.name), named("suq", axis), surface, u32, 1).integers(X, {0}).run();
    }
    if (shape.memory != Array) continue;
    for (const char* beyond : {"clamp", "zero"}) {
      for (const auto& [format, channels] : {std::pair{u8, 1}, {f32, 4}}) {
        for (const int bytes : {1, 2, 8, 16}) {
          const std::string op = named("suld", shape.flags >= cubemap ? "a2d" : shape.name, bytes, beyond);
          Mode mode(named("suld", shape.name, beyond, format.name, bytes), op, surface, format, channels);
          mode.integers(X, scaled(mode.whole(-2, 12 * format.bits / 8 * channels / bytes + 2, 200), bytes));
          mode.integers(Y, mode.whole(-1, 8, 200)), mode.integers(Z, mode.whole(-1, 6, 200));
          mode.integers(Layer, mode.whole(-1, 8, 200)).run();
        }
      }
    }
  }
  const Shape plane{"2d", {9, 7, 0}, 0, Surface};
  for (const std::string beyond : {"clamp", "zero"}) {
    for (const auto [x, y] : {std::pair{-4.0, 1.0}, {36, 1}, {8, 9}, {400, -3}}) {
      Mode(named("sust", beyond, x), "sust.4." + beyond, plane, u32, 1).integers(X, {x}).integers(Y, {y}).integers(Ax, {-1}).run();
      Mode(named("sured", beyond, x), "sured.b.add.2d.u32." + beyond, plane, u32, 1).integers(X, {x}).integers(Y, {y}).integers(Ax, {4096}).run();
    }
    Mode wide("sust16." + beyond, "sust.16." + beyond, plane, u32, 1);
    wide.integers(X, {32}).integers(Y, {1}).integers(Ax, {-1}).integers(Ay, {-2}).integers(Az, {-3}).integers(Bx, {-4}).run();
  }
  for (const Format& format : formats) {
    for (const char* op : {"sustp4", "sustp1"}) {
      Mode mode(named(op, format.name), op, plane, format);
      for (const Operand part : {Ax, Ay, Az, Bx}) mode.floats(part, mode.real(-2, 2, 5)), mode.integers(part, mode.whole(-200, 300, 4));
      mode.integers(X, range(0, 9)).integers(Y, {1}).run();
    }
  }
  for (const char* form : {"b.add.2d.u32", "b.min.2d.s32", "b.max.2d.u32", "b.and.2d.b32", "p.add.2d.b32", "p.min.2d.b32"})
    for (const Format& format : {u32, s32})
      Mode(named("sured", form, format.name), named("sured", form, "zero"), plane, format, 1).integers(X, {0, 4}).integers(Y, {1}).integers(Ax, {-5}).run();
}

int main() { addressing(), filtering(), channelFormats(), mipmaps(), surfaces(); }
