#include "result/series/consumer.h"

#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/text/printable.h"
#include "exec/combiner.h"
#include "exec/filter.h"
#include "result/records/projection.h"
#include "result/series/cursor.h"
#include "result/series/encoder.h"

namespace logmill {
namespace {

// Narrows the traits of a carried value to those that also hold in another file.
void keepCommon(Node::Traits& common, const Node::Traits& other) {
  if (common.type != other.type) common.type = Type::kAny;
  if (common.decimalMark != other.decimalMark) common.decimalMark = DecimalMark::kUnspecified;
  if (common.secondsExponent != other.secondsExponent) common.secondsExponent.reset();
  common.canFail |= other.canFail;
  common.holdsWrittenTimes |= other.holdsWrittenTimes;
  common.isMask &= other.isMask;
}

void moveFromUsed(Counters& counters, Verdict verdict, std::uint64_t lines) {
  counters[Verdict::kUsed] -= lines;
  counters[verdict] += lines;
  (isDropped(verdict) ? counters.byStep.back().dropped : counters.byStep[kFilterSteps - 2].filtered) += lines;
}

}  // namespace

// Runs the stages after the Series stage, for one thread. It adds an outcome for each record that must be seen again in
// input order: the key is its position, and the payload its verdict, a sort key or the cause of its drop, and its text.
class SeriesConsumer::LaterStages {
 public:
  LaterStages(const SeriesConsumer& owner, const SeriesSource& source, Sorter& outcomes, std::size_t thread)
      : cursor_(source), outcomes_(outcomes), thread_(thread) {
    const Stages stages = owner.plan_.consumingStages();
    const auto& filter = std::get<FilterStage>(stages.front());
    if (owner.output_.printer != nullptr) {
      projection_.emplace(filter, owner.output_.printer->layout(), cursor_);
    } else {
      filter_.emplace(filter, cursor_);
      combiner_.emplace(stages, cursor_, *owner.output_.groups, thread);
    }
    if (owner.onDrops_) line_ = &cursor_.bind(Expression::ofCarried(source.stage.carried.size() - 1));
    // A line is filtered only if all of its items are.
    const bool mayFilter = !filter.where.empty() || source.stage.splitTime;
    keepsAllVerdicts_ = mayFilter && !owner.plan_.arrayStages().empty();
  }

  void run(Sorter& shard) {
    shard.seal(cursor_.cursorCount());
    for (cursor_.open(shard); cursor_.next();) {
      RowStates& states = cursor_.states();
      const Column* const lines = line_ != nullptr ? &line_->values(states.rows) : nullptr;
      if (projection_) {
        projection_->select(states);
        projection_->formatter().prepare(states.rows);
      } else if (filter_ && combiner_) {
        filter_->apply(states);
        combiner_->add(states, cursor_.scratch());
      }
      for (Row row = 0; row < cursor_.size(); ++row) {
        const Verdict verdict = states.verdicts[row];
        if (keepsAllVerdicts_ || isDropped(verdict) || (projection_ && verdict == Verdict::kUsed)) {
          addOutcome(row, verdict, lines);
        } else {
          filtered_ += verdict == Verdict::kFiltered ? 1 : 0;
        }
      }
    }
  }

  // The number of filtered records that have no outcome.
  [[nodiscard]] std::uint64_t filtered() const { return filtered_; }

 private:
  void addOutcome(Row row, Verdict verdict, const Column* lines) {
    payload_.assign(1, static_cast<char>(verdict));
    if (isDropped(verdict)) {
      appendString(payload_, cursor_.causeOf(row, verdict));
      if (lines != nullptr) payload_ += lines->texts[row];
    } else if (projection_ && verdict == Verdict::kUsed) {
      appendString(payload_, projection_->sortKeyOf(cursor_.states().rows, row));
      projection_->formatter().append(row, payload_);
    }
    outcomes_.add(thread_, cursor_.positionOf(row), payload_);
  }

  SeriesCursor cursor_;
  Sorter& outcomes_;
  std::size_t thread_;
  std::optional<BoundProjection> projection_;
  std::optional<Filter> filter_;
  std::optional<Combiner> combiner_;
  Node* line_ = nullptr;
  bool keepsAllVerdicts_ = false;
  std::uint64_t filtered_ = 0;
  std::string payload_;
};

// Takes the outcomes in input order, counts them by line, and hands each chunk's records to the printer.
class SeriesConsumer::Delivery {
 public:
  Delivery(const SeriesConsumer& owner, Account& account) : owner_(owner), account_(account), chunks_(owner.chunks_) {
    const auto* const project = owner.plan_.find<ProjectStage>();
    listsRecords_ = project != nullptr && (project->top || !project->orderBy.empty());
  }

  void add(const InputPosition& position, ByteReader payload) {
    if (!position.isInLineOf(lastPosition_)) endLine();
    while (!position.isInChunkOf(chunks_.front().position)) endChunk();
    lastPosition_ = position;
    const auto verdict = payload.fixed<Verdict>();
    if (isDropped(verdict) && (!line_ || verdict < line_->reason)) {
      const std::string_view cause = payload.string();
      line_ = {verdict, chunks_.front().linesBefore + position.line, std::string(payload.rest()), std::string(cause)};
    } else if (!line_ || verdict < line_->reason) {
      line_ = {verdict, 0, ""};
    }
    if (verdict != Verdict::kUsed || payload.done()) return;
    const std::string_view sortKey = payload.string();
    rendered_.bytes += payload.rest();
    if (listsRecords_)
      rendered_.records.push_back({rendered_.bytes.size(), RenderedChunk::Record::Kind::kMatch, std::string(sortKey)});
  }

