#pragma once

#include "core/experiment/registry.h"

namespace launchlab::similarity {

// Parameters: document_count, terms, query_terms.

/// The rows of a document or query, which has a column for each term.
enum Row : uint8_t { Id, Frequency, Idf, Boost, RowCount };

void generateQuery(DataContext& context, Array& array);
/// Document 0 has every term of the buffer query, and document 1 has none.
void generateDocuments(DataContext& context, Array& array);

/// Cosine and Jaccard for each document. Reads the buffers documents and query.
void referenceScores(DataContext& context, Expected& expected);

}  // namespace launchlab::similarity
