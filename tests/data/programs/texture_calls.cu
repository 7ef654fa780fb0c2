// Prints CUDA's answers to doubtful calls about arrays, textures and surfaces. texture_calls.txt has an H200's.
#include <cstdio>

void say(const char* call, cudaError_t answer) { printf("%s: %d, then %d\n", call, answer, cudaGetLastError()); }
#define ASK(...) say(#__VA_ARGS__, (__VA_ARGS__))
#define SHOW(value) printf("%s is %lld\n", #value, static_cast<long long>(value))

const auto toDevice = cudaMemcpyHostToDevice, toHost = cudaMemcpyDeviceToHost, onDevice = cudaMemcpyDeviceToDevice;
const auto floatKind = cudaChannelFormatKindFloat, unsignedKind = cudaChannelFormatKindUnsigned;
const cudaChannelFormatDesc floats{32, 0, 0, 0, floatKind}, bytes{8, 0, 0, 0, unsignedKind};
const cudaChannelFormatDesc words{32, 0, 0, 0, unsignedKind}, quads{32, 32, 32, 32, floatKind};
const unsigned layered = cudaArrayLayered, cubemap = cudaArrayCubemap, gather = cudaArrayTextureGather;
const unsigned stores = cudaArraySurfaceLoadStore;
char *device, *pinned, *managed, host[4096];
cudaArray_t array, other, level;
cudaMipmappedArray_t mipmap;
cudaTextureObject_t texture;
cudaSurfaceObject_t surface;
cudaExtent extent;
unsigned flags;

cudaError_t flat(cudaChannelFormatDesc format, size_t width, size_t height, unsigned flags = 0) {
  const cudaError_t answer = cudaMallocArray(&other, &format, width, height, flags);
  return answer ? answer : cudaFreeArray(other);
}
cudaError_t solid(size_t width, size_t height, size_t depth, unsigned flags = 0) {
  const cudaError_t answer = cudaMalloc3DArray(&other, &bytes, {width, height, depth}, flags);
  return answer ? answer : cudaFreeArray(other);
}
cudaError_t pyramid(cudaExtent size, unsigned levels, unsigned flags = 0) {
  return cudaMallocMipmappedArray(&mipmap, &floats, size, levels, flags);
}
cudaResourceDesc of(cudaArray_t array) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}
cudaResourceDesc of(cudaMipmappedArray_t mipmap) {
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  resource.res.mipmap.mipmap = mipmap;
  return resource;
}
cudaResourceDesc fresh(cudaChannelFormatDesc format, unsigned flags = 0) {
  cudaMallocArray(&other, &format, 8, 8, flags);
  return of(other);
}
cudaResourceDesc linear(void* data, size_t size, cudaChannelFormatDesc format = floats) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {data, format, size};
  return resource;
}
cudaResourceDesc pitched(void* data, size_t width, size_t height, size_t pitch, cudaChannelFormatDesc format = floats) {
  cudaResourceDesc resource{cudaResourceTypePitch2D};
  resource.res.pitch2D = {data, format, width, height, pitch};
  return resource;
}
cudaError_t sample(cudaResourceDesc resource, cudaTextureDesc how = {}) {
  return cudaCreateTextureObject(&texture, &resource, &how, nullptr);
}
cudaError_t view(cudaResourceDesc resource, cudaResourceViewDesc part) {
  const cudaTextureDesc how{};
  return cudaCreateTextureObject(&texture, &resource, &how, &part);
}
cudaError_t paint(cudaResourceDesc resource) { return cudaCreateSurfaceObject(&surface, &resource); }
#define WITH(...) [] { cudaTextureDesc it{}; __VA_ARGS__; return it; }()
const cudaTextureDesc smooth = WITH(it.filterMode = cudaFilterModeLinear);
const cudaTextureDesc scaled = WITH(it.readMode = cudaReadModeNormalizedFloat);

