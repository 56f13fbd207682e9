// A job is one run of a command over its inputs, from the state that it resumes to the one that it leaves.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "base/counters.h"
#include "commands/diagnostics.h"
#include "commands/presets.h"
#include "commands/split_source.h"
#include "engine/array_consumer.h"
#include "engine/consumer.h"
#include "engine/input_file.h"
#include "engine/pipeline.h"
#include "engine/run.h"
#include "input/privacy.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "query/parsed_query.h"
#include "query/planner.h"
#include "store/groups.h"
#include "store/state_file.h"
#include "store/stored_plan.h"

namespace logmill {

// With no file to go by, a command uses the first of its presets with which the query can be planned.
const Preset& firstFittingPreset(const QueryCommand& command, const ParsedQuery& query);

// Throws a usage error if the plan has `over`, which needs all the records in one run. `what` names the obstacle.
void rejectSeries(const Plan& plan, std::string_view what);

// Adds to the input options what the command and the query say about how files are read.
InputOptions inputOptionsFor(const QueryCommand& command, const ParsedQuery& query, InputOptions options);

class Job {
 public:
  // Opens the state, picks the preset that suits the logs, and plans the query. The first three arguments must outlive
  // the job. `furtherIdentity` is appended to the state's identity. A report uses it for the options of its panels.
  Job(const QueryCommand& command, const ParsedQuery& query, const JobOptions& options, JobInputs inputs,
      std::string_view furtherIdentity = "");

  [[nodiscard]] const ParsedQuery& query() const { return query_; }
  [[nodiscard]] const Preset& preset() const { return preset_; }
  // True if there was no record, in the logs or in the state, to choose the preset by.
  [[nodiscard]] bool isPresetGuessed() const { return isPresetGuessed_; }
  // The error for followed logs that suit no preset so far, but are so short that they may hold only a banner. It is
  // empty for any other logs, and unless the options have `allowsBanner`.
  [[nodiscard]] const std::string& pendingError() const { return pendingError_; }
  [[nodiscard]] const Plan& plan() const { return planned_.plan; }
  [[nodiscard]] const std::vector<std::string>& filesRead() const { return planned_.filesRead; }
  // The memory and threads that each consumer may use.
  [[nodiscard]] const ResourceBudget& budget() const { return budget_; }
  [[nodiscard]] const InputPrivacy& privacy() const { return privacy_; }
  SplitSource& splitSource() { return splitSource_; }
  // Null without --state.
  StateFile* state() { return state_.get(); }

  // Lines are counted for the first consumer. Every consumer sees only the records that have all of `requiredOfAll`. A
  // state keeps `tables` besides the plan's own groups.
  void start(std::vector<Consumer*> consumers, std::vector<Observer> observers,
             std::vector<Expression> requiredOfAll = {}, std::span<const StoredAggregation> tables = {});

  // Like `start`, for the one consumer that runs the plan after its array stages. The job then reads no more than that
  // plan needs. It stops once `isSatisfied` returns true, if that is given.
  void startPlan(Consumer& consumer, std::vector<Observer> observers, std::function<bool()> isSatisfied = nullptr);

  // Reads the splits that are ready, or as much of them as it can until `pause`.
  void read(std::chrono::steady_clock::time_point pause = std::chrono::steady_clock::time_point::max());

  // The remaining methods may be called only between reads.
  void slideTo(const Period& window) { planned_.plan.setPeriod(window); }
  [[nodiscard]] Account account() const;
  // Whether the fields that have a duration's name have turned out to be in seconds.
  [[nodiscard]] bool knowsSeconds() const;
  // The diagnostics cover all that has been read. If `isEnd`, a mistake that only the whole input can show is thrown.
  [[nodiscard]] Diagnostics diagnostics(bool isEnd) const;
  [[nodiscard]] StoredPlan storedPlan() const;

  // Adds the groups, if there are any, to the state, and writes a draft that is ready to commit. All splits must have
  // been read.
  void draftState(Aggregation* added);
  // Drafts the state and commits it.
  void saveState(Aggregation* added);

 private:
  const Preset& pickPreset();
  void startRun(WorkerSpec spec, std::span<const StoredAggregation> tables);

  const QueryCommand& command_;
  const ParsedQuery& query_;
  const JobOptions& options_;
  ResourceBudget budget_;
  InputPrivacy privacy_;
  std::unique_ptr<StateFile> state_;
  SplitSource splitSource_;
  bool isPresetGuessed_ = false;
  std::string pendingError_;
  const Preset& preset_;
  PlannedQuery planned_;
  QueryChecker checker_;
  std::optional<ArrayConsumer> ofArrays_;
  std::unique_ptr<Run> run_;
  bool hasFurtherTables_ = false;
};

}  // namespace logmill
