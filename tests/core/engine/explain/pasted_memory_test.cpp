#include "core/base/text.h"
#include "core/cuda/device/catalogue.h"
#include "core/engine/explain.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;
using namespace engine;
namespace {

/// "error copy-size d". UP and DOWN stand for the directions.
std::string mistakesIn(const std::string& code) {
  const std::string text = "#define UP cudaMemcpyHostToDevice\n#define DOWN cudaMemcpyDeviceToHost\n" + code;
  std::vector<std::string> all;
  for (const Finding& finding : explain(text, {.device = defaultCard()}).findings)
    all.emplace_back(trimmed(joined({nameOf(finding.severity), nameOf(finding.kind), finding.buffer}, " ")));
  return joined(all, "; ");
}

}  // namespace

TEST(PastedMemory, EachMistakeIsNamedOnce) {
  for (const auto& [code, want] : std::vector<std::pair<std::string, std::string>>{
           {"float d[64];\ncudaMalloc((void**)&d, 256);\ncudaMemcpy(d, h, 256, UP);\nk<<<1, 64>>>(d);",
            "error copy-pointer d"},
           {"float* d;\ncudaMalloc(&d, 256);\ncudaMemcpy(&d, h, 256, UP);", "error copy-pointer d"},
           {"float* d = (float*)malloc(256);\ncudaMemset(d, 0, 256);", "error copy-pointer d"},
           {"cudaMalloc(&d, n);\ncudaMemcpy(h, d, n, UP);", "error copy-pointer d"},
           {"int h[8];\nk<<<1, 8>>>(h, n);", "error host-pointer h"},
           {"std::vector<float> h(n);\nk<<<1, 8>>>(h.data());", "error host-pointer h"},
           {"cudaMalloc(&d, n)\ncudaMemcpy(d, h, n * sizeof(float), UP)", "error copy-size d"},
           {"int* d;\ncudaMalloc(&d, 400);\nfor (int i = 0; i < 3; ++i) cudaMemcpy(d + 50, h, 400, UP);",
            "error copy-size d"},
           {"__constant__ float c[4];\ncudaMemcpyToSymbol(c, h, 32);", "error copy-size c"},
           {"void f(int n) {\n int* d;\n CHECK(cudaMalloc(&d, n * sizeof(int)));\n CHECK(cudaMemcpy(d, h, n, UP));\n}",
            "warning copy-size d"},
           {"double* d;\ncudaMalloc(&d, 800);\ncudaMemcpy(h, d, 100, DOWN);", "warning copy-size d"},
           {"float* h = new float[n];\nfloat* d;\ncudaMalloc(&d, n);\ncudaMemcpy(d, h, n, UP);", "warning copy-size d"},
           {"float* h = new float[n];\ncudaMemcpy(h, d, n * sizeof(double), DOWN);", "error host-overrun h"},
           {"int main() {\n float h[4096][4096];\n cudaMemcpy(d, h, sizeof(h), UP);\n}", "error host-overrun h"},
           {"cudaMalloc(&a, 50ULL << 30);\ncudaMalloc(&b, 50ULL << 30);", "error device-memory"}})
    EXPECT_EQ(mistakesIn(code), want) << code;
}

TEST(PastedMemory, WhatMayBeRightIsNotBlamed) {
  for (const char* code :
       {"cudaMalloc(&d, n * 4);\ncudaMemcpy(d, h, m * 8, UP);", "cudaMalloc(&d, n * n);\ncudaMemcpy(d, h, n * 8, UP);",
        "float* d;\ncudaMalloc(&d, 800);\ncudaMemcpy(d, a, 400, UP);\ncudaMemcpy(d + 100, b, 400, UP);",
        "float* d;\ncudaMalloc(&d, 4 * n);\nfor (int i = 0; i < k; ++i) cudaMemcpy(d + i * n / 4, h, n, UP);",
        "float* d;\nfloat sum;\ncudaMalloc(&d, 16);\ncudaMemcpy(&sum, d, 4, DOWN);",
        "float h[100];\nfloat* d;\ncudaMalloc(&d, 512);\ncudaMemcpy(d, h, sizeof(h), UP);",
        "Item h[10];\ncudaMemcpy(d, h, 640, UP);", "std::vector<int> h;\ncudaMemcpy(d, h.data(), 400, UP);",
        "float* d[2];\ncudaMalloc(&d[0], 64);\ncudaMalloc(&d[1], 64);\nk<<<1, 8>>>(d[0], d[1]);",
        "float* p;\ncudaMallocManaged(&p, 64);\nk<<<1, 8>>>(p);", "cudaMallocHost(&p, 64);\nk<<<1, 8>>>(p);",
        "float h[8];\ncudaHostRegister(h, 32, 0);\nk<<<1, 8>>>(h);", "__managed__ int m[8];\nk<<<1, 8>>>(m);",
        "void f(float d[64]) {\n k<<<1, 8>>>(d);\n}", "thrust::device_vector<int> v(8);\nk<<<1, 8>>>(v.data().get());",
        "cudaMalloc(&a, 50ULL << 30);\ncudaFree(a);\ncudaMalloc(&b, 50ULL << 30);"})
    EXPECT_EQ(mistakesIn(code), "") << code;
}

TEST(PastedMemory, EachDeviceHasItsOwnMemory) {
  const auto around = [](const std::string& first, const std::string& second) {
    return mistakesIn("float *a, *b;\n" + first + "\ncudaMalloc(&a, 60ull << 30);\n" + second +
                      "\ncudaMalloc(&b, 60ull << 30);");
  };
  EXPECT_EQ(around("cudaSetDevice(0);", "cudaSetDevice(1);"), "");
  EXPECT_EQ(around("", "CHECK(cudaSetDevice(other));"), "");
  EXPECT_EQ(around("cudaSetDevice(pick());", "cudaSetDevice(pick());"), "");
  EXPECT_EQ(around("", "if (hasTwo) cudaSetDevice(1);"), "");
  EXPECT_EQ(around("", "cudaSetDevice(1);\ncudaSetDevice(0);"), "error device-memory");
  EXPECT_EQ(around("cudaSetDevice(1);", "cudaSetDevice(1);"), "error device-memory");
  EXPECT_EQ(around("cudaSetDevice(rank);", ""), "error device-memory");
  EXPECT_EQ(mistakesIn("float* d[4];\nfor (int i = 0; i < 4; ++i) {\n cudaSetDevice(i);\n"
                       " cudaMalloc(&d[i], 60ull << 30);\n}"),
            "");
}

TEST(PastedMemory, ASizeThatIsLeftOutIsGivenAsItsFormula) {
  const Explanation found = explain("cudaMalloc(&d, n);\ncudaMemset(d, 0, n * 4);", {.device = defaultCard()});
  ASSERT_EQ(found.findings.size(), 1U);
  EXPECT_THAT(found.findings[0].message, HasSubstr("sets n * 4 bytes, but 'd' has only n bytes"));
  EXPECT_FALSE(found.findings[0].value);
}

}  // namespace launchlab::test
