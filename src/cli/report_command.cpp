#include <chrono>
#include <memory>
#include <optional>

#include "base/error.h"
#include "base/signals.h"
#include "cli/commands.h"
#include "cli/follow/follow.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/options/arguments.h"
#include "cli/options/flags.h"
#include "cli/options/settings.h"
#include "cli/outputs.h"
#include "commands/diagnostics.h"
#include "commands/job.h"
#include "commands/presets.h"
#include "commands/split_source.h"
#include "input/followed_files.h"
#include "plan/result_schema.h"
#include "report/report.h"

namespace logmill {
namespace {

class LivePage final : public LiveOutput {
 public:
  LivePage(Job& job, Report& report, Outputs& outputs, const Settings& settings)
      : job_(job), report_(report), outputs_(outputs), settings_(settings) {}

  void slideTo(const Period& window) override { report_.slideTo(window); }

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
  const auto wordsOf = [&](bool (*isWanted)(const Flag&)) {
    return arguments.words({}, [isWanted](const Flag& flag) {
      // The report adds these four options to its commands itself.
      return isWanted(flag) && flag.name != "every" && flag.name != "tz" && flag.name != "since" &&
             flag.name != "until";
    });
  };
  return {settings.spec,
          settings.optionFiles,
          settings.paths,
          settings.title,
          wordsOf([](const Flag& flag) { return flag.section == FlagSection::kFilter; }),
          wordsOf([](const Flag& flag) { return flag.shapesRecords(); }),
          settings.job.follows && !settings.hasFixedPresent};
}

}  // namespace

ExitCode runReport(const Settings& settings, const Arguments& arguments) {
  Report report(requestFrom(settings, arguments));
  if (report.query().usesOver())
    failUsage("report cannot take `over`; choose the records with `logmill clean`, and pipe them in");
  const QueryCommand command = reportCommand();
  std::optional<FollowedFiles> followed;
  JobInputs inputs = jobInputsOf(settings, report.query(), followed);
  checkNotOverwritten(settings, report.query().context.files.pathsRead);
  JobOptions options = settings.job;
  options.allowsBanner = followed.has_value();
  auto started = std::make_unique<Job>(command, report.query(), options, inputs, report.identity());
  Outputs outputs(settings, started->privacy());
  // The first records decide the kind of report, so a followed log without any gets a new job whenever it changes.
  if (followed && started->isPresetGuessed() && outputs.sink().replacesFile()) {
    outputs.sink().write(report.pageBeforeRecords());
    outputs.commitProgress(started->account());
  }
  while (followed && started->isPresetGuessed() && !started->splitSource().hasOpenPipe() && !isStopRequested()) {
    using namespace std::chrono_literals;
    if (!started->pendingError().empty())
      outputs.printDiagnostics({.warnings = {started->pendingError() + "\nThe report waits for more lines"}});
    if (!followed->wait(std::chrono::steady_clock::now() + 1s, 0s, outputs.sink().file())) continue;
    started.reset();
    options.startsFromEnd = false;
    started = std::make_unique<Job>(command, report.query(), options, inputs, report.identity());
  }
  Job& job = *started;
  if (!job.pendingError().empty()) failUsage(job.pendingError());
  report.start(job, outputs.observers(), windowOf(settings, report.query()));
  LivePage live(job, report, outputs, settings);
  followed ? follow(job, *followed, live, outputs, settings) : readShowingProgress(job, outputs.showsProgress());

  const Diagnostics diagnostics = job.diagnostics(/*isEnd=*/true);
  if (job.state() != nullptr) job.draftState(nullptr);
  outputs.sink().write(report.page(job, diagnostics, /*isLast=*/true));
  return outputs.finish(job.account(), diagnostics, job.state());
}

}  // namespace logmill
