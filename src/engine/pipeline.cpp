#include "engine/pipeline.h"

#include <utility>

#include "base/counters.h"
#include "exec/required_text.h"
#include "format/formats.h"
#include "format/records.h"

namespace logmill {

// A search would hide that a file is not in the format that was given.
Pipeline::Pipeline(SourceFile source, const WorkerSpec& spec, std::size_t worker, bool fitsFormat)
    : source_(std::move(source)),
      multiline_(multilineRulesOf(source_.schema->fileFormat())),
      binder_(*source_.schema, spec.scan, batch_),
      summarizer_(binder_),
      searchStep_(spec.scan.extract ? kParsingStep : kFirstConditionStep) {
  if (!spec.requiredOfAll.empty()) requiredOfAll_.emplace(FilterStage{spec.requiredOfAll}, binder_);
  for (Consumer* consumer : spec.consumers) operators_.push_back(consumer->bind(binder_, worker));
  summarizer_.bind(spec.valueTests);
  const bool maySearch = spec.maySearch && fitsFormat;
  if (std::optional<RequiredText> text = maySearch ? requiredTextOf(*spec.filter, spec.scan, binder_) : std::nullopt) {
    search_.emplace(std::move(text->literals), multiline_.get());
    isSearchOfFirstTest_ = text->isOfFirstTest;
    requiredInSurvey_.emplace(FilterStage{spec.filter->required}, binder_);
  }
  binder_.start();
}

// The first operator runs last, since it gives the batch its verdicts. The others work on copies of the row states.
void Pipeline::run() {
  binder_.parse(operators_.size() > 1 ? RecordBinder::Sharing::kSeveral : RecordBinder::Sharing::kOneQuery);
  surveyItems();
  summarizer_.hashValues(batch_.rows);
  if (requiredOfAll_) requiredOfAll_->apply(batch_);
  for (std::size_t i = operators_.size() - 1; i > 0; --i) {
    RowStates copy = static_cast<const RowStates&>(batch_);
    operators_[i]->take(copy, batch_.scratch);
  }
  operators_[0]->take(batch_, batch_.scratch);
  binder_.noteVerdicts();
}

// Where most records hold the text, it is quicker to let the first test find them. That comes to the same, once the
// rows that were dropped before that test have been searched.
void Pipeline::runOnCandidates() {
  const bool isSearchedFirst = !isSearchOfFirstTest_ || !areMostCandidates_;
  if (isSearchedFirst) search_->keepCandidates(batch_, searchStep_);
  run();
  std::uint16_t& filtered = batch_.filteredByStep[searchStep_];
  for (std::size_t row = 0; row < batch_.size; ++row) {
    Verdict& verdict = batch_.verdicts[row];
    if (isUsedOrFiltered(verdict)) [[likely]]
      continue;
    if (isDropped(verdict) && (isSearchedFirst || search_->isCandidate(batch_, row))) continue;
    verdict = Verdict::kFiltered;
    ++filtered;
  }
  areMostCandidates_ = 2U * filtered < batch_.size;
}

void Pipeline::survey() {
  ValueStats earlier = binder_.valueStats();
  binder_.parse(RecordBinder::Sharing::kOneQuery);
  surveyItems();
  summarizer_.hashValues(batch_.rows);
  if (requiredInSurvey_) requiredInSurvey_->apply(batch_);
  summarizer_.readTimes(batch_.rows);
  binder_.restore(std::move(earlier));
}

// A member's name is no mistake if any item has it, even one of a record that is filtered.
void Pipeline::surveyItems() {
  if (!binder_.lacksItemMember()) return;
  RowStates copy = static_cast<const RowStates&>(batch_);
  operators_[0]->survey(copy, batch_.scratch);
  binder_.restartBatch(batch_.rows, batch_.scratch, /*isObserved=*/true);
}

std::optional<std::string> Pipeline::contributionOf(std::string_view record, std::string_view context) {
  RecordSplitter(record, {}, multiline_.get(), context).next(batch_);
  binder_.parse(RecordBinder::Sharing::kOneQuery);
  if (requiredOfAll_) requiredOfAll_->apply(batch_);
  std::string contribution = operators_[0]->contribution(batch_, batch_.scratch);
  return batch_.verdicts[0] == Verdict::kUsed ? std::optional(std::move(contribution)) : std::nullopt;
}

}  // namespace logmill
