// Mistakes with textures and surfaces, chosen by the first argument. With a second, the same is done right.
// A comment names the line to blame.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

constexpr int width = 32, height = 8, count = width * height;
static bool right;
static float* out;
static std::vector<float> host(count, 1.0F);

static cudaResourceDesc makeArray(int rowsFilled = height, unsigned flags = cudaArraySurfaceLoadStore,
                                  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>()) {
  cudaArray_t image;
  cudaMallocArray(&image, &format, width, height, flags);
  cudaMemcpy2DToArray(image, 0, 0, host.data(), width * 4, width * format.x / 8, rowsFilled, cudaMemcpyHostToDevice);
  cudaResourceDesc resource{cudaResourceTypeArray};
  resource.res.array.array = image;
  return resource;
}
static cudaResourceDesc makeLinear(float* data, size_t bytes = count * 4) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {data, cudaCreateChannelDesc<float>(), bytes};
  return resource;
}
static float* upload() {
  float* values;
  cudaMalloc(&values, count * 4);
  cudaMemcpy(values, host.data(), count * 4, cudaMemcpyHostToDevice);
  return values;
}
static cudaTextureObject_t textureOver(const cudaResourceDesc& resource, cudaTextureDesc how = {}) {
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &how, nullptr);  // integersFiltered floatsScaled startMisaligned oddPitch widthInBytes sizeInElements
  return texture;
}
static cudaSurfaceObject_t surfaceOver(const cudaResourceDesc& resource) {
  cudaSurfaceObject_t surface = 0;
  cudaCreateSurfaceObject(&surface, &resource);  // missingFlag surfaceOverPointer
  return surface;
}
static int sum() {
  cudaMemcpy(host.data(), out, count * 4, cudaMemcpyDeviceToHost);
  float total = 0;
  for (const float value : host) total += value;
  return static_cast<int>(total);
}

__global__ void sample(cudaTextureObject_t texture, float* out, int shift = 0) {
  const int x = threadIdx.x, y = blockIdx.x;
  const float value = tex2D<float>(texture, x + shift, y + shift);  // destroyed neverMade freedArray unwritten floatsFromBytes otherKind
  if (value >= 0) out[y * width + x] = value;
}
__global__ void fetch(cudaTextureObject_t texture, float* out, int shift = 0) {
  const int i = blockIdx.x * width + threadIdx.x;
  out[i] = tex1Dfetch<float>(texture, i + shift);  // fetchFromArray pastAllocation
}
__global__ void paint(cudaSurfaceObject_t surface, int xStep, int yStep, float value = 2) {
  surf2Dwrite(value + blockIdx.x * (1 - yStep), surface, threadIdx.x * xStep, blockIdx.x * yStep);  // xInElements pastSurface blocksOverlap
}
__global__ void scroll(cudaSurfaceObject_t surface, bool waits) {
  const float next = surf2Dread<float>(surface, threadIdx.x * 4 + 4, blockIdx.x, cudaBoundaryModeClamp);
  if (waits) __syncthreads();
  surf2Dwrite(next, surface, threadIdx.x * 4, blockIdx.x);  // scrollsInPlace
}
__global__ void twoSteps(cudaTextureObject_t texture, float* between, float* out) {
  between[threadIdx.x] = 2 * tex1Dfetch<float>(texture, threadIdx.x);
  __syncthreads();
  if (out != nullptr) out[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x ^ 1);  // stale
}

