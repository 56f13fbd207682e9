#include "cli/settings.h"

#include <absl/time/clock.h>

#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "engine/resources.h"
#include "format/detect.h"
#include "format/escapes.h"
#include "format/log_format.h"

namespace logmill {
namespace {

std::optional<std::uint64_t> wholeNumber(std::string_view label, std::string_view text, std::uint64_t least,
                                         std::uint64_t most = UINT64_MAX) {
  if (text.empty()) return std::nullopt;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), endOf(text), value);
  if (error == std::errc() && end == endOf(text) && value >= least && value <= most) return value;
  failUsage(concat(label, ": ", quote(text), " is not a whole number from ", least,
                   most == UINT64_MAX ? "" : concat(" to ", most)));
}

std::optional<std::uint64_t> numberOption(const Arguments& arguments, std::string_view name, std::uint64_t least,
                                          std::uint64_t most = UINT64_MAX) {
  return wholeNumber(concat("--", name), arguments.text(name), least, most);
}

std::optional<std::uint64_t> numberVariable(const char* name, std::uint64_t least) {
  const char* const text = std::getenv(name);
  return wholeNumber(name, text != nullptr ? text : "", least);
}

std::string choiceOption(const Arguments& arguments, std::string_view name) {
  const std::vector<std::string> choices =
      std::find_if(flags().begin(), flags().end(), [name](const Flag& flag) { return flag.name == name; })->choices();
  std::string text = lowerCase(arguments.text(name));
  if (text.empty() || std::find(choices.begin(), choices.end(), text) != choices.end()) return text;
  failUsage(concat("--", name, ": unknown format ", quote(text), suggestion(text, choices),
                   "\nThe formats are: ", join(choices, ", ")));
}

void checkCombinations(const Arguments& arguments) {
  using Pair = std::pair<std::string_view, std::string_view>;
  for (const auto& [one, other] : {Pair{"header", "no-header"},
                                   {"format", "regex"},
                                   {"format", "log-format"},
                                   {"regex", "log-format"},
                                   {"delimiter", "regex"},
                                   {"delimiter", "log-format"},
                                   {"strict", "max-dropped"},
                                   {"partial", "output-format"},
                                   {"state", "sample"}}) {
    if (arguments.has(one) && arguments.has(other))
      failUsage(concat("--", one, " and --", other, " cannot be used together"));
  }
  for (const auto& [one, needed] : {Pair{"delta", "state"}, {"partitions", "partial"}, {"partitions", "output"}}) {
    if (arguments.has(one) && !arguments.has(needed)) failUsage(concat("--", one, " needs --", needed));
  }
  if (arguments.all("extract").size() > 1) failUsage("--extract is given twice; put all the groups in one pattern");
  if (arguments.has("state") && arguments.has("top") && arguments.command->command == Command::kClean) {
    failUsage("clean cannot take --top with --state, since the lines after those would never be delivered");
  }
}

Job jobOf(Command command) {
  switch (command) {
    case Command::kClean:
      return Job::kClean;
    case Command::kPv:
      return Job::kPv;
    case Command::kSitecount:
      return Job::kSitecount;
    case Command::kRespsize:
      return Job::kRespsize;
    case Command::kWordcount:
      return Job::kWordcount;
    default:
      return Job::kQuery;
  }
}

Instant presentIn(const Arguments& arguments) {
  const Instant now = absl::ToUnixSeconds(absl::Now()) * kMicrosPerSecond;
  if (!arguments.has("now")) return now;
  const Zone zone = Zone::named(arguments.has("tz") ? arguments.text("tz") : "local");
  return parseTypedTime("--now", arguments.text("now"), zone, now).instant;
}

