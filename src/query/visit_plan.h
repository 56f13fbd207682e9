// A query on visits is two: one that the engine runs on the page views, and one on the visits that come of those.
//
// The first is an ordinary grouping, so it spills, merges and resumes. Its groups are fragments: one visitor's page
// views in a bucket of time no wider than the gap, which therefore belong to one visit. Only a page view that is a step
// of a funnel must keep its own place in the order, and is a fragment by itself.
#pragma once

#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "format/parser.h"
#include "plan/expression.h"
#include "plan/result_schema.h"
#include "plan/visit_fields.h"
#include "query/parsed_query.h"
#include "query/query.h"
#include "value/calendar.h"

namespace logmill {

struct VisitPlan {
  // The places of a fragment's aggregates. The last two are there only if the query needs them.
  enum Slot : std::uint8_t { kViews, kFirstTime, kLastTime, kFirstPage, kLastPage };

  // Its leaves are kOfVisit and kCarried. Its time range is that of the fragments' shape, since it may slide.
  Query query;
  QuerySpec text;  // from which `planOfVisits` makes it again, without reading a file

  std::optional<Instant> gap;
  std::size_t steps = 0;
  // Worked out for each page view, and packed after the page in kFirstPage.
  std::vector<Expression> carried{};
  std::bitset<kVisitFieldCount> usedFields{};

  [[nodiscard]] bool uses(VisitField field) const { return usedFields[static_cast<std::size_t>(field)]; }

  // A fragment's keys are its bucket if there is a gap, the visitor's, and then this many more: the page view itself
  // or nothing, and one for each step that is missing unless it matches.
  [[nodiscard]] std::size_t keysAfterVisitor() const { return steps > 0 || splitsSeconds() ? 1 + steps : 0; }
  [[nodiscard]] bool splitsSeconds() const { return gap && *gap < kMicrosPerSecond; }
  [[nodiscard]] std::size_t slotCount() const;

  // How long before the start of its time range a fragment can still matter. Nothing if that has no end.
  [[nodiscard]] std::optional<Instant> reach() const;
};

// `onVisits` is the query as it would be if a visit were a record. The result is that of the page views.
Query withVisits(const ParsedQuery& question, const Preset& preset, Query onVisits);

// For a stored result, whose groups have this shape. Throws DamagedBytes if they do not go together.
std::shared_ptr<const VisitPlan> planOfVisits(QuerySpec text, const ResultSchema& fragments);

}  // namespace logmill
