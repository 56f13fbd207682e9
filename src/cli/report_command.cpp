#include <optional>
#include <utility>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/follow/follow.h"
#include "cli/inputs.h"
#include "cli/options/arguments.h"
#include "cli/options/flag_table.h"
#include "cli/options/flags.h"
#include "cli/options/settings.h"
#include "cli/outputs.h"
#include "cli/pass_options.h"
#include "cli/progress.h"
#include "commands/diagnostics.h"
#include "commands/job.h"
#include "commands/recipe.h"
#include "input/followed_files.h"
#include "query/parsed_query.h"
#include "report/report.h"

namespace logmill {
namespace {

class LivePage final : public LiveAnswer {
 public:
  LivePage(Job& job, Report& report, Outputs& outputs, const Settings& settings)
      : job_(job), report_(report), outputs_(outputs), settings_(settings) {}

  void slideTo(const TimeWindow& window) override { report_.slideTo(window); }

  Next refresh(bool isCaughtUp) override {
    if (!isCaughtUp) return Next::kSoon;
    if (outputs_.sink().replacesFile())
      outputs_.sink().write(report_.page(job_, job_.diagnostics(/*isEnd=*/false), /*isLast=*/false));
    outputs_.commitProgress(job_.account());
    if (job_.state() != nullptr && !settings_.dropLimit.excessIn(job_.account().counters)) job_.saveState(nullptr);
    return Next::kOnChange;
  }

 private:
  Job& job_;
  Report& report_;
  Outputs& outputs_;
  const Settings& settings_;
};

ReportRequest requestFrom(const Settings& settings, const Arguments& arguments) {
  ReportRequest request{settings.query, settings.paths, arguments.text("title"), arguments.text("site")};
  for (const Flag& flag : kFlags) {
    // The report spells these out itself.
    if (flag.name == "every" || flag.name == "tz" || flag.name == "since" || flag.name == "until") continue;
    if (flag.section == FlagSection::kFilter) appendWords(arguments, flag, request.filterWords);
    if (flag.section == FlagSection::kTime || flag.section == FlagSection::kInput || flag.name == "set")
      appendWords(arguments, flag, request.inputWords);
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
  Job job(recipe, report.question(), std::move(options));
  Outputs outputs(settings);
  report.start(job, outputs.observers(), windowOf(settings, report.question()));
  LivePage live(job, report, outputs, settings);
  followed ? follow(job, *followed, live, outputs, settings) : readShowingProgress(job, outputs.showsProgress());

  const Diagnostics diagnostics = job.diagnostics(/*isEnd=*/true);
  if (job.state() != nullptr) job.draftState(nullptr);
  outputs.sink().write(report.page(job, diagnostics, /*isLast=*/true));
  return outputs.finish(job.account(), diagnostics, job.state());
}

}  // namespace logmill
