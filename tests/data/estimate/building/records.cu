// Each thread takes a run of records, so neighbouring lanes are `each * fields` floats apart.
__global__ void records(float* table, int n, int fields, int each) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * each;
  for (int i = first; i < min(first + each, n); ++i) table[size_t(i) * fields] = table[size_t(i) * fields] * 0.5f + 1;
}