QueryText queryTextFrom(const Arguments& arguments) {
  return {.job = jobOf(arguments.command->command),
          .by = arguments.text("by") + arguments.text("fields"),
          .agg = arguments.text("agg"),
          .where = arguments.all("where"),
          .since = arguments.text("since"),
          .until = arguments.text("until"),
          .every = arguments.text("every"),
          .tz = arguments.text("tz"),
          .inputTz = arguments.text("input-tz"),
          .timeField = arguments.text("time-field"),
          .timeFormat = arguments.text("time-format"),
          .minFields = numberOption(arguments, "min-fields", 0, kMaxColumns).value_or(0),
          .require = arguments.text("require"),
          .regex = arguments.text("regex"),
          .columns = arguments.text("columns"),
          .extract = arguments.text("extract"),
          .wordField = arguments.text("field"),
          .stopwords = arguments.text("stopwords"),
          .lower = arguments.has("lower"),
          .words = arguments.has("words"),
          .ranking = {.per = arguments.text("per"),
                      .sort = arguments.text("sort"),
                      .top = numberOption(arguments, "top", 0),
                      .topGroups = numberOption(arguments, "top-groups", 0),
                      .reverse = arguments.has("reverse"),
                      .having = arguments.all("having"),
                      .failIf = arguments.all("fail-if")},
          .now = presentIn(arguments)};
}

char delimiterIn(const std::string& text) {
  if (equalIgnoringCase(text, "tab")) return '\t';
  if (equalIgnoringCase(text, "space")) return ' ';
  const std::string byte = text == "\\001" ? "\x01" : unescaped(text);
  if (byte.size() == 1 && !contains(std::string_view("\n\r\"\0", 4), byte)) return byte[0];
  failUsage(concat("--delimiter: ", quote(text), " is not one ASCII character, tab, space or \\x01",
                   "; --regex reads a longer separator"));
}

void readFormatOptions(const Arguments& arguments, Settings& settings) {
  FormatOptions& format = settings.input.format;
  format.format = choiceOption(arguments, "format");
  if (arguments.has("delimiter")) format.delimiter = delimiterIn(arguments.text("delimiter"));
  if (arguments.has("header") || arguments.has("no-header")) format.header = arguments.has("header");
  if (const std::string columns = arguments.text("columns"); !columns.empty()) {
    for (const std::string_view name : split(columns, ',')) format.columns.emplace_back(trim(name));
  }
  if (arguments.has("regex")) format.givenLayout = PatternLayout::ofUser(arguments.text("regex"));
  if (std::string directive = arguments.text("log-format"); !directive.empty()) {
    if (directive.starts_with('@'))
      directive = join(readLines(settings.otherFilesRead.emplace_back(directive.substr(1))), "\n");
    format.givenLayout = compileLogFormat(directive);
  }
}

void readInputOptions(const Arguments& arguments, Settings& settings) {
  readFormatOptions(arguments, settings);
  InputOptions& input = settings.input;
  input.keepGoing = arguments.has("keep-going");
  input.name = arguments.text("piece-of");
  input.samplePath = arguments.text("sample");
  input.reader.isLaterPiece = !input.samplePath.empty();
  if (!input.samplePath.empty()) settings.otherFilesRead.push_back(input.samplePath);
  input.reader.resumable = arguments.has("state");
  input.reader.chunkBytes = numberVariable("LOGMILL_CHUNK_BYTES", 1).value_or(0);
  if (const std::optional<std::uint64_t> maps = numberVariable("LOGMILL_MMAP", 0)) {
    input.reader.mapping = *maps == 0 ? Mapping::kNever : Mapping::kAlways;
  }
}

