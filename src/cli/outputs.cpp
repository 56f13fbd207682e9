#include "cli/outputs.h"

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <set>
#include <string_view>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "cli/inputs.h"
#include "cli/json.h"
#include "cli/messages.h"
#include "cli/options/flags.h"
#include "engine/sequencer.h"
#include "output/escape.h"
#include "present/table.h"
#include "result/fill.h"
#include "store/partial.h"
#include "value/decimal.h"

namespace logmill {
namespace {

std::string tooManyDropped(const DropLimit& limit, DropLimit::Excess excess, const Counters& counters) {
  const bool isAfterFilter = excess.lines < counters.lines() - counters[Verdict::kSkipped];
  return concat(
      withThousands(excess.dropped), " of ", counted(excess.lines, "line"),
      isAfterFilter ? " that passed the filters" : "", " dropped, and --max-dropped allows ", decimalText(limit.most),
      limit.isPercent ? "%" : "",
      counters[Verdict::kBadNumber] > 0
          ? "\nText, or a number with a unit or currency sign, is a bad_number; replace(f,'[$,]','') removes such signs"
          : "",
      counters[Verdict::kBadTime] > 0 ? "\nFor times in an unusual format, use --time-format" : "",
      counters[Verdict::kBadText] > 0
          ? "\nA bad_text is invalid JSON or invalid UTF-8; for another encoding, use --encoding"
          : "",
      "\n`logmill inspect` shows how a file is read, and where its lines fail");
}

std::string alertText(const std::string& conditions, const ResultStats& stats) {
  std::string text = concat("--fail-if ", quote(conditions), " matched ", counted(stats.failingRows, "row"));
  for (const auto& [order, row] : stats.firstFailing) text += concat("\n  ", row);
  const std::uint64_t others = stats.failingRows - stats.firstFailing.size();
  return others > 0 ? concat(text, "\n  and ", withThousands(others), " more") : text;
}

// Counts each page view under the verdict on its visit. Page views from earlier runs are not in this run's counters, so
// if there are any, the counters stay as they are and dropped visits only give a warning.
void accountForVisits(const Counters& pageViews, Counters& counters, Diagnostics& diagnostics) {
  const bool areOfThisRun = pageViews.lines() == counters[Verdict::kUsed];
  if (areOfThisRun) {
    counters[Verdict::kUsed] = 0;
    counters += pageViews;
    counters.byStep.back().filtered += pageViews[Verdict::kFiltered];
    counters.byStep.back().dropped += pageViews.dropped();
  }
  for (std::size_t reason = 0; reason < kDropReasons; ++reason) {
    if (pageViews.byVerdict[reason] == 0) continue;
    (areOfThisRun ? diagnostics.notes : diagnostics.warnings)
        .push_back(concat("visits with ", counted(pageViews.byVerdict[reason], "page view"), " are dropped as ",
                          kVerdictNames[reason], ", because of a value in their first page view"));
  }
}

// An age counts back from the present, so a range often misses an old log. This goes with the summary, and not into a
// note, because a quiet hour is no reason for cron to send mail.
std::string_view adviceOnEmptyRange(const QuerySpec& spec, const Counters& counters) {
  // This step also counts the lines that a search rules out, so the range is only the likely cause.
  const std::uint64_t outside = counters.byStep[kFirstConditionStep].filtered;
  const bool isLikely = !(spec.since + spec.until).empty() && counters[Verdict::kUsed] == 0 && outside > 0 &&
                        outside == counters[Verdict::kFiltered];
  return isLikely ? "\n  nothing matched; compare --since and --until with the times that `logmill inspect` shows" : "";
}

bool hasMisleadingExtension(const Settings& settings, std::string_view inputFormat) {
  if (!settings.formatOfExtension || inputFormat.empty()) return false;
  const std::string_view promised = kOutputFormatNames.at(static_cast<std::size_t>(*settings.formatOfExtension));
  return !inputFormat.starts_with(promised);  // JSON lines are often saved as .json.
}

// Adds a footer under a table.
class WithFooter final : public RowWriter {
 public:
  WithFooter(RowWriter& writer, Sink& sink, const Outputs::Footer& footer)
      : writer_(writer), sink_(sink), footer_(footer) {}

