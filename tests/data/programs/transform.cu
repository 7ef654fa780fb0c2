#include <thrust/device_vector.h>
#include <thrust/transform.h>

#include <cstdio>

int main() {
  thrust::device_vector<int> a(100000, 1), b(100000, 2);
  thrust::transform(a.begin(), a.end(), b.begin(), a.begin(), cuda::std::plus<int>());
  printf("%d\n", static_cast<int>(a[50000]));
}
