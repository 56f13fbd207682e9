// An expression that has been bound: it gives a typed column for each batch.
#pragma once

#include <cassert>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "base/arena.h"
#include "base/rows.h"
#include "value/column.h"
#include "value/number.h"

namespace logmill {

// Which batch the nodes of one binder are working on.
struct BatchClock {
  std::uint64_t number = 0;
  const Selection* rows = nullptr;  // that may still be asked about; they only ever get fewer
  Arena* scratch = nullptr;
};

class Node {
 public:
  using Compute = std::function<void(Rows rows, Column& out, Arena& scratch)>;

  // What is known of its values before any is seen.
  struct Traits {
    Type type = Type::kText;
    bool canFail = false;  // whether a value can be bad
    DecimalMark decimalMark = DecimalMark::kUnspecified;
    std::optional<int> secondsExponent{};  // -3 for a duration in milliseconds
    bool isTime = false;                   // whatever it looks like
    bool isMask = false;                   // of a message, and so not yet a pattern
    std::string name{};                    // of the field that they come from, for messages
  };

  enum class Evaluation : std::uint8_t {
    kOncePerBatch,  // for all rows in play, so that those who share it pay once
    kOnDemand,      // for just the rows that are asked about
  };

  Node(const BatchClock& clock, Traits traits, Evaluation evaluation, Compute compute)
      : clock_(clock), traits_(std::move(traits)), evaluation_(evaluation), compute_(std::move(compute)) {}

  [[nodiscard]] const Traits& traits() const { return traits_; }

  // It holds at least `rows`, until the next batch or, if it is evaluated on demand, the next call.
  const Column& values(Rows rows) {
    if (evaluation_ == Evaluation::kOnDemand) {
      compute_(rows, column_, *clock_.scratch);
    } else if (std::exchange(computedFor_, clock_.number) != clock_.number) {
      assert(rows.size() <= clock_.rows->size());
      compute_(*clock_.rows, column_, *clock_.scratch);
    }
    return column_;
  }

  // For a node on demand that gets a second user. Call it before the first batch.
  void share() { evaluation_ = Evaluation::kOncePerBatch; }

  // For whoever has the values of a leaf to fill.
  Column& column() { return column_; }

 private:
  const BatchClock& clock_;
  Traits traits_;
  Evaluation evaluation_;
  Compute compute_;
  std::uint64_t computedFor_ = 0;
  Column column_;
};

}  // namespace logmill
