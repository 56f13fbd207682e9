// The road from a chunk to the tables: split, parse, filter, combine.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <span>

#include "engine/clean_output.h"
#include "engine/feed.h"
#include "engine/findings.h"
#include "format/records.h"
#include "query/combiner.h"

namespace logmill {

// One of the queries of a run, and where its rows go.
struct Target {
  const Query* query = nullptr;
  std::unique_ptr<Aggregation> aggregation;  // null for `clean`
  std::atomic<bool> isGivenUp = false;
};

// What the workers of a run share. The first target is the one that lines are counted for.
struct Assignment {
  std::deque<Target>& targets;
  Findings& findings;
  const CleanOutput* clean = nullptr;
  bool keepsEveryDrop = false;
  bool toleratesUnsuited = false;  // a file in no known format may be one of several, and hold only junk
};

class Worker {
 public:
  struct Outcome {
    std::uint64_t lines = 0;
    std::vector<DroppedLine> firstDrops;  // one for each reason
    std::vector<DroppedLine> everyDrop;
    CleanOutput::Rendered rendered;
  };

  Worker(std::size_t number, const Assignment& assignment);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // The outcome lasts until the next call.
  Outcome& process(const Feed::Claim& claim);
  // Hands over what it has found, and returns its counters.
  const Counters& finish();

 private:
  struct Pipeline;

  Pipeline* pipelineFor(const Feed::Claim& claim);
  void run(Pipeline& pipeline);
  void count(const Batch& batch, const RecordSplitter& splitter, std::uint64_t firstLine);

  std::size_t number_;
  const Assignment& assignment_;
  Counters counters_;
  Outcome outcome_;
  std::map<std::string, std::unique_ptr<Pipeline>> pipelines_;  // by layout signature; null if unsuited
  std::shared_ptr<const Layout> lastLayout_;
  Pipeline* lastPipeline_ = nullptr;
  Batch unparsed_;
};

}  // namespace logmill
