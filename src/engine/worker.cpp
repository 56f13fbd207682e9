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
#include "format/field.h"
#include "format/record_search.h"
#include "format/schema.h"
#include "input/line_reader.h"
#include "input/paths.h"

namespace logmill {
namespace {

// Returns the number of lines after the first in the records that are not filtered.
std::uint64_t continuationLinesIn(const Batch& batch) {
  std::uint64_t lines = 0;
  for (std::size_t row = 0; row < batch.size; ++row) {
    const std::string_view record = batch.verdicts[row] != Verdict::kFiltered ? batch.lines[row] : "";
    for (std::size_t at = 0; (at = record.find('\n', at)) != kNotFound; ++at) ++lines;
  }
  return lines;
}

}  // namespace

Worker::Worker(std::size_t number, const WorkerSpec& spec, Retire retire)
    : number_(number), spec_(spec), retire_(std::move(retire)) {
  assert(!spec.consumers.empty());
}

std::unique_ptr<Pipeline> Worker::bind(const ChunkQueue::Task& task) const {
  const SourceFile source{task.fileNumber, std::string(task.origin.name),
                          std::make_shared<Schema>(spec_.scan.schemaFor(*task.chunk.fileFormat, task.origin.name)),
                          task.detection->firstRow};
  if (spec_.admit && !spec_.admit(source)) return nullptr;
  try {
    return std::make_unique<Pipeline>(source, spec_, number_, !task.detection->fitsNoLine);
  } catch (const Error&) {
    spec_.onBindError(source);
    return nullptr;
  }
}

// Returns null if the chunk is not to be parsed, or if the queries do not fit its format.
Pipeline* Worker::pipelineFor(const ChunkQueue::Task& task) {
  constexpr std::size_t kMostPipelines = 8;
  const std::shared_ptr<const FileFormat>& fileFormat = task.chunk.fileFormat;
  if (!fileFormat || task.chunk.verdictForAll) return nullptr;
  std::vector<std::string> folderNames = folderNamesIn(task.origin.name);
  const bool fitsNoLine = task.detection->fitsNoLine;
  for (auto& [known, knownFolders, knownFit, pipeline] : pipelines_) {
    if ((known != fileFormat && *known != *fileFormat) || knownFolders != folderNames || knownFit != fitsNoLine)
      continue;
    known = fileFormat;
    return pipeline.get();
  }
  if (pipelines_.size() == kMostPipelines) finish();
  return pipelines_.emplace_back(BoundFormat{fileFormat, std::move(folderNames), fitsNoLine, bind(task)})
      .pipeline.get();
}

std::optional<FormatBinding> Worker::bindingFor(const ChunkQueue::Task& task) {
  Pipeline* const pipeline = pipelineFor(task);
  if (pipeline == nullptr) return std::nullopt;
  return FormatBinding{.columnsNeeded = pipeline->binder().columnsNeeded(),
                       .isSearched = pipeline->search() != nullptr,
                       .valueTests = pipeline->summarizer().boundTests()};
}

Worker::Outcome& Worker::process(const ChunkQueue::Task& task) {
  const Chunk& chunk = task.chunk;
  outcome_ = {};
  Pipeline* const pipeline = pipelineFor(task);
  Batch& batch = pipeline != nullptr ? pipeline->batch() : unparsed_;
  batch.origin = task.origin;
  batch.fileNumber = task.fileNumber;
  batch.chunkNumber = task.numberInFile;
  const bool isSummarized = task.index != nullptr && task.index->wantsChunk(chunk.end);
  std::optional<BlockSummary> summary;
  if (pipeline != nullptr && chunk.unread) {
    countUnread(*chunk.unread, *pipeline);
  } else if (pipeline != nullptr && !chunk.recordAbove.empty()) {
    extendRecord(chunk, *pipeline);
    if (isSummarized) summary = {.end = chunk.end, .lines = outcome_.counts.lines, .mustBeRead = true};
  } else if (pipeline != nullptr && pipeline->search() != nullptr) {
    if (isSummarized) summary = summarize(task, pipeline);
    outcome_ = {};
    findFields(task);
    parseCandidates(task, *pipeline);
  } else if (isSummarized) {
    summary = summarize(task, pipeline);
  } else {
    parseAll(task, pipeline, &Pipeline::run);
  }
  if (pipeline != nullptr && !chunk.unread && chunk.recordAbove.empty()) pipeline->endChunk(chunk);
  outcome_.counters.bytes = chunk.bytes;
  outcome_.counts.summary = std::move(summary);
  outcome_.counts.endsBlock = chunk.endsBlock;
  outcome_.mayLackField = pipeline == nullptr || !pipeline->binder().hasSeenFields(Field::Presence::kUnverified);
  return outcome_;
}

void Worker::findFields(const ChunkQueue::Task& task) {
  const Chunk& chunk = task.chunk;
  Pipeline* const pipeline = pipelineFor(task);
  if (pipeline == nullptr || pipeline->binder().hasSeenFields()) return;
  pipeline->batch().origin = task.origin;
  RecordSplitter splitter(chunk.text, chunk.joins, pipeline->multiline(), chunk.context);
  while (!pipeline->binder().hasSeenFields() && splitter.next(pipeline->batch())) pipeline->survey();
}

void Worker::countUnread(const BlockSummary& blocks, Pipeline& pipeline) {
  Counters& counters = outcome_.counters;
  if (pipeline.search() == nullptr) {
    counters = blocks.counters();
    outcome_.counts.firstDrops = blocks.firstDrops;
  } else {
    counters[Verdict::kSkipped] = blocks.preambleLines;
    counters[Verdict::kFiltered] = counters.byStep[pipeline.searchStep()].filtered =
        blocks.lines - blocks.preambleLines;
  }
  outcome_.counts.lines = blocks.lines;
  if (blocks.records + blocks.unextracted > 0)
    pipeline.binder().noteUnreadRecords(blocks.knowsTimes() ? blocks.records : 0);
}

void Worker::parseAll(const ChunkQueue::Task& task, Pipeline* pipeline, void (Pipeline::*onBatch)()) {
  const Chunk& chunk = task.chunk;
  Batch& batch = pipeline != nullptr ? pipeline->batch() : unparsed_;
  RecordSplitter splitter(chunk.text, chunk.joins, pipeline != nullptr ? pipeline->multiline() : nullptr,
                          chunk.context);
  batch.firstLine = chunk.isRemainder ? 0 : chunk.skippedLines + 1;
  while (splitter.next(batch)) {
    if (pipeline != nullptr) {
      (pipeline->*onBatch)();
    } else if (chunk.verdictForAll == Verdict::kLineTooLong) {
      batch.verdicts[0] = Verdict::kLineTooLong;
    } else {
      std::ranges::replace(batch.verdicts, Verdict::kUsed, chunk.verdictForAll.value_or(Verdict::kMalformed));
    }
    count(batch, pipeline);
  }
  countOtherLines(task, splitter.lineCount(), Verdict::kSkipped);
}

// With a search, only the lines of used or dropped records get their own verdicts. All other lines count as filtered,
// whether or not they were parsed, so that the counts do not depend on where a range or a chunk ends.
void Worker::parseCandidates(const ChunkQueue::Task& task, Pipeline& pipeline) {
  const Chunk& chunk = task.chunk;
  const RecordSearch& search = *pipeline.search();
  Batch& batch = pipeline.batch();
  std::uint64_t lines = 0;
  std::string_view context = chunk.context;
  for (std::string_view rest = chunk.text; !rest.empty(); context = "") {
    const RecordSearch::Range range = chunk.joins.empty() ? search.takeRange(rest, !context.empty())
                                                          : RecordSearch::Range{0, std::exchange(rest, "")};
    lines += range.linesPassed;
    batch.firstLine = chunk.isRemainder ? 0 : chunk.skippedLines + lines + 1;
    RecordSplitter splitter(range.lines, chunk.joins, pipeline.multiline(), context);
    while (splitter.next(batch)) {
      pipeline.runOnCandidates();
      if (splitter.spansLines() && !chunk.isRemainder)
        outcome_.counters[Verdict::kSkipped] += continuationLinesIn(batch);
      count(batch, &pipeline);
    }
    lines += splitter.lineCount();
  }
  outcome_.counters.byStep[pipeline.searchStep()].filtered += countOtherLines(task, lines, Verdict::kFiltered);
}

// Parses the chunk, and returns its summary for the index. The index checks only the format with which a file starts,
// so a chunk in another format, such as one under a new W3C header, must always be read. So must a chunk with no
// pipeline, because a summary cannot hold its verdicts.
BlockSummary Worker::summarize(const ChunkQueue::Task& task, Pipeline* pipeline) {
  const Chunk& chunk = task.chunk;
  if (pipeline != nullptr) pipeline->summarizer().begin(*task.index);
  parseAll(task, pipeline, pipeline != nullptr && pipeline->search() != nullptr ? &Pipeline::survey : &Pipeline::run);
  BlockSummary summary = pipeline != nullptr ? pipeline->summarizer().end(outcome_.counters, outcome_.counts.firstDrops)
                                             : BlockSummary{.lines = outcome_.counts.lines};
  summary.end = chunk.end;
  summary.preambleLines = chunk.skippedLines;
  const bool isUsual = pipeline != nullptr && hashOf(*chunk.fileFormat) == hashOf(task.detection->fileFormat);
  summary.mustBeRead |= chunk.isRemainder || (!chunk.text.empty() && !isUsual);
  return summary;
}

// Gives that verdict to each of the chunk's lines that has none yet, and returns their number. A remainder's record
// takes the place of a line that an earlier chunk has counted in this way, unless that was a chunk of an earlier split.
std::uint64_t Worker::countOtherLines(const ChunkQueue::Task& task, std::uint64_t lines, Verdict verdict) {
  const Chunk& chunk = task.chunk;
  Counters& counters = outcome_.counters;
  counters[Verdict::kSkipped] += chunk.skippedLines;
  outcome_.counts.lines = chunk.isRemainder ? 0 : chunk.skippedLines + lines;
  const std::uint64_t others = chunk.isRemainder && task.isResumed ? 0 : outcome_.counts.lines - counters.lines();
  counters[verdict] += others;
  return others;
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
  const bool isLost = before && !(after && pipeline.amend(*before, *after));
  if (!before && after) {
    RecordSplitter(whole, {}, pipeline.multiline(), chunk.context).next(pipeline.batch());
    pipeline.run();
  }

  RecordSplitter lines(chunk.text, {}, nullptr);
  unparsed_.firstLine = 1;
  for (bool countsAsRecord = !before && after; lines.next(unparsed_); countsAsRecord = false) {
    std::ranges::replace(unparsed_.verdicts, Verdict::kUsed, isLost ? Verdict::kMalformed : Verdict::kSkipped);
    if (countsAsRecord) unparsed_.verdicts[0] = Verdict::kUsed;
    count(unparsed_, nullptr);
  }
  for (auto* drops : {&outcome_.counts.firstDrops, &outcome_.allDrops}) {
    for (DroppedLine& line : *drops) line.cause = "it came after the record above had been counted";
  }
  outcome_.counts.lines = lines.lineCount();
}

void Worker::count(const Batch& batch, const Pipeline* pipeline) {
  const std::span<const Verdict> verdicts = std::span(batch.verdicts).first(batch.size);
  const auto countOf = [verdicts](Verdict wanted) {
    std::uint16_t found = 0;  // The type is narrow so that the compiler can vectorize the loop.
    for (const Verdict verdict : verdicts) found += verdict == wanted ? 1 : 0;
    return found;
  };
  const std::size_t used = countOf(Verdict::kUsed);
  const std::size_t filtered = countOf(Verdict::kFiltered);
  outcome_.counts.hasRecord |= used + filtered > 0;
  Counters& counters = outcome_.counters;
  counters[Verdict::kUsed] += used;
  counters[Verdict::kFiltered] += filtered;
  assert(std::accumulate(batch.filteredByStep.begin(), batch.filteredByStep.end(), std::size_t{0}) == filtered);
  for (std::size_t step = 0; step < kFilterSteps && filtered > 0; ++step)
    counters.byStep[step].filtered += batch.filteredByStep[step];
  for (std::size_t row = 0, others = batch.size - used - filtered; others > 0; ++row) {
    const Verdict verdict = verdicts[row];
    if (isUsedOrFiltered(verdict)) continue;
    --others;
    ++counters[verdict];
    if (!isDropped(verdict)) continue;
    ++counters.byStep[batch.dropSteps[row]].dropped;
    const auto dropped = [&](std::size_t most) {
      return DroppedLine{verdict, batch.firstLine + batch.lineOffsets[row],
                         std::string(batch.lines[row].substr(0, most)),
                         pipeline != nullptr ? pipeline->binder().causeOf(static_cast<Row>(row), verdict) : ""};
    };
    if (std::ranges::count(outcome_.counts.firstDrops, verdict, &DroppedLine::reason) == 0)
      outcome_.counts.firstDrops.push_back(dropped(LineReader::kKeptOfLongLine));
    if (!spec_.observers.empty()) {
      outcome_.allDrops.push_back(
          dropped(verdict == Verdict::kLineTooLong ? LineReader::kKeptOfLongLine : kMaxLineBytes));
    }
  }
}

void Worker::finish() {
  for (const BoundFormat& bound : pipelines_) {
    if (bound.pipeline) retire_(bound.pipeline->source(), bound.pipeline->binder());
  }
  pipelines_.clear();
}

}  // namespace logmill
