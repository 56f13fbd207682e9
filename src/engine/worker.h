// The road from a chunk to the consumers: split, parse, hand over, count.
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
struct PipelineSpec {
  const ScanOptions& scan;
  // Each gets the rows that it would get alone. The lines are counted for the first.
  std::vector<Consumer*> consumers;
  std::vector<Observer> observers{};
  std::vector<Expression> requiredOfAll{};  // as by --require

  // These two may be called by several workers at once. The first may throw for a file that must not be read at all.
  std::function<void(const SourceFile& source)> admit{};
  // Called while the error from binding to a file is being handled. If it does not throw, the file's lines are dropped.
  std::function<void(const SourceFile& source)> onMisfit = [](const SourceFile&) { throw; };
};

class Worker {
 public:
  struct Outcome {
    ChunkQueue::ChunkCounts counts;
    std::vector<DroppedLine> everyDrop;  // only if there are observers
  };

  // It tells `retire` of each binder that it is done with.
  using Retire = std::function<void(const SourceFile& source, const RecordBinder& binder)>;

  Worker(std::size_t number, const PipelineSpec& spec, Retire retire);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // The outcome lasts until the next call.
  Outcome& process(const ChunkQueue::Task& task);

  // Retires its binders, and returns its counters so far. It may be given more chunks, and then binds anew.
  const Counters& finish();

 private:
  struct Pipeline;

  Pipeline* pipelineFor(const ChunkQueue::Task& task);
  std::unique_ptr<Pipeline> bind(const ChunkQueue::Task& task) const;
  void extendRecord(const Chunk& chunk, Pipeline& pipeline);
  void count(const Batch& batch, const RecordSplitter& splitter, std::uint64_t firstLine, const Pipeline* pipeline);

  std::size_t number_;
  const PipelineSpec& spec_;
  Retire retire_;
  Counters counters_;
  Outcome outcome_;
  struct KnownKind {
    std::shared_ptr<const FileFormat> fileFormat;
    std::vector<std::string> folderNames;
    std::unique_ptr<Pipeline> pipeline;  // null if the queries do not fit such files
  };
  std::vector<KnownKind> pipelines_;
  Batch unparsed_;
};

}  // namespace logmill
