#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "aggregate/aggregation.h"
#include "base/error.h"
#include "base/text/text.h"
#include "cli/commands.h"
#include "cli/evidence_command.h"
#include "cli/follow/follow.h"
#include "cli/follow/live_groups.h"
#include "cli/inputs.h"
#include "cli/options/arguments.h"
#include "cli/options/settings.h"
#include "cli/outputs.h"
#include "cli/pass_options.h"
#include "cli/progress.h"
#include "commands/clean.h"
#include "commands/diagnostics.h"
#include "commands/job.h"
#include "commands/recipe.h"
#include "engine/consumer.h"
#include "engine/grouping.h"
#include "input/followed_files.h"
#include "query/parsed_query.h"
#include "store/state_file.h"
#include "value/column.h"

namespace logmill {
namespace {

// `clean` delivers as it reads, so there is only its state to keep up.
class LiveRecords final : public LiveAnswer {
 public:
  LiveRecords(Job& job, const CleanOutput& clean, Outputs& outputs) : job_(job), clean_(clean), outputs_(outputs) {}

  void slideTo(const TimeWindow& /*window*/) override {}
  bool isSpoilt() override { return clean_.isFull(); }

  Next refresh(bool isCaughtUp) override {
    if (clean_.isFull()) return Next::kStop;
    if (!isCaughtUp) return Next::kSoon;
    outputs_.commitProgress(job_.account());
    if (job_.state() == nullptr) return Next::kOnChange;
    outputs_.sink().sync();
    job_.saveState(nullptr);
    return Next::kOnChange;
  }

 private:
  Job& job_;
  const CleanOutput& clean_;
  Outputs& outputs_;
};

ExitCode deliverRecords(Job& job, Outputs& outputs, const Settings& settings, std::optional<FollowedFiles>& followed) {
  CleanOutput clean(job.query(), outputs.options(), outputs.sink(), job.budget(), settings.follows);
  std::vector<Observer> observers = outputs.observers();
  observers.emplace_back(std::bind_front(&CleanOutput::observe, &clean));
  job.start({&clean}, std::move(observers));
  LiveRecords live(job, clean, outputs);
  followed ? follow(job, *followed, live, outputs, settings) : readShowingProgress(job, outputs.showsProgress());

  const Diagnostics diagnostics = job.diagnostics(/*isEnd=*/true);
  if (job.state() != nullptr) job.draftState(nullptr);
  clean.end();
  return outputs.finish(job.account(), diagnostics, job.state());
}

ExitCode deliverGroups(Job& job, Outputs& outputs, const Settings& settings, std::optional<FollowedFiles>& followed) {
  Grouping grouping(job.query(), job.budget(), windowOf(settings, job.question()));
  job.start({&grouping}, outputs.observers());
  std::optional<LiveGroups> live;
  followed ? follow(job, *followed, live.emplace(job, grouping, outputs, settings), outputs, settings)
           : readShowingProgress(job, outputs.showsProgress());

  Diagnostics diagnostics = job.diagnostics(/*isEnd=*/true);
  const std::unique_ptr<Aggregation> added = grouping.take();
  StateFile* const state = job.state();
  if (state != nullptr) job.draftState(added.get());
  Aggregation& groups = state != nullptr && !settings.isDelta ? *state->totals() : *added;
  outputs.setKnowsSeconds(job.knowsSeconds());
  live ? live->writeLast(groups, diagnostics)
       : outputs.writeResult(groups, job.storedQuery(), job.query().ranking, job.account());
  return outputs.finish(job.account(), diagnostics, state);
}

}  // namespace

ExitCode runQuery(const Settings& settings, const Arguments& arguments) {
  const Recipe recipe = arguments.command->recipe();
  const ParsedQuery question = parseQuery(settings.query);
  std::optional<FollowedFiles> followed;
  Job job(recipe, question, passOptionsOf(settings, arguments, question, followed));
  checkNotOverwritten(settings, job.query().filesRead);
  Outputs outputs(settings);
  if (job.query().contrast) {
    outputs.setFooter([&](std::span<const Value> row) {
      return concat("\nThe records behind the first row:\n", evidenceCommand(row, question, settings, arguments), "\n");
    });
  }
  return (job.query().schema.aggregates.empty() ? deliverRecords : deliverGroups)(job, outputs, settings, followed);
}

}  // namespace logmill
