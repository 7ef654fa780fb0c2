__global__ void search(int* places, const int* table, const int* keys, int n, int entries) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int key = keys[i] % entries;
  int low = 0, high = entries;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (table[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  places[i] = low;
}
