#pragma once

#include <deque>
#include <vector>

#include "aggregate/aggregation.h"
#include "query/filter.h"

namespace logmill {

// Works out each row's group and the arguments of its aggregates, and adds it to the worker's tables. One for each
// worker and layout.
class Combiner {
 public:
  Combiner(const Query& query, Evaluator& evaluator, Aggregation& aggregation, std::size_t worker);

  // Rows whose key or argument is bad are dropped instead.
  void add(const RowStates& states, Arena& scratch);

  // From the first bucket that it has seen to the last.
  [[nodiscard]] Instant span() const { return lastBucket_ > firstBucket_ ? lastBucket_ - firstBucket_ : 0; }

 private:
  struct BoundArgument {
    ArgumentSource::Kind kind = ArgumentSource::Kind::kNothing;
    std::vector<Operand> operands;
    Evaluator::Times times;
    bool isAlwaysTime = false;
    std::unique_ptr<Predicate> predicate;
    Numbers numbers;
    PerRow<bool> holds;
    Column texts;
  };

  void evaluateBuckets(const RowStates& states);
  static void evaluate(BoundArgument& argument, const RowStates& states, Arena& scratch);
  static void evaluateTexts(BoundArgument& argument, const RowStates& states, Arena& scratch);
  static void evaluateTimes(BoundArgument& argument, const RowStates& states);
  void addRows(Rows rows, const Column* words);

  const Query& query_;
  Aggregation& aggregation_;
  std::size_t worker_;
  std::vector<Operand> keys_;
  Operand wordSource_;
  std::deque<BoundArgument> bound_;
  std::vector<Argument> arguments_;
  std::vector<const Column*> keyColumns_;  // by the shape's keys; null for the word

  Evaluator::Times times_;
  Bucket bucket_;
  Instant firstBucket_ = INT64_MAX;
  Instant lastBucket_ = INT64_MIN;
  std::array<Instant, kBatchRows + kPadding / sizeof(Instant)> bucketStarts_{};
  Column buckets_;

  Column groupKeys_;
  Arena keyArena_;
};

}  // namespace logmill
