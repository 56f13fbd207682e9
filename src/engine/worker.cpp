#include "engine/worker.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "exec/filter.h"
#include "format/formats.h"
#include "format/multiline.h"
#include "format/schema.h"
#include "input/line_reader.h"
#include "input/paths.h"
#include "plan/plan.h"

namespace logmill {

// The run's consumers, bound to one file format.
struct Worker::Pipeline {
  Pipeline(SourceFile where, const WorkerSpec& spec, std::size_t worker)
      : source(std::move(where)),
        multiline(multilineRulesOf(source.schema->fileFormat())),
        binder(*source.schema, spec.scan, batch) {
    if (!spec.requiredOfAll.empty()) required.emplace(FilterStage{spec.requiredOfAll}, binder);
    for (Consumer* consumer : spec.consumers) operators.push_back(consumer->bind(binder, worker));
    binder.start();
  }

  // The first operator runs last, since it gives the batch its verdicts. The others work on copies of the row states.
  void run() {
    binder.parse(operators.size() > 1 ? RecordBinder::Sharing::kSeveral : RecordBinder::Sharing::kOneQuery);
    if (required) required->apply(batch);
    for (std::size_t i = operators.size() - 1; i > 0; --i) {
      RowStates copy = static_cast<const RowStates&>(batch);
      operators[i]->take(copy, batch.scratch);
    }
    operators[0]->take(batch, batch.scratch);
    binder.noteVerdicts();
  }

  // Returns what one record would add to the result, or nothing if it would not be used.
  std::optional<std::string> contributionOf(std::string_view record, std::string_view context) {
    RecordSplitter(record, {}, multiline.get(), context).next(batch);
    binder.parse(RecordBinder::Sharing::kOneQuery);
    if (required) required->apply(batch);
    std::string contribution = operators[0]->contribution(batch, batch.scratch);
    return batch.verdicts[0] == Verdict::kUsed ? std::optional(std::move(contribution)) : std::nullopt;
  }

