#pragma once

#include "core/experiment/registry.h"

namespace launchlab::similarity {

// Parameters: document_count, terms, query_terms.

/// The rows of a document or query, which has a column for each term.
enum Row : uint8_t { Id, Frequency, Idf, Boost, RowCount };

void generateQuery(experiment::DataContext& context, experiment::Array& array);
/// Document 0 has every term of the buffer query, and document 1 has none.
void generateDocuments(experiment::DataContext& context, experiment::Array& array);

/// Cosine and Jaccard for each document. Reads the buffers documents and query.
void referenceScores(experiment::DataContext& context, experiment::Expected& expected);

}  // namespace launchlab::similarity
