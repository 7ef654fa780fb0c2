// Makes the bulk copy that each line of its input describes, and prints the line with what came of it.
// A line is a verb and then lists such as dims=8,4. With an argument it prints all the bytes in place of their digests.
#include <cuda.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int globalBytes = 32768, sharedBytes = 4096;
enum Verb { Encode, Load, Store, Reduce, CopyIn, CopyOut, CopyReduce };

struct Form {
  int verb, rank, op, type, interleave, swizzle, fill, shared, bytes, im2col, builds, used;
  int at[5], offsets[3], lower[3], upper[3];
  cuuint64_t dims[6], strides[6];
  cuuint32_t box[6], steps[6];
  char* global;
};

#define AT1 "{%2}"
#define AT2 "{%2, %3}"
#define AT3 "{%2, %3, %4}"
#define AT4 "{%2, %3, %4, %5}"
#define AT5 "{%2, %3, %4, %5, %6}"
#define COPY(text)                                                                                                 \
  asm volatile(text ::"r"(tile), "l"(map), "r"(f.at[0]), "r"(f.at[1]), "r"(f.at[2]), "r"(f.at[3]), "r"(f.at[4]), \
               "r"(barrier), "h"(short(f.offsets[0])), "h"(short(f.offsets[1])), "h"(short(f.offsets[2])),         \
               "l"(f.global), "r"(f.bytes)                                                                         \
               : "memory")
