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

  return std::to_array<Flag>({
      {kRecords, 'i', "ignore-case", "", {kSearch}, "Let capital and small letters match each other"},
      {kRecords, 'F', "fixed-strings", "", {kSearch}, "The pattern is a fixed text, and no regular expression"},
      {kRecords, 'C', "context", "N", kPrintingCommands, "Also print N records before and after each match"},
      {kRecords, 'B', "before-context", "N", kPrintingCommands, "Also print N records before each match"},
      {kRecords, 'A', "after-context", "N", kPrintingCommands, "Also print N records after each match"},
      {kRecords, 0, "redact", "", kPrintingCommands,
       "Cut addresses to /24 and /48, and replace e-mail addresses, user names and labelled secrets"},

      {kColumns, 0, "fields", "LIST", kPrintingCommands, "Print these fields, not whole lines"},
      {kColumns,
       0,
       "when",
       "COND",
       {kExplain},
       "The records to explain; all others that pass the filters are compared with them"},
      {kColumns, 'g', "by", "LIST", kCounting + kInspect,
       "Keys: fields, or expressions of them; each may end in 'as NAME'"},
      {kColumns, 'a', "agg", "LIST", kGroupingCommands + kInspect,
       "Values: aggregates, or arithmetic on them and on earlier columns (default: count)"},
      {kColumns, 0, "set", "NAME=EXPR", kReading, "Make a field, or replace one, as in ip=client_ip; may repeat"},
      {kColumns, 0, "each", "EXPR", kCounting + kPrintingCommands,
       "Make a record of each item of a JSON array, or of split(f,'SEP'); may end in 'as NAME'; may repeat"},
      {kColumns, 0, "stats", "", {kInspect}, "For each field: missing, distinct, least, greatest and commonest values"},

      {kWords, 0, "field", "FIELD", {kWordcount, kPatterns}, "Take the words or the patterns from this field"},
      {kWords, 0, "lower", "", {kWordcount}, "Put words in lower case"},
      {kWords, 0, "words", "", {kWordcount}, "A word is a run of letters and digits, or one CJK ideograph"},
      {kWords, 0, "stopwords", "FILE", {kWordcount}, "Leave out the words in this file"},

      {kVisitors, 0, "visitor", "LIST", {kVisits}, "What tells visitors apart (default: ip,ua, or c6 in a track log)"},
      {kVisitors, 0, "page", "FIELD", {kVisits}, "What entry and exit show (default: path, or c2 in a track log)"},
      {kVisitors,
       0,
       "gap",
       "SPAN",
       {kVisits},
       "A longer pause starts a new visit; none for a session id (default: 30m)"},
      {kVisitors, 0, "step", "COND", {kVisits}, "The next step of a funnel; the field step says how many a visit took"},

      {kFilter, 'w', "where", "COND", kReading,
       "Use only records that match, as in status=5xx, 'level>=warn', 'path~^/api/' or 'ip in 10.0.0.0/8'; may repeat"},
      {kFilter, 0, "since", "TIME", kReading,
       "From this time: ISO 8601, a date, a month, 14:10, today, yesterday, @SECONDS, or an age such as 90m"},
      {kFilter, 0, "until", "TIME", kReading, "Before this time"},
      {kFilter, 0, "require", "LIST", kReading, "Drop rows where one of these fields is missing or blank"},
      {kFilter, 0, "min-fields", "N", kReading, "Drop rows with fewer columns, or lines with fewer words"},

      {kTime, 0, "every", "SPAN", kGroupingCommands + kInspect + kReport, "Count by time: 1s, 5m, 1h, 1d, 1w or 1mo"},
      {kTime, 0, "compare", "SPAN", kGroupingCommands,
       "Beside each value, show it for the same window this much earlier, and the change; needs --since"},
      {kTime, 0, "tz", "ZONE", kReading, "Zone of buckets and typed times (default: local)"},
      {kTime, 0, "now", "TIME", kReading, "What ages, today and yesterday count from (default: the present)"},
      {kTime, 0, "input-tz", "ZONE", kReading, "Zone of logged times that have no offset"},
      {kTime, 0, "time-field", "FIELD", kReading, "The field that holds the time"},
      {kTime, 0, "time-format", "FMT", kReading, "Its strptime layout, if it is not a common one; %f is a fraction"},

      {kOrder, 'n', "top", "N", kWriting, "Only the first N rows, or N of each group"},
      {kOrder, 0, "per", "LIST", kGroupingCommands + kMerge, "Rank rows within each group of these keys"},
      {kOrder, 0, "top-groups", "M", kGroupingCommands + kMerge, "Only the first M groups"},
      {kOrder, 0, "pivot", "KEY", kGroupingCommands + kMerge, "Make a column of each value of this key"},
      {kOrder, 0, "sort", "LIST", kWriting,
       "Sort by these output columns, or records by these fields; each may end in asc or desc"},
      {kOrder, 0, "reverse", "", kWriting, "Sort the other way"},
      {kOrder, 0, "having", "COND", kSorting, "Keep only rows whose output columns match"},
      {kOrder, 0, "fail-if", "COND", kSorting, "Show the rows that match, and exit with 4"},

      {kInput, 0, "format", "NAME", kReading, "The format, inside any envelope (default: detected for each file)"},
      {kInput, 'd', "delimiter", "D", kReading, "Between columns: one character, tab, space or \\x01"},
      {kInput, 0, "header", "", kReading, "The first row names the columns"},
      {kInput, 0, "no-header", "", kReading, "Every row is data"},
      {kInput, 0, "columns", "LIST", kReading, "Names for the columns, or @FILE that holds them"},
      {kInput, 0, "log-format", "STRING", kReading,
       "An nginx log_format or Apache LogFormat, or @FILE for all in a configuration; may repeat"},
      {kInput, 0, "regex", "RE", kReading, "The format as RE2 named groups; other lines are dropped; may repeat"},
      {kInput, 0, "extract", "RE", kReading, "More fields from named groups; other lines are filtered"},
      {kInput, 0, "encoding", "NAME", kReading,
       "Of input that is not UTF-8, such as GBK, Shift_JIS, Windows-1252 or UTF-16LE"},
      {kInput, 0, "decimal-mark", "MARK", kReading, "Before a fraction: . or , (default: as each column shows)"},
      {kInput, 0, "geoip", "FILE", kReading,
       "A MaxMind DB for country, region, city, asn and org; may repeat (default: those in /var/lib/GeoIP and "
       "/usr/share/GeoIP)"},
      {kInput, 0, "keep-going", "", kReading, "Go on after a file that cannot be read, and exit with 1"},
      {kInput, 0, "no-index", "", kReading, "Neither read nor write the index in ~/.cache/logmill"},

      {kOutput, 'o', "output", "FILE", kAny,
       "Replace this file in one step; its ending picks the format, and .gz or .zst compresses"},
      {kOutput, 'O', "output-format", "NAME", kWriting + kInspect, "Default: table on a terminal, and otherwise tsv"},
      {kOutput, 0, "title", "TEXT", {kReport}, "The page's heading (default: the names of the files)"},
      {kOutput, 0, "site", "LIST", {kReport}, "Your own domains, besides the log's host, whose links are no referrals"},
      {kOutput, 0, "titles", "", kWriting, "Put titles above TSV"},
      {kOutput, 0, "bom", "", kWriting, "Mark CSV or TSV as UTF-8, for Excel"},
      {kOutput, 0, "no-csv-guard", "", kWriting, "Do not put ' before CSV text that looks like a formula"},
      {kOutput, 0, "metric-prefix", "NAME", kSorting, "Start of Prometheus names (default: logmill)"},

      {kLines, 0, "counters", "FILE", kWriting + kReport, "Write what became of every line, as JSON"},
      {kLines, 0, "rejects", "FILE", kCounting + kPrintingCommands + kReport,
       "Write each dropped line with its place and reason"},
      {kLines, 0, "max-dropped", "N|P%", kWriting + kReport, "Exit with 3 if more lines are dropped (default: 50%)"},
      {kLines, 0, "strict", "", kWriting + kReport, "The same as --max-dropped 0"},
      {kLines, 'q', "quiet", "", kAny, "No summary, notes or progress"},

      {kStored, 0, "state", "FILE", kCounting + kPrintingCommands + kReport,
       "Read only what is new since the last run; print running totals"},
      {kStored, 0, "delta", "", kCounting + kPrintingCommands, "With --state, print the new part alone"},
      {kStored, 'f', "follow", "", kCounting + kPrintingCommands + kReport,
       "Go on reading what is added, through rotation, and keep the output current"},
      {kStored, 0, "from-end", "", kCounting + kPrintingCommands + kReport,
       "Take logs as read to their end: all at first, and later those that would stop the run"},
      {kStored, 0, "partial", "", kSorting, "Write the unfinished result, for merge"},
      {kRun, 'j', "threads", "N", kAny, "Default: the CPUs that this process may use"},
      {kRun, 0, "max-memory", "SIZE", kAny, "Spill to disk past this (default: half of what is allowed)"},
      {kRun, 0, "temp-dir", "DIR", kAny, "Where to spill (default: TMPDIR)"},

      {kDrivers, 0, "partitions", "N", kSorting,
       "With --partial and -o FILE, divide the keys among FILE.0, FILE.1 and so on"},
      {kDrivers, 0, "piece-of", "NAME", kCounting, "The input is the whole or a piece of the log with this name"},
      {kDrivers, 0, "sample", "FILE", kCounting, "The input is a later piece of a log that starts with this"},
      {kDrivers, 0, "plan", "", kCounting, "Read nothing; print as JSON how to spread this command over machines"},
      {kDrivers, 0, "files-in", "DIR", kCounting + kInspect,
       "Read the files that options name from here, as --plan calls them"},
      {kDrivers, 0, "findings", "FILE", kCounting, "Write notes and warnings here as JSON, and do not say them"},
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
