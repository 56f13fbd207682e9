#include <optional>
#include <utility>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/delivery.h"
#include "cli/follow/follow.h"
#include "cli/inputs.h"
#include "cli/options/arguments.h"
#include "cli/options/flag_table.h"
#include "cli/options/flags.h"
#include "cli/options/settings.h"
#include "cli/pass_options.h"
#include "cli/progress.h"
#include "commands/pass.h"
#include "commands/recipe.h"
#include "commands/remarks.h"
#include "input/followed_files.h"
#include "query/question.h"
#include "report/report.h"

namespace logmill {
namespace {

class LivePage final : public LiveAnswer {
 public:
  LivePage(Pass& pass, Report& report, Delivery& delivery, const Settings& settings)
      : pass_(pass), report_(report), delivery_(delivery), settings_(settings) {}

  void slideTo(const TimeWindow& window) override { report_.slideTo(window); }

  Next refresh(bool isCaughtUp) override {
    if (!isCaughtUp) return Next::kSoon;
    if (delivery_.sink().replacesFile())
      delivery_.sink().write(report_.page(pass_, pass_.remarks(/*isEnd=*/false), /*isLast=*/false));
    delivery_.checkpoint(pass_.account());
    if (pass_.state() != nullptr && !settings_.dropLimit.excessIn(pass_.account().counters)) pass_.saveState(nullptr);
    return Next::kOnChange;
  }

 private:
  Pass& pass_;
  Report& report_;
  Delivery& delivery_;
  const Settings& settings_;
};

ReportRequest requestFrom(const Settings& settings, const Arguments& arguments) {
  ReportRequest request{settings.query, settings.paths, arguments.text("title"), arguments.text("site")};
  for (const Flag& flag : kFlags) {
    // The report spells these out itself.
    if (flag.name == "every" || flag.name == "tz" || flag.name == "since" || flag.name == "until") continue;
    if (flag.section == FlagSection::kFilter) appendWords(arguments, flag, request.filterWords);
    if (flag.section == FlagSection::kTime || flag.section == FlagSection::kInput || flag.name == "set")
      appendWords(arguments, flag, request.readingWords);
  }
  return request;
}

}  // namespace

ExitCode runReport(const Settings& settings, const Arguments& arguments) {
  Report report(requestFrom(settings, arguments));
  const Recipe recipe = reportRecipe();
  std::optional<FollowedFiles> followed;
  PassOptions options = passOptionsOf(settings, arguments, report.question(), followed);
  options.furtherIdentity = report.identity();
  checkNotOverwritten(settings, report.question().context.files.pathsRead);
  Pass pass(recipe, report.question(), std::move(options));
  Delivery delivery(settings);
  report.start(pass, delivery.observers(), windowOf(settings, report.question()));
  LivePage live(pass, report, delivery, settings);
  followed ? follow(pass, *followed, live, delivery, settings) : readShowingProgress(pass, delivery.showsProgress());

  const Remarks remarks = pass.remarks(/*isEnd=*/true);
  if (pass.state() != nullptr) pass.draftState(nullptr);
  delivery.sink().write(report.page(pass, remarks, /*isLast=*/true));
  return delivery.finish(pass.account(), remarks, pass.state());
}

}  // namespace logmill
