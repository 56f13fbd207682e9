// The identity of a query is a canonical text for everything that decides its groups. Stored results merge and resume
// only if their identities agree, so the spelling is a part of the stored format and never changes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/comparison.h"
#include "plan/plan.h"
#include "query/parsed_query.h"

namespace logmill {

struct Preset;

struct QueryIdentity {
  std::string text;
  // The identity that a state stores. If --since or --until is relative, as in 1h, it has them as typed.
  std::string stateText;
  // The query's comparisons with a quoted text that would mean the same without its quotes.
  std::vector<std::shared_ptr<const Comparison>> needlesslyQuoted;

  // Whether a state with this identity may be resumed. Adding such quotes to a command does not make it another query.
  [[nodiscard]] bool resumes(std::string stored) const;
};

// `aggregate` is the stage whose groups the user asked for.
QueryIdentity identityOf(const ParsedQuery& query, const Preset& preset, const AggregateStage& aggregate);

}  // namespace logmill