#define LOAD(n, mode, more) \
  if (f.used == n)          \
  COPY("cp.async.bulk.tensor." #n "d.shared::cluster.global" mode ".mbarrier::complete_tx::bytes [%0], [%1, " AT##n "], [%7]" more ";")
#define STORE(n, start, mode) \
  if (f.used == n) COPY(start ".async.bulk.tensor." #n "d.global.shared::cta" mode ".bulk_group [%1, " AT##n "], [%0];")
#define REDUCE(number, name) \
  if (f.op == number) { STORE(2, "cp.reduce", name); }
#define COPY_REDUCE(number, name) \
  if (f.op == number) COPY("cp.reduce.async.bulk.global.shared::cta.bulk_group" name " [%11], [%0], %12;")
#define REPLACE(field, value) \
  asm volatile("tensormap.replace.tile." field ::"r"(draft), "r"(unsigned(value)), "l"(uint64_t(value)) : "memory")
#define CHOICE(field, value, n) \
  if (value == n) REPLACE(field ".shared::cta.b1024.b32 [%0], " #n ";", 0)
#define AXIS(n)                                                                     \
  if (n < f.rank) {                                                                 \
    REPLACE("box_dim.shared::cta.b1024.b32 [%0], " #n ", %1;", f.box[n]);           \
    REPLACE("global_dim.shared::cta.b1024.b32 [%0], " #n ", %1;", f.dims[n]);       \
    REPLACE("element_stride.shared::cta.b1024.b32 [%0], " #n ", %1;", f.steps[n]); \
  }
#define STRIDE(n) \
  if (n + 1 < f.rank) REPLACE("global_stride.shared::cta.b1024.b64 [%0], " #n ", %2;", f.strides[n])

__global__ void build(Form f, CUtensorMap* map) {
  __shared__ __align__(128) int words[32];
  const unsigned draft = __cvta_generic_to_shared(words);
  words[threadIdx.x] = 0;
  __syncwarp();
  if (threadIdx.x == 0) {
    REPLACE("global_address.shared::cta.b1024.b64 [%0], %2;", uint64_t(f.global));
    REPLACE("rank.shared::cta.b1024.b32 [%0], %1;", f.rank - 1);
    AXIS(0) AXIS(1) AXIS(2) AXIS(3) AXIS(4)
    STRIDE(0); STRIDE(1); STRIDE(2); STRIDE(3);
    CHOICE("elemtype", f.type, 0); CHOICE("elemtype", f.type, 1); CHOICE("elemtype", f.type, 2);
    CHOICE("elemtype", f.type, 3); CHOICE("elemtype", f.type, 4); CHOICE("elemtype", f.type, 5);
    CHOICE("elemtype", f.type, 6); CHOICE("elemtype", f.type, 7); CHOICE("elemtype", f.type, 8);
    CHOICE("elemtype", f.type, 9); CHOICE("elemtype", f.type, 10); CHOICE("elemtype", f.type, 11);
    CHOICE("elemtype", f.type, 12);
    CHOICE("interleave_layout", f.interleave, 1); CHOICE("interleave_layout", f.interleave, 2);
    CHOICE("swizzle_mode", f.swizzle, 1); CHOICE("swizzle_mode", f.swizzle, 2); CHOICE("swizzle_mode", f.swizzle, 3);
    CHOICE("fill_mode", f.fill, 1);
  }
  __syncwarp();
  asm volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;"
               ::"l"(map), "r"(draft) : "memory");
}

__global__ void copy(const __grid_constant__ CUtensorMap given, const CUtensorMap* built, Form f, uint4* image) {
  __shared__ __align__(1024) uint4 room[sharedBytes / 16];
  __shared__ uint64_t arrived;
  const unsigned tile = __cvta_generic_to_shared(room) + f.shared, barrier = __cvta_generic_to_shared(&arrived);
  const CUtensorMap* map = f.builds ? built : &given;
  for (int i = threadIdx.x; i < sharedBytes / 16; i += 32) room[i] = image[i];
  if (threadIdx.x == 0) COPY("mbarrier.init.shared::cta.b64 [%7], 1;");
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncwarp();
  int done = 0;
  if (threadIdx.x == 0 && (f.verb == Load || f.verb == CopyIn)) {
    COPY("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%7], %12;");
    if (f.verb == CopyIn) {
      COPY("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%11], %12, [%7];");
    } else if (f.im2col) {
      LOAD(3, ".im2col", ", {%8}"); LOAD(4, ".im2col", ", {%8, %9}"); LOAD(5, ".im2col", ", {%8, %9, %10}");
    } else {
      LOAD(1, "", ""); LOAD(2, "", ""); LOAD(3, "", ""); LOAD(4, "", ""); LOAD(5, "", "");
    }
    for (int tries = 0; tries < 2000 && !done; ++tries)
      asm volatile("{ .reg .pred p; nanosleep.u32 100; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
                   : "=r"(done) : "r"(barrier) : "memory");
  } else if (threadIdx.x == 0) {
    if (f.verb == CopyOut) {
      COPY("cp.async.bulk.global.shared::cta.bulk_group [%11], [%0], %12;");
    } else if (f.verb == CopyReduce) {
      COPY_REDUCE(0, ".add.u32"); COPY_REDUCE(1, ".min.s32"); COPY_REDUCE(2, ".max.u32"); COPY_REDUCE(3, ".inc.u32");
      COPY_REDUCE(4, ".dec.u32"); COPY_REDUCE(5, ".and.b32"); COPY_REDUCE(6, ".or.b64"); COPY_REDUCE(7, ".xor.b64");
      COPY_REDUCE(8, ".add.u64"); COPY_REDUCE(9, ".min.u64"); COPY_REDUCE(10, ".max.s64"); COPY_REDUCE(11, ".add.f32");
      COPY_REDUCE(12, ".add.f64"); COPY_REDUCE(13, ".add.noftz.f16"); COPY_REDUCE(14, ".add.noftz.bf16");
      COPY_REDUCE(15, ".min.f16"); COPY_REDUCE(16, ".max.f16"); COPY_REDUCE(17, ".min.bf16"); COPY_REDUCE(18, ".max.bf16");
    } else if (f.verb == Reduce) {
      REDUCE(0, ".add") REDUCE(1, ".min") REDUCE(2, ".max") REDUCE(3, ".inc")
      REDUCE(4, ".dec") REDUCE(5, ".and") REDUCE(6, ".or") REDUCE(7, ".xor")
    } else if (f.im2col) {
      STORE(3, "cp", ".im2col_no_offs"); STORE(4, "cp", ".im2col_no_offs"); STORE(5, "cp", ".im2col_no_offs");
    } else {
      STORE(1, "cp", ""); STORE(2, "cp", ""); STORE(3, "cp", ""); STORE(4, "cp", ""); STORE(5, "cp", "");
    }
    COPY("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
    done = 1;
  }
  __syncwarp();
  for (int i = threadIdx.x; i < sharedBytes / 16; i += 32) image[i] = room[i];
  if (threadIdx.x == 0) image[sharedBytes / 16] = {unsigned(done)};
}

template <class T>
int readList(const char* line, const char* key, T* values) {
  const char* at = strstr(line, key);
  int count = 0;
  if (at != nullptr) at += strlen(key) - 1;
  for (char* end; at != nullptr && (count == 0 || *at == ','); at = end) values[count++] = T(strtoll(at + 1, &end, 10));
  return count;
}

int valueOf(const char* line, const char* key, int otherwise = 0) { return readList(line, key, &otherwise), otherwise; }

/// Halves that count up, or else a mix of random ones and those at the edges of every format.
void fill(uint16_t* halves, int bytes, int first, uint32_t seed) {
  const uint16_t edges[] = {0, 0, 0, 1, 0x8000, 0x8001, 0x7C00, 0xFC00, 0x7E00, 0x7F80, 0xFF80, 0x7FF0, 0xFFFF, 0x1000, 0x3000, 0x7F7F};
  for (uint32_t i = 0, state = seed + first; i < bytes / 2; ++i) {
    state = state * 1664525 + 1013904223;
    halves[i] = seed == 0 ? first + i : state >> 31 ? edges[state >> 27 & 15] : state >> 12;
  }
}

void show(const void* data, int bytes, bool whole) {
  uint32_t digest = 2166136261;
  printf(" ");
  for (int i = 0; i < bytes; ++i) {
    digest = (digest ^ static_cast<const uint8_t*>(data)[i]) * 16777619;
    if (whole) printf("%02x", static_cast<const uint8_t*>(data)[i]);
  }
  if (!whole) printf("%08x", digest);
}

int main(int argc, char**) {
  static uint16_t global[globalBytes / 2], shared[sharedBytes / 2 + 8];
  char* memory;
  uint4* image;
  CUtensorMap* built;
  cudaMalloc(&memory, globalBytes);
  cudaMalloc(&image, sizeof shared);
  cudaMalloc(&built, sizeof *built);
  for (char line[512]; fgets(line, sizeof line, stdin) != nullptr; puts(""), fflush(stdout)) {
    line[strcspn(line, ":\n")] = 0;
    printf("%s:", line);
    Form f{.steps = {1, 1, 1, 1, 1, 1}};
    const char* verbs[] = {"encode", "load", "store", "reduce", "in", "out", "onto"};
    while (strncmp(line, verbs[f.verb], strlen(verbs[f.verb])) != 0) ++f.verb;
    f.rank = readList(line, " dims=", f.dims);
    f.used = readList(line, " at=", f.at);
    const bool hasCorners = readList(line, " lower=", f.lower) != 0;
    readList(line, " upper=", f.upper), readList(line, " offsets=", f.offsets);
    readList(line, " strides=", f.strides), readList(line, " box=", f.box), readList(line, " steps=", f.steps);
    f.op = valueOf(line, " op="), f.type = valueOf(line, " type="), f.interleave = valueOf(line, " interleave=");
    f.swizzle = valueOf(line, " swizzle="), f.fill = valueOf(line, " fill="), f.shared = valueOf(line, " shared=");
    f.bytes = valueOf(line, " bytes="), f.builds = valueOf(line, " builds="), f.im2col = valueOf(line, " im2col=", hasCorners);
    f.global = valueOf(line, " null=") ? nullptr : memory + valueOf(line, " base=");

    alignas(128) CUtensorMap map{};
    if (f.builds) {
      build<<<1, 32>>>(f, built);
      cudaMemcpy(&map, built, sizeof map, cudaMemcpyDeviceToHost);
    } else if (f.verb < CopyIn && !valueOf(line, " blank=")) {
      const auto type = CUtensorMapDataType(f.type);
      const auto interleave = CUtensorMapInterleave(f.interleave);
      const auto swizzle = CUtensorMapSwizzle(f.swizzle);
      const auto promotion = CUtensorMapL2promotion(valueOf(line, " promotion="));
      const auto filling = CUtensorMapFloatOOBfill(f.fill);
      const CUresult result =
          hasCorners ? cuTensorMapEncodeIm2col(&map, type, f.rank, f.global, f.dims, f.strides, f.lower, f.upper, f.box[0],
                                               f.box[1], f.steps, interleave, swizzle, promotion, filling)
                     : cuTensorMapEncodeTiled(&map, type, f.rank, f.global, f.dims, f.strides, f.box, f.steps, interleave,
                                              swizzle, promotion, filling);
      if (result != CUDA_SUCCESS) {
        printf(" refused %d", result);
        continue;
      }
    }
    if (f.verb == Encode || argc > 1) show(reinterpret_cast<char*>(&map) + 8, 120, argc > 1);
    if (f.verb == Encode) continue;

    fill(global, globalBytes, 1, valueOf(line, " seed="));
    fill(shared, sharedBytes, 0x8000, valueOf(line, " seed="));
    cudaMemcpy(memory, global, globalBytes, cudaMemcpyHostToDevice);
    cudaMemcpy(image, shared, sharedBytes, cudaMemcpyHostToDevice);
    copy<<<1, 32>>>(map, built, f, image);
    if (const cudaError_t error = cudaMemcpy(shared, image, sizeof shared, cudaMemcpyDeviceToHost))
      return printf(" %s\n", cudaGetErrorName(error)), 0;
    cudaMemcpy(global, memory, globalBytes, cudaMemcpyDeviceToHost);
    if (f.verb == Load || f.verb == CopyIn)
      show(shared, sizeof shared, argc > 1);
    else
      show(global, globalBytes, argc > 1);
  }
  cudaFree(memory), cudaFree(image), cudaFree(built);
}
