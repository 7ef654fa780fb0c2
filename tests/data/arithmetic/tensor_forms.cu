// Runs each form of the tensor cores' instructions on seeded operands, and prints a digest of its answers.
// With a number of trials and a folder, it also keeps each form's operands and answers there.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

using Words = std::vector<uint32_t>;
enum Type { f16, bf16, tf32, f32, f64, e4m3, e5m2, s32, bits, s8 = bits, u8 = bits, s4 = bits, u4 = bits, b1 = bits };
enum Kind { Product, Movement, GroupProduct };

struct Form {
  const char* name;
  void (*kernel)(const uint32_t*, uint32_t*);
  Kind kind;
  Type a, b, c;
  int outputs;
};
static std::vector<Form> forms;

// A lane's operands are 16 words of A, 8 of B, 8 of C and the sparsity. A warpgroup's have shared memory before them.
constexpr int laneWords = 36, groupLaneWords = 40, headWords = 8, aWords = 4096, sharedWords = 10240;
constexpr int groupWords = headWords + sharedWords + 128 * groupLaneWords;

#define JOIN(a, b) a##b
#define KERNEL(number, name, kind, a, b, c, outputs, ...)                                                       \
  __global__ void JOIN(form, number)(const uint32_t* in, uint32_t* out) { __VA_ARGS__ }                         \
  static const bool JOIN(listed, number) = (forms.push_back({name, JOIN(form, number), kind, a, b, c, outputs}), true);

#define REST1(F, r)
#define REST2(F, r) F(r, 1)
#define REST4(F, r) REST2(F, r) F(r, 2) F(r, 3)
#define REST8(F, r) REST4(F, r) F(r, 4) F(r, 5) F(r, 6) F(r, 7)
#define REST12(F, r) REST8(F, r) F(r, 8) F(r, 9) F(r, 10) F(r, 11)
#define REST16(F, r) REST12(F, r) F(r, 12) F(r, 13) F(r, 14) F(r, 15)
#define REST32(F, r) \
  REST16(F, r) F(r, 16) F(r, 17) F(r, 18) F(r, 19) F(r, 20) F(r, 21) F(r, 22) F(r, 23) F(r, 24) F(r, 25) F(r, 26) \
  F(r, 27) F(r, 28) F(r, 29) F(r, 30) F(r, 31)
#define ITEM(r, i) ", " #r #i
#define LIST(r, n) " {" #r "0" REST##n(ITEM, r) "}"
#define GET32(r, i) "ld.global.b32 " #r #i ", [p]; add.u64 p, p, 4;"
#define GET64(r, i) "ld.global.b64 " #r #i ", [p]; add.u64 p, p, 8;"
#define PUT32(r, i) "st.global.b32 [p], " #r #i "; add.u64 p, p, 4;"
#define PUT64(r, i) "st.global.b64 [p], " #r #i "; add.u64 p, p, 8;"
#define EACH(F, r, n, start) "add.u64 p, " start ";" F(r, 0) REST##n(F, r)
#define REGISTERS(width) "{ .reg .b" #width " a<8>, b<8>, c<8>, d<32>; .reg .b32 e; .reg .u64 p; .reg .pred keep;"