  void begin(const ResultHeader& header) override { writer_.begin(header); }
  void row(std::span<const Value> cells) override {
    if (!text_) text_ = footer_(cells);
    writer_.row(cells);
  }
  void end(std::uint64_t rowsNotShown) override {
    writer_.end(rowsNotShown);
    sink_.write(text_.value_or(""));
  }

 private:
  RowWriter& writer_;
  Sink& sink_;
  const Outputs::Footer& footer_;
  std::optional<std::string> text_;
};

// Lets several runs of the Sort stage write one table: only the first begins it, and only the last ends it.
class Continuation final : public RowWriter {
 public:
  Continuation(RowWriter& writer, bool isFirst, bool isLast) : writer_(writer), isFirst_(isFirst), isLast_(isLast) {}

  void begin(const ResultHeader& header) override {
    if (!isFirst_) return;
    ResultHeader ofAll = header;
    ofAll.sortedTotal.reset();
    writer_.begin(ofAll);
  }
  void row(std::span<const Value> cells) override { writer_.row(cells); }
  void end(std::uint64_t /*rowsNotShown*/) override { isLast_ ? writer_.end(0) : writer_.flush(); }

 private:
  RowWriter& writer_;
  bool isFirst_;
  bool isLast_;
};

// Writes each dropped line to the --rejects file, with its file, line number and reason.
void writeDrops(Sink& sink, const std::string& fileName, std::span<const DroppedLine> drops,
                std::uint64_t linesBefore) {
  const bool onTerminal = !drops.empty() && sink.isTerminal();
  for (const auto& [reason, line, text, cause] : drops) {
    std::string& out = sink.buffer();
    appendTsv(out, onTerminal ? printable(fileName) : fileName);
    out += concat("\t", linesBefore + line, "\t", kVerdictNames[indexOf(reason)], "\t");
    // The text is last and keeps its tabs, so that `cut -f4-` gives the line back.
    for (const std::string_view cell : split(text, '\t')) {
      appendTsv(out, onTerminal ? printable(cell) : cell);
      out += '\t';
    }
    out.back() = '\n';
    sink.flushIfFull();
  }
}

// Returns the content of the --findings file.
std::string diagnosticsJson(const Diagnostics& diagnostics) {
  std::vector<std::string> missingFields;
  missingFields.reserve(diagnostics.missingFields.size());
  for (const auto& [field, warning, mistake, format] : diagnostics.missingFields) {
    missingFields.push_back(jsonObject({{"field", jsonText(field)},
                                        {"message", jsonText(mistake.empty() ? warning : mistake)},
                                        {"is_mistake", jsonFlag(!mistake.empty())},
                                        {"format", jsonText(format)}}));
  }
  return jsonObject({{"has_records", jsonFlag(diagnostics.sawRecord)},
                     {"format", jsonText(diagnostics.format)},
                     {"lacks", jsonArray(missingFields)},
                     {"notes", jsonTexts(diagnostics.notes)},
                     {"warnings", jsonTexts(diagnostics.warnings)}});
}

}  // namespace

Outputs::Outputs(const Settings& settings, const InputPrivacy& privacy)
    : settings_(settings),
      resultMode_(settings.job.isPartial ? privacy.modeFor(settings.outputPath) : NewFileMode::kUsual),
      options_(settings.output) {
  openResults();
  if (!settings.rejectsPath.empty())
    rejects_.emplace(settings.rejectsPath, compressionFor(settings.rejectsPath), privacy.modeFor(settings.rejectsPath));
  if (!settings.countersPath.empty()) counters_.emplace(settings.countersPath);
  if (!settings.findingsPath.empty()) findings_.emplace(settings.findingsPath);
  const bool onTerminal = sink().isTerminal();
  if (onTerminal && (settings.job.isPartial || settings.command == Command::kReport)) {
    failUsage("this output is not for a terminal; name a file with -o, or send it down a pipe");
  }
  const bool wantsTable = onTerminal && !settings.printsRecords();
  options_.format = settings.format.value_or(wantsTable ? OutputFormat::kTable : OutputFormat::kTsv);
  options_.showsMessages = onTerminal && !settings.format;
  const char* const noColour = std::getenv("NO_COLOR");
  options_.colour = onTerminal && (noColour == nullptr || *noColour == '\0');
}

void Outputs::openResults() {
  results_.clear();
  for (const std::string& path : resultPaths(settings_)) results_.emplace_back(path, compressionFor(path), resultMode_);
}

std::vector<Observer> Outputs::observers() {
  if (!rejects_) return {};
  return {[&sink = *rejects_](const ChunkReport& report) -> OrderedAction {
    std::size_t bytes = 0;
    for (const DroppedLine& line : report.drops) bytes += sizeof line + line.text.size();
    return {bytes, std::bind_front(writeDrops, std::ref(sink), std::string(report.task.origin.name),
                                   std::vector(report.drops.begin(), report.drops.end()))};
  }};
}

Outputs::Rejecter Outputs::rejecter() {
  if (!rejects_) return nullptr;
  return [&sink = *rejects_](const std::string& file, std::span<const DroppedLine> lines) {
    writeDrops(sink, file, lines, 0);
  };
}

// `clean` prints records while it reads, so it shows progress only if they go to a file. A pipe might lead to the
// same terminal as the progress line.
bool Outputs::showsProgress() const {
  struct stat status {};
  return !settings_.isQuiet && !settings_.job.follows &&
         (!settings_.printsRecords() || results_.front().replacesFile() ||
          (fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode)));
}

