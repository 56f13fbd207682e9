#include "cli/options/settings.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <span>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "cli/options/flag_table.h"
#include "commands/presets.h"
#include "engine/input_file.h"
#include "engine/resources.h"
#include "format/delimited/columns.h"
#include "format/format.h"
#include "format/formats.h"
#include "format/web/directive.h"
#include "functions/escapes.h"
#include "input/line_reader.h"
#include "input/transcode.h"
#include "output/sink.h"
#include "pattern/regex.h"
#include "plan/comparison.h"
#include "query/syntax/units.h"
#include "value/calendar.h"
#include "value/number.h"

namespace logmill {
namespace {

std::optional<std::uint64_t> numberOption(const Arguments& arguments, FlagName name, std::uint64_t least,
                                          std::uint64_t most) {
  if (!arguments.has(name)) return std::nullopt;
  return wholeNumberOption(name.typed(), arguments.text(name), least, most);
}

std::optional<std::uint64_t> numberVariable(const char* name, std::uint64_t least) {
  const char* const text = std::getenv(name);
  if (text == nullptr || *text == '\0') return std::nullopt;
  return wholeNumberOption(name, text, least);
}

std::string choiceOption(const Arguments& arguments, FlagName name) {
  const std::vector<std::string> choices = name.flag().choices();
  std::string text = lowerCase(arguments.text(name));
  if (text.empty() || std::ranges::count(choices, text) > 0) return text;
  failUsage(concat(name.typed(), ": unknown format ", quote(text), suggestion(text, choices),
                   "\nThe formats are: ", join(choices, ", ")));
}

void checkCombinations(const Arguments& arguments) {
  struct Pair {
    FlagName one;
    FlagName other;
  };
  for (const auto& [one, other] : {Pair{"header", "no-header"},
                                   {"format", "regex"},
                                   {"format", "log-format"},
                                   {"regex", "log-format"},
                                   {"delimiter", "regex"},
                                   {"delimiter", "log-format"},
                                   {"strict", "max-dropped"},
                                   {"partial", "output-format"},
                                   {"state", "sample"},
                                   {"follow", "sample"},
                                   {"encoding", "sample"},
                                   {"partial", "bom"},
                                   {"compare", "follow"},
                                   {"compare", "pivot"}}) {
    if (arguments.has(one) && arguments.has(other))
      failUsage(concat(one.typed(), " and ", other.typed(), " cannot be used together"));
  }
  for (const auto& [one, needed] :
       {Pair{"delta", "state"}, {"compare", "since"}, {"partitions", "partial"}, {"partitions", "output"}}) {
    if (arguments.has(one) && !arguments.has(needed)) failUsage(concat(one.typed(), " needs ", needed.typed()));
  }
  if (arguments.has("from-end") && !arguments.has("state") && !arguments.has("follow"))
    failUsage("--from-end needs --state or --follow");
  if (arguments.all("extract").size() > 1) failUsage("--extract is given twice; put all the groups in one pattern");
  if (!kPrintingCommands.has(arguments.command->command)) return;
  const std::string_view name = arguments.command->name;
  if (arguments.has("follow") && (arguments.has("sort") || arguments.has("reverse")))
    failUsage(concat(name, " cannot take --sort with --follow, since it prints each record as it comes"));
  if (arguments.has("state") && arguments.has("top"))
    failUsage(
        concat(name, " cannot take --top with --state, since no later run would print the records after the first N"));
}

Instant presentIn(const Arguments& arguments) {
  const Instant now = absl::ToUnixSeconds(absl::Now()) * kMicrosPerSecond;
  if (!arguments.has("now")) return now;
  const Zone zone = Zone::named(arguments.has("tz") ? arguments.text("tz") : "local");
  return parseTypedTime("--now", arguments.text("now"), zone, now).instant;
}

static_assert(std::ranges::all_of(kSpecOptions, [](const SpecOption& option) {
  return std::ranges::count(kFlags, option.name, &Flag::name) == 1;
}));

QuerySpec specFrom(const Arguments& arguments) {
  QuerySpec spec;
  if (const QueryCommand* const command = queryCommandNamed(arguments.command->name))
    spec.operation = command->operation;
  for (const SpecOption& option : kSpecOptions) {
    if (const auto given = arguments.options.find(option.name); given != arguments.options.end())
      option.set(spec, given->second);
  }
  spec.now = presentIn(arguments);
  return spec;
}

// If the pattern is left out, or comes after an @FILE of paths, the first log would be taken for it.
void checkPatternIsNoLog(std::span<const std::string> operands, bool hasConditions) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  const fs::path pattern = operands[0];
  if (!fs::is_regular_file(pattern, unknown)) return;
  if (operands.size() == 1) {
    // A log in a pipe may well be searched for the name of a file.
    if (!hasConditions && !fs::is_character_file("/dev/stdin", unknown)) return;
    failUsage(concat("search needs a pattern before the files, and ", quote(operands[0]),
                     " is a file; `logmill clean` prints records without a pattern. To search for that name, put it in "
                     "parentheses: ",
                     quote(concat("(", operands[0], ")"))));
  }
  const bool isBesideLog = pattern.parent_path() == fs::path(operands[1]).parent_path() &&
                           (pattern.has_parent_path() || pattern.has_extension());
  if (!isBesideLog && (operands.back() == "-" || fs::exists(operands.back(), unknown))) return;
  failUsage(
      concat("the pattern must come before the files, and ", quote(operands[0]),
             " is a file; to search for that name, put it in parentheses: ", quote(concat("(", operands[0], ")"))));
}

// A folder counts as several files however many it holds, so that a script always gets the same kind of output.
void readSearchOptions(const Arguments& arguments, Settings& settings) {
  std::vector<std::string>& paths = settings.paths;
  if (paths.empty()) failUsage("search needs a pattern, as in `logmill search timeout app.log`");
  checkPatternIsNoLog(paths, arguments.has("where"));
  std::string pattern = arguments.has("fixed-strings") ? literalPattern(paths.front()) : paths.front();
  paths.erase(paths.begin());
  try {
    const Regex checked(pattern);
  } catch (const Error& error) {
    failUsage(concat(error.what(), "\n-F searches for a fixed text"));
  }
  // As in grep, ^ and $ match at each line of a record.
  const bool hasAnchor = !arguments.has("fixed-strings") && pattern.find_first_of("^$") != kNotFound;
  QuerySpec& spec = settings.spec;
  spec.match = concat(arguments.has("ignore-case") ? "(?i)" : "", hasAnchor ? "(?m)" : "", pattern);
  std::error_code unknown;
  spec.namesFiles = paths.size() > 1 || (paths.size() == 1 && std::filesystem::is_directory(paths[0], unknown));
  if (spec.sort.empty() && (spec.namesFiles || spec.reverse) && !arguments.has("follow")) spec.sort = "time";
}

// Returns the command with the options that decide its groups. Messages use it to name the query of a stored result.
std::string describe(const Arguments& arguments) {
  const auto decidesGroups = [](const Flag& flag) {
    return (flag.section > FlagSection::kRecords && flag.section <= FlagSection::kTime) ||
           isListed(flag.name, "per pivot site regex extract columns encoding");
  };
  std::vector<std::string> start = {std::string(arguments.command->name)};
  if (arguments.command->command == Command::kSearch) start.push_back(arguments.operands.at(0));
  return join(arguments.words(std::move(start), decidesGroups), " ");
}

char delimiterIn(const std::string& text) {
  if (equalIgnoringCase(text, "tab")) return '\t';
  if (equalIgnoringCase(text, "space")) return ' ';
  const std::string byte = unescapedSeparator(text);
  if (byte.size() == 1 && !contains(std::string_view("\n\r\"\0", 4), byte)) return byte[0];
  failUsage(concat("--delimiter: ", quote(text), " is not one ASCII character, tab, space or \\x01",
                   "; --regex reads a longer separator"));
}

DecimalMark decimalMarkIn(const std::string& text) {
  if (text == "." || equalIgnoringCase(text, "point")) return DecimalMark::kPoint;
  if (text == "," || equalIgnoringCase(text, "comma")) return DecimalMark::kComma;
  failUsage(concat("--decimal-mark: ", quote(text), " must be . or ,"));
}

// Parses --columns, which is a list or @FILE. The file either starts with a header row, or has one name on each line. A
// tab and a type may follow each name, as in the output of Hive's `describe`.
std::vector<std::string> columnNamesIn(const std::string& list, OptionFiles& files) {
  std::vector<std::string> names;
  if (!list.starts_with('@')) {
    for (const std::string_view name : split(list, ',')) names.emplace_back(trim(name));
    return names;
  }
  std::vector<std::string> lines = files.readLines(list.substr(1));
  if (lines.size() > 1) std::erase_if(lines, [](const std::string& line) { return trim(line).starts_with('#'); });
  if (lines.empty()) failUsage(concat("--columns: ", printable(list.substr(1)), " holds no names"));
  std::vector<std::string_view> cells;
  Arena arena;
  for (const std::string& line : lines) {
    const std::size_t at = line.find_first_of("\t,;|\x01");
    const char delimiter = at == kNotFound ? '\t' : line[at];
    if (splitCells(arena.copy(line), {delimiter, /*quoted=*/true}, cells, arena)) cells = {line};
    const bool endsInDelimiter = cells.size() > 1 && trim(cells.back()).empty() && lines.size() > 1;
    if (endsInDelimiter) cells.pop_back();
    if (delimiter == '\t' && lines.size() > 1) cells.resize(1);
    const bool isHeader = cells.size() > 1 && !endsInDelimiter;
    // The lines above a header are titles, if each of them gave one name.
    const bool isUnderTitles = isHeader && names.size() == static_cast<std::size_t>(&line - lines.data());
    if (isUnderTitles) names.clear();
    for (const std::string_view name : cells) names.emplace_back(trim(name));
    if (isHeader) break;
  }
  return names;
}

void readFormatOptions(const Arguments& arguments, Settings& settings) {
  FormatOptions& format = settings.job.input.format;
  format.format = choiceOption(arguments, "format");
  if (arguments.has("delimiter")) format.delimiter = delimiterIn(arguments.text("delimiter"));
  if (arguments.has("header") || arguments.has("no-header")) format.header = arguments.has("header");
  if (const std::string columns = arguments.text("columns"); !columns.empty()) {
    format.columns = columnNamesIn(columns, settings.optionFiles);
    if (columns.starts_with('@')) settings.spec.columns = join(format.columns, ",");
  }
  if (arguments.has("decimal-mark")) format.decimalMark = decimalMarkIn(arguments.text("decimal-mark"));

  format.patterns = arguments.all("regex");
  for (const std::string& value : arguments.all("log-format")) {
    const std::string text =
        value.starts_with('@') ? join(settings.optionFiles.readLines(value.substr(1)), "\n") : value;
    for (std::string& directive : directivesIn(text)) format.patterns.push_back(std::move(directive));
  }
  if (format.patterns.empty()) return;
  format.format = arguments.has("regex") ? "regex" : "log-format";
  // Each pattern is compiled here, so that a mistake is found now and not when a file first needs the pattern.
  for (const std::string& pattern : format.patterns) schemaOf({.format = format.format, .pattern = pattern});
}

void readInputOptions(const Arguments& arguments, Settings& settings) {
  readFormatOptions(arguments, settings);
  InputOptions& input = settings.job.input;
  input.keepGoing = arguments.has("keep-going");
  settings.job.samplePath = arguments.text("sample");
  settings.job.pieceOf = arguments.text("piece-of");
  if (arguments.has("encoding")) input.reader.decoding.encoding = checkedEncoding(arguments.text("encoding"));
  input.reader.chunkBytes = numberVariable("LOGMILL_CHUNK_BYTES", 1).value_or(0);
  if (const std::optional<std::uint64_t> maps = numberVariable("LOGMILL_MMAP", 0))
    input.reader.mapping = *maps == 0 ? Mapping::kNever : Mapping::kAlways;
}

void readResources(const Arguments& arguments, Settings& settings) {
  ResourceRequest request{numberOption(arguments, "threads", 1, kMaxThreads), std::nullopt, arguments.text("temp-dir")};
  if (const std::string text = arguments.text("max-memory"); !text.empty()) {
    const std::optional<Quantity> size = parseQuantity(text);
    if (!size || size->kind == Quantity::Kind::kSeconds || size->value < wholeDecimal(kLeastMemory)) {
      failUsage(concat("--max-memory: ", quote(text), " is not a size of 1MB or more, such as 512MiB or 2GB"));
    }
    request.memory = static_cast<std::size_t>(std::min<Decimal>(size->value / kDecimalOne, INT64_MAX));
    if (settings.command == Command::kReport && request.memory < kLeastReportMemory)
      failUsage("--max-memory: a report needs 32MB or more");
  }
  // An unusable --temp-dir should fail now, and not on the day when a run first spills.
  if (!request.tempDir.empty()) File::temporary(request.tempDir);
  settings.job.budget = planResources(request, settings.job.input.reader);
  settings.optionFiles.memoryAllowed = settings.job.budget.memory;
  settings.job.budget.memory = numberVariable("LOGMILL_TABLE_BYTES", 0).value_or(settings.job.budget.memory);
}

std::optional<OutputFormat> formatNamed(std::string_view name) {
  if (name == "md") return OutputFormat::kMarkdown;
  if (name == "ndjson") return OutputFormat::kJsonLines;
  const auto* found = std::ranges::find(kOutputFormatNames, name);
  if (found == kOutputFormatNames.end()) return std::nullopt;
  return static_cast<OutputFormat>(found - kOutputFormatNames.begin());
}

// Refuses an extension that promises a format which the command does not write, since other programs trust it.
void checkExtension(const Settings& settings, const std::string& extension) {
  constexpr std::string_view kOthers =
      "xlsx xlsm xlsb xls ods numbers parquet orc avro arrow feather sqlite sqlite3 db duckdb docx doc odt pdf png jpg "
      "svg xml yaml yml toml html htm zip tar tgz bz2 xz lz4 7z";
  const bool isPage = settings.command == Command::kReport;
  if (isPage && (extension == "html" || extension == "htm")) return;
  if (!isListed(extension, kOthers) && !(isPage && formatNamed(extension))) return;
  const bool isWorkbook = extension.starts_with("xls") || extension == "ods";
  failUsage(concat("--output: ", isPage ? "report" : "this command", " does not write .", extension, " files; ",
                   isPage ? "it writes .html"
                          : "it writes .tsv, .csv, .json, .jsonl, .md and .prom, and compresses for .gz and .zst",
                   isWorkbook && !isPage ? "\nFor a spreadsheet, write a .csv file and add --bom" : ""));
}

void readOutputOptions(const Arguments& arguments, Settings& settings) {
  settings.outputPath = arguments.text("output");
  settings.format = formatNamed(choiceOption(arguments, "output-format"));
  // Whole lines are usually already in the format that the ending names, as in `clean in.csv -o out.csv`.
  const bool copiesLines = settings.printsRecords() && settings.spec.fields.empty();
  const std::string extension = extensionOf(settings.outputPath);
  checkExtension(settings, extension);
  if (!settings.format) (copiesLines ? settings.formatOfExtension : settings.format) = formatNamed(extension);
  settings.output.startsWithBom = arguments.has("bom");
  if (arguments.has("bom") && settings.format && settings.format != OutputFormat::kCsv &&
      settings.format != OutputFormat::kTsv)
    failUsage("--bom is for CSV and TSV");
  if (settings.printsRecords() && settings.format == OutputFormat::kPrometheus)
    failUsage(concat(arguments.command->name, " prints records, and Prometheus takes only aggregates; use query"));
  if (arguments.has("bom") && copiesLines && settings.format != OutputFormat::kCsv)
    failUsage("--bom is for a spreadsheet, where a whole line could hold a formula; name the columns with --fields");
  settings.output.quotesTsv = arguments.has("bom") || extension == "tsv";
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
  return {*most, isPercent, /*isGiven=*/true};
}

}  // namespace

