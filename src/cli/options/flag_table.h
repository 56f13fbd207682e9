// The table of all options, ordered by section. It is in a header so that the compiler can check the names in the code.
#pragma once

#include <array>
#include <string>

#include "base/text/text.h"
#include "cli/options/flags.h"

namespace logmill {

inline constexpr auto kFlags = [] {
  using enum Command;
  using enum FlagSection;
  constexpr CommandSet kCounting = kGroupingCommands + kExplain;
  constexpr CommandSet kSorting = kCounting + kMerge;
  constexpr CommandSet kReading = kCounting + kPrintingCommands + kInspect + kReport;
  constexpr CommandSet kWriting = kSorting + kPrintingCommands;
  constexpr CommandSet kAny = kReading + kMerge;
  constexpr CommandSet kTexts = {kWordcount, kPatterns};

  return std::to_array<Flag>({
      {kRecords, 'i', "ignore-case", "", kSearch, "Ignore upper and lower case"},
      {kRecords, 'F', "fixed-strings", "", kSearch, "The pattern is plain text, not a regex"},
      {kRecords, 'C', "context", "N", kPrintingCommands, "Also print N records before and after each match"},
      {kRecords, 'B', "before-context", "N", kPrintingCommands, "Also print N records before each match"},
      {kRecords, 'A', "after-context", "N", kPrintingCommands, "Also print N records after each match"},
      {kRecords, 0, "redact", "", kPrintingCommands,
       "Hide private data: cut IP addresses to /24 and /48, and mask e-mail addresses, user names and labelled "
       "secrets"},

      {kColumns, 0, "fields", "LIST", kPrintingCommands, "Print (select) these fields, not whole lines"},
      {kColumns, 0, "when", "COND", kExplain,
       "The records to explain; they are compared with all others that pass the filters"},
      {kColumns, 'g', "by", "LIST", kCounting + kInspect,
       "Group by these fields or expressions; name a column with 'as NAME'"},
      {kColumns, 'a', "agg", "LIST", kGroupingCommands + kInspect,
       "Aggregates to compute, or arithmetic on them and on earlier columns (default: count)"},
      {kColumns, 0, "set", "NAME=EXPR", kReading,
       "Add a computed column, or replace a field, as in ip=client_ip; may repeat"},
      {kColumns, 0, "each", "EXPR", kCounting + kPrintingCommands,
       "Unnest: make one record for each item of a JSON array, or of split(f,'SEP'); name the item with 'as NAME'; may "
       "repeat"},
      {kColumns, 0, "stats", "", kInspect,
       "Show statistics of each field: missing, distinct, min, max and most common values"},

      {kWords, 0, "field", "FIELD", kTexts, "Take the words or the patterns from this field"},
      {kWords, 0, "lower", "", kWordcount, "Convert words to lower case"},
      {kWords, 0, "words", "", kWordcount, "Ignore punctuation: a word is letters and digits, or one CJK ideograph"},
      {kWords, 0, "stopwords", "FILE", kWordcount, "Leave out the words in this file"},

      {kVisitors, 0, "visitor", "LIST", kVisits,
       "Fields that identify a visitor or a session (default: ip,ua, or c6 in a track log)"},
      {kVisitors, 0, "page", "FIELD", kVisits,
       "The field for entry and exit pages (default: path, or c2 in a track log)"},
      {kVisitors, 0, "gap", "SPAN", kVisits,
       "Session timeout: a longer pause starts a new visit; use none if --visitor is a session id (default: 30m)"},
      {kVisitors, 0, "step", "COND", kVisits,
       "Add a step to a funnel; the field step counts the steps that a visit completed"},

      {kFilter, 'w', "where", "COND", kReading,
       "Use only records that match, as in status=5xx, 'level>=warn', 'path~^/api/' or 'ip in 10.0.0.0/8'; may repeat"},
      {kFilter, 0, "since", "TIME", kReading,
       "Only from this time on: ISO 8601, a date, a month, 14:10, today, yesterday, @SECONDS, or 90m for 90 minutes "
       "ago"},
      {kFilter, 0, "until", "TIME", kReading, "Only before this time"},
      {kFilter, 0, "require", "LIST", kReading, "Drop rows where one of these fields is missing (NULL) or blank"},
      {kFilter, 0, "min-fields", "N", kReading, "Drop rows with fewer columns, or lines with fewer words"},

      {kTime, 0, "every", "SPAN", kGroupingCommands + kInspect + kReport, "Group by time: 1s, 5m, 1h, 1d, 1w or 1mo"},
      {kTime, 0, "compare", "SPAN", kGroupingCommands,
       "Compare with the period this much earlier, such as 1w, and show the change; needs --since"},
      {kTime, 0, "tz", "ZONE", kReading, "Time zone of the output and of times that you type (default: local)"},
      {kTime, 0, "now", "TIME", kReading, "Use this as the current time, for today, yesterday, 90m and so on"},
      {kTime, 0, "input-tz", "ZONE", kReading, "Time zone of the log, for times with no offset"},
      {kTime, 0, "time-field", "FIELD", kReading, "The field that holds the timestamp"},
      {kTime, 0, "time-format", "FMT", kReading,
       "The strptime format of the timestamp, if it is not detected; %f is a fraction of a second"},

      {kOrder, 'n', "top", "N", kWriting, "Limit the output to the first N rows, or with --per to N of each group"},
      {kOrder, 0, "per", "LIST", kGroupingCommands + kMerge,
       "Sort and limit the rows separately for each value of these keys"},
      {kOrder, 0, "top-groups", "M", kGroupingCommands + kMerge, "Show only the first M groups of --per or --every"},
      {kOrder, 0, "pivot", "KEY", kGroupingCommands + kMerge, "Pivot table: one column for each value of this key"},
      {kOrder, 0, "sort", "LIST", kWriting,
       "Order by these output columns, or records by these fields; each may end in asc or desc"},
      {kOrder, 0, "reverse", "", kWriting, "Reverse the order"},
      {kOrder, 0, "having", "COND", kSorting, "Filter after grouping: keep only rows whose output columns match"},
      {kOrder, 0, "fail-if", "COND", kSorting, "Alert: if any rows match, show them and exit with 4"},

      {kInput, 0, "format", "NAME", kReading,
       "The log format, inside any Docker, CRI or syslog wrapper (default: detected for each file)"},
      {kInput, 'd', "delimiter", "D", kReading, "Column separator: one character, tab, space or \\x01"},
      {kInput, 0, "header", "", kReading, "The first row has the column names"},
      {kInput, 0, "no-header", "", kReading, "The first row is data, not column names"},
      {kInput, 0, "columns", "LIST", kReading, "Column names, or @FILE to read them from a file"},
      {kInput, 0, "log-format", "STRING", kReading,
       "An nginx log_format or Apache LogFormat, or @FILE to read them from a configuration file; may repeat"},
      {kInput, 0, "regex", "RE", kReading,
       "Parse lines with this RE2 regex, whose named groups become fields; lines that do not match are dropped; may "
       "repeat"},
      {kInput, 0, "extract", "RE", kReading,
       "Add fields from the named groups of this regex; lines that do not match are filtered out"},
      {kInput, 0, "encoding", "NAME", kReading,
       "Character encoding of the input, such as GBK, Shift_JIS, Windows-1252 or UTF-16LE (default: UTF-8)"},
      {kInput, 0, "decimal-mark", "MARK", kReading,
       "Decimal separator of the input: . or , (default: detected for each column)"},
      {kInput, 0, "geoip", "FILE", kReading,
       "A MaxMind DB for country, region, city, asn and org; may repeat (default: those in /var/lib/GeoIP and "
       "/usr/share/GeoIP)"},
      {kInput, 0, "keep-going", "", kReading, "Continue after a file that cannot be read, and exit with 1 at the end"},
      {kInput, 0, "no-index", "", kReading, "Do not read or write the index in ~/.cache/logmill"},

      {kOutput, 'o', "output", "FILE", kAny,
       "Write to this file, replacing it atomically; its extension picks the format, and .gz or .zst compresses it"},
      {kOutput, 'O', "output-format", "NAME", kWriting + kInspect, "Default: table on a terminal, and otherwise tsv"},
      {kOutput, 0, "title", "TEXT", kReport, "The page's heading (default: the names of the files)"},
      {kOutput, 0, "site", "LIST", kReport,
       "Your own domains, besides the log's host; links from them do not count as referrals"},
      {kOutput, 0, "titles", "", kWriting, "Print a header row in TSV output"},
      {kOutput, 0, "bom", "", kWriting, "Start CSV or TSV with a UTF-8 byte order mark, for Excel"},
      {kOutput, 0, "no-csv-guard", "", kWriting, "Do not put ' before CSV text that looks like a formula"},
      {kOutput, 0, "metric-prefix", "NAME", kSorting, "Prefix of Prometheus metric names (default: logmill)"},

      {kLines, 0, "counters", "FILE", kWriting + kReport,
       "Write the numbers of used, filtered, skipped and dropped lines, as JSON"},
      {kLines, 0, "rejects", "FILE", kCounting + kPrintingCommands + kReport,
       "Write each dropped line, with its file, line number and the reason"},
      {kLines, 0, "max-dropped", "N|P%", kWriting + kReport, "Exit with 3 if more lines are dropped (default: 50%)"},
      {kLines, 0, "strict", "", kWriting + kReport, "The same as --max-dropped 0"},
      {kLines, 'q', "quiet", "", kAny, "No summary, notes or progress"},

      {kStored, 0, "state", "FILE", kCounting + kPrintingCommands + kReport,
       "Keep progress in this file: read only lines that are new since the last run, and print running totals"},
      {kStored, 0, "delta", "", kCounting + kPrintingCommands, "With --state, print the result of the new lines only"},
      {kStored, 'f', "follow", "", kCounting + kPrintingCommands + kReport,
       "Keep reading new lines, like tail -F, and keep the output up to date"},
      {kStored, 0, "from-end", "", kCounting + kPrintingCommands + kReport,
       "With --state or --follow, skip the lines that are already there; later, skip to the end of a changed log that "
       "would stop the run"},
      {kStored, 0, "partial", "", kSorting, "Write a partial result, to combine with logmill merge"},
      {kRun, 'j', "threads", "N", kAny, "Number of threads (default: one for each usable CPU)"},
      {kRun, 0, "max-memory", "SIZE", kAny,
       "Memory limit; beyond it, temporary files are used (default: half of what the process may use)"},
      {kRun, 0, "temp-dir", "DIR", kAny, "Folder for temporary files (default: TMPDIR)"},

      {kDrivers, 0, "partitions", "N", kSorting,
       "With --partial and -o FILE, divide the keys among FILE.0, FILE.1 and so on"},
      {kDrivers, 0, "piece-of", "NAME", kCounting, "The input is the whole or a piece of the log with this name"},
      {kDrivers, 0, "sample", "FILE", kCounting, "The input is a later piece of a log that starts with this"},
      {kDrivers, 0, "plan", "", kCounting, "Read no input; print as JSON how to spread this command over machines"},
      {kDrivers, 0, "files-in", "DIR", kCounting + kInspect,
       "Read the files that options name from this folder, under the names that --plan gives them"},
      {kDrivers, 0, "findings", "FILE", kCounting,
       "Write notes and warnings to this file as JSON, and do not print them"},
  });
}();

// An option's long name. A name that is not in the table does not compile.
class FlagName {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): callers pass plain string literals.
  consteval FlagName(const char* name) {
    while (kFlags.at(index_).name != name) ++index_;
  }

  [[nodiscard]] const Flag& flag() const { return kFlags[index_]; }
  [[nodiscard]] std::string typed() const { return concat("--", flag().name); }

 private:
  std::size_t index_ = 0;
};

}  // namespace logmill
