#include <gtest/gtest.h>

#include "tests/kernels/sample_data.h"

namespace launchlab {
namespace {

TEST(Similarity, ReferenceMatchesACaseWorkedByHand) {
  SampleData data({{"document_count", 2}, {"terms", 3}, {"query_terms", 2}});
  // The query weighs ids 1 and 7 as 3 and 4. Document 0 weighs 7 and 9 as 12 and 5, and document 1 is empty.
  data.provide<double>("query", {1, 7, /**/ 3, 1, /**/ 1, 2, /**/ 1, 2});
  data.provide<double>("documents", {7,  9,  -1, /**/ 2, 5, 9, /**/ 3, 1, 9, /**/ 2, 1, 9,  //
                                     -1, -1, -1, /**/ 0, 0, 0, /**/ 0, 0, 0, /**/ 0, 0, 0});
  EXPECT_EQ(data.reference<double>("similarity/scores", 4), (std::vector<double>{48.0 / 65, 1.0 / 3, 0, 0}));
}

TEST(Similarity, FirstDocumentHasTheWholeQueryAndSecondNone) {
  SampleData data({{"document_count", 3}, {"terms", 2500}, {"query_terms", 100}});
  data.generate<double>("query", "similarity/query", 400);
  const auto documents = data.generate<double>("documents", "similarity/documents", 30000);
  std::vector<double> lengths;
  for (auto ids = documents.begin(); ids != documents.end(); ids += 10000) {
    const auto end = std::find(ids, ids + 2500, -1);
    EXPECT_EQ(std::adjacent_find(ids, end, std::greater_equal()), end);
    EXPECT_GE(end - ids, 1500);
    lengths.push_back(static_cast<double>(end - ids));
  }
  const auto scores = data.reference<double>("similarity/scores", 6);
  EXPECT_EQ(scores[1], 100 / lengths[0]);
  EXPECT_EQ(scores[3], 0);
  EXPECT_GT(scores[5], 0);
}

}  // namespace
}  // namespace launchlab
