#include "result/records/printer.h"

#include <algorithm>
#include <utility>

#include "aggregate/sort_key.h"
#include "base/bytes.h"
#include "base/limits.h"
#include "base/text/text.h"
#include "plan/comparison.h"
#include "plan/expression.h"
#include "result/records/terminal_view.h"
#include "value/column.h"

namespace logmill {
namespace {

// Adds the patterns whose matches are a reason why a record passes the condition.
void addPatternsOf(const Expression& condition, std::vector<std::string>& patterns) {
  if (condition.comparison && condition.comparison->kind == Comparison::Kind::kMatches)
    patterns.push_back(condition.comparison->text);
  if (condition.kind != Expression::Kind::kAll && condition.kind != Expression::Kind::kAny) return;
  for (const Expression& part : condition.arguments) addPatternsOf(part, patterns);
}

}  // namespace

RecordPrinter::RecordPrinter(const Plan& plan, const OutputOptions& options, Sink& sink, const ResourceBudget& budget,
                             bool isFollowing, std::string_view commonFolder)
    : filter_(*findStage<FilterStage>(plan.consumingStages())),
      project_(*plan.find<ProjectStage>()),
      sink_(sink),
      isFollowing_(isFollowing),
      layout_{project_, options, sink.isTerminal(), commonFolder.size()},
      writer_(makeWriter(options, sink)),
      rendered_(budget.threads),
      remaining_(project_.top) {
  using enum RecordLayout::Mode;
  // More threads would compress faster than one can copy and write, and each holds a few megabytes.
  constexpr std::size_t kMostCompressors = 8;
  if (budget.threads > 1) sink.compressOn(std::min(budget.threads, kMostCompressors));
  if (!project_.orderBy.empty()) {
    const bool isSerial = budget.threads == 1 || project_.context || plan.find<SeriesStage>() != nullptr;
    bins_.resize(isSerial ? 1 : budget.threads + 1);
    sorter_.emplace(ResourceBudget{bins_.size(), budget.memory, budget.tempDir},
                    project_.context ? std::nullopt : project_.top);
  }
  for (const Expression& condition : plan.find<FilterStage>()->where) addPatternsOf(condition, layout_.highlighted);

  const bool isTsv = options.format == OutputFormat::kTsv;
  std::vector<Key> columns = project_.columns;
  if (project_.namesFiles && !isTsv) columns.push_back({Expression::ofField("_file"), {"_file", "_file"}});
  if (project_.columns.empty()) columns.push_back({project_.line, {"_line", "_line"}});
  ResultHeader header;
  for (const auto& [value, column] : columns) {
    layout_.values.push_back(value);
    header.columns.push_back({column.title});
  }
  layout_.mode = project_.columns.empty() ? kWhole : kTsv;
  if (!isTsv || layout_.mode == kTsv) writer_->begin(header);
  if (isTsv && !(layout_.mode == kTsv && options.quotesTsv)) {
    writer_.reset();
    return;
  }
  layout_.lines = writer_->asLineWriter();
  layout_.mode = layout_.lines != nullptr ? kLineWriter : kEncoded;
}

std::unique_ptr<Operator> RecordPrinter::bind(RecordBinder& binder, std::size_t worker) {
  return makeRecordRenderer(filter_, layout_, binder, rendered_[worker]);
}

OrderedAction RecordPrinter::observe(const ChunkReport& report) {
  const Chunk& read = report.task.chunk;
  RenderedChunk& rendered = rendered_[report.worker];
  if (read.unread) rendered.records.push_back({0, RenderedChunk::Record::Kind::kGap});
  const std::size_t size = rendered.bytes.size();
  const auto chunk = std::make_shared<Finished>(Finished{std::exchange(rendered, {}),
                                                         report.isIntact ? read.fileFormat : nullptr,
                                                         std::string(report.task.origin.name),
                                                         read.end - read.bytes,
                                                         read.end,
                                                         report.task.isResumed,
                                                         read.isPause,
                                                         {report.task.fileNumber, report.task.numberInFile}});
  if (bins_.size() > 1 && chunk->fileFormat) addChunkToSorter(report.worker, *chunk);
  // The page faults of a new buffer cost more than filling it, so large buffers are used again. One that held a very
  // long line is freed, so that its memory is not kept.
  const bool isRecycled = !read.permit && size > kMiB / 4;
  if (const std::lock_guard lock(sparesMutex_); isRecycled && !spares_.empty()) {
    rendered.bytes = std::move(spares_.back());
    spares_.pop_back();
  }
  if (!read.permit) rendered.bytes.reserve(size + size / 8);
  return {chunk->rendered.bytes.capacity() + chunk->rendered.records.size() * 2 * sizeof(RenderedChunk::Record),
          [this, chunk, isRecycled](std::uint64_t) {
            deliver(*chunk);
            const std::lock_guard lock(sparesMutex_);
            if (isRecycled) spares_.emplace_back(std::move(chunk->rendered.bytes)).clear();
          }};
}

// A resumed file's header was printed by an earlier run, and is not printed again.
void RecordPrinter::deliver(const Finished& chunk) {
  if (chunk.fileFormat) {
    const std::string& header = chunk.fileFormat->header;
    if (chunk.isResumed) header_ = header;
    if (!firstHeader_) firstHeader_ = header;
    if (!sorter_) write(header, chunk.rendered.records.empty() ? std::string_view(chunk.rendered.bytes) : "");
  }
  pickRecords(chunk);
  // The reader of a pipe should not have to wait for a buffer to fill.
  if (writer_ && (isFollowing_ || chunk.isPause)) writer_->flush();
  if (!sink_.replacesFile()) sink_.flush();
}

// A chunk that does not start where the last one ended is of a new file with the same name, as after a rotation.
RecordPrinter::FileState& RecordPrinter::stateFor(const Finished& chunk) {
  const auto known = files_.find(chunk.file);
  if (known != files_.end() && known->second.end == chunk.start) return known->second;
  if (!isFollowing_) files_.clear();
  const FileState fresh{ContextWindow(project_.context.value_or(RecordContext()))};
  return files_.insert_or_assign(chunk.file, fresh).first->second;
}

void RecordPrinter::pickRecords(const Finished& chunk) {
  using enum RenderedChunk::Record::Kind;
  FileState& file = stateFor(chunk);
  file.end = chunk.end;
  if (!chunk.fileFormat) return;
  const std::size_t header = sorter_ ? numberOfHeader(chunk.fileFormat->header) : 0;
  const auto pick = [&](PickedRecord record) {
    if (project_.context && latestFile_ != chunk.file) {
      latestFile_ = chunk.file;
      record.startsGroup = true;
    }
    sorter_ ? addToSorter(bins_.size() - 1, record, chunk.turn, header) : print(record, chunk.fileFormat->header);
  };
  std::size_t start = 0;
  for (const auto& [end, kind, ownSortKey] : chunk.rendered.records) {
    const std::string_view text = std::string_view(chunk.rendered.bytes).substr(start, end - start);
    start = end;
    const std::string& sortKey = ownSortKey.empty() ? file.lastSortKey : ownSortKey;
    if (kind == kMatch && sortKey.empty() && project_.isTimeline() && fileWithoutTimes_.empty())
      fileWithoutTimes_ = chunk.file;
    if (!project_.context) {
      if (kind == kMatch) pick({text, sortKey});
    } else if (kind == kGap) {
      file.window.addGap();
    } else {
      kind == kMatch ? file.window.addMatch(text, sortKey, pick) : file.window.addOther(text, pick);
    }
  }
  if (!chunk.rendered.lastSortKey.empty()) file.lastSortKey = chunk.rendered.lastSortKey;
  if (!sorter_ && remaining_ == 0) awaitsContext_ &= file.window.wantsMore();
}

std::size_t RecordPrinter::numberOfHeader(const std::string& header) {
  const std::lock_guard lock(headersMutex_);
  if (headers_.empty() || headers_.back() != header) headers_.push_back(header);
  return headers_.size() - 1;
}

// If all of a chunk's records have a sort key of their own, they can be sorted without waiting for earlier chunks.
void RecordPrinter::addChunkToSorter(std::size_t worker, Finished& chunk) {
  using enum RenderedChunk::Record::Kind;
  auto& [bytes, records, lastSortKey] = chunk.rendered;
  if (std::ranges::any_of(records, [](const auto& record) { return record.kind == kMatch && record.sortKey.empty(); }))
    return;
  const std::size_t header = numberOfHeader(chunk.fileFormat->header);
  for (std::size_t start = 0; const auto& [end, kind, sortKey] : std::exchange(records, {})) {
    if (kind == kMatch) addToSorter(worker, {between(&bytes[start], &bytes[end]), sortKey}, chunk.turn, header);
    start = end;
  }
}

// A sort key ends with the record's input position, so ties keep their order. A record with no key comes first.
void RecordPrinter::addToSorter(std::size_t bin, const PickedRecord& record, Sequencer::Turn turn, std::size_t header) {
  auto& [records, sortKey, payload] = bins_[bin];
  sortKey.assign(1, record.sortKey.empty() ? '\0' : '\1').append(record.sortKey);
  if (sorter_->excludes(bin, sortKey)) return;
  for (const std::uint64_t position : {turn.first, turn.second, records++}) appendSortable(sortKey, Int128{position});
  payload.clear();
  appendVarint(payload, header);
  appendVarint(payload, static_cast<std::uint64_t>(record.role));
  appendVarint(payload, record.startsGroup ? 1 : 0);
  sorter_->add(bin, sortKey, payload.append(record.text));
}

// --top counts matches. The last one keeps the context after it, up to the next match.
void RecordPrinter::print(const PickedRecord& record, std::string_view header) {
  if (remaining_ == 0) awaitsContext_ &= record.role == PickedRecord::Role::kAfter;
  if (isFull()) return;
  if (remaining_ && record.role == PickedRecord::Role::kMatch && --*remaining_ == 0)
    awaitsContext_ = project_.context.has_value();
  if (std::exchange(hasPrinted_, true) && record.startsGroup && !writer_) sink_.write("--\n");
  write(header, record.text);
}

void RecordPrinter::write(std::string_view header, std::string_view rendered) {
  if (rendered.empty() && !project_.printsLoneHeader) return;
  if (header != header_) {
    header_ = header;
    if (layout_.mode == RecordLayout::Mode::kWhole && !project_.namesFiles && !header.empty()) {
      for (const std::string_view line : split(header, '\n')) {
        if (layout_.isOnTerminal) {
          appendKeepingTabs(sink_.buffer(), line);
        } else {
          sink_.buffer() += line;
        }
        sink_.buffer() += '\n';
      }
    }
  }
  if (!writer_) return sink_.write(rendered);
  if (LineWriter* const lines = writer_->asLineWriter()) return lines->writeRendered(rendered);
  std::vector<Value> cells(layout_.values.size());
  for (ByteReader reader(rendered); !reader.done();) {
    for (Value& cell : cells) cell = readValue(reader);
    writer_->row(cells);
  }
}

void RecordPrinter::end() {
  if (sorter_) {
    sorter_->drain([&](std::string_view /*sortKey*/, std::string_view payload) {
      ByteReader reader(payload);
      const std::string& header = headers_[reader.varint()];
      const PickedRecord::Role role = reader.choice(PickedRecord::Role::kAfter);
      const bool startsGroup = reader.choice(true);
      print({reader.rest(), "", role, startsGroup}, header);
      return !isFull();
    });
    if (!hasPrinted_ && firstHeader_) write(*firstHeader_, "");
  }
  if (writer_) writer_->end(0);
}

}  // namespace logmill