// A reader such as `head` may close the pipe early. The run goes on, since its exit code must still say what it found.
void Outputs::writeUntilClosed(const std::function<void()>& write) {
  try {
    if (!isClosed_) write();
  } catch (const ClosedPipe&) {
    isClosed_ = true;
  }
}

void Outputs::writeResult(Aggregation& aggregation, const Plan& plan, const StoredPlan& stored,
                          const Account& account) {
  failIf_ = join(stored.sortOptions.failIf, " or ");
  const bool isTable = options_.format == OutputFormat::kTable;
  const bool isOnScreen = isTable && sink().isTerminal();
  writeUntilClosed([&] {
    if (settings_.job.isPartial) return writePartial(results_, stored, account, aggregation);
    const std::unique_ptr<RowWriter> writer = makeWriter(options_, sink());
    if (!isTable) return finishResult(plan, aggregation, *writer, stats_);
    WithFooter withFooter(*writer, sink(), footer_);
    presentTable(plan, aggregation, isOnScreen && footer_ ? withFooter : *writer, stats_,
                 isOnScreen ? viewportOfTerminal(plan, sink().width()) : Viewport());
  });
}

void Outputs::appendBuckets(Aggregation& aggregation, const Plan& plan, const StoredPlan& stored, Bucket buckets) {
  failIf_ = join(stored.sortOptions.failIf, " or ");
  const bool isFirst = !bucketWriter_;
  if (isFirst) bucketWriter_ = makeWriter(options_, sink());
  Continuation writer(*bucketWriter_, isFirst, /*isLast=*/buckets.end == INT64_MAX);
  writeUntilClosed([&] {
    finishResult(plan, aggregation, writer, stats_, {.buckets = buckets});
    sink().flush();
  });
}

void Outputs::startFollowing() {
  if (rejects_) rejects_->publish();
  if (settings_.printsRecords()) sink().publish();
}

void Outputs::commitProgress(const Account& account) {
  if (rejects_) rejects_->flush();
  if (counters_ && counters_->replacesFile()) {
    counters_->write(countersJson(account.counters) + "\n");
    counters_->commit();
    counters_.emplace(settings_.countersPath);
  }
  if (!sink().replacesFile()) return;
  if (!keepsOldFiles(account.counters)) {
    for (Sink& result : results_) result.commit();
  } else if (const std::string problem =
                 concat(printable(settings_.outputPath),
                        " is not written while more lines are dropped than --max-dropped allows");
             printed_.insert(problem).second) {
    printError(problem);
  }
  openResults();
  stats_ = {};
}

