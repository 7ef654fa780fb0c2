// ヒストグラムの計算
#include <stdio.h>
#include <stdint.h>
#include <string.h>

enum { BINS = 64, SIZE = 10000 };

__global__ void histogram(const uint8_t *data, long size, unsigned int *bins)
{
    // ブロックごとの度数表
    __shared__ unsigned int local[BINS];
    if (threadIdx.x < BINS) local[threadIdx.x] = 0;
    __syncthreads();
    for (long i = threadIdx.x + blockIdx.x * blockDim.x; i < size; i += blockDim.x * gridDim.x)
        atomicAdd(&local[data[i] % BINS], 1);
    __syncthreads();
    if (threadIdx.x < BINS) atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
    if (size < 0) printf("計算不能");
}

int main(void)
{
    static uint8_t data[SIZE];
    unsigned int bins[BINS];
    for (int i = 0; i < SIZE; i++) data[i] = i * 7;
    uint8_t *d_data;
    unsigned int *d_bins;
    cudaMalloc((void **)&d_data, SIZE);
    cudaMalloc((void **)&d_bins, BINS * sizeof(int));
    cudaMemcpy(d_data, data, SIZE, cudaMemcpyHostToDevice);
    cudaMemset(d_bins, 0, BINS * sizeof(int));
    histogram<<<8, 128>>>(d_data, SIZE, d_bins);
    cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost);
    printf("%u\n", bins[0]);
    return 0;
}
