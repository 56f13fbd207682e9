// One pass of a command over its inputs, from the state that it resumes to the one that it leaves.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "base/account.h"
#include "commands/diagnostics.h"
#include "commands/judge.h"
#include "commands/recipe.h"
#include "commands/split_source.h"
#include "engine/consumer.h"
#include "engine/input_file.h"
#include "engine/run.h"
#include "engine/scan_stats.h"
#include "input/paths.h"
#include "plan/expression.h"
#include "query/parsed_query.h"
#include "query/query.h"
#include "store/groups.h"
#include "store/state_file.h"
#include "store/stored_query.h"

namespace logmill {

struct PassOptions {
  Listing inputs;  // whose problems become failures of the run
  InputOptions input;
  ResourceBudget budget;
  std::string statePath{};
  std::string description{};      // of the command, for a stored result
  std::string furtherIdentity{};  // what decides its named tables, besides the query

  // With a state or while following: the regular files that are the inputs now.
  std::function<std::vector<InputPath>()> listFiles{};
  bool follows = false;
  bool startsFromEnd = false;
};

// With no file to go by, a command is the first of its variants that the question fits.
const Recipe::Variant& firstFittingVariant(const Recipe& recipe, const ParsedQuery& question);

// The input options as they are for this command.
InputOptions inputOptionsFor(const Recipe& recipe, const ParsedQuery& question, InputOptions options);

class Job {
 public:
  // Opens the state, and picks the variant that suits the logs. The recipe and the question must outlive it.
  Job(const Recipe& recipe, const ParsedQuery& question, PassOptions options);

  [[nodiscard]] const ParsedQuery& question() const { return question_; }
  [[nodiscard]] const Query& query() const { return query_; }
  [[nodiscard]] const Recipe::Variant& variant() const { return variant_; }
  // For the consumers.
  [[nodiscard]] const ResourceBudget& budget() const { return budget_; }
  SplitSource& splitSource() { return splitSource_; }
  // Null if there is none.
  StateFile* state() { return state_.get(); }

  // Lines are counted for the first consumer. The others see only those that have all of `requiredOfAll`, as it does. A
  // state keeps the tables besides its totals.
  void start(std::vector<Consumer*> consumers, std::vector<Observer> observers,
             std::vector<Expression> requiredOfAll = {}, std::span<const StoredTable> tables = {});
  // Reads what the intake has, or as much as it can until `pause`.
  void read(std::chrono::steady_clock::time_point pause = std::chrono::steady_clock::time_point::max());
  // For consumers that read the query's own filter.
  void slideTo(const TimeWindow& window);

  // The rest are for between reads.
  [[nodiscard]] Account account() const;
  [[nodiscard]] const ScanStats& scanStats() const { return run_->scanStats(); }
  // Whether the fields that have a duration's name have turned out to be in seconds.
  [[nodiscard]] bool knowsSeconds() const;

  // Of all that has been read. A mistake that only the end shows is a usage error if this is the end.
  [[nodiscard]] Diagnostics diagnostics(bool isEnd) const;
  [[nodiscard]] StoredQuery storedQuery() const;

  // Adds the groups, if there are any, to the state, and has it ready to commit. The intake must be caught up.
  void draftState(Aggregation* added);
  // The same, and commits it.
  void saveState(Aggregation* added);

 private:
  const Recipe::Variant& pickVariant();
  [[nodiscard]] StoredQuery queryOfState() const;

  const Recipe& recipe_;
  const ParsedQuery& question_;
  std::string description_;
  std::string furtherIdentity_;
  ResourceBudget budget_;
  std::unique_ptr<StateFile> state_;
  InputOptions input_;
  SplitSource splitSource_;
  const Recipe::Variant& variant_;
  Query query_;
  Judge judge_;
  std::unique_ptr<Run> run_;
  bool hasFurtherTables_ = false;
};

}  // namespace logmill
