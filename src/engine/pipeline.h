// A pipeline is a run's consumers, bound to one file format for one worker.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/batch.h"
#include "engine/block_summarizer.h"
#include "engine/consumer.h"
#include "engine/scan_stats.h"
#include "exec/filter.h"
#include "exec/record_binder.h"
#include "format/multiline.h"
#include "format/record_search.h"
#include "index/value_test.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "plan/scan_options.h"

namespace logmill {

// What the workers of a run share.
struct WorkerSpec {
  const ScanOptions& scan;
  // Each consumer gets the rows that it would get alone. Lines are counted by the verdicts of the first.
  std::vector<Consumer*> consumers;
  std::vector<Observer> observers{};
  std::vector<Expression> requiredOfAll{};  // Fields that every consumer's records must have, as with --require.

  // Called before a file's format is bound. It returns false if its lines are to be dropped, and may throw if the file
  // must not be read at all. Several workers may call this and `onBindError` at once.
  std::function<bool(const SourceFile& source)> admit{};
  // Called while the error from binding to a file is being handled. If it does not throw, the file's lines are dropped.
  std::function<void(const SourceFile& source)> onBindError = [](const SourceFile&) { throw; };

  // The remaining members let the run do less, and are only for a single consumer.
  const FilterStage* filter = nullptr;  // The filter that this consumer applies.
  bool maySearch = false;               // A line that cannot pass that filter need not be parsed.
  std::vector<ValueTest> valueTests{};  // The same as in IndexQuery.
  // Called after each chunk's output has been delivered. If it returns true, no more is read or counted.
  std::function<bool()> isSatisfied{};
};

class Pipeline {
 public:
  // Throws a usage error if a query does not fit the file. `fitsFormat` is false if none of the file's first lines fits
  // its format.
  Pipeline(SourceFile source, const WorkerSpec& spec, std::size_t worker, bool fitsFormat);

  [[nodiscard]] const SourceFile& source() const { return source_; }
  [[nodiscard]] MultilineRules* multiline() const { return multiline_.get(); }
  Batch& batch() { return batch_; }
  RecordBinder& binder() { return binder_; }
  [[nodiscard]] const RecordBinder& binder() const { return binder_; }
  BlockSummarizer& summarizer() { return summarizer_; }
  // Null unless some records can be ruled out before they are parsed.
  [[nodiscard]] const RecordSearch* search() const { return search_.get(); }
  // The step at which the lines that the search rules out count as filtered. It is the first step that can filter.
  [[nodiscard]] std::size_t searchStep() const { return searchStep_; }

  // Parses the batch, and passes its records to the consumers.
  void run();
  // Like `run`, but every row that is no candidate of the search, or is skipped, is filtered at `searchStep`.
  void runOnCandidates();
  // Parses the batch only for what the binder and the summarizer learn from it. No record is filtered by a condition.
  void survey();

  // Returns what one record would add to the result, or nothing if it would not be used.
  std::optional<std::string> contributionOf(std::string_view record, std::string_view context);
  // These two are as in Operator.
  void endChunk(const Chunk& chunk) { operators_[0]->endChunk(chunk); }
  bool amend(std::string_view before, std::string_view after) { return operators_[0]->amend(before, after); }

 private:
  void surveyItems();
  void filterOthers(Selection rows);

  SourceFile source_;
  std::unique_ptr<MultilineRules> multiline_;
  Batch batch_;
  RecordBinder binder_;
  BlockSummarizer summarizer_;
  std::optional<Filter> requiredOfAll_;
  std::vector<std::unique_ptr<Operator>> operators_;
  std::unique_ptr<RecordSearch> search_;
  std::size_t searchStep_;
  bool isSearchOfFirstTest_ = false;
  bool areMostCandidates_ = false;  // Whether most rows of the last batch were candidates.
  std::optional<Filter> requiredInSurvey_;
};

}  // namespace logmill
