#include "commands/job.h"

#include <algorithm>
#include <cassert>
#include <functional>
#include <utility>

#include "base/error.h"
#include "commands/index_query.h"
#include "engine/scan_stats.h"
#include "format/field.h"
#include "format/format.h"
#include "format/schema.h"
#include "query/spec.h"

namespace logmill {
namespace {

Coverage coverageOf(const JobOptions& options, const StateFile* state) {
  if (state != nullptr) return state->hasHistory() ? Coverage::kContinuation : Coverage::kSome;
  if (options.isPiece()) return Coverage::kPiece;
  return options.isPartial ? Coverage::kSome : Coverage::kAll;
}

// The list of files, their checkpoints and the query's lookup tables cannot spill, so the groups get the memory that is
// left. A state's totals and the snapshot for --follow each need as much of it as the new groups.
ResourceBudget budgetOf(const JobOptions& options, const ParsedQuery& query, std::size_t files) {
  constexpr std::size_t kBytesForEachFile = 700;
  ResourceBudget budget = options.budget;
  budget.memory -= std::min(files * kBytesForEachFile + query.context.files.memoryTaken, budget.memory / 8 * 7);
  return budget.share(1 + (options.statePath.empty() ? 0 : 1) + (options.follows ? 1 : 0));
}

}  // namespace

const Preset& firstFittingPreset(const QueryCommand& command, const ParsedQuery& query) {
  for (const Preset& preset : std::span(command.presets).first(command.presets.size() - 1)) {
    try {
      planQuery(query, preset);
      return preset;
    } catch (const Error&) {
      continue;
    }
  }
  return command.presets.back();
}

void rejectSeries(const Plan& plan, std::string_view what) {
  if (plan.find<SeriesStage>() != nullptr)
    failUsage(concat("`over` needs all the records of each series in one run, so it cannot be used with ", what));
}

InputOptions inputOptionsFor(const QueryCommand& command, const ParsedQuery& query, InputOptions options) {
  FormatOptions& format = options.format;
  std::vector<std::string>& names = format.queryNames = query.fieldNames();
  if (query.needsRecordTime()) names.insert(names.end(), kTimeNames.begin(), kTimeNames.end());
  if (command.readsPlainText && names.empty() && query.scan.minFields == 0 && format.format.empty() &&
      !format.delimiter)
    format.format = "text";
  format.usesSecretNames = query.spec.redact;
  format.rankedNames = query.rankedFieldNames();
  format.checksDates =
      (query.usesOver() || command.mayLackFields) && !query.scan.timeField && query.scan.timeFormat.empty();
  format.timeFormat = query.scan.timeFormat;
  options.reader.decoding.splitsJsonArrays = format.format != "text" && format.format != "regex" && !format.delimiter;
  options.reader.isLive |= command.operation == Operation::kPrintRecords && !query.usesOver();
  options.reader.startsSmall = command.operation == Operation::kPrintRecords && query.spec.top;
  for (const Preset& preset : command.presets) names.insert(names.end(), preset.fields.begin(), preset.fields.end());
  names.insert(names.end(), command.otherNames.begin(), command.otherNames.end());
  std::erase_if(names, [](const std::string& name) { return columnNumber(name) > 0; });
  return options;
}

Job::Job(const QueryCommand& command, const ParsedQuery& query, const JobOptions& options, JobInputs inputs,
         std::string_view furtherIdentity)
    : command_(command),
      query_(query),
      options_(options),
      budget_(budgetOf(options, query, inputs.listing.files.size())),
      privacy_(inputs.privacy),
      state_(options.statePath.empty()
                 ? nullptr
                 : std::make_unique<StateFile>(options.statePath, privacy_.modeFor(options.statePath))),
      splitSource_(options, inputOptionsFor(command, query, options.input), std::move(inputs), state_.get()),
      preset_(pickPreset()),
      planned_(planQuery(query, preset_)),
      checker_(command, preset_, query, planned_.plan, coverageOf(options, state_.get()), splitSource_.inputCount()) {
  if (state_ || options.follows) rejectSeries(plan(), state_ ? "--state" : "--follow");
  if (options.isPartial || options.isPiece()) rejectSeries(plan(), "--partial");
  planned_.identity.stateText += furtherIdentity;
  // A state recognises its logs by their decoded text, which another encoding would change.
  const std::string& encoding = options.input.reader.decoding.encoding;
  if (!encoding.empty() && encoding != "UTF-8") planned_.identity.stateText += " encoding " + encoding;
  if (state_) state_->checkIsOf(planned_.identity, options.description);
  splitSource_.checkFirstPoll();
}

const Preset& Job::pickPreset() {
  const std::vector<Preset>& presets = command_.presets;
  if (!presets.front().suits) return presets.front();
  for (const Preset& preset : presets) {
    if (state_ && state_->variant() != 0 && state_->variant() == preset.variant) return preset;
  }
  const Preset* best = nullptr;
  constexpr std::uint64_t kLongestBanner = 2 * kKiB;
  bool mayBeBanner = options_.allowsBanner;
  SourceFile first;
  splitSource_.peekFirstFiles([&](const InputFile& file) {
    const auto schema = std::make_shared<const Schema>(query_.scan.schemaFor(*file.fileFormat(), file.origin().name));
    const Preset* const suited = command_.presetFor(*schema, query_);
    if (suited != nullptr && (best == nullptr || suited < best)) best = suited;
    mayBeBanner &= file.sampleBytes() <= kLongestBanner;
    if (!first.schema) first = {0, std::string(file.origin().name), schema};
    return best != nullptr && !best->isFallback;
  });
  if (best != nullptr) return *best;
  isPresetGuessed_ = true;
  if (first.schema) pendingError_ = unsuitedText(command_, first);
  if (first.schema && !mayBeBanner) failUsage(pendingError_);
  return firstFittingPreset(command_, query_);
}

void Job::start(std::vector<Consumer*> consumers, std::vector<Observer> observers,
                std::vector<Expression> requiredOfAll, std::span<const StoredAggregation> tables) {
  startRun({plan().scan, std::move(consumers), std::move(observers), std::move(requiredOfAll)}, tables);
}

// A run whose result is stored skips no lines, since later runs add their line counts to the stored ones.
void Job::startPlan(Consumer& consumer, std::vector<Observer> observers, std::function<bool()> isSatisfied) {
  const bool isStored = state_ || options_.isPartial || options_.isPiece();
  WorkerSpec spec{.scan = plan().scan,
                  .consumers = {&ofArrays_.emplace(plan().arrayStages(), consumer)},
                  .observers = std::move(observers),
                  .filter = plan().find<FilterStage>(),
                  .maySearch = !isStored && !options_.needsAllLines};
  if (!isStored && !options_.follows) {
    if (!options_.needsAllLines) spec.isSatisfied = std::move(isSatisfied);
    const std::shared_ptr<const ChunkQueue> files = splitSource_.queueOfFiles();
    if (std::optional<IndexQuery> query = indexQueryOf(plan(), options_, files->options(), files->splits(), budget_)) {
      spec.valueTests = query->valueTests;
      splitSource_.useIndex(std::move(*query));
    }
  }
  startRun(std::move(spec), {});
}

void Job::startRun(WorkerSpec spec, std::span<const StoredAggregation> tables) {
  hasFurtherTables_ = !tables.empty();
  // No later run could print the totals of a time range that moves, so its state keeps none.
  const bool hasTotals = plan().find<AggregateStage>() != nullptr && !query_.movesWithPresent;
  if (state_) state_->load(hasTotals ? &plan().storedSchema() : nullptr, budget_, tables);
  spec.admit = std::bind_front(&QueryChecker::admit, &checker_);
  spec.onBindError = std::bind_front(&QueryChecker::onBindError, &checker_);
  run_ = std::make_unique<Run>(std::move(spec), budget_.threads);
}

void Job::read(std::chrono::steady_clock::time_point pause) { splitSource_.readInto(*run_, pause); }

Account Job::account() const {
  Account account = run_ ? run_->account() : Account();
  splitSource_.addTo(account);
  return account;
}

bool Job::knowsSeconds() const { return run_->scanStats().sawRecord && !run_->scanStats().valueStats.hasUnsureSeconds; }

Diagnostics Job::diagnostics(bool isEnd) const {
  Diagnostics diagnostics =
      checker_.diagnose(run_->scanStats(), run_->account().counters, isEnd && !run_->hasStoppedEarly());
  diagnostics.notes.insert(diagnostics.notes.begin(), splitSource_.notes().begin(), splitSource_.notes().end());
  diagnostics.warnings.insert(diagnostics.warnings.end(), splitSource_.losses().begin(), splitSource_.losses().end());
  return diagnostics;
}

StoredPlan Job::storedPlan() const {
  // A report's panel may have counted a record that the plan's own filter rejected.
  const Counters counters = account().counters;
  const bool hasCounted = counters[Verdict::kUsed] > 0 || (hasFurtherTables_ && counters[Verdict::kFiltered] > 0);
  StoredPlan stored = StoredPlan::of(plan(), query_, preset_);
  stored.identity = planned_.identity.text;
  stored.variant = hasCounted ? preset_.variant : (state_ ? state_->variant() : 0);
  stored.description = options_.description;
  stored.parts = {state_ && !options_.isDelta ? state_->id() : newPartId()};
  const std::uint64_t earlier = state_ ? state_->earlierCounters().lines() : 0;
  if (state_) stored.stateLines = {{state_->id(), options_.isDelta ? earlier : 0, earlier + counters.lines()}};
  return stored;
}

void Job::draftState(Aggregation* added) {
  assert(splitSource_.isCaughtUp());
  StoredPlan stored = storedPlan();
  stored.identity = planned_.identity.stateText;
  stored.parts = {state_->id()};
  stored.stateLines.clear();
  state_->draft(stored, added, account().counters);
}

void Job::saveState(Aggregation* added) {
  draftState(added);
  state_->commit();
}

}  // namespace logmill
