#include "commands/inspect.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>

#include "base/arena.h"
#include "base/batch.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "commands/diagnostics.h"
#include "commands/job.h"
#include "commands/presets.h"
#include "engine/aggregate_consumer.h"
#include "engine/chunk_queue.h"
#include "engine/consumer.h"
#include "engine/input_file.h"
#include "engine/sequencer.h"
#include "exec/node.h"
#include "exec/record_binder.h"
#include "format/field.h"
#include "format/formats.h"
#include "format/framer.h"
#include "format/multiline.h"
#include "format/records.h"
#include "format/schema.h"
#include "plan/expression.h"
#include "plan/scan_options.h"
#include "value/column.h"
#include "value/timestamp.h"

namespace logmill {
namespace {

constexpr std::size_t kMostFields = 200;
constexpr std::size_t kValuesPerField = 3;
constexpr std::size_t kLongestValue = 400;
constexpr std::size_t kSampledRecords = 1000;
constexpr std::ptrdiff_t kFailuresPerReason = 5;

std::vector<std::string> allFieldNames(const Schema& schema, const ScanOptions& scan) {
  std::vector<std::string> names = schema.fieldNames();
  if (scan.extract) {
    for (const Field& field : scan.extract->fields()) names.push_back(field.name);
  }
  for (const std::string& made : scan.definitions.names()) {
    if (std::ranges::count(names, made) == 0) names.push_back(made);
  }
  return names;
}

// Finds the earliest and the latest time in a file. It parses the logged times itself, so it also covers records that
// the query filters or drops, and it changes no verdict.
class TimeRangeConsumer final : public Consumer {
 public:
  explicit TimeRangeConsumer(Inspection& result) : result_(result) {}

  std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t /*worker*/) override {
    try {
      return std::make_unique<TimeRangeOperator>(*this, binder, &binder.bindLoggedTime());
    } catch (const UnknownTime&) {
      return std::make_unique<TimeRangeOperator>(*this, binder, nullptr);
    }
  }

 private:
  class TimeRangeOperator final : public Operator {
   public:
    TimeRangeOperator(TimeRangeConsumer& owner, RecordBinder& binder, Node* time)
        : owner_(owner),
          binder_(binder),
          texts_(time != nullptr ? &binder.asText(*time) : nullptr),
          parser_(binder.timeParser()) {}

    void take(RowStates& states, Arena& /*scratch*/) override {
      if (texts_ == nullptr) return;
      const Column& values = texts_->values(states.rows);
      std::vector<Instant> times;
      std::string_view unread;
      for (const Row row : states.rows) {
        if (values.tags[row] != Tag::kText) continue;
        if (const std::optional<Instant> time = parser_.parse(values.texts[row], binder_.origin().modifiedSeconds)) {
          times.push_back(*time);
        } else if (unread.empty()) {
          unread = values.texts[row];
        }
      }
      owner_.add(std::move(times), unread);
    }

   private:
    TimeRangeConsumer& owner_;
    const RecordBinder& binder_;
    Node* texts_;
    TimeParser parser_;
  };

  void add(std::vector<Instant> times, std::string_view unread) {
    const std::lock_guard lock(mutex_);
    if (!unread.empty() && (result_.unreadTime.empty() || unread < result_.unreadTime)) result_.unreadTime = unread;
    if (result_.times) times.insert(times.end(), {result_.times->first, result_.times->second});
    if (!times.empty()) result_.times = {std::ranges::min(times), std::ranges::max(times)};
  }

  Inspection& result_;
  std::mutex mutex_;
};

// Collects a file's format, sample values of its fields, and its first dropped lines. Workers call `observe` at the
// same time, and the actions that it returns run one at a time, in input order.
class Inspector {
 public:
  Inspector(const ScanOptions& scan, Inspection& result) : scan_(scan), result_(result) {}

