// Runs an Unnest stage whose items are keys, such as the words of each record. See engine/array_consumer.h for arrays.
#pragma once

#include <functional>
#include <memory>

#include "base/arena.h"
#include "base/batch.h"
#include "base/rows.h"
#include "exec/binder.h"
#include "plan/plan.h"

namespace logmill {

// Each worker has one for each file format.
class Unnester {
 public:
  // items[i] belongs to the row owners[i]. A row may own any number of items.
  using Take = std::function<void(Rows owners, const Texts& items)>;

  virtual ~Unnester() = default;

  // Computes what the items are made from, and drops the rows in which that is bad.
  virtual void evaluate(RowStates& states) = 0;
  // Gives the items of these rows, at most a batch of them at a time. Call it after `evaluate`.
  virtual void forEach(Rows rows, Arena& scratch, const Take& take) = 0;
};

// The stage must outlive the result. Without `needsOwners`, an item may be given any of the rows, which is faster.
std::unique_ptr<Unnester> bindUnnest(const UnnestStage& stage, Binder& binder, bool needsOwners);

}  // namespace logmill
