// Makes a million small calls, and prints its resident KiB after the first tenth and at the end.
#include <unistd.h>

#include <cstdio>

__global__ void count(int* total) { ++*total; }

static long residentKib() {
  long pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  if (file == nullptr || fscanf(file, "%*d %ld", &pages) != 1) _exit(1);
  fclose(file);
  return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

int main() {
  const int rounds = 125000;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  for (int round = 1; round <= rounds; ++round) {
    int value = round, *total;
    cudaEvent_t event;
    cudaMalloc(&total, sizeof value);
    cudaMemcpy(total, &value, sizeof value, cudaMemcpyHostToDevice);
    count<<<1, 1, 0, stream>>>(total);
    cudaEventCreate(&event);
    cudaEventRecord(event, stream);
    cudaMemcpy(&value, total, sizeof value, cudaMemcpyDeviceToHost);
    cudaEventDestroy(event);
    cudaFree(total);
    if (value != round + 1) return 1;
    if (round == rounds / 10 || round == rounds) printf("%ld\n", residentKib());
  }
  cudaStreamDestroy(stream);
}