  SourceFile source;
  std::unique_ptr<MultilineRules> multiline;
  Batch batch;
  RecordBinder binder;
  std::optional<Filter> required;
  std::vector<std::unique_ptr<Operator>> operators;
};

Worker::Worker(std::size_t number, const WorkerSpec& spec, Retire retire)
    : number_(number), spec_(spec), retire_(std::move(retire)) {
  assert(!spec.consumers.empty());
}

Worker::~Worker() = default;

std::unique_ptr<Worker::Pipeline> Worker::bind(const ChunkQueue::Task& task) const {
  const SourceFile source{task.fileNumber, std::string(task.origin.name),
                          std::make_shared<Schema>(spec_.scan.schemaFor(*task.chunk.fileFormat, task.origin.name)),
                          task.detection->firstRow};
  if (spec_.admit && !spec_.admit(source)) return nullptr;
  try {
    return std::make_unique<Pipeline>(source, spec_, number_);
  } catch (const Error&) {
    spec_.onBindError(source);
    return nullptr;
  }
}

Worker::Pipeline* Worker::pipelineFor(const ChunkQueue::Task& task) {
  constexpr std::size_t kMostPipelines = 8;
  const std::shared_ptr<const FileFormat>& fileFormat = task.chunk.fileFormat;
  std::vector<std::string> folderNames = folderNamesIn(task.origin.name);
  for (auto& [known, knownFolders, pipeline] : pipelines_) {
    if ((known != fileFormat && *known != *fileFormat) || knownFolders != folderNames) continue;
    known = fileFormat;
    return pipeline.get();
  }
  if (pipelines_.size() == kMostPipelines) finish();
  return pipelines_.emplace_back(BoundFormat{fileFormat, std::move(folderNames), bind(task)}).pipeline.get();
}

Worker::Outcome& Worker::process(const ChunkQueue::Task& task) {
  const Chunk& chunk = task.chunk;
  outcome_.counts = {};
  outcome_.allDrops.clear();

  Pipeline* const pipeline = chunk.fileFormat && !chunk.verdictForAll ? pipelineFor(task) : nullptr;
  Batch& batch = pipeline != nullptr ? pipeline->batch : unparsed_;
  batch.origin = task.origin;
  counters_.bytes += chunk.bytes;
  if (pipeline != nullptr && !chunk.recordAbove.empty()) {
    extendRecord(chunk, *pipeline);
    return outcome_;
  }

  RecordSplitter splitter(chunk.text, chunk.joins, pipeline != nullptr ? pipeline->multiline.get() : nullptr,
                          chunk.context);
  std::uint64_t records = 0;
  for (; splitter.next(batch); records += batch.size) {
    if (pipeline != nullptr) {
      pipeline->run();
    } else if (chunk.verdictForAll == Verdict::kLineTooLong) {
      batch.verdicts[0] = Verdict::kLineTooLong;
    } else {
      std::ranges::replace(batch.verdicts, Verdict::kUsed, chunk.verdictForAll.value_or(Verdict::kMalformed));
    }
    count(batch, splitter, chunk.isRemainder ? 0 : chunk.skippedLines + 1, pipeline);
  }
  outcome_.counts.lines = chunk.isRemainder ? 0 : chunk.skippedLines + splitter.lineCount();
  // A remainder's record was already counted as skipped: by an earlier split, if the file was resumed.
  const bool recounts = chunk.isRemainder && !task.isResumed;
  counters_[Verdict::kSkipped] += (chunk.isRemainder && !recounts ? records : outcome_.counts.lines) - records;
  return outcome_;
}

// Handles a chunk whose lines continue a record that already has its verdict. If that record was not used, it is tried
// again, and the chunk's first line is counted for it. If it was used, the result must be amended as if the record had
// come whole, or else the chunk's lines are dropped.
void Worker::extendRecord(const Chunk& chunk, Pipeline& pipeline) {
  Arena arena;
  const std::string_view whole = arena.copy(concat(chunk.recordAbove, chunk.text));
  const std::optional<std::string> before =
      pipeline.contributionOf(whole.substr(0, chunk.recordAbove.size()), chunk.context);
  const std::optional<std::string> after = pipeline.contributionOf(whole, chunk.context);
  const bool isLost = before && !(after && pipeline.operators[0]->amend(*before, *after));
  if (!before && after) {
    RecordSplitter(whole, {}, pipeline.multiline.get(), chunk.context).next(pipeline.batch);
    pipeline.run();
  }

  RecordSplitter lines(chunk.text, {}, nullptr);
  for (bool countsAsRecord = !before && after; lines.next(unparsed_); countsAsRecord = false) {
    std::ranges::replace(unparsed_.verdicts, Verdict::kUsed, isLost ? Verdict::kMalformed : Verdict::kSkipped);
    if (countsAsRecord) unparsed_.verdicts[0] = Verdict::kUsed;
    count(unparsed_, lines, 1, nullptr);
  }
  for (auto* drops : {&outcome_.counts.firstDrops, &outcome_.allDrops}) {
    for (DroppedLine& line : *drops) line.cause = "it came after the record above had been counted";
  }
  outcome_.counts.lines = lines.lineCount();
}

void Worker::count(const Batch& batch, const RecordSplitter& splitter, std::uint64_t firstLine,
                   const Pipeline* pipeline) {
  const std::span<const Verdict> verdicts = std::span(batch.verdicts).first(batch.size);
  const auto countOf = [verdicts](Verdict wanted) {
    std::uint16_t found = 0;  // The type is narrow so that the compiler can vectorize the loop.
    for (const Verdict verdict : verdicts) found += verdict == wanted ? 1 : 0;
    return found;
  };
  const std::size_t used = countOf(Verdict::kUsed);
  const std::size_t filtered = countOf(Verdict::kFiltered);
  outcome_.counts.hasRecord |= used + filtered > 0;
  counters_[Verdict::kUsed] += used;
  counters_[Verdict::kFiltered] += filtered;
  assert(std::accumulate(batch.filteredByStep.begin(), batch.filteredByStep.end(), std::size_t{0}) == filtered);
  for (std::size_t step = 0; step < kFilterSteps && filtered > 0; ++step)
    counters_.byStep[step].filtered += batch.filteredByStep[step];
  for (std::size_t row = 0, others = batch.size - used - filtered; others > 0; ++row) {
    const Verdict verdict = verdicts[row];
    if (static_cast<std::uint8_t>(indexOf(verdict) - indexOf(Verdict::kUsed)) <= 1) continue;
    --others;
    ++counters_[verdict];
    if (!isDropped(verdict)) continue;
    ++counters_.byStep[batch.dropSteps[row]].dropped;
    const auto dropped = [&](std::size_t most) {
      return DroppedLine{verdict, firstLine + splitter.lineOf(static_cast<Row>(row)),
                         std::string(batch.lines[row].substr(0, most)),
                         pipeline != nullptr ? pipeline->binder.causeOf(static_cast<Row>(row), verdict) : ""};
    };
    const auto hasSameReason = [verdict](const DroppedLine& line) { return line.reason == verdict; };
    if (std::none_of(outcome_.counts.firstDrops.begin(), outcome_.counts.firstDrops.end(), hasSameReason)) {
      outcome_.counts.firstDrops.push_back(dropped(LineReader::kKeptOfLongLine));
    }
    if (!spec_.observers.empty()) {
      outcome_.allDrops.push_back(
          dropped(verdict == Verdict::kLineTooLong ? LineReader::kKeptOfLongLine : kMaxLineBytes));
    }
  }
}

const Counters& Worker::finish() {
  for (const auto& [fileFormat, folderNames, pipeline] : pipelines_) {
    if (pipeline) retire_(pipeline->source, pipeline->binder);
  }
  pipelines_.clear();
  return counters_;
}

}  // namespace logmill
