// The window's tests choose what it does by its first argument.
#include <unistd.h>

#include <cstdio>
#include <cstring>

__global__ void fill(int* values, int first, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = first + i;
}

__global__ void triple(const int* values, int* tripled, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) tripled[i] = 3 * values[i];
}

int main(int argc, char** argv) {
  const auto asked = [&](const char* word) { return argc > 1 && strcmp(argv[1], word) == 0; };
  int first = 0;
  if (scanf("%d", &first) != 1) first = 1;
  const int n = 200;
  int *values, *tripled, results[n];
  cudaMalloc(&values, sizeof results);
  cudaMalloc(&tripled, sizeof results);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  for (int round = 0; round < 3; ++round) fill<<<(n + 63) / 64, 64>>>(values, first, n);
  triple<<<(n + 127) / 128, 128>>>(values, tripled, n);
  cudaEventRecord(stop);
  cudaMemcpy(results, tripled, sizeof results, cudaMemcpyDeviceToHost);
  if (asked("peek")) printf("%d\n", tripled[0]);
  printf("<b>%d</b> after %s\n", results[n - 1], argc > 2 ? argv[2] : "nothing");
  float milliseconds = 0;
  if (asked("time")) cudaEventElapsedTime(&milliseconds, start, stop);
  if (FILE* file = asked("write") ? fopen("last value.txt", "w") : nullptr) {
    fprintf(file, "%d\n", results[n - 1]);
    fclose(file);
  }
  if (asked("write")) fclose(fopen(".settings", "w"));
  for (int line = 0; asked("flood") && line < 100000; ++line) printf("line %d\n", line);
  fflush(stdout);
  while (asked("linger")) sleep(1);
  cudaFree(values);
  cudaFree(tripled);
  return asked("fail") ? 3 : 0;
}
