// A Filter and a Project stage, bound to the batches of one binder.
#pragma once

#include <string>
#include <vector>

#include "base/batch.h"
#include "base/rows.h"
#include "exec/binder.h"
#include "exec/filter.h"
#include "exec/node.h"
#include "plan/plan.h"
#include "result/records/formatter.h"

namespace logmill {

class BoundProjection {
 public:
  // The binder is a RecordBinder, or that of the stages after a Series stage.
  template <typename SomeBinder>
  BoundProjection(const FilterStage& filter, const RecordLayout& layout, SomeBinder& binder)
      : project_(layout.project), filter_(filter, binder), formatter_(layout, binder) {
    bindOrder(binder);
  }

  // Leaves only the matches selected.
  void select(RowStates& states);

  RecordFormatter& formatter() { return formatter_; }

  // In a timeline, a record with no time has an empty key.
  [[nodiscard]] std::string sortKeyOf(Rows rows, Row row) const;

 private:
  void bindOrder(Binder& binder);

  const ProjectStage& project_;
  Filter filter_;
  RecordFormatter formatter_;
  std::vector<Node*> sortedBy_;
};

// Binds a sort column, which sorts by number or time where the value is one, and otherwise by text.
Node& bindSortColumn(const Expression& column, Binder& binder);

}  // namespace logmill
