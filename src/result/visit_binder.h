// Binds a query to visits, which are given to it in batches.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/rows.h"
#include "exec/binder.h"
#include "exec/node.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "plan/visit_fields.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/level.h"
#include "value/timestamp.h"

namespace logmill {

struct Visit {
  std::string visitor;  // the parts of its key, each with its size in front
  std::uint64_t visitorNumber = 0;
  Instant first = 0;
  Instant last = 0;
  std::uint64_t views = 0;
  std::size_t step = 0;
  bool isNew = false;
  // These two are packs.
  std::string firstPage;
  std::string lastPage;
};

// One for each thread. Bind everything, then for each batch `add` its visits, `start`, and ask for values.
class VisitBinder final : public Binder {
 public:
  // The stage must outlive the binder.
  VisitBinder(const SessionStage& session, const Zone& zone);

  // Row 0 begins a new batch.
  void add(Row row, const Visit& visit);
  void start(const Selection& rows) { startBatch(rows, scratch_); }

  Arena& scratch() { return scratch_; }
  [[nodiscard]] std::uint64_t viewsOf(Row row) const { return views_[row]; }

 private:
  Node& bindLeaf(const Expression& leaf) override;
  std::optional<Instant> readTime(std::string_view text) override { return times_.parse(text); }

  Column* columnOf(VisitField field) { return own_.at(static_cast<std::size_t>(field)); }
  std::string_view nameOf(std::string_view visitor);

  const SessionStage& session_;
  TimeParser times_;
  Arena scratch_;
  PerRow<std::uint64_t> views_{};
  // The nodes' own columns. Null for what nothing has asked for.
  std::array<Column*, kVisitFieldCount> own_{};
  std::vector<Column*> carried_;
};

}  // namespace logmill
