template <int Bits>
struct Precision {
  using Real = float;
};
template <>
struct Precision<64> {
  using Real = double;
};

__global__ void pendulum(float* angles, int n, int steps) {
  using Real = Precision<BITS>::Real;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Real angle = angles[i];
  Real speed = 0;
  for (int step = 0; step < steps; ++step) {
    speed -= Real(0.01) * sin(angle) / sqrt(1 + speed * speed);
    angle += Real(0.01) * speed;
  }
  angles[i] = angle;
}
