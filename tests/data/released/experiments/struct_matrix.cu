#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int width;
    int height;
    float* elements;
} Matrix;

__device__ float get(const Matrix m, int row, int col) { return m.elements[row * m.width + col]; }

extern "C" {
__global__ void MatAdd(const Matrix A, const Matrix B, Matrix C)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < C.height && col < C.width) C.elements[row * C.width + col] = get(A, row, col) + get(B, row, col);
}

Matrix onDevice(int width, int height)
{
    Matrix m;
    m.width = width; m.height = height;
    cudaMalloc(&m.elements, width * height * sizeof(float));
    cudaMemset(m.elements, 0, width * height * sizeof(float));
    return m;
}
}

int main()
{
    Matrix A = onDevice(48, 32), B = onDevice(48, 32), C = onDevice(48, 32);
    dim3 dimBlock(16, 16);
    dim3 dimGrid(C.width / dimBlock.x, C.height / dimBlock.y);
    MatAdd<<<dimGrid, dimBlock>>>(A, B, C);
    return cudaDeviceSynchronize();
}
