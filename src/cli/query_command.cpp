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
#include "cli/delivery.h"
#include "cli/evidence_command.h"
#include "cli/follow/follow.h"
#include "cli/follow/live_groups.h"
#include "cli/inputs.h"
#include "cli/options/arguments.h"
#include "cli/options/settings.h"
#include "cli/pass_options.h"
#include "cli/progress.h"
#include "commands/clean.h"
#include "commands/pass.h"
#include "commands/recipe.h"
#include "commands/remarks.h"
#include "engine/consumer.h"
#include "engine/grouping.h"
#include "input/followed_files.h"
#include "query/question.h"
#include "store/state_file.h"
#include "value/column.h"

namespace logmill {
namespace {

// `clean` delivers as it reads, so there is only its state to keep up.
class LiveRecords final : public LiveAnswer {
 public:
  LiveRecords(Pass& pass, const CleanOutput& clean, Delivery& delivery)
      : pass_(pass), clean_(clean), delivery_(delivery) {}

  void slideTo(const TimeWindow& /*window*/) override {}
  bool isSpoilt() override { return clean_.isFull(); }

  Next refresh(bool isCaughtUp) override {
    if (clean_.isFull()) return Next::kStop;
    if (!isCaughtUp) return Next::kSoon;
    delivery_.checkpoint(pass_.account());
    if (pass_.state() == nullptr) return Next::kOnChange;
    delivery_.sink().sync();
    pass_.saveState(nullptr);
    return Next::kOnChange;
  }

 private:
  Pass& pass_;
  const CleanOutput& clean_;
  Delivery& delivery_;
};

ExitCode deliverRecords(Pass& pass, Delivery& delivery, const Settings& settings,
                        std::optional<FollowedFiles>& followed) {
  CleanOutput clean(pass.query(), delivery.options(), delivery.sink(), pass.workspace(), settings.follows);
  std::vector<Observer> observers = delivery.observers();
  observers.emplace_back(std::bind_front(&CleanOutput::observe, &clean));
  pass.start({&clean}, std::move(observers));
  LiveRecords live(pass, clean, delivery);
  followed ? follow(pass, *followed, live, delivery, settings) : readShowingProgress(pass, delivery.showsProgress());

  const Remarks remarks = pass.remarks(/*isEnd=*/true);
  if (pass.state() != nullptr) pass.draftState(nullptr);
  clean.end();
  return delivery.finish(pass.account(), remarks, pass.state());
}

ExitCode deliverGroups(Pass& pass, Delivery& delivery, const Settings& settings,
                       std::optional<FollowedFiles>& followed) {
  Grouping grouping(pass.query(), pass.workspace(), windowOf(settings, pass.question()));
  pass.start({&grouping}, delivery.observers());
  std::optional<LiveGroups> live;
  followed ? follow(pass, *followed, live.emplace(pass, grouping, delivery, settings), delivery, settings)
           : readShowingProgress(pass, delivery.showsProgress());

  Remarks remarks = pass.remarks(/*isEnd=*/true);
  const std::unique_ptr<Aggregation> added = grouping.take();
  StateFile* const state = pass.state();
  if (state != nullptr) pass.draftState(added.get());
  Aggregation& groups = state != nullptr && !settings.isDelta ? *state->totals() : *added;
  delivery.setKnowsSeconds(pass.knowsSeconds());
  live ? live->writeLast(groups, remarks)
       : delivery.writeResult(groups, pass.storedQuery(), pass.query().ranking, pass.account());
  return delivery.finish(pass.account(), remarks, state);
}

}  // namespace

ExitCode runQuery(const Settings& settings, const Arguments& arguments) {
  const Recipe recipe = arguments.command->recipe();
  const Question question = parseQuestion(settings.query);
  std::optional<FollowedFiles> followed;
  Pass pass(recipe, question, passOptionsOf(settings, arguments, question, followed));
  checkNotOverwritten(settings, pass.query().filesRead);
  Delivery delivery(settings);
  if (pass.query().contrast) {
    delivery.setFooter([&](std::span<const Value> row) {
      return concat("\nThe records behind the first row:\n", evidenceCommand(row, question, settings, arguments), "\n");
    });
  }
  return (pass.query().shape.aggregates.empty() ? deliverRecords : deliverGroups)(pass, delivery, settings, followed);
}

}  // namespace logmill