  void end() {
    endLine();
    while (!chunks_.empty()) endChunk();
  }

 private:
  void endLine() {
    const std::optional<DroppedLine> line = std::exchange(line_, std::nullopt);
    if (!line || line->reason == Verdict::kUsed) return;
    moveFromUsed(account_.counters, line->reason, 1);
    if (!isDropped(line->reason)) return;
    const FirstDrop drop{lastPosition_.file, chunks_.front().file, *line};
    if (owner_.onDrops_) owner_.onDrops_(drop.file, {&drop.dropped, 1});
    std::optional<FirstDrop>& first = account_.firstDrops.at(indexOf(line->reason));
    if (!first || std::tie(drop.fileNumber, line->line) < std::tie(first->fileNumber, first->dropped.line))
      first = drop;
  }

  void endChunk() {
    const ReadChunk& chunk = chunks_.front();
    if (owner_.output_.printer != nullptr)
      owner_.output_.printer->deliver({std::exchange(rendered_, {}), chunk.fileFormat, chunk.file});
    chunks_ = chunks_.subspan(1);
  }

  const SeriesConsumer& owner_;
  Account& account_;
  std::span<const ReadChunk> chunks_;  // The current chunk, and those after it.
  bool listsRecords_ = false;
  InputPosition lastPosition_;
  std::optional<DroppedLine> line_;  // The verdict on the current line so far, even if the line is not dropped.
  RenderedChunk rendered_;
};

// The records have half of the memory. The outcomes and the sorts of single series share the rest.
SeriesConsumer::SeriesConsumer(const Plan& plan, const ResourceBudget& budget, Output output, OnDrops onDrops)
    : plan_(plan),
      stage_(*plan.find<SeriesStage>()),
      budget_(budget),
      output_(output),
      onDrops_(std::move(onDrops)),
      sorter_(budget.share(2), /*isOnePartition=*/stage_.keys.empty()) {
  if (onDrops_) stage_.carried.push_back({Expression::ofField("_line"), CarriedValue::Need::kAsLogged});
}

std::unique_ptr<Operator> SeriesConsumer::bind(RecordBinder& binder, std::size_t worker) {
  auto encoder = std::make_unique<SeriesEncoder>(std::get<FilterStage>(plan_.seriesStages().front()), stage_,
                                                 output_.printer != nullptr ? &output_.printer->layout() : nullptr,
                                                 binder, sorter_, worker);
  const std::vector<Node::Traits> traits = encoder->traits();
  const std::lock_guard lock(mutex_);
  if (!traits_) traits_ = traits;
  for (std::size_t i = 0; i < traits.size(); ++i) keepCommon((*traits_)[i], traits[i]);
  encoder->onFirstRecord([this, readsTimes = encoder->readsTimes()](std::string_view file) {
    const std::lock_guard inner(mutex_);
    keepExample(readsTimes ? fileWithTimes_ : fileWithoutTimes_, file);
  });
  return encoder;
}

OrderedAction SeriesConsumer::observe(const ChunkReport& report) {
  const ChunkQueue::Task& task = report.task;
  const ReadChunk chunk{{task.fileNumber, task.numberInFile}, 0, std::string(task.origin.name), task.chunk.fileFormat};
  return {0, [this, chunk](std::uint64_t linesBefore) { chunks_.emplace_back(chunk).linesBefore = linesBefore; }};
}

void SeriesConsumer::finish(Account& account) {
  if (!fileWithTimes_.empty() && !fileWithoutTimes_.empty()) {
    failUsage(concat("a series is in order of time, but no field of ", printable(fileWithoutTimes_),
                     " is known to hold the time, while ", printable(fileWithTimes_),
                     " has one; name it with --time-field"));
  }
  Sorter outcomes(budget_.share(4));
  if (traits_) {
    const SeriesSource source{
        stage_, plan_.scan.outputZone, *traits_, {1, budget_.memory / 8 / budget_.threads, budget_.tempDir}};
    std::vector<std::unique_ptr<LaterStages>> stages(budget_.threads);
    sorter_.drain([&](std::size_t thread, std::size_t /*number*/, Sorter& shard) {
      if (!stages[thread]) stages[thread] = std::make_unique<LaterStages>(*this, source, outcomes, thread);
      stages[thread]->run(shard);
    });
    for (const std::unique_ptr<LaterStages>& ofThread : stages)
      moveFromUsed(account.counters, Verdict::kFiltered, ofThread ? ofThread->filtered() : 0);
  }
  Delivery delivery(*this, account);
  outcomes.drain([&](std::string_view position, std::string_view payload) {
    delivery.add(InputPosition::of(position), ByteReader(payload));
    return true;
  });
  delivery.end();
}

}  // namespace logmill