void allocating() {
  ASK(flat(floats, 0, 0)), ASK(flat(floats, 0, 4)), ASK(flat({32, 32, 32, 0, floatKind}, 4, 4));
  ASK(flat({8, 0, 0, 0, floatKind}, 4, 4)), ASK(flat({64, 0, 0, 0, floatKind}, 4, 4)), ASK(flat({}, 4, 4));
  ASK(flat({8, 16, 0, 0, unsignedKind}, 4, 4)), ASK(flat({32, 0, 0, 0, cudaChannelFormatKindNone}, 4, 4));
  ASK(flat(bytes, 131072, 0)), ASK(flat(bytes, 131073, 0)), ASK(flat(bytes, 131073, 1)), ASK(flat(bytes, 4, 65536));
  ASK(flat(bytes, 4, 65537)), ASK(flat(bytes, 32769, 0, stores)), ASK(flat(bytes, 131072, 1, stores));
  ASK(flat(bytes, 32769, 4, gather)), ASK(flat(bytes, 4, 0, gather)), ASK(flat(bytes, 4, 4, layered));
  ASK(flat(bytes, 4, 4, cubemap)), ASK(flat(bytes, 4, 4, 1 << 12)), ASK(flat(bytes, 4, 4, cudaArrayColorAttachment));
  ASK(solid(0, 4, 4)), ASK(solid(4, 0, 4)), ASK(solid(4, 4, 0)), ASK(solid(16385, 2, 2)), ASK(solid(2, 2, 32768));
  ASK(solid(8193, 1, 16385)), ASK(solid(2, 2, 32769)), ASK(solid(2, 2, 16385, stores)), ASK(solid(4, 4, 4, gather));
  ASK(solid(4, 0, 4, layered)), ASK(solid(4, 4, 0, layered)), ASK(solid(4, 4, 2049, layered));
  ASK(solid(32769, 1, 2, layered)), ASK(solid(4, 4, 2, layered | gather)), ASK(solid(4, 4, 6, cubemap));
  ASK(solid(4, 5, 6, cubemap)), ASK(solid(4, 4, 12, cubemap)), ASK(solid(4, 4, 12, cubemap | layered));
  ASK(solid(4, 4, 8, cubemap | layered)), ASK(solid(4, 4, 2046, cubemap | layered));
  ASK(solid(4, 4, 2052, cubemap | layered));
  ASK(cudaFreeArray(nullptr)), ASK(cudaFreeMipmappedArray(nullptr));
}

void mipmaps() {
  ASK(pyramid({0, 4, 0}, 1)), ASK(pyramid({32769, 0, 0}, 2)), ASK(pyramid({32769, 2, 0}, 2));
  ASK(pyramid({8, 8, 0}, 2, gather));
  ASK(pyramid({8, 8, 0}, 0)), ASK(cudaGetMipmappedArrayLevel(&level, mipmap, 0));
  ASK(cudaGetMipmappedArrayLevel(&level, mipmap, 1));
  ASK(pyramid({4, 0, 40}, 20, layered)), ASK(cudaGetMipmappedArrayLevel(&level, mipmap, 3));
  ASK(cudaGetMipmappedArrayLevel(&level, mipmap, 2)), ASK(cudaArrayGetInfo(nullptr, &extent, &flags, level));
  SHOW(extent.width), SHOW(extent.height), SHOW(extent.depth), SHOW(flags);
  ASK(pyramid({20, 3, 0}, 20, stores)), ASK(cudaGetMipmappedArrayLevel(&level, mipmap, 5));
  ASK(cudaGetMipmappedArrayLevel(&level, mipmap, 3)), ASK(cudaArrayGetInfo(nullptr, &extent, &flags, level));
  SHOW(extent.width), SHOW(extent.height), SHOW(extent.depth), SHOW(flags);
  ASK(cudaGetMipmappedArrayLevel(&other, mipmap, 3)), SHOW(other == level);
  ASK(paint(of(level))), ASK(paint(of(mipmap))), ASK(sample(of(level))), ASK(sample(of(mipmap)));
  ASK(cudaGetMipmappedArrayLevel(&level, nullptr, 0));
}

