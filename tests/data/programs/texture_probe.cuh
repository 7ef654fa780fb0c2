// Runs one texture or surface instruction on given operands, and prints a digest of its answers.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <vector>

enum Operand { X, Y, Z, Layer, Level, Ax, Ay, Az, Bx, By, Bz, operandCount };
using Kernel = void (*)(unsigned long long, const unsigned*, uint4*);
inline std::map<std::string, Kernel> kernels;

// %0 to %3 are the answers, %4 the object, and %5 onwards the operands.
#define KERNEL(id, name, code)                                                                                      \
  __global__ void probe##id(unsigned long long object, const unsigned* in, uint4* out) {                            \
    in += threadIdx.x * operandCount;                                                                               \
    uint4 r{};                                                                                                      \
    asm volatile(code                                                                                               \
                 : "+r"(r.x), "+r"(r.y), "+r"(r.z), "+r"(r.w)                                                       \
                 : "l"(object), "r"(in[0]), "r"(in[1]), "r"(in[2]), "r"(in[3]), "r"(in[4]), "r"(in[5]), "r"(in[6]), \
                   "r"(in[7]), "r"(in[8]), "r"(in[9]), "r"(in[10]));                                                \
    out[threadIdx.x] = r;                                                                                           \
  }                                                                                                                 \
  const bool listed##id = (kernels[name] = probe##id, true);
#define NUMBERED(...) KERNEL(__VA_ARGS__)
#define OP(name, code) NUMBERED(__COUNTER__, name, code)
#define ALL "{%0, %1, %2, %3}"
#define SAMPLES(g, at, ddx, ddy)                                                 \
  OP(g, "tex." g ".v4.f32.f32 " ALL ", [%4, " at "];")                           \
  OP("level." g, "tex.level." g ".v4.f32.f32 " ALL ", [%4, " at "], %9;")        \
  OP("grad." g, "tex.grad." g ".v4.f32.f32 " ALL ", [%4, " at "], " ddx ", " ddy ";")
#define READS(g, at, mode)                                                                                     \
  OP("suld." g ".1." mode, "{ .reg .b16 t; suld.b." g ".b8." mode " {t}, [%4, " at "]; cvt.u32.u16 %0, t; }")  \
  OP("suld." g ".2." mode, "{ .reg .b16 t; suld.b." g ".b16." mode " {t}, [%4, " at "]; cvt.u32.u16 %0, t; }") \
  OP("suld." g ".8." mode, "suld.b." g ".v2.b32." mode " {%0, %1}, [%4, " at "];")                             \
  OP("suld." g ".16." mode, "suld.b." g ".v4.b32." mode " " ALL ", [%4, " at "];")
#define FLAT(g, at, ddx, ddy)                                                  \
  SAMPLES(g, at, ddx, ddy) READS(g, at, "clamp") READS(g, at, "zero")          \
  OP("int." g, "tex." g ".v4.f32.s32 " ALL ", [%4, " at "];")                  \
  OP("off." g, "tex." g ".v4.f32.f32 " ALL ", [%4, " at "], " ddx ";")         \
  OP("intoff." g, "tex." g ".v4.f32.s32 " ALL ", [%4, " at "], " ddx ";")
#define GATHER(c, g, at) OP("tld4." c "." g, "tld4." c "." g ".v4.f32.f32 " ALL ", [%4, " at "];")
#define GATHERS(g, at) GATHER("r", g, at) GATHER("g", g, at) GATHER("b", g, at) GATHER("a", g, at)
#define QUERIES(q)                                                                          \
  OP("txq." q, "txq." q ".b32 %0, [%4];") OP("txql." q, "txq.level." q ".b32 %0, [%4], %9;") \
  OP("suq." q, "suq." q ".b32 %0, [%4];")
#define REDUCE(form) OP("sured." form, "sured." form " [%4, {%5, %6}], %10;")
#define WRITES(mode)                                                                        \
  OP("sust.4." mode, "sust.b.2d.b32." mode " [%4, {%5, %6}], {%10};")                       \
  OP("sust.16." mode, "sust.b.2d.v4.b32." mode " [%4, {%5, %6}], {%10, %11, %12, %13};")    \
  REDUCE("b.add.2d.u32." mode)

