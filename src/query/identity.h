// The text by which stored results know their query. It is a part of the stored format, so its spelling never changes.
#pragma once

#include "query/parsed_query.h"
#include "query/query.h"

namespace logmill {

// Sets both identities of a query that is otherwise complete.
void addIdentity(const ParsedQuery& question, const Preset& preset, Query& query);

}  // namespace logmill
