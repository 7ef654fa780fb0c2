#include <cooperative_groups.h>

__global__ void label_spread(int* labels, int* next, int n, int rounds) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (int round = 0; round < rounds; ++round) {
    for (int i = grid.thread_rank(); i < n; i += grid.size()) next[i] = min(labels[i], labels[(i + 256) % n]);
    grid.sync();
    for (int i = grid.thread_rank(); i < n; i += grid.size()) labels[i] = next[i];
    grid.sync();
  }
}
