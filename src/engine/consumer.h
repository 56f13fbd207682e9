// The interfaces through which a run passes on its records. They are all that the engine knows of a command.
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
#include "engine/input_file.h"
#include "engine/sequencer.h"
#include "exec/record_binder.h"

namespace logmill {

// The part of a consumer that one worker runs on the records of one file format.
class Operator {
 public:
  virtual ~Operator() = default;

  // Processes the selected records, and gives a verdict to those that it does not use.
  virtual void take(RowStates& states, Arena& scratch) = 0;

  // Gives the same verdicts as `take`, but adds nothing to the result.
  virtual void check(RowStates& /*states*/, Arena& /*scratch*/) {}

  // Looks into the arrays of all the selected records, only so that the binder learns which members their items have.
  virtual void survey(RowStates& /*states*/, Arena& /*scratch*/) {}

  // Called when all of a chunk's records have been taken or filtered. The chunk's text is still there.
  virtual void endChunk(const Chunk& /*chunk*/) {}

  // For a record that got more lines after it was taken: acts like `take` on a batch of one record, but only returns
  // what the record would add to the result, in any encoding.
  virtual std::string contribution(RowStates& /*states*/, Arena& /*scratch*/) { return ""; }
  // Replaces such a record's old contribution with its new one. Returns false if the result cannot be corrected.
  virtual bool amend(std::string_view before, std::string_view after) { return before == after; }
};

class Consumer {
 public:
  virtual ~Consumer() = default;

  // Several workers may call this at once. Throws a usage error if the query does not fit the binder's records.
  virtual std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) = 0;
};

// Describes a chunk that a worker has just processed.
struct ChunkReport {
  const ChunkQueue::Task& task;
  std::size_t worker;
  std::span<const DroppedLine> drops;
  bool isIntact;  // False if the file shrank under the chunk.
};

// Each worker calls an observer for its own chunks. The returned actions run one at a time, in input order.
using Observer = std::function<OrderedAction(const ChunkReport& report)>;

}  // namespace logmill
