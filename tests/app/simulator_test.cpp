#include "tests/app/simulated.h"

namespace launchlab::test {

TEST_F(Simulated, AnOverrunNamesItsArrayElementThreadAndCount) {
  const json answer =
      run("__shared__ int tile[60], next[64]; next[t] = t;\ntile[t] = t; __syncthreads(); a[b * 64 + t] = tile[t % 60] "
          "+ next[63 - t];");
  const json& finding = answer["findings"][0];
  EXPECT_EQ(answer["status"], "fault");
  EXPECT_EQ(answer["cuda_error"], nullptr);
  EXPECT_EQ(json({finding["kind"], finding["line"], finding["buffer"], finding["index"], finding["limit"],
                  finding["thread"], finding["count"]}),
            json({"out-of-bounds", 3, "tile", 60, 60, {60, 0, 0}, 8}));
}

TEST_F(Simulated, WildAccessesAndCallsNeverReachTheSimulatorsOwnMemory) {
  for (const char* body : {"a[t - 64] = 1;", "*(int*)(size_t)(a[0] + 8) = 1;", "a[(long long)t << 56] = 1;",
                           "a[t] = *(int*)(0x2000000400000000 + a[0]);",
                           "int local[4]; for (int i = 0; i < 4; ++i) local[i] = i; a[t] = local[a[255] - 100000];",
                           "((void (*)())(size_t)(a[0] + 64))();"})
    EXPECT_EQ(run(body)["findings"][0]["kind"], "out-of-bounds") << body;
  EXPECT_THAT(run("if (t + b == 0) a[1] = down(a);", {"--timeout", "1"},
                  "__device__ __noinline__ int down(int* a) { return atomicAdd(a, 1) < 0 ? 1 : down(a) / down(a); }  ")
                  ["findings"][0]["message"],
              HasSubstr("overflows"));
}

TEST_F(Simulated, ALineInTheUsersHeaderIsBlamedAndOneInALibraryIsNot) {
  folder.write("put.h", "\n\n__device__ void put(int* a, int i) { atomicAdd(a + i, 1); }\n");
  const json finding = run("put(a, 256);", {}, "#include \"put.h\"\n")["findings"][0];
  EXPECT_THAT(finding["file"], HasSubstr("put.h"));
  EXPECT_EQ(finding["line"], 3);
}

TEST_F(Simulated, ARaceIsFoundWhicheverAccessRanFirst) {
  for (const char* body : {"if (b == 0 && t == 0) a[0] = 1;\nif (b == 1 && t == 0) a[1] = a[0];",
                           "if (b == 1 && t == 0) a[0] = 1;\nif (b == 0 && t == 0) a[1] = a[0];"}) {
    const json answer = run(body);
    EXPECT_EQ(answer["status"], "hazard");
    EXPECT_THAT(answer["findings"][0]["message"],
                AllOf(HasSubstr("line 2"), HasSubstr("line 3"), HasSubstr("separate launch")));
    EXPECT_EQ(run(body, {"--no-checks"})["status"], "ok");
  }
}

TEST_F(Simulated, LoadsThatShareAnAddressRegisterAreEachChecked) {
  const std::string start = "__shared__ int s[64]; s[t] = t; __syncthreads(); const int* p = s + t / 32 * 8;\n";
  const json overrun = run(start + "a[b * 64 + t] = p[0] + p[2] + p[56];")["findings"][0];
  EXPECT_EQ(json({overrun["kind"], overrun["index"]}), json({"out-of-bounds", 64}));
  const json race = run(start + "a[b * 64 + t] = p[0] + p[2] + p[40];\nif (t == 63) s[40] = 0;")["findings"][0];
  EXPECT_EQ(json({race["kind"], race["index"]}), json({"shared-race", 40}));
}

TEST_F(Simulated, AFenceAndAFlagOrderButAFlagAloneDoesNot) {
  const auto handOver = [](const std::string& fence) {
    return "volatile int* flag = a + 9; if (t) return;\nif (b == 1) { a[0] = 7; " + fence +
           " *flag = 1; } else { while (!*flag) {} __threadfence(); a[1] = a[0]; }";
  };
  EXPECT_EQ(run(handOver("__threadfence();"))["status"], "ok");
  EXPECT_THAT(kindsOf(run(handOver(""))), ElementsAre("global-race"));
}

TEST_F(Simulated, AStoreToANeighbouringByteHidesNoRace) {
  for (const std::string type : {"char", "short"}) {
    const std::string start = "__shared__ " + type + " s[64]; s[t] = t;\n";
    const json answer = run(start + "a[b * 64 + t] = s[0];");
    ASSERT_THAT(kindsOf(answer), ElementsAre("shared-race")) << type;
    EXPECT_THAT(answer["findings"][0]["message"], Not(HasSubstr("__syncwarp")));
    EXPECT_EQ(run(start + "__syncwarp(); a[b * 64 + t] = s[t ^ 1];")["status"], "ok") << type;
  }
  const std::string start = "char* p = (char*)(a + 128); p[b * 64 + t] = t; __syncthreads();\n";
  EXPECT_THAT(kindsOf(run(start + "a[b * 64 + t] = p[0];")), ElementsAre("global-race"));
  EXPECT_EQ(run(start + "a[b * 64 + t] = p[b * 64];")["status"], "ok");
}

TEST_F(Simulated, AFenceDoesNotHideThatOneBlockClearsTheTotal) {
  const std::string clear = "if (t) return; if (b == 0) a[0] = 0; __threadfence();\n";
  EXPECT_THAT(kindsOf(run(clear + "atomicAdd(a, 1);")), ElementsAre("global-race"));
  EXPECT_THAT(kindsOf(run(clear + "if (b == 0) atomicAdd(a, 1); else a[1] = *(volatile int*)a;")),
              ElementsAre("global-race"));
  EXPECT_EQ(run(clear + "if (b == 0) atomicExch(a + 1, 1); while (!atomicAdd(a + 1, 0)) {} __threadfence(); "
                        "atomicAdd(a, 1);")["status"],
            "ok");
}

TEST_F(Simulated, AConsumerMayResetTheVolatileFlagThatItWaitedFor) {
  const auto handOver = [](const std::string& wait) {
    return "volatile int* flag = a + 9; if (t) return;\nif (b == 0) { __threadfence(); *flag = 1; } else { " + wait +
           " __threadfence(); *flag = 0; }";
  };
  EXPECT_EQ(run(handOver("while (!*flag) {}"))["status"], "ok");
  EXPECT_THAT(kindsOf(run(handOver(""))), ElementsAre("global-race"));
  EXPECT_EQ(run("__shared__ volatile int turn; __shared__ int sum; if (t == 0) turn = sum = 0; __syncthreads();\n"
                "if (t % 32 == 0) for (int i = 0; i < 3; ++i) { while (turn != t) {} __threadfence_block(); "
                "a[b] = ++sum; __threadfence_block(); turn = 32 - t; }")["status"],
            "ok");
  EXPECT_THAT(kindsOf(run("if (t) return; __threadfence(); *(volatile int*)a += 1;")), ElementsAre("global-race"));
}

TEST_F(Simulated, AFencedPlainStoreFreesALockButRacesWithACounter) {
  EXPECT_THAT(kindsOf(run("if (t) return; atomicAdd(a, 1);\nif (b == 1) { __threadfence(); a[0] = 0; }")),
              ElementsAre("global-race"));
  EXPECT_THAT(kindsOf(run("if (t) return; __threadfence(); atomicAdd(a, 1);\nif (b == 1) a[0] = 0;")),
              ElementsAre("global-race"));
  for (const char* body :
       {"while (atomicCAS(a, 0, 1)) {} __threadfence(); a[1] += 1; __threadfence(); a[0] = 0;",
        "while (atomicExch(a, 1)) {} __threadfence(); a[1] += 1; __threadfence(); a[0] = 0;",
        "a[2 + b] = 1; __threadfence(); if (atomicAdd(a, 1) == 1) { a[1] = a[2] + a[3]; a[0] = 0; }",
        "a[2 + b] = 1; __threadfence(); if (atomicAdd(a, 1) == 1) a[0] = 0; else while (*(volatile int*)a) {} "
        "__threadfence(); a[4 + b] = a[3 - b];"})
    EXPECT_EQ(run(std::string("if (t) return; ") + body)["status"], "ok") << body;
}

TEST_F(Simulated, StoringTheSameValueOnlyWarnsAndNeighbouringBytesDoNotRace) {
  const json flag = run("a[0] = 1;");
  EXPECT_EQ(flag["status"], "ok");
  EXPECT_THAT(kindsOf(flag, "warning"), ElementsAre("global-race"));
  EXPECT_THAT(run("((char*)a)[b * 64 + t] = t;")["findings"].dump(), Not(HasSubstr("race")));
}

TEST_F(Simulated, UndefinedDataIsReportedOnlyWhenUsed) {
  const std::string start =
      "__shared__ volatile int s[64]; if (t < 32) s[t] = 1; __syncthreads();\nconst int v = s[t];\n";
  EXPECT_THAT(run(start + "a[b * 64 + t] = t < 32 ? v : 0;")["findings"].dump(), Not(HasSubstr("uninitialized")));
  EXPECT_THAT(kindsOf(run(start + "a[b * 64 + t] = v + 1;"), "warning"), ElementsAre("uninitialized-read"));
  const json finding = run(start + "if (v) atomicAdd(a, 1);")["findings"][0];
  EXPECT_EQ(finding["line"], 3);
  EXPECT_THAT(finding["message"], AllOf(HasSubstr("s[32]"), HasSubstr("decides a branch on line 4")));
}

TEST_F(Simulated, AHangIsATimeoutThatSaysWhereTheThreadsAre) {
  const json deadlock = run("if (t == 0) while (!*(volatile int*)a) {}\n__syncthreads(); a[0] = 1;");
  EXPECT_EQ(deadlock["status"], "timeout");
  EXPECT_THAT(deadlock["findings"][0]["message"],
              AllOf(HasSubstr("never finish"), HasSubstr("2 threads running line 2"),
                    HasSubstr("126 threads waiting on line 3")));
  EXPECT_THAT(run("for (;;) atomicAdd(a, 1);", {"--timeout", "0.2"})["findings"][0]["message"],
              HasSubstr("running line 2"));
}

TEST_F(Simulated, AHangIsProvenWhateverItsLoopCountsOrWrites) {
  for (const char* body :
       {"for (int i = t; i < 64; i += b / 2) for (int j = 0; j < 1000; ++j) if (a[b * 64 + i] < j) ++a[b * 64 + i];",
        "for (unsigned i = 63; i + 1 >= 1u || i > 9; --i) if (i == t) a[b * 64 + t] += i;",
        "for (int s = blockDim.x / 128; s < 64; s *= 2) { a[b * 64 + t] += 1; __syncthreads(); }",
        "int tries = 0; if (t == 0) while (!*(volatile int*)a) ++tries;\n__syncthreads(); a[b * 64 + t] = tries;",
        "while (!*(volatile int*)a) atomicAdd(a + 1, 1);",
        "int tries = 0; if (t == 0) { while (atomicCAS(a, 0, 1)) ++tries; a[1 + b] = tries; }"}) {
    const json answer = run(body, {"--timeout", "20"});
    EXPECT_EQ(answer["status"], "timeout") << body;
    EXPECT_THAT(answer["findings"].dump(), HasSubstr("never finish")) << body;
  }
}

TEST_F(Simulated, ALongWaitThatEndsIsNoHang) {
  for (const char* setter : {"b == 0 && t == 32", "b == 1 && t == 0"}) {
    const json answer =
        run(std::string(
                "volatile int* v = a; int tries = 0; if (b + t == 0) { while (!v[0]) ++tries; v[2] = tries; }\nif (") +
            setter + ") { while (v[1] < 300000) v[1] = v[1] + 1; v[0] = 1; }");
    EXPECT_EQ(answer["status"], "ok") << setter << answer["findings"];
  }
}

TEST_F(Simulated, WhatIsOnlyTooLongIsPartialAndStillReachesTheLastBlock) {
  const std::string work = "unsigned x = t; for (int i = 0; i < 100000 * (a[255] + 1); ++i) x = x * x + 1;\n";
  const json slow = run("for (long long i = 0; i < 1ll << 50; ++i) atomicAdd(a, 1);", {"--timeout", "0.3"});
  EXPECT_EQ(json({slow["status"], slow["exit"]}), json({"partial", 3}));
  EXPECT_THAT(kindsOf(slow), IsEmpty());
  const json large = run(work + "if (b == gridDim.x - 1) a[256] = x;", {"--grid", "1000000", "--timeout", "10"});
  EXPECT_EQ(large["findings"][0]["block"], json({999999, 0, 0}));
  EXPECT_THAT(large["message"], HasSubstr("partial"));
}

TEST_F(Simulated, AnUnknownInstructionIsNamedWithItsLine) {
  const json answer = run(R"(asm volatile("multimem.st.b32 [%0], 1;" :: "l"(a));)");
  EXPECT_EQ(answer["exit"], 3);
  EXPECT_THAT(answer["message"], HasSubstr("k.cu:2: the simulator does not support 'multimem.st.b32'"));
}

TEST_F(Simulated, LinesCountSectorsAndBankConflicts) {
  const json lines = run("__shared__ int s[2048]; s[t * 32] = t; __syncthreads();\na[t * 4 + b] = s[0];")["lines"];
  EXPECT_EQ(lines[1]["bank_conflicts"], 4 * 31);
  EXPECT_EQ(lines[2]["sectors"], 4 * 16);
  EXPECT_EQ(lines[2]["ideal_sectors"], 4 * 4);
  EXPECT_EQ(lines[2]["active_lanes"], lines[2]["instructions"].get<int>() * 32);
}

TEST_F(Simulated, APartialRunReachesTheLastBlockAndNeverVerifies) {
  const std::vector<std::string> flags{"--partial", "--grid", "1000000000"};
  const json clean = run("if (b == 0) a[t] = 1;", flags);
  EXPECT_EQ(json({clean["status"], clean["exit"], clean["verified"]}), json({"partial", 3, "none"}));
  EXPECT_EQ(run("if (b == gridDim.x - 1) a[256 + t] = 1;", flags)["findings"][0]["block"], json({999999999, 0, 0}));
}

TEST_F(Simulated, TilesOfSeveralWarpsAndWideIntegersWork) {
  const json answer = run(
      "auto tile = cg::tiled_partition<64>(cg::this_thread_block()); const int sum = cg::reduce(tile, t, "
      "cg::plus<int>());\n"
      "if (t + b == 0) printf(\"%d %d\", sum, int((__int128(sum) << 70) / (a[0] + 63) >> 70));",
      {},
      "#include <cooperative_groups.h>\n#include <cooperative_groups/reduce.h>\nnamespace cg = cooperative_groups;\n");
  EXPECT_EQ(answer["status"], "ok") << answer["message"] << answer["findings"];
  EXPECT_EQ(answer["printed"], "2016 32");
}

TEST_F(Simulated, PrintfFormatsAsCDoes) {
  EXPECT_EQ(
      run(R"(if (t + b == 0) printf("%05d|%-3s|%.2f|%llx|%c|%u%%\n", 42, "a", 1.5f, 1ull << 40, 'z', -1);)")["printed"],
      "00042|a  |1.50|10000000000|z|4294967295%\n");
}

TEST_F(Simulated, FindTheCauseTriesTheUnoptimisedBuild) {
  std::string ones;
  for (int i = 0; i < 256; ++i) ones += "1 ";
  folder.write("ones.txt", ones);
  const json answer =
      run("int local[2] = {1, 1};\na[b * 64 + t] = local[200];", {"--find-cause"}, "", "expect = 'ones.txt'");
  EXPECT_THAT(answer["message"], HasSubstr("-G"));
  EXPECT_EQ(json({answer["findings"][0]["kind"], answer["findings"][0]["line"]}), json({"out-of-bounds", 3}));
}

TEST_F(Simulated, ABufferOfManyGibibytesRunsAndIsChecked) {
  folder.write("k.cu", "__global__ void k(int* a, long long n) { a[n - 1 + threadIdx.x] = 1; }");
  const std::string file =
      folder.write("e.toml",
                   "format = 1\nsource = 'k.cu'\nbuffers.a = { type = 'int32', shape = 1500000000 }\n"
                   "[[launch]]\nkernel = 'k'\nblock = 2\ngrid = 1\nargs = ['a', 1500000000]");
  const json finding = askLaunchlab({"run", file, "--on", "sim", "--device", "h100sxm"})["findings"][0];
  EXPECT_THAT(finding["message"], HasSubstr("a[1500000000] is written by thread 1"));
}

TEST_F(Simulated, BuffersPastTheMemoryLimitAreUnsupported) {
  const ScopedVariable memory("LAUNCHLAB_MEMORY_MIB", "2048");
  const json answer =
      askLaunchlab({"run", dataPath("toy/scale.toml"), "--on", "sim", "--device", "sm_90", "--set", "n=1000000000"});
  EXPECT_EQ(answer["status"], "unsupported");
  EXPECT_THAT(answer["message"], HasSubstr("only 2.00 GiB is free"));
}

}  // namespace launchlab::test