FLAT("1d", "{%5}", "{%10}", "{%13}")
FLAT("a1d", "{%8, %5}", "{%10}", "{%13}")
FLAT("2d", "{%5, %6}", "{%10, %11}", "{%13, %14}")
FLAT("a2d", "{%8, %5, %6, %6}", "{%10, %11}", "{%13, %14}")
FLAT("3d", "{%5, %6, %7, %7}", "{%10, %11, %12, %12}", "{%13, %14, %15, %15}")
SAMPLES("cube", "{%5, %6, %7, %7}", "{%10, %11, %12, %12}", "{%13, %14, %15, %15}")
SAMPLES("acube", "{%8, %5, %6, %7}", "{%10, %11, %12, %12}", "{%13, %14, %15, %15}")
GATHERS("2d", "{%5, %6}") GATHERS("a2d", "{%8, %5, %6, %6}")
GATHERS("cube", "{%5, %6, %7, %7}") GATHERS("acube", "{%8, %5, %6, %7}")
QUERIES("width") QUERIES("height") QUERIES("depth") WRITES("clamp") WRITES("zero")
REDUCE("b.min.2d.s32.zero") REDUCE("b.max.2d.u32.zero") REDUCE("b.and.2d.b32.zero")
REDUCE("p.add.2d.b32.zero") REDUCE("p.min.2d.b32.zero")
OP("sustp4", "sust.p.2d.v4.b32.zero [%4, {%5, %6}], {%10, %11, %12, %13};")
OP("sustp1", "sust.p.2d.b32.zero [%4, {%5, %6}], {%10};")
OP("h2.2d", "tex.2d.v2.f16x2.f32 {%0, %1}, [%4, {%5, %6}];")
OP("sparse.2d", "{ .reg .pred p; tex.2d.v4.f32.f32 " ALL "|p, [%4, {%5, %6}]; selp.b32 %3, 1, 0, p; }")

struct Format {
  std::string name;
  int bits;
  cudaChannelFormatKind kind;
  [[nodiscard]] bool scales() const { return kind != cudaChannelFormatKindFloat && bits < 32; }
};

enum Memory { Array, Mipmapped, Linear, Pitched, Surface };
struct Shape {
  std::string name;
  cudaExtent size;
  unsigned flags = 0;
  Memory memory = Array;
  int levels = 1;

  [[nodiscard]] cudaExtent at(int level) const {
    const auto halved = [&](size_t length) { return std::max<size_t>(length >> level, 1); };
    const bool hasLayers = (flags & (cudaArrayLayered | cudaArrayCubemap)) != 0;
    return {halved(size.width), halved(size.height), hasLayers ? size.depth : halved(size.depth)};
  }
  [[nodiscard]] size_t texels() const {
    size_t count = 0;
    for (int level = 0; level < levels; ++level) count += at(level).width * at(level).height * at(level).depth;
    return count;
  }
};

using Numbers = std::vector<double>;

struct Probe {
  std::string name, op;
  Shape shape;
  Format format;
  int channels = 4;
  std::string texels;
  cudaTextureDesc how{};
  /// One value stands for all.
  std::vector<uint32_t> operands[operandCount];

  Probe& floats(Operand which, const Numbers& values) {
    operands[which].resize(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      const float value = values[i];
      memcpy(&operands[which][i], &value, sizeof value);
    }
    return *this;
  }
  Probe& integers(Operand which, const Numbers& values) {
    for (const double value : values) operands[which].push_back(static_cast<int64_t>(value));
    return *this;
  }

  /// Returns the bytes copied.
  size_t copy(cudaArray_t array, int level, char* data, bool isUpload) const {
    cudaMemcpy3DParms all{};
    const auto [width, height, depth] = all.extent = shape.at(level);
    const size_t pitch = width * channels * format.bits / 8;
    (isUpload ? all.srcPtr : all.dstPtr) = make_cudaPitchedPtr(data, pitch, width, height);
    (isUpload ? all.dstArray : all.srcArray) = array;
    all.kind = cudaMemcpyDefault;
    cudaMemcpy3D(&all);
    return pitch * height * depth;
  }

