// Runs an Aggregate stage, and any Unnest stage before it. Like Hadoop's combiner, it adds each record to a table of
// the worker's own, and the tables are merged later.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "aggregate/aggregation.h"
#include "base/arena.h"
#include "base/batch.h"
#include "base/limits.h"
#include "base/rows.h"
#include "exec/binder.h"
#include "exec/node.h"
#include "exec/unnest.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "value/calendar.h"
#include "value/column.h"

namespace logmill {

// Binds what an aggregate reads. With `mayBeTimes`, numbers are read as times if the file's first values are times.
Node& bindArgument(const Expression& expression, AggregateArgument::Kind kind, bool mayBeTimes, Binder& binder);

// Each worker has one for each file format.
class Combiner {
 public:
  // `pipeline` ends in the Aggregate stage, and must outlive the combiner. The caller runs its Filter stage.
  Combiner(Stages pipeline, Binder& binder, Aggregation& aggregation, std::size_t worker);

  // Adds the active rows to their groups. A row with a bad key or argument is dropped instead.
  void add(RowStates& states, Arena& scratch);

  // Drops the rows that `add` would drop, and adds nothing.
  void evaluate(RowStates& states, Arena& scratch);

  // Returns the keys, arguments and items that `add` would use, as bytes that can be compared. It adds nothing.
  std::string contributionOf(RowStates& states, Arena& scratch);

 private:
  // The parts that one key gives to the groups' keys.
  struct KeyParts {
    Node* node = nullptr;  // Null for the item of an Unnest stage.
    KeyType type = KeyType::kText;
    Quoting quoting{};
    Texts parts{};
  };

  struct BoundArgument {
    std::vector<Node*> nodes;
    std::unique_ptr<Column> joined;  // Holds the combined value, if there are several nodes.
    std::optional<Tag> pickedAs{};   // Set for `first` and `last`, whose nodes are a text and a time.
  };

  void fillParts(KeyParts& key, RowStates& states, Arena& scratch);
  void fillBuckets(const Column& times, Texts& parts, RowStates& states);
  static const Column* timedTextsOf(BoundArgument& argument, RowStates& states);
  static const Column* valuesOf(BoundArgument& argument, RowStates& states, Arena& scratch);
  [[nodiscard]] bool hasOneGroup(Rows rows) const;
  void addWindows(RowStates& states, Arena& scratch);
  void addRecords(Rows rows, Arena& scratch);
  void addRows(Rows rows, const Texts* items);

  const AggregateStage& stage_;
  Aggregation& aggregation_;
  std::size_t worker_;

  std::vector<KeyParts> keys_;            // In the order of the schema.
  std::vector<const Texts*> keyColumns_;  // The parts of each key, or null for the item.
  std::unique_ptr<Unnester> unnester_;
  std::vector<BoundArgument> bound_;
  std::vector<Argument> arguments_;

  // The two time windows of --compare.
  struct Windows {
    Node* time;
    Bucket current;
    Bucket earlier;
    Column missing{};  // The argument for the records of the other window.
    Column present{};  // The argument of `count` for the records of its own window.
    Column shiftedTimes{};
  };
  std::unique_ptr<Windows> windows_;

  Bucket bucket_;
  std::array<Instant, kBatchRows + kPadding / sizeof(Instant)> bucketStarts_{};

  Texts groupKeys_;
  Arena keyArena_;
};

}  // namespace logmill