// Too many dropped lines keep the old output in place, except in `clean` and with --delta. Those must output each line
// that they read, since no later run will.
bool Outputs::keepsOldFiles(const Counters& counters) const {
  return settings_.dropLimit.excessIn(counters) && !settings_.job.isDelta && !settings_.printsRecords();
}

ExitCode Outputs::exitCodeFor(const Account& account) const {
  if (!account.failures.empty()) return ExitCode::kIo;
  if (settings_.dropLimit.excessIn(account.counters)) return ExitCode::kTooManyDropped;
  return stats_.failingRows > 0 ? ExitCode::kAlert : ExitCode::kDone;
}

ExitCode Outputs::finish(Account account, Diagnostics diagnostics, StateFile* state) {
  if (stats_.pageViews) accountForVisits(*stats_.pageViews, account.counters, diagnostics);
  // Every write that can fail comes before the first file is replaced.
  writeUntilClosed([&] {
    for (Sink& result : results_) state != nullptr ? result.sync() : result.flush();
  });
  const ExitCode code = exitCodeFor(account);
  if (isClosed_) {
    if (code != ExitCode::kDone) printClosingMessages(account, diagnostics);
    return code;
  }

  if (counters_) counters_->write(countersJson(account.counters) + "\n");
  if (findings_) findings_->write(diagnosticsJson(diagnostics) + "\n");
  for (std::optional<Sink>* side : {&rejects_, &counters_, &findings_}) {
    if (*side) (*side)->commit();
  }
  if (!keepsOldFiles(account.counters)) {
    for (Sink& result : results_) result.commit();
    if (state != nullptr) state->commit();
  }
  printClosingMessages(account, findings_ ? Diagnostics() : diagnostics);
  return code;
}

void Outputs::printDiagnostics(const Diagnostics& diagnostics, const std::vector<std::string>& failures) {
  const auto once = [this](void (*printMessage)(std::string_view), const std::string& text) {
    if (printed_.insert(text).second) printMessage(text);
  };
  for (const std::string& note : diagnostics.notes) {
    if (!settings_.isQuiet) once(printNote, note);
  }
  for (const MissingField& missing : diagnostics.missingFields) once(printWarning, missing.warning);
  for (const std::string& warning : diagnostics.warnings) once(printWarning, warning);
  for (const std::string& failure : std::set(failures.begin(), failures.end())) once(printError, failure);
}

void Outputs::printClosingMessages(const Account& account, const Diagnostics& diagnostics) {
  printDiagnostics({.notes = diagnostics.notes});
  if (!settings_.isQuiet && (account.counters.dropped() > 0 || isatty(STDERR_FILENO) != 0))
    printNote(concat(summaryText(account), adviceOnEmptyRange(settings_.spec, account.counters)));
  printDiagnostics({.notes = {stats_.notes.begin(), stats_.notes.end()}});
  printDiagnostics(diagnostics, account.failures);
  if (hasMisleadingExtension(settings_, diagnostics.format) && !settings_.isQuiet) {
    printNote(concat(printable(settings_.outputPath), " has the records as they were logged, in the format ",
                     diagnostics.format, "; to convert them, list the columns with --fields"));
  }
  if (stats_.leftOutEmptyBuckets)
    printWarning(concat("empty buckets are left out, as there are over ", withThousands(kMostEmptyBuckets)));

  if (const std::optional<DropLimit::Excess> excess = settings_.dropLimit.excessIn(account.counters)) {
    printError(tooManyDropped(settings_.dropLimit, *excess, account.counters));
  } else if (settings_.isQuiet && !settings_.dropLimit.isGiven &&
             DropLimit{wholeDecimal(5), /*isPercent=*/true}.excessIn(account.counters)) {
    printWarning(
        concat("over 5% of the lines that could matter were dropped; use --max-dropped to set how many are allowed\n",
               summaryText(account)));
  }
  if (keepsOldFiles(account.counters) && results_.front().replacesFile())
    printError(concat(printable(settings_.outputPath), " was not written"));
  if (stats_.failingRows > 0) printError(alertText(failIf_, stats_));
}

}  // namespace logmill