  cudaResourceDesc upload() {
    const auto channel = [&](int which) { return which < channels ? format.bits : 0; };
    const cudaChannelFormatDesc layout{channel(0), channel(1), channel(2), channel(3), format.kind};
    cudaResourceDesc resource{cudaResourceType(shape.memory % Surface)};
    if (shape.memory == Mipmapped) {
      cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &layout, shape.size, shape.levels, shape.flags);
      char* next = texels.data();
      for (int level = 0; level < shape.levels; ++level) {
        cudaArray_t array;
        cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level);
        next += copy(array, level, next, true);
      }
    } else if (shape.memory == Linear || shape.memory == Pitched) {
      static void* memory = nullptr;
      if (memory == nullptr) cudaMalloc(&memory, 1 << 16);
      const size_t rows = shape.at(0).height, rowBytes = texels.size() / rows;
      cudaMemcpy2D(memory, 512, texels.data(), rowBytes, rowBytes, rows, cudaMemcpyDefault);
      if (shape.memory == Linear) resource.res.linear = {memory, layout, rowBytes};
      if (shape.memory == Pitched) resource.res.pitch2D = {memory, layout, shape.size.width, rows, 512};
    } else {
      const unsigned flags = shape.flags | (shape.memory == Surface ? cudaArraySurfaceLoadStore : 0);
      cudaMalloc3DArray(&resource.res.array.array, &layout, shape.size, flags);
      copy(resource.res.array.array, 0, texels.data(), true);
    }
    return resource;
  }

  /// It takes up to 128 of the operands, evenly spread. With `listsLevels`, it prints the mipmap level
  /// that each of 32 read, in 256ths.
  void run(bool listsLevels = false) {
    constexpr size_t most = 128;
    size_t given = 0;
    for (const auto& column : operands) given = std::max(given, column.size());
    const size_t count = std::min(given, listsLevels ? 32 : most);
    std::vector<uint32_t> in(count * operandCount);
    for (size_t i = 0; i < in.size(); ++i)
      if (const auto& column = operands[i % operandCount]; !column.empty())
        in[i] = column[column.size() == 1 ? 0 : i / operandCount * given / count];
    static unsigned* deviceIn = nullptr;
    static uint4* deviceOut = nullptr;
    if (deviceIn == nullptr) cudaMalloc(&deviceIn, most * operandCount * 4), cudaMalloc(&deviceOut, most * 16);
    cudaMemcpy(deviceIn, in.data(), in.size() * 4, cudaMemcpyDefault);

    const cudaResourceDesc resource = upload();
    const bool isSurface = shape.memory == Surface;
    unsigned long long object = 0;
    isSurface ? cudaCreateSurfaceObject(&object, &resource) : cudaCreateTextureObject(&object, &resource, &how, nullptr);
    kernels.at(op)<<<1, count>>>(object, deviceIn, deviceOut);
    std::string answers(count * sizeof(uint4), 0);
    cudaMemcpy(answers.data(), deviceOut, answers.size(), cudaMemcpyDefault);
    if (isSurface) copy(resource.res.array.array, 0, texels.data(), false), answers += texels;
    isSurface ? cudaDestroySurfaceObject(object) : cudaDestroyTextureObject(object);
    if (shape.memory == Mipmapped) cudaFreeMipmappedArray(resource.res.mipmap.mipmap);
    if (shape.memory == Array || isSurface) cudaFreeArray(resource.res.array.array);
    print(answers, listsLevels);
  }

  void print(const std::string& answers, bool listsLevels) const {
    printf("%s%s\t", listsLevels ? "~" : "", name.c_str());
    uint64_t digest = 0;
    for (const unsigned char byte : answers) digest = (digest ^ byte) * 0x100000001B3 + (digest >> 47) + 1;
    const auto* floats = reinterpret_cast<const float*>(answers.data());
    for (size_t i = 3; listsLevels && i < answers.size() / 4; i += 4) printf(" %d", int((floats[i] - 1) * 256));
    if (!listsLevels) printf("%016lx", digest);
    const cudaError_t error = cudaGetLastError();
    printf("%s\n", error != cudaSuccess ? cudaGetErrorName(error) : "");
  }
};