  void describe(const InputFile& file) {
    result_.encodings = file.reader().encodings();
    const FileFormat& fileFormat = *file.fileFormat();
    result_.detection = file.detection();
    result_.fieldNames = scan_.schemaFor(fileFormat, file.origin().name).fieldNames();
    if (result_.encodings.empty()) result_.cutPattern = cutPatternOf(file.detection());
    result_.sampleBytes = file.sampleBytes();
  }

  OrderedAction observe(const ChunkReport& report) {
    const ChunkQueue::Task& task = report.task;
    const bool isParsed = task.chunk.fileFormat && !task.chunk.verdictForAll;
    ChunkCopy chunk{isParsed ? task.chunk.fileFormat : nullptr,
                    std::string(task.origin.name),
                    task.origin.modifiedSeconds,
                    std::string(isParsed && sampled_ < kSampledRecords ? task.chunk.text : ""),
                    task.chunk.joins,
                    task.chunk.context};
    for (const DroppedLine& line : report.drops) {
      if (std::ranges::count(chunk.drops, line.reason, &DroppedLine::reason) < kFailuresPerReason)
        chunk.drops.push_back(line);
    }
    const std::size_t bytes = chunk.text.size();
    return {bytes, std::bind_front(&Inspector::examine, this, std::move(chunk))};
  }

 private:
  // The parts of a chunk that are copied out, since its buffer is reused before the chunk's turn in input order comes.
  struct ChunkCopy {
    std::shared_ptr<const FileFormat> fileFormat;  // Null if the chunk was not parsed.
    std::string fileName;
    std::int64_t modifiedSeconds;
    std::string text;
    std::vector<Join> joins;
    std::string context;
    std::vector<DroppedLine> drops{};
  };

  void examine(const ChunkCopy& chunk, std::uint64_t linesBefore) {
    for (const DroppedLine& line : chunk.drops) {
      const auto hasSameReason = [&](const Inspection::Failure& other) { return other.line.reason == line.reason; };
      if (std::ranges::count_if(result_.failures, hasSameReason) == kFailuresPerReason) continue;
      Inspection::Failure& failure =
          result_.failures.emplace_back(Inspection::Failure{line, {line.text.size(), "more"}});
      failure.line.line += linesBefore;
      if (line.reason == Verdict::kMalformed && chunk.fileFormat) {
        Arena padded;
        failure.mismatch = parserOf(*chunk.fileFormat, {})->explain(padded.copy(line.text));
      }
    }
    if (chunk.fileFormat && sampled_ < kSampledRecords) sample(chunk);
  }

  void sample(const ChunkCopy& chunk) {
    if (std::exchange(sampledFormat_, chunk.fileFormat) != chunk.fileFormat) {
      schema_ = std::make_unique<Schema>(scan_.schemaFor(*chunk.fileFormat, chunk.fileName));
      names_ = allFieldNames(*schema_, scan_);
      result_.moreFields = names_.size() - std::min(names_.size(), kMostFields);
      names_.resize(names_.size() - result_.moreFields);
      if (schema_->listed(kRestField) != nullptr) names_.emplace_back(kRestField);
      addsException_ = schema_->listed("message") != nullptr && std::ranges::count(names_, "exception") == 0;
    }
    Batch batch;
    RecordBinder binder(*schema_, scan_, batch);
    std::vector<Node*> nodes;
    nodes.reserve(names_.size());
    for (const std::string& name : names_)
      nodes.push_back(
          &binder.asText(binder.bindAsLogged(scan_.definitions.find(name).value_or(Expression::ofField(name)))));
    Node* const exception = addsException_ ? &binder.bindAsLogged(Expression::ofField("exception")) : nullptr;
    binder.start();

    Arena padded;
    batch.origin = {chunk.fileName, chunk.modifiedSeconds};
    const std::unique_ptr<MultilineRules> multiline = multilineRulesOf(schema_->fileFormat());
    for (RecordSplitter splitter(padded.copy(chunk.text), chunk.joins, multiline.get(), chunk.context);
         sampled_ < kSampledRecords && splitter.next(batch);) {
      binder.parse(RecordBinder::Sharing::kOneQuery);
      batch.rows.narrow([this](Row) { return sampled_++ < kSampledRecords; });
      if (batch.rows.empty()) continue;
      for (std::size_t i = 0; i < names_.size(); ++i)
        keepValues(names_[i], nodes[i]->values(batch.rows).texts, batch.rows);
      if (exception == nullptr) continue;
      // No format lists this field, and it is of interest only in a log with stack traces.
      const Column& types = exception->values(batch.rows);
      if (std::ranges::any_of(batch.rows, [&](Row row) { return types.tags[row] == Tag::kText; }))
        keepValues("exception", types.texts, batch.rows);
    }
  }