std::optional<DropLimit::Excess> DropLimit::excessIn(const Counters& counters) const {
  Excess rest{counters.dropped(), counters.lines() - counters[Verdict::kSkipped]};
  for (const Counters::Step& step : counters.byStep) {
    const Decimal dropped = Decimal{rest.dropped} * kDecimalOne;
    if (isPercent ? 100 * dropped > most * rest.lines : dropped > most) return rest;
    rest.dropped -= step.dropped;
    rest.lines -= step.dropped + step.filtered;
  }
  return std::nullopt;
}

Settings settingsFrom(const Arguments& arguments) {
  checkCombinations(arguments);
  Settings settings;
  settings.command = arguments.command->command;
  settings.paths = arguments.operands;
  settings.spec = specFrom(arguments);
  if (settings.command == Command::kSearch) readSearchOptions(arguments, settings);
  if (settings.paths.empty()) settings.paths = {"-"};
  settings.optionFiles = {arguments.text("files-in")};
  settings.job.description = describe(arguments);
  readInputOptions(arguments, settings);
  readResources(arguments, settings);
  readOutputOptions(arguments, settings);
  settings.showsStats = arguments.has("stats");
  settings.countersPath = arguments.text("counters");
  settings.rejectsPath = arguments.text("rejects");
  settings.findingsPath = arguments.text("findings");
  settings.job.statePath = arguments.text("state");
  settings.title = arguments.text("title");
  settings.printsPlan = arguments.has("plan");
  settings.dropLimit = dropLimitFrom(arguments);
  settings.job.usesIndex = !arguments.has("no-index");
  settings.job.needsDroppedLines = !settings.rejectsPath.empty();
  settings.job.needsAllLines =
      settings.dropLimit.isGiven || settings.job.needsDroppedLines || !settings.countersPath.empty();
  settings.isQuiet = arguments.has("quiet");
  settings.job.isDelta = arguments.has("delta");
  settings.job.follows = arguments.has("follow");
  settings.job.startsFromEnd = arguments.has("from-end");
  settings.hasFixedPresent = arguments.has("now");
  settings.job.isPartial = arguments.has("partial");
  settings.partitions = numberOption(arguments, "partitions", 1, kMaxPartitions).value_or(0);
  return settings;
}

}  // namespace logmill
