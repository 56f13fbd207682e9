// A worker cuts each chunk into records, parses them, passes them to the consumers, and counts their verdicts.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/batch.h"
#include "base/counters.h"
#include "engine/chunk_queue.h"
#include "engine/consumer.h"
#include "engine/input_file.h"
#include "engine/scan_stats.h"
#include "exec/record_binder.h"
#include "format/file_format.h"
#include "format/records.h"
#include "plan/expression.h"
#include "plan/scan_options.h"

namespace logmill {

// What the workers of a run share.
struct WorkerSpec {
  const ScanOptions& scan;
  // Each consumer gets the rows that it would get alone. Lines are counted by the verdicts of the first.
  std::vector<Consumer*> consumers;
  std::vector<Observer> observers{};
  std::vector<Expression> requiredOfAll{};  // Fields that every consumer's records must have, as with --require.

  // Called before a file's format is bound. It returns false if its lines are to be dropped, and may throw if the file
  // must not be read at all. Several workers may call this and `onBindError` at once.
  std::function<bool(const SourceFile& source)> admit{};
  // Called while the error from binding to a file is being handled. If it does not throw, the file's lines are dropped.
  std::function<void(const SourceFile& source)> onBindError = [](const SourceFile&) { throw; };
};

class Worker {
 public:
  struct Outcome {
    ChunkQueue::ChunkCounts counts;
    std::vector<DroppedLine> allDrops;  // Empty unless there are observers.
  };

  // The worker calls this for each binder that it has finished with.
  using Retire = std::function<void(const SourceFile& source, const RecordBinder& binder)>;

  Worker(std::size_t number, const WorkerSpec& spec, Retire retire);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // The outcome lasts until the next call.
  Outcome& process(const ChunkQueue::Task& task);

  // Retires the binders, and returns the counters so far. The worker may be given more chunks, and then binds again.
  const Counters& finish();

 private:
  struct Pipeline;

  Pipeline* pipelineFor(const ChunkQueue::Task& task);
  std::unique_ptr<Pipeline> bind(const ChunkQueue::Task& task) const;
  void extendRecord(const Chunk& chunk, Pipeline& pipeline);
  void count(const Batch& batch, const RecordSplitter& splitter, std::uint64_t firstLine, const Pipeline* pipeline);

  std::size_t number_;
  const WorkerSpec& spec_;
  Retire retire_;
  Counters counters_;
  Outcome outcome_;
  struct BoundFormat {
    std::shared_ptr<const FileFormat> fileFormat;
    std::vector<std::string> folderNames;
    std::unique_ptr<Pipeline> pipeline;  // Null if the queries do not fit such files.
  };
  std::vector<BoundFormat> pipelines_;
  Batch unparsed_;
};

}  // namespace logmill