  std::vector<std::string>& valuesOf(const std::string& name) {
    const auto field = std::ranges::find(result_.fields, name, &Inspection::FieldSample::name);
    return (field != result_.fields.end() ? *field : result_.fields.emplace_back(Inspection::FieldSample{name, {}}))
        .values;
  }

  void keepValues(const std::string& name, const Texts& values, Rows rows) {
    std::vector<std::string>& kept = name == kRestField ? result_.unreadEnds : valuesOf(name);
    for (const Row row : rows) {
      const std::string_view value = (name == kRestField ? trim(values[row]) : values[row]).substr(0, kLongestValue);
      const bool isNew = !isMissing(value) && std::ranges::count(kept, value) == 0;
      if (isNew && kept.size() < kValuesPerField) kept.emplace_back(value);
    }
  }

  const ScanOptions& scan_;
  Inspection& result_;
  std::atomic<std::size_t> sampled_ = 0;
  // The schema and the names of the latest chunk that was sampled, which take long to make for a wide table.
  std::shared_ptr<const FileFormat> sampledFormat_;
  std::unique_ptr<Schema> schema_;
  std::vector<std::string> names_;
  bool addsException_ = false;
};

}  // namespace

Inspection inspect(const InputPath& input, const ParsedQuery& query, JobOptions options, bool withStats) {
  options.input.keepGoing = true;
  options.isPartial = true;  // A field that only this file lacks is not an error.
  Job job(*queryCommandNamed("query"), query, options, {{{input}, {}}});
  Inspection result;
  result.name = input.path;
  Inspector inspector(job.plan().scan, result);
  std::optional<Schema> schema;
  Origin origin;
  job.splitSource().peekFirstFiles([&](const InputFile& file) {
    inspector.describe(file);
    if (withStats) schema = job.plan().scan.schemaFor(*file.fileFormat(), file.origin().name);
    origin.modifiedSeconds = file.origin().modifiedSeconds;
    return true;
  });
  const ResourceBudget budget = options.budget.share(withStats ? 2 : 1);
  AggregateConsumer consumer(job.plan(), budget);
  TimeRangeConsumer timeRange(result);
  std::vector<Consumer*> consumers = {&consumer, &timeRange};
  const std::vector<std::string> names = schema ? allFieldNames(*schema, job.plan().scan) : std::vector<std::string>();
  const Plan ofStats = planFieldStats(job.plan(), names);
  AggregateConsumer valueCounts(ofStats, budget);
  if (!names.empty()) consumers.push_back(&valueCounts);
  job.start(std::move(consumers), {std::bind_front(&Inspector::observe, &inspector)});
  job.read();
  // The diagnostics are not printed, but making them throws if the query has a mistake.
  [[maybe_unused]] const Diagnostics unused = job.diagnostics(/*isEnd=*/true);
  if (withStats)
    result.stats = schema ? fieldStatsOf(valueCounts.groups(), ofStats, *schema, origin) : std::vector<FieldStats>();
  result.counters = job.account().counters;
  result.problems = job.account().failures;
  return result;
}

}  // namespace logmill