static void destroyed() {
  const cudaTextureObject_t texture = textureOver(makeArray());
  sample<<<height, width>>>(texture, out);
  cudaDestroyTextureObject(texture);
  if (!right) sample<<<height, width>>>(texture, out);
}
static void neverMade() { sample<<<height, width>>>(right ? textureOver(makeArray()) : 0, out, -9); }
static void otherKind() { sample<<<height, width>>>(right ? textureOver(makeArray()) : surfaceOver(makeArray()), out, 9); }
static void freedArray() {
  const cudaResourceDesc resource = makeArray();
  const cudaTextureObject_t texture = textureOver(resource);
  if (!right) cudaFreeArray(resource.res.array.array);
  sample<<<height, width>>>(texture, out);
}
static void unwritten() { sample<<<height, width>>>(textureOver(makeArray(right ? height : height - 1)), out); }
static void floatsFromBytes() {
  cudaTextureDesc how{};
  if (right) how.readMode = cudaReadModeNormalizedFloat;
  sample<<<height, width>>>(textureOver(makeArray(height, 0, cudaCreateChannelDesc<unsigned char>()), how), out);
}
static void fetchFromArray() { fetch<<<height, width>>>(textureOver(right ? makeLinear(upload()) : makeArray()), out); }
static void pastAllocation() { fetch<<<height, width>>>(textureOver(makeLinear(upload(), count * (right ? 4 : 8))), out, 5); }
static void xInElements() { paint<<<height, width>>>(surfaceOver(makeArray()), right ? 4 : 1, 1); }
static void pastSurface() { paint<<<height + !right, width>>>(surfaceOver(makeArray()), 4, 1); }
static void blocksOverlap() { paint<<<height, width>>>(surfaceOver(makeArray()), 4, right); }
static void scrollsInPlace() { scroll<<<height, width>>>(surfaceOver(makeArray()), right); }
static void stale() {
  float* values = upload();
  twoSteps<<<1, width>>>(textureOver(makeLinear(values)), values, right ? nullptr : out);
}
static void integersFiltered() {
  cudaTextureDesc how{};
  how.filterMode = cudaFilterModeLinear;
  if (right) how.readMode = cudaReadModeNormalizedFloat;
  textureOver(makeArray(height, 0, cudaCreateChannelDesc<short>()), how);
}
static void floatsScaled() {
  cudaTextureDesc how{};
  if (!right) how.readMode = cudaReadModeNormalizedFloat;
  textureOver(makeArray(), how);
}
static void startMisaligned() { textureOver(makeLinear(upload() + (right ? 128 : 4), 64)); }
static void overRows(size_t elements, size_t pitch) {
  cudaResourceDesc resource{cudaResourceTypePitch2D};
  resource.res.pitch2D = {upload(), cudaCreateChannelDesc<float>(), elements, 4, pitch};
  textureOver(resource);
}
static void oddPitch() { overRows(10, right ? 64 : 40); }
static void widthInBytes() { overRows(right ? 16 : 64, 64); }
static void sizeInElements() {
  fetch<<<height, width>>>(textureOver(makeLinear(upload(), right ? count * 4 : count)), out);
  if (sum() != count) exit(1);
}
static void missingFlag() { surfaceOver(makeArray(height, right ? cudaArraySurfaceLoadStore : 0)); }
static void surfaceOverPointer() { surfaceOver(right ? makeArray() : makeLinear(upload())); }
static void threeChannels() {
  cudaArray_t array;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc(32, 32, 32, right ? 32 : 0, cudaChannelFormatKindFloat);
  cudaMallocArray(&array, &format, 4, 4);  // threeChannels
}
static void tooTall() {
  cudaArray_t array;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<char>();
  cudaMallocArray(&array, &format, 1, 65536 + !right);  // tooTall
}
static void extentInBytes() {
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {host.data(), width * 4, width, height};
  copy.dstArray = makeArray().res.array.array;
  copy.extent = {right ? width : width * sizeof(float), height, 1};
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);  // extentInBytes
}
static void streamsRace() {
  cudaStream_t first, second;
  cudaStreamCreate(&first), cudaStreamCreate(&second);
  const cudaResourceDesc resource = makeArray();
  paint<<<height, width, 0, first>>>(surfaceOver(resource), 4, 1);
  sample<<<height, width, 0, right ? first : second>>>(textureOver(resource), out);  // streamsRace
}

/// Every way in which a repeated launch's texture can change between launches, and a graph that uploads to an array.
static void repeats() {
  const cudaResourceDesc resource = makeArray();
  const cudaTextureObject_t texture = textureOver(resource);
  const cudaSurfaceObject_t surface = surfaceOver(resource);
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {upload(), width * 4, width, height};
  copy.dstArray = resource.res.array.array;
  copy.extent = {width, height, 1};
  copy.kind = cudaMemcpyDeviceToDevice;
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t restore;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, &copy);
  cudaGraphInstantiate(&restore, graph);
  for (int round = 0; round < 8; ++round) {
    if (round % 4 == 2) paint<<<height, width>>>(surface, 4, 1);
    if (round == 4) cudaGraphLaunch(restore, nullptr);
    sample<<<height, width>>>(texture, out);
    printf("%d ", sum() / count);
  }
}

int main(int words, char** word) {
  right = words > 2;
  cudaMalloc(&out, count * 4);
#define SCENARIO(name) \
  if (strcmp(word[1], #name) == 0) return name(), cudaDeviceSynchronize();
  SCENARIO(destroyed) SCENARIO(neverMade) SCENARIO(otherKind) SCENARIO(freedArray) SCENARIO(unwritten)
  SCENARIO(floatsFromBytes) SCENARIO(fetchFromArray) SCENARIO(pastAllocation) SCENARIO(xInElements)
  SCENARIO(pastSurface) SCENARIO(blocksOverlap) SCENARIO(scrollsInPlace) SCENARIO(stale) SCENARIO(integersFiltered)
  SCENARIO(floatsScaled) SCENARIO(startMisaligned) SCENARIO(oddPitch) SCENARIO(widthInBytes) SCENARIO(sizeInElements)
  SCENARIO(missingFlag) SCENARIO(surfaceOverPointer) SCENARIO(threeChannels) SCENARIO(tooTall) SCENARIO(extentInBytes)
  SCENARIO(streamsRace) SCENARIO(repeats)
  return 2;
}