void creating() {
  ASK(sample(of(cudaArray_t{}))), ASK(sample(of(cudaMipmappedArray_t{}))), ASK(sample({cudaResourceType(9)}));
  ASK(sample(fresh(bytes), smooth)), ASK(sample(fresh(words), smooth)), ASK(sample(fresh(words), scaled));
  ASK(sample(fresh(floats), scaled)), ASK(sample(fresh({16, 0, 0, 0, floatKind}), scaled));
  ASK(sample(fresh(bytes), WITH(it.mipmapFilterMode = cudaFilterModeLinear)));
  ASK(cudaMallocMipmappedArray(&mipmap, &bytes, {8, 8, 0}, 2));
  ASK(sample(of(mipmap), WITH(it.mipmapFilterMode = cudaFilterModeLinear)));
  ASK(sample(of(array), WITH(it.addressMode[0] = cudaTextureAddressMode(7))));
  ASK(sample(of(array), WITH(it.addressMode[2] = cudaTextureAddressMode(7))));
  ASK(sample(linear(device, 64), WITH(it.addressMode[0] = cudaTextureAddressMode(7))));
  ASK(sample(linear(device, 64), WITH(it.filterMode = cudaTextureFilterMode(7))));
  ASK(sample(of(array), WITH(it.filterMode = cudaTextureFilterMode(7))));
  ASK(sample(of(array), WITH(it.mipmapFilterMode = cudaTextureFilterMode(7))));
  ASK(sample(of(array), WITH(it.readMode = cudaTextureReadMode(7))));
  ASK(sample(of(array), WITH(it.seamlessCubemap = 1))), ASK(sample(of(array), WITH(it.sRGB = 1)));
  ASK(sample(of(array), WITH(it.maxAnisotropy = 99)));
  ASK(sample(linear(nullptr, 64))), ASK(sample(linear(device, 0))), ASK(sample(linear(device, 3)));
  ASK(sample(linear(device, 66))), ASK(sample(linear(device + 4, 64))), ASK(sample(linear(device + 32, 64)));
  ASK(sample(linear(device + 256, 64))), ASK(sample(linear(device + 512, 64))), ASK(sample(linear(device, 65540)));
  ASK(sample(linear(device, 1 << 26))), ASK(sample(linear(device, (1ULL << 30) + 4))), ASK(sample(linear(pinned, 64)));
  ASK(sample(linear(managed, 64))), ASK(sample(linear(host + (-size_t(host) & 511), 64)));
  ASK(sample(linear(device, 64, {}))), ASK(sample(linear(device, 96, {32, 32, 32, 0, floatKind})));
  ASK(sample(linear(device, 64), smooth)), ASK(sample(linear(device, 64, words), smooth));
  ASK(sample(linear(device, 64), scaled)), ASK(sample(linear(device, 64), WITH(it.normalizedCoords = 1)));
  ASK(sample(pitched(device, 8, 8, 32))), ASK(sample(pitched(device, 9, 8, 36))), ASK(sample(pitched(device, 9, 8, 32)));
  ASK(sample(pitched(device, 8, 8, 0))), ASK(sample(pitched(device, 0, 8, 32))), ASK(sample(pitched(device, 8, 0, 32)));
  ASK(sample(pitched(device + 32, 8, 8, 32))), ASK(sample(pitched(device + 256, 8, 8, 32)));
  ASK(sample(pitched(device, 8, 200, 512))), ASK(sample(pitched(device, 8, 65001, 32)));
  ASK(sample(pitched(device, 8, 1, 1 << 21))), ASK(sample(pitched(nullptr, 8, 8, 32)));
  ASK(sample(pitched(device, 8, 8, 32, words), smooth));
  const cudaResourceDesc resource = of(array);
  ASK(cudaCreateTextureObject(&texture, &resource, nullptr, nullptr));
  ASK(cudaCreateTextureObject(&texture, nullptr, &smooth, nullptr));
  ASK(cudaCreateTextureObject(nullptr, &resource, &smooth, nullptr));
  ASK(paint(of(array))), ASK(paint(of(cudaArray_t{}))), ASK(paint(linear(device, 64)));
  ASK(paint(pitched(device, 8, 8, 32))), ASK(paint(fresh(floats, stores)));
}

