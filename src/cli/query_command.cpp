// Runs the commands that are one query: those that print records, and those that aggregate them.
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "aggregate/aggregation.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "cli/commands.h"
#include "cli/follow/follow.h"
#include "cli/follow/live_groups.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/options/arguments.h"
#include "cli/options/flags.h"
#include "cli/options/settings.h"
#include "cli/outputs.h"
#include "commands/diagnostics.h"
#include "commands/job.h"
#include "commands/presets.h"
#include "engine/aggregate_consumer.h"
#include "engine/consumer.h"
#include "input/followed_files.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "query/parsed_query.h"
#include "query/syntax/context.h"
#include "report/shell_words.h"
#include "result/records/printer.h"
#include "result/series/consumer.h"
#include "store/state_file.h"
#include "value/column.h"

namespace logmill {
namespace {

// Returns the values of --set that the filters, --when or `field` need, since `clean` refuses an unused --set.
std::vector<std::string> setsNeededFor(const std::string& field, const ParsedQuery& query) {
  if (query.spec.set.empty()) return {};
  const auto given = std::ranges::find_if(query.by, [&](const Key& key) { return key.column.typed == field; });
  ParseContext context = query.context;
  const Key key = given != query.by.end() ? *given : parseKeys({"--by", field}, context).at(0);
  const std::vector<bool> isUsed = query.setsUsedWith({query.when.value(), key.expression});
  std::vector<std::string> needed;
  for (std::size_t index = 0; index < isUsed.size(); ++index) {
    if (isUsed[index]) needed.push_back(query.spec.set[index]);
  }
  return needed;
}

// Returns the `clean` command that shows the records behind a row of `explain`.
std::string evidenceCommand(std::span<const Value> row, const ParsedQuery& query, const Settings& settings,
                            const Arguments& arguments) {
  const auto given = std::ranges::find_if(query.by, [&](const Key& key) { return key.column.title == row[0].text; });
  const std::string field = given != query.by.end() ? given->column.typed : std::string(row[0].text);
  std::vector<std::string> words =
      arguments.words({"logmill", "clean", "-w", conditionOfWhen(query.spec), "-w", conditionFor(field, row[1].text)},
                      [](const Flag& flag) {
                        return (flag.section == FlagSection::kFilter || flag.shapesRecords()) && flag.name != "set";
                      });
  for (const std::string& definition : setsNeededFor(field, query)) words.insert(words.end(), {"--set", definition});
  const bool readsPipe = settings.paths == std::vector<std::string>{"-"};
  return concat(shellWords(words), readsPipe ? "" : " " + shellFiles(settings.paths));
}

// `clean` prints records as it reads them, so a refresh only has to save the counters and the state.
class LiveRecords final : public LiveOutput {
 public:
  LiveRecords(Job& job, const RecordPrinter& printer, Outputs& outputs)
      : job_(job), printer_(printer), outputs_(outputs) {}

  void slideTo(const Period& /*window*/) override {}
  bool needsRefresh() override { return printer_.isFull(); }

  Next refresh(bool isCaughtUp) override {
    if (printer_.isFull()) return Next::kStop;
    if (!isCaughtUp) return Next::kSoon;
    outputs_.commitProgress(job_.account());
    if (job_.state() == nullptr) return Next::kOnChange;
    outputs_.sink().sync();
    job_.saveState(nullptr);
    return Next::kOnChange;
  }

