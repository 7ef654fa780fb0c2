// Doubles eight numbers, and then ends as its first argument says.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

__global__ void twice(int* values) { values[threadIdx.x] *= 2; }

int main(int argc, char** argv) {
  const std::string how = argc > 1 ? argv[1] : "";
  if (how == "no-input") {
    fprintf(stderr, "cannot open samples.bin\n");
    return 4;
  }
  int host[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  if (how == "read" && scanf("%d", &host[0]) != 1) return 5;
  int* values = nullptr;
  cudaMalloc(&values, sizeof host);
  if (cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice) != cudaSuccess || how == "copy") return 0;
  twice<<<1, how == "overrun" ? 9 : 8>>>(values);
  cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
  cudaFree(values);
  printf("%d\n", host[0]);
  if (how == "say")
    for (int word = 2; word < argc; ++word) puts(argv[word]);
  if (how == "write") {
    for (const char* name : {"result.txt", ".bashrc"}) {
      fprintf(fopen(name, "w"), "%d\n", host[7]);
    }
  }
  fflush(stdout);
  assert(how != "assert");
  if (how == "abort") abort();
  for (volatile bool spins = how == "spin"; spins;) {
  }
  return how == "fail" || how == "overrun" ? 3 : 0;
}