// The numbers are how many registers D, A, B and C have.
#define PRODUCT(width, name, a_, b_, c_, nd, na, nb, nc, more)                                                     \
  KERNEL(__COUNTER__, name more, Product, a_, b_, c_, nd* width / 32, int t = blockIdx.x * 32 + threadIdx.x;       \
         asm volatile(REGISTERS(width) EACH(GET##width, a, na, "%0, 0") EACH(GET##width, b, nb, "%0, 64")          \
                      EACH(GET##width, c, nc, "%0, 96") "ld.global.b32 e, [%0+128];"                               \
                      name LIST(d, nd) "," LIST(a, na) "," LIST(b, nb) "," LIST(c, nc) more ";"                    \
                      EACH(PUT##width, d, nd, "%1, 0") "}" ::"l"(in + t * laneWords), "l"(out + t * nd * width / 32));)
#define TYPES(a, b, c) "." #c "." #a "." #b "." #c
#define MMA(shape, a, b, c, na, nb, nc) \
  PRODUCT(32, "mma.sync.aligned." shape TYPES(a, b, c), a, b, c, nc, na, nb, nc, "")
#define SPARSE(shape, a, b, c, na, nb, nc, selector) \
  PRODUCT(32, "mma.sp::ordered_metadata.sync.aligned." shape TYPES(a, b, c), a, b, c, nc, na, nb, nc, ", e, " #selector)
#define DOUBLE(name, na, nb, nc) PRODUCT(64, name TYPES(f64, f64, f64), f64, f64, f64, nc, na, nb, nc, "")
#define BITWISE(name, how, na, nb, nc) PRODUCT(32, name TYPES(b1, b1, s32) "." how ".popc", b1, b1, s32, nc, na, nb, nc, "")
#define WMMA(shape, a, b, c, na, nb, nc) \
  PRODUCT(32, "wmma.mma.sync.aligned." shape TYPES(a, b, c), a, b, c, nc, na, nb, nc, "")
#define HALVES(name, d, c, nd, n, nc) PRODUCT(32, name, f16, f16, c, nd, n, n, nc, "")

#define MOVEMENT(width, name, outputs, code)                                                                          \
  KERNEL(__COUNTER__, name, Movement, bits, bits, bits, outputs, __shared__ __align__(16) uint32_t tile[128];         \
         in += blockIdx.x * 32 * 48; out += blockIdx.x * 32 * outputs; int t = threadIdx.x;                           \
         asm volatile(REGISTERS(width) code "}" ::"l"(in), "l"(out), "l"(in + t * 8), "l"(out + t * outputs),         \
                      "r"(uint32_t(__cvta_generic_to_shared(tile + t * 4))),                                          \
                      "r"(uint32_t(__cvta_generic_to_shared(tile + t * 5 % 32 * 4))));)
#define LOAD(width, name, n, stride) \
  MOVEMENT(width, name, n* width / 32, name LIST(d, n) ", [%0], " #stride ";" EACH(PUT##width, d, n, "%3, 0"))
#define STORE(width, name, n) MOVEMENT(width, name, 32, EACH(GET##width, a, n, "%2, 0") name " [%1]," LIST(a, n) ", 32;")
#define FACTOR(width, which, shape, type, n)                                \
  LOAD(width, "wmma.load." which ".sync.aligned.row." shape "." #type, n, 32) \
  LOAD(width, "wmma.load." which ".sync.aligned.col." shape "." #type, n, 32)
#define SUMS(width, shape, type, n)                                    \
  FACTOR(width, "c", shape, type, n)                                   \
  STORE(width, "wmma.store.d.sync.aligned.row." shape "." #type, n) \
  STORE(width, "wmma.store.d.sync.aligned.col." shape "." #type, n)
#define FILL_TILE EACH(GET32, a, 8, "%2, 0") "st.shared.v4.b32 [%4], {a4, a5, a6, a7}; bar.warp.sync -1;"
#define ROWS(how, n)                                                                                              \
  MOVEMENT(32, "ldmatrix." how, n,                                                                                \
           FILL_TILE "ldmatrix.sync.aligned.m8n8." how ".shared.b16" LIST(d, n) ", [%5];" EACH(PUT32, d, n, "%3, 0")) \
  MOVEMENT(32, "stmatrix." how, 4,                                                                                \
           FILL_TILE "stmatrix.sync.aligned.m8n8." how ".shared.b16 [%5]," LIST(a, n) "; bar.warp.sync -1;"       \
                     "ld.shared.v4.b32" LIST(d, 4) ", [%4];" EACH(PUT32, d, 4, "%3, 0"))

// The head of a trial has two descriptors, relative to the tile, and whether D is kept.
__device__ __noinline__ uint32_t fillTile(const uint32_t* in) {
  __shared__ __align__(1024) uint4 tile[sharedWords / 4];
  for (int i = threadIdx.x; i < sharedWords / 4; i += 128) tile[i] = reinterpret_cast<const uint4*>(in + headWords)[i];
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  return (__cvta_generic_to_shared(tile) & 0x3FFFF) >> 4;
}
#define FROM_SHARED " %2"
#define FROM_REGISTERS LIST(a, 4)
#define GROUP(name, a_, b_, c_, n, from, more)                                                                       \
  KERNEL(__COUNTER__, name " " #from more, GroupProduct, a_, b_, c_, n, in += blockIdx.x * groupWords;               \
         uint32_t tile = fillTile(in); auto head = reinterpret_cast<const uint64_t*>(in);                            \
         asm volatile(REGISTERS(32) EACH(GET32, a, 4, "%0, 0") EACH(GET32, d, n, "%0, 32")                           \
                      "ld.global.b32 e, [%0+16]; setp.ne.b32 keep, %4, 0; wgmma.fence.sync.aligned;"                 \
                      name LIST(d, n) "," FROM_##from ", %3" more "; wgmma.commit_group.sync.aligned;"               \
                      "wgmma.wait_group.sync.aligned 0;" EACH(PUT32, d, n, "%1, 0") "}"                              \
                      ::"l"(in + headWords + sharedWords + threadIdx.x * groupLaneWords),                            \
                      "l"(out + (blockIdx.x * 128 + threadIdx.x) * n), "l"(head[0] + tile), "l"(head[1] + tile),     \
                      "r"(in[4]) : "memory");)
#define WGMMA(shape, a, b, c, n, from, more) \
  GROUP("wgmma.mma_async.sync.aligned." shape "." #c "." #a "." #b, a, b, c, n, from, ", keep" more)
#define SPARSE_WGMMA(shape, a, b, c, n, from, selector, more) \
  GROUP("wgmma.mma_async.sp.sync.aligned." shape "." #c "." #a "." #b, a, b, c, n, from, ", e, " #selector ", keep" more)

#include "tensor_forms.inc"

struct Random {
  uint64_t state;
  uint64_t next() {
    uint64_t z = state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }
  int below(int limit) { return int(next() % limit); }
  int around(int middle, int spread) { return middle - spread + below(2 * spread + 1); }
};

enum Style { Close, Spread, Anything, Tiny, MostlyZero, Special, Huge, Cancelling, styles };

static uint64_t floatOf(Random& random, Type type, Style style, bool isSum) {
  static const int exponentBits[] = {5, 8, 8, 8, 11, 4, 5}, fractionBits[] = {10, 7, 23, 23, 52, 3, 2};
  const int width = fractionBits[type], top = (1 << exponentBits[type]) - 1, bias = top / 2;
  const uint64_t ones = (uint64_t{1} << width) - 1, sign = random.next() & 1;
  uint64_t fraction = random.next() & ones;
  // Products of wide types land at the ends of the sum's range.
  const bool halves = bias > 15 && !isSum;
  int field = random.around(bias, style == Close || style == Cancelling ? 1 : 6);
  if (style == Anything) field = random.below(top);
  if (style == Tiny) field = halves ? random.around(bias / 2 - 6, 6) : random.around(0, 3);
  if (style == Huge) field = halves ? random.around(bias + bias / 2 - 1, 1) : random.around(type == f16 && !isSum ? 21 : top - 2, 1);
  if (style == Cancelling) fraction &= ~(ones >> 1) | (random.below(8) == 0);
  field = std::min(std::max(field, 0), top - (type != e4m3));
  if (type == e4m3 && field == top && fraction == ones) fraction = 0;
  if (style == MostlyZero && random.below(8) == 0) field = 0;
  if ((style == MostlyZero && random.below(4) != 0) || (style == Tiny && isSum && random.below(2) == 0)) field = fraction = 0;
  if (style == Special && random.below(24) == 0) {
    const int which = random.below(8);
    field = which < 4 ? 0 : top;
    fraction = which == 7 ? ones : which == 6 && type == tf32;
  }
  return (sign << exponentBits[type] | field) << width | fraction;
}

static void append(Words& words, int count, Random& random, Type type, Style style, bool isSum = false) {
  const int width = type == f64 ? 64 : type == f16 || type == bf16 ? 16 : type == e4m3 || type == e5m2 ? 8 : 32;
  for (int i = 0; i < count; i += 2) {
    uint64_t pair = type >= s32 ? random.next() : 0;
    if (type == s32 && style >= MostlyZero) pair = (pair & 0x000003FF0003FFFF) ^ 0x800000007FFFFFFF;
    for (int at = 0; at < 64 && type < s32; at += width) pair |= floatOf(random, type, style, isSum) << at;
    words.insert(words.end(), {uint32_t(pair), uint32_t(pair >> 32)});
  }
}

static void appendSparsity(Words& words, Random& random, Type type) {
  uint32_t word = 0;
  for (int i = 0; i < 8; ++i) word = word << 4 | "\x4\xE\x8\xC\x9\xD"[random.below(type == tf32 ? 2 : 6)];
  words.insert(words.end(), {word, 0, 0, 0});
}

// Shared memory is random all through, so any strides will do. An odd tile starts anywhere in its swizzle's pattern.
static void appendDescriptor(Words& words, Random& random, int start, uint32_t swizzle, bool isOdd) {
  const int unit = swizzle == 0 ? 16 : isOdd ? 128 : 2048 >> swizzle;
  start += unit * random.below(2048 / unit) + (swizzle != 0 && isOdd ? 32 * random.below(8 >> swizzle) : 0);
  const uint32_t leading = unit * (1 + random.below(1024 / unit)), stride = unit * (1 + random.below(1024 / unit));
  const uint32_t baseOffset = swizzle != 0 && isOdd && random.below(2) == 0 ? random.below(8) : 0;
  words.insert(words.end(), {start >> 4 | leading << 12, stride >> 4 | baseOffset << 17 | swizzle << 30});
}

static void appendTile(Words& words, int count, Type type, Style style) {
  static std::map<int, Words> tiles;
  Words& tile = tiles[count + type * styles + style];
  Random random{uint64_t(count + type * styles + style)};
  if (tile.empty()) append(tile, count, random, type, style);
  words.insert(words.end(), tile.begin(), tile.end());
}

static void appendTrial(Words& words, Random& random, const Form& form, int trial) {
  const Style style = Style(trial % styles);
  const bool isGroup = form.kind == GroupProduct;
  if (form.kind == Movement) return append(words, 32 * 48, random, bits, style);
  if (isGroup) {
    appendDescriptor(words, random, 0, trial / 8 % 4, trial / 32 % 2);
    appendDescriptor(words, random, aWords * 4, trial / 8 % 4, trial / 32 % 2);
    words.insert(words.end(), {trial % 7 != 6, 0, 0, 0});
    appendTile(words, aWords, form.a, style);
    appendTile(words, sharedWords - aWords, form.b, style);
  }
  for (int lane = 0; lane < (isGroup ? 128 : 32); ++lane) {
    append(words, isGroup ? 4 : 16, random, form.a, style);
    isGroup ? appendSparsity(words, random, form.a) : append(words, 8, random, form.b, style);
    append(words, isGroup ? form.outputs : 8, random, form.c, style, true);
    isGroup ? words.resize(words.size() + 32 - form.outputs) : appendSparsity(words, random, form.a);
  }
}

static uint64_t digestOf(const void* data, size_t bytes) {
  uint64_t digest = 0xCBF29CE484222325;
  for (size_t i = 0; i < bytes; ++i) digest = (digest ^ static_cast<const uint8_t*>(data)[i]) * 0x100000001B3;
  return digest;
}

static void keep(const std::string& path, const Words& words) {
  FILE* file = fopen(path.c_str(), "wb");
  if (file == nullptr || fwrite(words.data(), 4, words.size(), file) != words.size() || fclose(file) != 0) exit(2);
}

int main(int argc, char** argv) {
  for (const Form& form : forms) {
    const int threads = form.kind == GroupProduct ? 128 : 32;
    const int trials = form.kind == Movement ? 8 : argc > 2 ? atoi(argv[1]) : threads / 2;
    Random random{digestOf(form.name, std::string(form.name).size())};
    Words operands, answers(trials * threads * form.outputs);
    for (int trial = 0; trial < trials; ++trial) appendTrial(operands, random, form, trial);
    uint32_t *in, *out;
    cudaMalloc(&in, operands.size() * 4);
    cudaMalloc(&out, answers.size() * 4);
    cudaMemcpy(in, operands.data(), operands.size() * 4, cudaMemcpyHostToDevice);
    cudaMemset(out, 0, answers.size() * 4);
    form.kernel<<<trials, threads>>>(in, out);
    const cudaError_t error = cudaMemcpy(answers.data(), out, answers.size() * 4, cudaMemcpyDeviceToHost);
    if (error != cudaSuccess) return printf("%s: %s\n", form.name, cudaGetErrorString(error)), 1;
    printf("%s\t%016lx\n", form.name, digestOf(answers.data(), answers.size() * 4));
    if (argc > 2) keep(argv[2] + ("/" + std::string(form.name)) + ".in", operands);
    if (argc > 2) keep(argv[2] + ("/" + std::string(form.name)) + ".out", answers);
    cudaFree(in);
    cudaFree(out);
  }
}
