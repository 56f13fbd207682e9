// Works out each row's group and the arguments of its aggregates, and adds it to the worker's tables.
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
#include "exec/binder.h"
#include "exec/field_values.h"
#include "exec/node.h"
#include "format/schema.h"
#include "plan/static_type.h"
#include "query/query.h"
#include "value/calendar.h"
#include "value/column.h"

namespace logmill {

// One for each worker and reading.
class Combiner {
 public:
  // A contrast needs the schema.
  Combiner(const Query& query, Binder& binder, const Schema* schema, Aggregation& aggregation, std::size_t worker);

  // Rows whose key or argument is bad are dropped instead.
  void add(RowStates& states, Arena& scratch);

  // The keys, arguments and words of the rows in play, as bytes to compare. It adds nothing.
  std::string shareOf(RowStates& states, Arena& scratch);

 private:
  // The parts that one key gives to the groups' keys.
  struct KeyParts {
    Node* node = nullptr;  // null for the word, or for a field and its value
    KeyType type = KeyType::kText;
    Texts parts{};
  };

  struct BoundArgument {
    std::vector<Node*> nodes;
    std::unique_ptr<Column> joined;  // of several
    std::optional<Tag> pickedAs{};   // for `first` and `last`, whose nodes are a text and a time
  };

  const Column* evaluate(RowStates& states, Arena& scratch);
  void fillParts(KeyParts& key, RowStates& states, Arena& scratch);
  void fillBuckets(const Column& times, Texts& parts, RowStates& states);
  static const Column* timedTextsOf(BoundArgument& argument, RowStates& states, Arena& scratch);
  static const Column* valuesOf(BoundArgument& argument, RowStates& states, Arena& scratch);
  [[nodiscard]] bool hasOneGroup(Rows rows) const;
  void addRows(Rows rows, const Texts* words);

  const Query& query_;
  Aggregation& aggregation_;
  std::size_t worker_;

  std::vector<KeyParts> keys_;            // by the shape's keys
  std::vector<const Texts*> keyColumns_;  // their parts; null for the word
  Node* wordSource_ = nullptr;
  std::optional<FieldValues> fieldValues_;
  std::vector<BoundArgument> bound_;
  std::vector<Argument> arguments_;

  Bucket bucket_;
  std::array<Instant, kBatchRows + kPadding / sizeof(Instant)> bucketStarts_{};

  Texts groupKeys_;
  Arena keyArena_;
};

}  // namespace logmill
