// Reads the sorted records of a Series stage a batch at a time, and binds expressions to those batches.
//
// An `over` that looks ahead reads the same records again, with cursors of its own. So a series need not fit
// in memory, and the argument of an `over` may have another.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/resource_budget.h"
#include "aggregate/sort_key.h"
#include "aggregate/sorter.h"
#include "base/arena.h"
#include "base/batch.h"
#include "base/rows.h"
#include "exec/binder.h"
#include "exec/node.h"
#include "plan/plan.h"

namespace logmill {

// What all cursors need to know of the records.
struct SeriesSource {
  const SeriesStage& stage;
  Zone zone;
  std::vector<Node::Traits> traits;  // For each carried value, what holds for it in all files.
  ResourceBudget budget;             // For each `over` that must sort the values of a series.
};

class SeriesCursor;

// Computes one `over`, for one batch after another of the cursor that has bound it.
class SeriesOperator {
 public:
  virtual ~SeriesOperator() = default;

  [[nodiscard]] virtual Node::Traits traits() const = 0;
  [[nodiscard]] virtual std::size_t cursorCount() const { return 0; }
  virtual void open(const Sorter& /*records*/) {}
  // Sets every row. Texts last as long as the batch, and have a number as `readCarried` gives it.
  virtual void fill(SeriesCursor& batch, Column& out) = 0;
};

// `over` is an expression of kind kOver, whose keys the planner has taken off, and `binder` is the cursor that binds
// it. The last two arguments must outlive the result.
std::unique_ptr<SeriesOperator> makeSeriesOperator(const Expression& over, const SeriesSource& source,
                                                   SeriesCursor& binder);

// Bind all expressions first. Then `open` any number of sorters in turn, and read each to its end with `next`.
class SeriesCursor final : public Binder {
 public:
  // The source must outlive the cursor.
  explicit SeriesCursor(const SeriesSource& source);

  // The number of readers that `open` makes, with those of each `over`.
  [[nodiscard]] std::size_t cursorCount() const;
  // The sorter must be sealed.
  void open(const Sorter& records);
  // Reads a batch, and selects all of its rows. Returns false at the end.
  bool next();

  [[nodiscard]] std::size_t size() const { return size_; }
  RowStates& states() { return states_; }
  Arena& scratch() { return scratch_; }
  [[nodiscard]] bool startsSeries(std::size_t row) const { return startsSeries_[row]; }
  // The sort key holds the time only if the order of the records matters.
  [[nodiscard]] Instant timeOf(std::size_t row) const {
    return readSortableTime(positions_[row].data() - sizeof(Instant));
  }
  // Returns an encoded InputPosition.
  [[nodiscard]] std::string_view positionOf(Row row) const { return positions_[row]; }

 private:
  Node& bindLeaf(const Expression& leaf) override;
  void readRecords();
  void noteBadValues(const Node& node, Column& values);

  const SeriesSource& source_;
  std::vector<Node*> carried_;  // Null for the values that nothing here uses.
  std::vector<std::pair<Node*, std::unique_ptr<SeriesOperator>>> overs_;

  std::optional<Merger> reader_;
  bool isOnDisk_ = false;
  std::optional<std::string> lastSeriesKey_;  // The key of the previous batch's last record.

  std::size_t size_ = 0;
  RowStates states_{};
  Arena scratch_;
  PerRow<bool> startsSeries_{};
  Texts positions_{};
  Column unused_;
};

}  // namespace logmill
