// What a run does with its records. The engine knows a command only by these.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/batch.h"
#include "base/counters.h"
#include "engine/chunk_queue.h"
#include "engine/sequencer.h"
#include "exec/record_binder.h"

namespace logmill {

// A consumer's part for one worker and reading.
class Operator {
 public:
  virtual ~Operator() = default;

  // Takes the records in play, and gives a verdict to those that it does not use.
  virtual void take(RowStates& states, Arena& scratch) = 0;

  // These two are for a record that got more lines after it was taken. The first does as `take` to a batch of one
  // record, but only says what that would add to the result, in any form. The second is told this for the record as it
  // was and as it is, and returns whether it could put the result right.
  virtual std::string contribution(RowStates& /*states*/, Arena& /*scratch*/) { return ""; }
  virtual bool amend(std::string_view before, std::string_view after) { return before == after; }
};

class Consumer {
 public:
  virtual ~Consumer() = default;

  // Several workers may call it at once. A query that cannot be put to these records is a usage error.
  virtual std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) = 0;
};

// A chunk that a worker has just been through.
struct ChunkReport {
  const ChunkQueue::Task& task;
  std::size_t worker;
  std::span<const DroppedLine> drops;
  bool isIntact;  // false if the file shrank under it
};

// Each worker calls it for its own chunks. What it returns is delivered one at a time, in input order.
using Observer = std::function<OrderedAction(const ChunkReport& report)>;

}  // namespace logmill
