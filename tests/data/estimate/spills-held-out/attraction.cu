__global__ void attraction(float3* forces, const float3* bodies, int n, int sources) {
  constexpr int each = 12;
  const int first = blockIdx.x * blockDim.x + threadIdx.x;
  float3 at[each], sum[each] = {};
#pragma unroll
  for (int i = 0; i < each; ++i) at[i] = bodies[i * n + first];
#pragma unroll 1
  for (int j = 0; j < sources; ++j) {
    const float3 other = bodies[j];
#pragma unroll
    for (int i = 0; i < each; ++i) {
      const float x = other.x - at[i].x, y = other.y - at[i].y, z = other.z - at[i].z;
      const float inverse = rsqrtf(x * x + y * y + z * z + 0.01f), pull = inverse * inverse * inverse;
      sum[i] = {sum[i].x + x * pull, sum[i].y + y * pull, sum[i].z + z * pull};
    }
  }
#pragma unroll
  for (int i = 0; i < each; ++i) forces[i * n + first] = sum[i];
}
