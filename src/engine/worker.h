// A worker cuts each chunk into records, parses them, passes them to the consumers, and counts their verdicts.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/batch.h"
#include "base/counters.h"
#include "engine/chunk_queue.h"
#include "engine/input_file.h"
#include "engine/pipeline.h"
#include "engine/scan_stats.h"
#include "exec/record_binder.h"
#include "format/file_format.h"
#include "format/records.h"
#include "index/block_summary.h"
#include "index/index.h"

namespace logmill {

class Worker {
 public:
  struct Outcome {
    Counters counters;
    ChunkQueue::ChunkCounts counts;
    std::vector<DroppedLine> allDrops;  // Empty unless there are observers.
    bool mayLackField = true;           // Some field of the query has not been seen in any record yet.
  };

  // The worker calls this for each binder that it has finished with.
  using Retire = std::function<void(const SourceFile& source, const RecordBinder& binder)>;

  Worker(std::size_t number, const WorkerSpec& spec, Retire retire);

  // Binds to the format of the task's chunk. Returns nothing if the query does not fit it.
  std::optional<FormatBinding> bindingFor(const ChunkQueue::Task& task);
  // The outcome lasts until the next call.
  Outcome& process(const ChunkQueue::Task& task);
  // Parses the chunk only until its binder has seen all the fields that the query uses. Nothing is counted.
  void findFields(const ChunkQueue::Task& task);

  // Retires the binders. The worker may be given more chunks, and then binds again.
  void finish();

 private:
  Pipeline* pipelineFor(const ChunkQueue::Task& task);
  std::unique_ptr<Pipeline> bind(const ChunkQueue::Task& task) const;
  void countUnread(const BlockSummary& blocks, Pipeline& pipeline);
  void parseAll(const ChunkQueue::Task& task, Pipeline* pipeline, void (Pipeline::*onBatch)());
  void parseCandidates(const ChunkQueue::Task& task, Pipeline& pipeline);
  BlockSummary summarize(const ChunkQueue::Task& task, Pipeline* pipeline);
  void extendRecord(const Chunk& chunk, Pipeline& pipeline);
  void count(const Batch& batch, const Pipeline* pipeline);
  std::uint64_t countOtherLines(const ChunkQueue::Task& task, std::uint64_t lines, Verdict verdict);

  std::size_t number_;
  const WorkerSpec& spec_;
  Retire retire_;
  Outcome outcome_;
  struct BoundFormat {
    std::shared_ptr<const FileFormat> fileFormat;
    std::vector<std::string> folderNames;
    bool fitsNoLine;
    std::unique_ptr<Pipeline> pipeline;  // Null if the queries do not fit such files.
  };
  std::vector<BoundFormat> pipelines_;
  Batch unparsed_;
};

}  // namespace logmill