void readResources(const Arguments& arguments, Settings& settings) {
  ResourceRequest request{numberOption(arguments, "threads", 1, kMaxThreads), std::nullopt, arguments.text("temp-dir")};
  if (const std::string text = arguments.text("max-memory"); !text.empty()) {
    const std::optional<Quantity> size = parseQuantity(text);
    if (!size || size->kind == Quantity::Kind::kSeconds || size->value < wholeDecimal(kLeastMemory)) {
      failUsage(concat("--max-memory: ", quote(text), " is not a size of 1MB or more, such as 512MiB or 2GB"));
    }
    request.memory = static_cast<std::size_t>(std::min<Decimal>(size->value / kDecimalOne, INT64_MAX));
  }
  // Better now than on the day when a run first needs it.
  if (!request.tempDir.empty()) File::temporary(request.tempDir);
  settings.workspace = planResources(request, settings.input.reader);
  settings.workspace.memory = numberVariable("LOGMILL_TABLE_BYTES", 0).value_or(settings.workspace.memory);
}

std::optional<OutputFormat> formatNamed(std::string_view name) {
  if (name == "md") return OutputFormat::kMarkdown;
  if (name == "ndjson") return OutputFormat::kJsonLines;
  const auto* found = std::find(kOutputFormatNames.begin(), kOutputFormatNames.end(), name);
  if (found == kOutputFormatNames.end()) return std::nullopt;
  return static_cast<OutputFormat>(found - kOutputFormatNames.begin());
}

void readOutputOptions(const Arguments& arguments, Settings& settings) {
  settings.outputPath = arguments.text("output");
  settings.format = formatNamed(choiceOption(arguments, "output-format"));
  // Whole lines are already in the format that the ending names, as in `clean in.csv -o out.csv`.
  const bool copiesLines = settings.command == Command::kClean && settings.query.by.empty();
  const std::string ending = lowerCase(std::filesystem::path(settings.outputPath).extension().native());
  if (!settings.format && !copiesLines && !ending.empty()) settings.format = formatNamed(ending.substr(1));
  if (settings.command == Command::kClean && settings.format == OutputFormat::kPrometheus) {
    failUsage("clean prints records, and Prometheus takes only aggregates; use query");
  }
  settings.output.titles = arguments.has("titles");
  settings.output.csvGuard = !arguments.has("no-csv-guard");
  if (arguments.has("metric-prefix")) settings.output.metricPrefix = arguments.text("metric-prefix");
}

DropLimit dropLimitFrom(const Arguments& arguments) {
  const std::string text = arguments.has("strict") ? "0" : arguments.text("max-dropped");
  if (text.empty()) return {};
  const bool isPercent = text.ends_with('%');
  const std::optional<Decimal> most = parseNumber(std::string_view(text).substr(0, text.size() - (isPercent ? 1 : 0)));
  if (!most || *most < 0 || (isPercent ? *most > wholeDecimal(100) : *most % kDecimalOne != 0)) {
    failUsage(concat("--max-dropped: ", quote(text), " is not a number of lines or a share such as 5%"));
  }
  return {*most, isPercent};
}

}  // namespace

bool DropLimit::isExceededBy(const Counters& counters) const {
  const Decimal dropped = Decimal{counters.dropped()} * kDecimalOne;
  return isPercent ? 100 * dropped > most * (counters.lines() - counters[Verdict::kSkipped]) : dropped > most;
}

Settings settingsFrom(const Arguments& arguments) {
  checkCombinations(arguments);
  Settings settings;
  settings.command = arguments.command->command;
  settings.paths = arguments.operands.empty() ? std::vector<std::string>{"-"} : arguments.operands;
  settings.query = queryTextFrom(arguments);
  readInputOptions(arguments, settings);
  readResources(arguments, settings);
  readOutputOptions(arguments, settings);
  settings.countersPath = arguments.text("counters");
  settings.rejectsPath = arguments.text("rejects");
  settings.statePath = arguments.text("state");
  settings.dropLimit = dropLimitFrom(arguments);
  settings.isQuiet = arguments.has("quiet");
  settings.isDelta = arguments.has("delta");
  settings.isPartial = arguments.has("partial");
  settings.partitions = numberOption(arguments, "partitions", 1, kMaxPartitions).value_or(0);
  return settings;
}

}  // namespace logmill
