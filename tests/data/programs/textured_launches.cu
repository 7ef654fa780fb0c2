// Launches that take texture and surface objects. The argument chooses one, and the program prints its outputs' sum.
#include <cstdio>
#include <string>
#include <vector>

constexpr int width = 48, height = 20, depth = 6, count = width * height;

#define KERNEL(name, value) \
  __global__ void name(float* out, cudaTextureObject_t image, int n) { \
    const int i = blockIdx.x * blockDim.x + threadIdx.x; \
    const float x = i % width, y = i / width; \
    if (i < n) out[i] = value; \
  }
KERNEL(filtered, tex2D<float>(image, x / 31, y / 13))
KERNEL(coloured, tex2D<float4>(image, x - 2, y + 0.25f).z * 255)
KERNEL(fetched, tex1Dfetch<int2>(image, x + y).y)
KERNEL(solid, tex3D<float>(image, x, y, x / 9))
KERNEL(layered, tex1DLayered<short>(image, x, int(y) % depth))
KERNEL(cubic, texCubemap<float>(image, x - 24, y - 10, 7))

struct Wrapped {
  cudaTextureObject_t image;
};
__global__ void wrapped(float* out, Wrapped given) { out[threadIdx.x] = tex2D<float>(given.image, threadIdx.x, 0); }

__global__ void paint(cudaSurfaceObject_t canvas, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) surf2Dwrite(surf2Dread<float>(canvas, i % width * 4, i / width) + i, canvas, i % width * 4, i / width);
}

template <class T, class Channel = T>
cudaResourceDesc arrayOf(cudaExtent extent, unsigned flags = 0) {
  const size_t rows = extent.height ? extent.height : 1, slices = extent.depth ? extent.depth : 1;
  std::vector<Channel> numbers(extent.width * rows * slices * sizeof(T) / sizeof(Channel));
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = i * 7 % 101;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaArray_t texels;
  cudaMalloc3DArray(&texels, &format, extent, flags);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(numbers.data(), extent.width * sizeof(T), extent.width, rows);
  copy.dstArray = texels;
  copy.extent = make_cudaExtent(extent.width, rows, slices);
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  cudaResourceDesc resource = {};
  resource.res.array.array = texels;
  return resource;
}

template <class T>
T* memoryOf(size_t numbers) {
  std::vector<T> host(numbers);
  for (size_t i = 0; i < numbers; ++i) host[i] = i * 5 % 89;
  T* memory;
  cudaMalloc(&memory, numbers * sizeof(T));
  cudaMemcpy(memory, host.data(), numbers * sizeof(T), cudaMemcpyHostToDevice);
  return memory;
}

int main(int, char** words) {
  const std::string scenario = words[1];
  cudaResourceDesc resource = arrayOf<float>({width, height, 0}, cudaArraySurfaceLoadStore);
  cudaTextureDesc sampling = {};
  void (*kernel)(float*, cudaTextureObject_t, int) = filtered;
  if (scenario == "filtered") {
    sampling = {{cudaAddressModeWrap, cudaAddressModeMirror}, cudaFilterModeLinear};
    sampling.normalizedCoords = 1;
  } else if (scenario == "coloured") {
    resource = arrayOf<uchar4, unsigned char>({width, height, 0});
    sampling = {{cudaAddressModeBorder}, cudaFilterModePoint, cudaReadModeNormalizedFloat};
    kernel = coloured;
  } else if (scenario == "pitched") {
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {memoryOf<float>(64 * height), cudaCreateChannelDesc<float>(), width, height, 256};
    sampling.normalizedCoords = 1;
  } else if (scenario == "fetched") {
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {memoryOf<int>(200), cudaCreateChannelDesc<int2>(), 400};
    kernel = fetched;
  } else if (scenario == "solid") {
    resource = arrayOf<float>({width, height, depth});
    sampling.filterMode = cudaFilterModeLinear;
    kernel = solid;
  } else if (scenario == "layered") {
    resource = arrayOf<short>({width, 0, depth}, cudaArrayLayered);
    kernel = layered;
  } else if (scenario == "cubic") {
    resource = arrayOf<float>({16, 16, 6}, cudaArrayCubemap);
    kernel = cubic;
  }

  std::vector<float> results(count);
  float* out;
  cudaMalloc(&out, count * sizeof(float));
  cudaTextureObject_t image;
  cudaCreateTextureObject(&image, &resource, &sampling, nullptr);
  if (scenario == "painted") {
    cudaSurfaceObject_t canvas;
    cudaCreateSurfaceObject(&canvas, &resource);
    paint<<<(count + 63) / 64, 64>>>(canvas, count);
    cudaMemcpy2DFromArray(results.data(), width * 4, resource.res.array.array, 0, 0, width * 4, height, cudaMemcpyDefault);
  } else {
    if (scenario == "wrapped")
      wrapped<<<1, count>>>(out, {image});
    else
      kernel<<<(count + 63) / 64, 64>>>(out, image, count);
    cudaMemcpy(results.data(), out, count * sizeof(float), cudaMemcpyDeviceToHost);
  }
  double sum = 0;
  for (const float result : results) sum += result;
  printf("%.17g\n", sum);
  return cudaGetLastError() != cudaSuccess;
}
