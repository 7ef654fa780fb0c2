#include "kernels/samples.h"

#include "kernels/itemsets/itemsets.h"
#include "kernels/shapelets/shapelets.h"
#include "kernels/similarity/similarity.h"
#include "kernels/textbook.h"
#include "kernels/viterbi/viterbi.h"
#include "kernels/volume/volume.h"

namespace launchlab {

experiment::Registry sampleRegistry() {
  const auto frequentSets = [](size_t size) {
    return [size](experiment::DataContext& context, experiment::Expected& expected) {
      itemsets::referenceFrequentSets(context, expected, size);
    };
  };

  experiment::Registry registry;
  registry.generators = {
      {"viterbi/sequences", viterbi::generateSequences},
      {"viterbi/match-emissions", viterbi::generateMatchEmissions},
      {"viterbi/transitions", viterbi::generateTransitions},
      {"shapelets/labels", shapelets::generateLabels},
      {"shapelets/series", shapelets::generateSeries},
      {"volume/phantom", volume_sample::generatePhantom},
      {"similarity/query", similarity::generateQuery},
      {"similarity/documents", similarity::generateDocuments},
      {"itemsets/transactions", itemsets::generateTransactions},
  };
  registry.references = {
      {"viterbi/scores", viterbi::referenceScores},
      {"shapelets/class-f", shapelets::referenceClassF},
      {"shapelets/subclass-f", shapelets::referenceSubclassF},
      {"volume/smoothed", volume_sample::referenceSmoothed},
      {"similarity/scores", similarity::referenceScores},
      {"itemsets/items", frequentSets(1)},
      {"itemsets/pairs", frequentSets(2)},
      {"itemsets/triples", frequentSets(3)},
      {"itemsets/counts", itemsets::referenceCounts},
      {"vector-add/sum", textbook::referenceSum},
      {"transpose/transposed", textbook::referenceTransposed},
      {"reduction/total", textbook::referenceTotal},
      {"matmul/product", textbook::referenceProduct},
  };
  return registry;
}

}  // namespace launchlab