 private:
  Job& job_;
  const RecordPrinter& printer_;
  Outputs& outputs_;
};

// Returns the deepest folder that holds all the paths, with its final slash. It may be one of the paths itself.
std::string commonFolderOf(std::span<const std::string> paths) {
  std::error_code unknown;
  const bool needsSlash = !paths[0].ends_with('/') && std::filesystem::is_directory(paths[0], unknown);
  const std::string first = concat(paths[0], needsSlash ? "/" : "");
  std::string_view common = first;
  for (const std::string& path : paths.subspan(1)) {
    while (!path.starts_with(common)) common.remove_suffix(1);
  }
  return std::string(common.substr(0, common.rfind('/') + 1));
}

// A Series stage needs a part of the memory for itself.
ResourceBudget budgetOfOutput(const Job& job) {
  return job.plan().find<SeriesStage>() != nullptr ? SeriesConsumer::shareOf(job.budget()) : job.budget();
}

// Reads all the input into a Series stage, and runs the stages after it. Returns what became of the lines.
Account runSeries(Job& job, Outputs& outputs, SeriesConsumer::Output output) {
  SeriesConsumer series(job.plan(), budgetOfOutput(job), output, outputs.rejecter());
  std::vector<Observer> observers = outputs.observers();
  observers.emplace_back(std::bind_front(&SeriesConsumer::observe, &series));
  job.startPlan(series, std::move(observers));
  readShowingProgress(job, outputs.showsProgress());
  // This throws if the query has a mistake, before any record is printed.
  [[maybe_unused]] const Diagnostics unused = job.diagnostics(/*isEnd=*/true);
  Account account = job.account();
  series.finish(account);
  if (const std::string file = series.fileWithoutTimes(); !file.empty()) {
    outputs.printDiagnostics(
        {.notes = {concat("no field of ", printable(file),
                          " is known to hold a date, so each series is in input order; --time-field names one")}});
  }
  return account;
}

ExitCode runRecordQuery(Job& job, Outputs& outputs, const Settings& settings, std::optional<FollowedFiles>& followed) {
  RecordPrinter printer(job.plan(), outputs.options(), outputs.sink(), budgetOfOutput(job), settings.job.follows,
                        commonFolderOf(settings.paths));
  if (job.plan().find<SeriesStage>() != nullptr) {
    const Account account = runSeries(job, outputs, {.printer = &printer});
    printer.end();
    return outputs.finish(account, job.diagnostics(/*isEnd=*/true));
  }
  std::vector<Observer> observers = outputs.observers();
  observers.emplace_back(std::bind_front(&RecordPrinter::observe, &printer));
  const ProjectStage& project = *job.plan().find<ProjectStage>();
  const bool mayStopEarly = project.top && project.orderBy.empty();
  job.startPlan(printer, std::move(observers),
                mayStopEarly ? std::bind_front(&RecordPrinter::isFull, &printer) : std::function<bool()>());
  LiveRecords live(job, printer, outputs);
  followed ? follow(job, *followed, live, outputs, settings) : readShowingProgress(job, outputs.showsProgress());

  Diagnostics diagnostics = job.diagnostics(/*isEnd=*/true);
  if (!printer.fileWithoutTimes().empty()) {
    diagnostics.notes.push_back(concat("no time is known for a match in ", printable(printer.fileWithoutTimes()),
                                       ", so it comes first; `logmill inspect` shows how that file's times are read"));
  }
  if (job.state() != nullptr) job.draftState(nullptr);
  printer.end();
  return outputs.finish(job.account(), diagnostics, job.state());
}

ExitCode runAggregateQuery(Job& job, Outputs& outputs, const Settings& settings,
                           std::optional<FollowedFiles>& followed) {
  AggregateConsumer consumer(job.plan(), budgetOfOutput(job), windowOf(settings, job.query()));
  std::optional<LiveGroups> live;
  Account account;
  if (job.plan().find<SeriesStage>() != nullptr) {
    account = runSeries(job, outputs, {.groups = &consumer.groups()});
  } else {
    job.startPlan(consumer, outputs.observers());
    followed ? follow(job, *followed, live.emplace(job, consumer, outputs, settings), outputs, settings)
             : readShowingProgress(job, outputs.showsProgress());
    account = job.account();
  }

  Diagnostics diagnostics = job.diagnostics(/*isEnd=*/true);
  const ResultSchema& schema = job.plan().schema();
  if (const std::optional<Bucket> earlier = schema.earlierWindow(); earlier && earlier->end > schema.period.since) {
    diagnostics.notes.push_back(concat("the two windows of --compare overlap, since the earlier one ends at ",
                                       schema.zone.format(earlier->end), "; --until ends the later one sooner"));
  }
  const std::unique_ptr<Aggregation> added = consumer.take();
  StateFile* const state = job.state();
  if (state != nullptr) job.draftState(added.get());
  Aggregation& groups = state != nullptr && !settings.job.isDelta ? *state->totals() : *added;
  outputs.setKnowsSeconds(job.knowsSeconds());
  live ? live->writeLast(groups, diagnostics) : outputs.writeResult(groups, job.plan(), job.storedPlan(), account);
  return outputs.finish(account, diagnostics, state);
}

}  // namespace

ExitCode runQuery(const Settings& settings, const Arguments& arguments) {
  // A terminal shows a record's time as a date if it was logged as a number.
  QuerySpec spec = settings.spec;
  if (settings.printsRecords() && spec.tz.empty() && isatty(STDOUT_FILENO) != 0) spec.tz = "local";
  const ParsedQuery query = parseQuery(std::move(spec), settings.optionFiles);
  std::optional<FollowedFiles> followed;
  Job job(*queryCommandNamed(arguments.command->name), query, settings.job, jobInputsOf(settings, query, followed));
  checkNotOverwritten(settings, job.filesRead());
  Outputs outputs(settings, job.privacy());
  if (job.plan().find<ScoreStage>() != nullptr) {
    outputs.setFooter([&](std::span<const Value> row) {
      return concat("\nThe records behind the first row:\n", evidenceCommand(row, query, settings, arguments), "\n");
    });
  }
  if (job.plan().find<ProjectStage>() != nullptr) return runRecordQuery(job, outputs, settings, followed);
  return runAggregateQuery(job, outputs, settings, followed);
}

}  // namespace logmill
