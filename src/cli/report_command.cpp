#include "cli/commands.h"
#include "cli/delivery.h"
#include "cli/inputs.h"
#include "cli/progress.h"
#include "report/report.h"

namespace logmill {

ExitCode runReport(const Settings& settings, const Arguments& arguments) {
  ReportRequest request{.query = settings.query, .files = settings.paths};
  for (const Flag& flag : flags()) {
    // The report spells these out itself.
    if (flag.name == "every" || flag.name == "tz" || flag.name == "since" || flag.name == "until") continue;
    if (flag.group == FlagGroup::kFilter) appendWords(arguments, flag, request.filterWords);
    if (flag.group == FlagGroup::kTime || flag.group == FlagGroup::kInput)
      appendWords(arguments, flag, request.readingWords);
  }
  Report report(request);
  const Listing inputs = checkedInputs(settings, report.base().filesRead);
  Delivery delivery(settings);
  InputOptions options = settings.input;
  addNeeds(report.base(), options.format);
  options.format.wishes = {"path", "status"};
  Run run(wholeFiles(inputs.files), options, settings.workspace);
  run.account().failures = inputs.problems;
  {
    const ProgressLine progress(run, delivery.showsProgress());
    delivery.sink().write(report.make(run, delivery.rejects()));
  }
  return delivery.finish(run.account());
}

}  // namespace logmill