void views() {
  ASK(view(of(array), {cudaResViewFormatFloat1, 16, 8})), ASK(view(of(array), {cudaResViewFormatNone, 16, 8}));
  ASK(view(of(array), {cudaResViewFormatUnsignedChar4, 16, 8})), ASK(view(of(array), {cudaResViewFormatHalf1, 16, 8}));
  ASK(view(of(array), {cudaResViewFormatFloat1, 8, 8})), ASK(view(of(array), {}));
  ASK(view(of(array), {cudaResViewFormatFloat1, 16, 8, 0, 0, 1}));
  ASK(view(of(array), {cudaResViewFormatFloat1, 16, 8, 0, 0, 0, 0, 1}));
  ASK(view(linear(device, 64), {cudaResViewFormatFloat1, 16})), ASK(pyramid({8, 8, 4}, 3, layered));
  ASK(view(of(mipmap), {cudaResViewFormatFloat1, 8, 8, 4, 1, 3, 1, 2}));
  ASK(view(of(mipmap), {cudaResViewFormatFloat1, 8, 8, 4, 1, 2, 1, 4}));
  ASK(view(of(mipmap), {cudaResViewFormatFloat1, 8, 8, 4, 2, 1, 1, 2}));
  ASK(view(of(mipmap), {cudaResViewFormatFloat1, 8, 8, 4, 1, 2, 1, 2}));
  cudaResourceViewDesc part{};
  ASK(cudaGetTextureObjectResourceViewDesc(&part, texture)), SHOW(part.firstLayer);
}

void asking() {
  cudaResourceDesc resource{};
  cudaTextureDesc how{};
  cudaResourceViewDesc part{};
  ASK(sample(of(array), WITH(it.filterMode = cudaFilterModeLinear, it.maxAnisotropy = 99, it.borderColor[1] = 3)));
  ASK(cudaGetTextureObjectResourceDesc(&resource, texture)), SHOW(resource.res.array.array == array);
  ASK(cudaGetTextureObjectTextureDesc(&how, texture)), SHOW(how.filterMode), SHOW(how.addressMode[0]);
  SHOW(how.maxAnisotropy), SHOW(how.borderColor[1]), SHOW(how.readMode);
  ASK(cudaGetTextureObjectResourceViewDesc(&part, texture));
  ASK(cudaGetSurfaceObjectResourceDesc(&resource, surface)), SHOW(resource.resType);
  ASK(cudaDestroyTextureObject(texture)), ASK(cudaDestroyTextureObject(texture));
  ASK(cudaGetTextureObjectResourceDesc(&resource, texture)), ASK(cudaDestroyTextureObject(0));
  ASK(cudaDestroyTextureObject(987654)), ASK(cudaGetTextureObjectTextureDesc(&how, 0));
  ASK(cudaDestroySurfaceObject(surface)), ASK(cudaDestroySurfaceObject(surface)), ASK(cudaDestroySurfaceObject(0));
  ASK(cudaGetSurfaceObjectResourceDesc(&resource, surface));
  cudaArrayMemoryRequirements needs;
  cudaArraySparseProperties sparse;
  ASK(cudaArrayGetMemoryRequirements(&needs, array, 0)), ASK(cudaArrayGetSparseProperties(&sparse, array));
  ASK(cudaMipmappedArrayGetMemoryRequirements(&needs, mipmap, 0));
  ASK(cudaMipmappedArrayGetSparseProperties(&sparse, mipmap)), ASK(cudaArrayGetPlane(&level, array, 0));
  ASK(cudaArrayGetInfo(nullptr, &extent, nullptr, nullptr));
}

