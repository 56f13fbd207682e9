#include "commands/job.h"

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "base/counters.h"
#include "base/error.h"
#include "engine/worker.h"
#include "format/field.h"
#include "format/format.h"
#include "format/schema.h"
#include "input/scope.h"
#include "store/checkpoint/checkpoint_store.h"

namespace logmill {
namespace {

InputOptions withScopeOf(const StateFile* state, InputOptions options) {
  if (state != nullptr) options.reader.scope = state->hasHistory() ? Scope::kContinuation : Scope::kBeginning;
  return options;
}

// Among files of which one fits the user's patterns, another may be a different kind of log. If none fits, a pattern
// is more likely to have a mistake in it, which the dropped lines will show.
InputOptions withOtherFormats(std::span<const InputPath> inputs, InputOptions options) {
  if (options.format.patterns.empty() || inputs.size() < 2) return options;
  options.format.allowsOtherFormats = std::ranges::any_of(inputs, [&options](const InputPath& input) {
    if (input.isStream()) return false;
    try {
      const InputFile file({input}, options);
      return file.fileFormat() && !file.detection().fitsNoPattern;
    } catch (const Error&) {
      return false;  // the run says so when it comes to that file
    }
  });
  return options;
}

// The list of files, their marks and the query's own tables cannot spill, so the tables get what is left. Of that, a
// state's totals and a snapshot each take as much as the new groups.
ResourceBudget budgetOf(const PassOptions& options, const ParsedQuery& question) {
  constexpr std::size_t kBytesForEachFile = 700;
  ResourceBudget budget = options.budget;
  const std::size_t taken = options.inputs.files.size() * kBytesForEachFile + question.context.files.memoryTaken;
  budget.memory -= std::min(taken, budget.memory / 8 * 7);
  return budget.share(1 + (options.statePath.empty() ? 0 : 1) + (options.follows ? 1 : 0));
}

SplitSource::Source sourceOf(PassOptions& options, StateFile* state) {
  using FromEnd = CheckpointStore::FromEnd;
  const FromEnd fromEnd = state == nullptr || state->isNew() ? FromEnd::kEverywhere : FromEnd::kWhereInDoubt;
  return {std::move(options.inputs), options.listFiles, state != nullptr ? &state->checkpoints() : nullptr,
          options.follows, options.startsFromEnd ? fromEnd : FromEnd::kNever};
}

}  // namespace

const Recipe::Variant& firstFittingVariant(const Recipe& recipe, const ParsedQuery& question) {
  for (const Recipe::Variant& variant : std::span(recipe.variants).first(recipe.variants.size() - 1)) {
    try {
      composeQuery(question, variant.preset);
      return variant;
    } catch (const Error&) {
      continue;
    }
  }
  return recipe.variants.back();
}

InputOptions inputOptionsFor(const Recipe& recipe, const ParsedQuery& question, InputOptions options) {
  FormatOptions& format = options.format;
  std::vector<std::string>& names = format.queryNames = question.fieldNames();
  if (question.needsRecordTime()) names.insert(names.end(), kTimeNames.begin(), kTimeNames.end());
  if (recipe.readsPlainText && names.empty() && question.records.minFields == 0 && format.format.empty() &&
      !format.delimiter) {
    format.format = "text";
  }
  format.timeFormat = question.records.timeFormat;
  options.reader.decoding.splitsJsonArrays = format.format != "text" && format.format != "regex" && !format.delimiter;
  options.reader.isLive |= recipe.variants.front().preset.yields == Preset::Yields::kRecords;
  for (const Recipe::Variant& variant : recipe.variants)
    names.insert(names.end(), variant.fields.begin(), variant.fields.end());
  names.insert(names.end(), recipe.otherNames.begin(), recipe.otherNames.end());
  std::erase_if(names, [](const std::string& name) { return columnNumber(name) > 0; });
  return options;
}

Job::Job(const Recipe& recipe, const ParsedQuery& question, PassOptions options)
    : recipe_(recipe),
      question_(question),
      description_(options.description),
      furtherIdentity_(options.furtherIdentity),
      budget_(budgetOf(options, question)),
      state_(options.statePath.empty() ? nullptr : std::make_unique<StateFile>(options.statePath)),
      input_(withScopeOf(state_.get(),
                         withOtherFormats(options.inputs.files, inputOptionsFor(recipe, question, options.input)))),
      splitSource_(sourceOf(options, state_.get()), input_),
      variant_(pickVariant()),
      query_(composeQuery(question, variant_.preset)),
      judge_(recipe, variant_, question, query_, input_.reader.scope, splitSource_.inputCount()) {
  query_.records.needsWebLog = variant_.needsWebLog;
  if (state_) state_->checkIsOf(queryOfState(), query_.respellings);
  splitSource_.checkPlan();
}

const Recipe::Variant& Job::pickVariant() {
  const std::vector<Recipe::Variant>& variants = recipe_.variants;
  if (variants.front().suits == nullptr) return variants.front();
  for (const Recipe::Variant& variant : variants) {
    if (state_ && state_->variant() != 0 && state_->variant() == variant.preset.variant) return variant;
  }

  auto suited = variants.end();
  SourceFile first;
  splitSource_.scout([&](const InputFile& file) {
    const auto schema =
        std::make_shared<const Schema>(question_.records.schemaFor(*file.fileFormat(), file.origin().name));
    suited = std::find_if(variants.begin(), suited, [&](const Recipe::Variant& v) { return v.suits(*schema); });
    if (!first.schema) first = {0, std::string(file.origin().name), schema};
    return suited != variants.end() && !suited->isFallback;
  });
  if (suited != variants.end()) return *suited;
  if (first.schema) failUsage(unsuitedText(recipe_, first));
  return firstFittingVariant(recipe_, question_);
}

void Job::start(std::vector<Consumer*> consumers, std::vector<Observer> observers,
                std::vector<Expression> requiredOfAll, std::span<const StoredTable> tables) {
  hasFurtherTables_ = !tables.empty();
  const bool hasTotals = !query_.schema.aggregates.empty() && !question_.movesWithPresent;
  if (state_) state_->load(query_.schema, hasTotals ? std::optional(budget_) : std::nullopt, tables);
  run_ = std::make_unique<Run>(
      PipelineSpec{query_.records, std::move(consumers), std::move(observers), std::move(requiredOfAll),
                   std::bind_front(&Judge::admit, &judge_), std::bind_front(&Judge::onMisfit, &judge_)},
      budget_.threads);
}

void Job::read(std::chrono::steady_clock::time_point pause) { splitSource_.readInto(*run_, pause); }

void Job::slideTo(const TimeWindow& window) {
  query_.schema.period = window.period();
  if (query_.schema.visits) return;
  query_.filter.since = window.since;
  query_.filter.until = window.until;
}

Account Job::account() const {
  Account account = run_ ? run_->account() : Account();
  splitSource_.addTo(account);
  if (input_.reader.scope == Scope::kLaterPiece) {
    account.firstDrops = {};  // it does not know the numbers of its lines
    account.counters.files = 0;
  }
  return account;
}

bool Job::knowsSeconds() const { return scanStats().sawRecord && !scanStats().valueStats.hasUnsureSeconds; }

Diagnostics Job::diagnostics(bool isEnd) const {
  Diagnostics diagnostics = judge_.conclude(scanStats(), run_->account().counters, isEnd);
  diagnostics.notes.insert(diagnostics.notes.begin(), splitSource_.notes().begin(), splitSource_.notes().end());
  diagnostics.warnings.insert(diagnostics.warnings.end(), splitSource_.losses().begin(), splitSource_.losses().end());
  return diagnostics;
}

StoredQuery Job::storedQuery() const {
  const std::uint8_t known = state_ ? state_->variant() : 0;
  // Further tables may have taken a record that the first one filtered.
  const Counters counters = account().counters;
  const bool hasCounted = counters[Verdict::kUsed] > 0 || (hasFurtherTables_ && counters[Verdict::kFiltered] > 0);
  return {query_.identity, hasCounted ? variant_.preset.variant : known, description_, query_.schema,
          question_.text.ranking};
}

// A state knows its logs by their text, which another encoding would change.
StoredQuery Job::queryOfState() const {
  StoredQuery query = storedQuery();
  if (question_.movesWithPresent) query.identity = query_.movingIdentity;
  query.identity += furtherIdentity_;
  const std::string& encoding = input_.reader.decoding.encoding;
  if (!encoding.empty() && encoding != "UTF-8") query.identity += " encoding " + encoding;
  return query;
}

void Job::draftState(Aggregation* added) {
  assert(splitSource_.isCaughtUp());
  state_->draft(queryOfState(), added, account().counters);
}

void Job::saveState(Aggregation* added) {
  draftState(added);
  state_->commit();
}

}  // namespace logmill
