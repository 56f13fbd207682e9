#include "engine/pipeline.h"

#include <utility>

#include "base/counters.h"
#include "exec/search_planner.h"
#include "format/formats.h"
#include "format/records.h"

namespace logmill {

// A file that does not fit the given format is not searched, since its lines would count as filtered and not as
// malformed.
Pipeline::Pipeline(SourceFile source, const WorkerSpec& spec, std::size_t worker, bool fitsFormat)
    : source_(std::move(source)),
      multiline_(multilineRulesOf(source_.schema->fileFormat())),
      binder_(*source_.schema, spec.scan, batch_),
      summarizer_(binder_),
      searchStep_(spec.scan.extract ? kParsingStep : kFirstConditionStep) {
  if (!spec.requiredOfAll.empty()) requiredOfAll_.emplace(FilterStage{spec.requiredOfAll}, binder_);
  for (Consumer* consumer : spec.consumers) operators_.push_back(consumer->bind(binder_, worker));
  summarizer_.bind(spec.valueTests);
  if (spec.maySearch && fitsFormat) {
    PlannedSearch planned = planSearch(*spec.filter, spec.scan, *source_.schema, binder_, multiline_.get());
    search_ = std::move(planned.search);
    isSearchOfFirstTest_ = planned.isOfFirstTest;
    if (search_) requiredInSurvey_.emplace(FilterStage{spec.filter->required}, binder_);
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

// Gives kFiltered to those of the rows in which the search finds nothing.
void Pipeline::filterOthers(Selection rows) {
  Selection candidates = rows;
  search_->narrow(batch_, candidates);
  rows.remove(candidates);
  for (const Row row : rows) batch_.verdicts[row] = Verdict::kFiltered;
  batch_.filteredByStep[searchStep_] += static_cast<std::uint16_t>(rows.size());
}

// If most records are candidates, it is quicker to skip the search and let the filter's first test reject the others.
// The rows that were dropped before that test are then searched afterwards, so the counts are the same.
void Pipeline::runOnCandidates() {
  const bool isSearchedFirst = !isSearchOfFirstTest_ || !areMostCandidates_;
  Selection rows;
  rows.selectAll(batch_.size);
  if (isSearchedFirst) {
    filterOthers(rows);
    batch_.keepUsed();
  }
  run();
  std::uint16_t& filtered = batch_.filteredByStep[searchStep_];
  rows.narrow([this](Row row) { return !isUsedOrFiltered(batch_.verdicts[row]); });
  rows.narrow([&](Row row) {
    if (isDropped(batch_.verdicts[row])) return true;
    batch_.verdicts[row] = Verdict::kFiltered;
    ++filtered;
    return false;
  });
  if (!isSearchedFirst && !rows.empty()) filterOthers(rows);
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

// A member of an array's items is reported as unknown only if no item has it, so filtered records are looked at too.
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