cudaError_t upload(cudaArray_t to, cudaExtent size, size_t pitch = 64) {
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {host, pitch, 16, 8};
  copy.dstArray = to, copy.extent = size, copy.kind = toDevice;
  return cudaMemcpy3D(&copy);
}

void copying() {
  ASK(cudaMemcpy2DToArray(array, 0, 0, host, 64, 64, 8, toDevice));
  ASK(cudaMemcpy2DToArray(array, 0, 0, host, 68, 68, 8, toDevice));
  ASK(cudaMemcpy2DToArray(array, 0, 1, host, 64, 64, 8, toDevice));
  ASK(cudaMemcpy2DToArray(array, 0, 0, host, 16, 64, 8, toDevice));
  ASK(cudaMemcpy2DToArray(array, 0, 0, host, 0, 64, 1, toDevice));
  ASK(cudaMemcpy2DToArray(array, 0, 0, host, 64, 62, 8, toDevice));
  ASK(cudaMemcpy2DToArray(array, 2, 0, host, 64, 16, 8, toDevice));
  ASK(cudaMemcpy2DToArray(array, 0, 0, host, 64, 64, 0, toDevice));
  ASK(cudaMemcpy2DToArray(array, 0, 0, host, 64, 64, 8, toHost));
  ASK(cudaMemcpy2DToArray(nullptr, 0, 0, host, 64, 64, 8, toDevice));
  ASK(cudaMemcpy2DFromArray(host, 64, array, 0, 0, 64, 8, toDevice));
  ASK(cudaMemcpyToArray(array, 0, 0, host, 512, toDevice)), ASK(cudaMemcpyToArray(array, 0, 0, host, 516, toDevice));
  ASK(cudaMemcpyToArray(array, 8, 1, host, 200, toDevice)), ASK(cudaMemcpyToArray(array, 0, 0, host, 6, toDevice));
  ASK(cudaMemcpyToArrayAsync(array, 0, 0, device, 512, onDevice));
  ASK(cudaMemcpyFromArrayAsync(pinned, array, 0, 0, 512, toHost));
  ASK(cudaMallocArray(&other, &quads, 4, 8)), ASK(cudaMemcpyArrayToArray(other, 0, 0, array, 0, 0, 512));
  ASK(cudaMemcpy2DArrayToArray(other, 0, 0, array, 0, 0, 64, 8));
  ASK(upload(array, {16, 8, 1})), ASK(upload(array, {64, 8, 1}, 256)), ASK(upload(array, {16, 8, 0}));
  ASK(upload(array, {16, 8, 2})), ASK(upload(array, {16, 8, 1}, 16));
  cudaMemcpy3DParms unlike{};
  unlike.srcArray = array, unlike.dstArray = other, unlike.extent = {4, 8, 1}, unlike.kind = onDevice;
  ASK(cudaMemcpy3D(&unlike));
  ASK(cudaMemcpy(array, host, 64, toDevice)), ASK(cudaFree(array));
  ASK(cudaMemcpy2DToArray(array, 0, 0, device, 64, 64, 8, cudaMemcpyHostToHost));
  ASK(cudaMemcpyToArray(array, 0, 0, host, 64, toHost)), ASK(cudaMemcpyFromArray(host, array, 0, 0, 64, toDevice));
  ASK(cudaMemcpy2DArrayToArray(other, 0, 0, array, 0, 0, 64, 8, toDevice));
  ASK(cudaMemcpyToArray(array, 64, 0, host, 64, toDevice)), ASK(cudaMemcpy2DToArray(nullptr, 0, 0, host, 64, 0, 0, toDevice));
  cudaMemcpy3DPeerParms peers{};
  peers.srcArray = array, peers.dstPtr = {device, 64, 16, 8}, peers.extent = {16, 8, 1};
  ASK(cudaMemcpy3DPeer(&peers));
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaMalloc(&device, 65536), cudaMallocHost(&pinned, 4096), cudaMallocManaged(&managed, 4096);
  cudaMallocArray(&array, &floats, 16, 8);
  allocating(), mipmaps(), creating(), views(), asking(), copying();
}
