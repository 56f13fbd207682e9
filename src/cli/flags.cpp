#include "cli/flags.h"

#include "format/detect.h"
#include "output/writers.h"

namespace logmill {
namespace {

using enum Command;
using enum FlagGroup;

constexpr std::string_view kLogs = "[FILE|DIR...]";

constexpr auto kCommands = std::to_array<CommandInfo>({
    {kClean,
     "clean",
     kLogs,
     "Print the good records, or some of their fields, in input order",
     "Whole lines come under their header. Bad lines are dropped and counted.",
     {"logmill clean --fields 13 flow.dat", "logmill clean -w 'duration>3s' access.log",
      "logmill clean --since 2024-03-01T10:00 --until 2024-03-01T10:05 access.log*"}},
    {kPv,
     "pv",
     kLogs,
     "Count page views",
     "In a web log: pages served with 2xx or 304, for each path. In a track log of over 30 columns: rows that have a "
     "URL in column 2, for each province in column 24.",
     {"logmill pv access.log", "logmill pv --every 1d --agg 'count,distinct(ip)' access.log*", "logmill pv track.log"}},
    {kSitecount,
     "sitecount",
     kLogs,
     "Count hits for each site",
     "The site is a web log's host, column 13 of a flow log, or the only column.",
     {"logmill sitecount flow.dat", "logmill sitecount --by 'host(referer)' access.log",
      "logmill sitecount --per referer --by url --top 100 --top-groups 100 access.log"}},
    {kRespsize,
     "respsize",
     kLogs,
     "Add up the bytes sent to each client",
     "A size of - counts as 0.",
     {"logmill respsize /var/log/nginx/access.log*", "logmill respsize --by path --top 10 access.log",
      "logmill respsize -w 'ip not in 10.0.0.0/8' --since yesterday access.log"}},
    {kWordcount,
     "wordcount",
     kLogs,
     "Count each word",
     "Words end at ASCII white space. The input is plain text unless a field is used.",
     {"logmill wordcount book.txt", "logmill wordcount --words --lower --stopwords stop.txt book.txt",
      "logmill wordcount --field 'urldecode(param(q))' access.log"}},
    {kQuery,
     "query",
     kLogs,
     "Group by any fields and work out any aggregates",
     "Without --by or --every it gives one row of totals.",
     {"logmill query -w status=5xx --by path access.log",
      "logmill query --by route --agg 'count,p50(duration),p99(duration)' access.log",
      "logmill query --by student --agg 'sum(score)' scores.tsv"}},
    {kInspect,
     "inspect",
     kLogs,
     "Show a file's format, its fields, and where its lines fail",
     "With a query's options, it also shows the lines that this query would drop.",
     {"logmill inspect access.log", "logmill inspect --log-format @timed.conf timed.log",
      "logmill inspect --agg 'sum(score)' scores.tsv"}},
    {kMerge,
     "merge",
     "[PARTIAL...]",
     "Combine partial results",
     "It prints what one run over all the input would have. The parts must come from the same query.",
     {"logmill merge monday.part tuesday.part",
      "for h in web1 web2; do ssh $h logmill pv --partial /var/log/nginx/access.log; done | logmill merge",
      "logmill merge --partial days/ -o month.part"}},
    {kReport,
     "report",
     kLogs,
     "Write a web log's traffic as one HTML page",
     "The page needs no network. Each panel shows the command that gives its numbers.",
     {"logmill report access.log* -o report.html", "logmill report --since 7d -w 'not bot' access.log* -o week.html",
      "logmill report --every 1h --tz Europe/Paris access.log -o hours.html"}},
    {kGenerate,
     "generate",
     "man|bash|zsh|fish",
     "Print the man page or a completion script",
     "The packages hold all four already.",
     {"logmill generate man | man -l -", "logmill generate fish > ~/.config/fish/completions/logmill.fish",
      "source <(logmill generate bash)"}},
});

constexpr CommandSet kCounting = {kPv, kSitecount, kRespsize, kWordcount, kQuery};
constexpr CommandSet kRanking = kCounting + kMerge;
constexpr CommandSet kReading = kCounting + kClean + kInspect + kReport;
constexpr CommandSet kWriting = kRanking + kClean;
constexpr CommandSet kAny = kReading + kMerge;

constexpr auto kFlags = std::to_array<Flag>({
    {kColumns, 0, "fields", "LIST", {kClean}, "Print these fields, not whole lines"},
    {kColumns, 'g', "by", "LIST", kCounting + kInspect,
     "Keys: fields, or int lower host param urldecode unescape net replace lookup of them; each may end in 'as NAME'"},
    {kColumns, 'a', "agg", "LIST", kCounting + kInspect,
     "count, count(COND), pct(COND), distinct(F,...), or sum avg min max median pNN of a field"},

    {kWords, 0, "field", "FIELD", {kWordcount}, "Count the words of this field, not of the line"},
    {kWords, 0, "lower", "", {kWordcount}, "Put words in lower case"},
    {kWords, 0, "words", "", {kWordcount}, "A word is a run of letters and digits, or one CJK ideograph"},
    {kWords, 0, "stopwords", "FILE", {kWordcount}, "Leave out the words in this file"},

    {kFilter, 'w', "where", "COND", kReading,
     "Use only records that match, as in status=5xx, 'path~^/api/' or 'ip in 10.0.0.0/8'; may repeat"},
    {kFilter, 0, "since", "TIME", kReading,
     "From this time: ISO 8601, a date, today, yesterday, or an age such as 90m"},
    {kFilter, 0, "until", "TIME", kReading, "Before this time"},
    {kFilter, 0, "require", "LIST", kReading, "Drop rows where one of these fields is missing or blank"},
    {kFilter, 0, "min-fields", "N", kReading, "Drop rows with fewer columns"},

    {kTime, 0, "every", "SPAN", kCounting + kInspect + kReport, "Count by time: 1s, 5m, 1h, 1d, 1w or 1mo"},
    {kTime, 0, "tz", "ZONE", kReading, "Zone of buckets and typed times (default: local)"},
    {kTime, 0, "now", "TIME", kReading, "What ages, today and yesterday count from (default: the present)"},
    {kTime, 0, "input-tz", "ZONE", kReading, "Zone of logged times that have no offset"},
    {kTime, 0, "time-field", "FIELD", kReading, "The field that holds the time"},
    {kTime, 0, "time-format", "FMT", kReading, "Its strptime layout, if it is not a common one"},

    {kOrder, 'n', "top", "N", kWriting, "Only the first N rows, or N of each group"},
    {kOrder, 0, "per", "LIST", kRanking, "Rank rows within each group of these keys"},
    {kOrder, 0, "top-groups", "M", kRanking, "Only the first M groups"},
    {kOrder, 0, "sort", "COLUMN", kRanking, "Sort by this output column, or by _key"},
    {kOrder, 0, "reverse", "", kRanking, "Sort the other way"},
    {kOrder, 0, "having", "COND", kRanking, "Keep only rows whose output columns match"},
    {kOrder, 0, "fail-if", "COND", kRanking, "Exit with 4 if any row matches"},

    {kInput, 0, "format", "NAME", kReading, "The log format (default: detected for each file)"},
    {kInput, 'd', "delimiter", "D", kReading, "Between columns: one character, tab, space or \\x01"},
    {kInput, 0, "header", "", kReading, "The first row names the columns"},
    {kInput, 0, "no-header", "", kReading, "Every row is data"},
    {kInput, 0, "columns", "LIST", kReading, "Names for the columns"},
    {kInput, 0, "log-format", "STRING", kReading, "An nginx log_format or Apache LogFormat, or @FILE that holds one"},
    {kInput, 0, "regex", "RE", kReading, "The format as RE2 named groups; other lines are dropped"},
    {kInput, 0, "extract", "RE", kReading, "More fields from named groups; other lines are filtered"},
    {kInput, 0, "keep-going", "", kReading, "Go on after a file that cannot be read, and exit with 1"},

    {kOutput, 'o', "output", "FILE", kAny, "Replace this file in one step; its ending picks the format"},
    {kOutput, 'O', "output-format", "NAME", kWriting + kInspect, "Default: table on a terminal, and otherwise tsv"},
    {kOutput, 0, "titles", "", kWriting, "Put titles above TSV"},
    {kOutput, 0, "no-csv-guard", "", kWriting, "Do not put ' before CSV text that looks like a formula"},
    {kOutput, 0, "metric-prefix", "NAME", kRanking, "Start of Prometheus names (default: logmill)"},

    {kLines, 0, "counters", "FILE", kWriting + kReport, "Write what became of every line, as JSON"},
    {kLines, 0, "rejects", "FILE", kCounting + kClean + kReport, "Write each dropped line with its place and reason"},
    {kLines, 0, "max-dropped", "N|P%", kWriting + kReport, "Exit with 3 if more lines are dropped (default: 50%)"},
    {kLines, 0, "strict", "", kWriting + kReport, "The same as --max-dropped 0"},
    {kLines, 'q', "quiet", "", kAny, "No summary, notes or progress"},

    {kStored, 0, "state", "FILE", kCounting + kClean, "Read only what is new since the last run; print running totals"},
    {kStored, 0, "delta", "", kCounting + kClean, "With --state, print the new part alone"},
    {kStored, 0, "partial", "", kRanking, "Write the unfinished result, for merge"},
    {kStored, 0, "partitions", "N", kRanking,
     "With --partial and -o FILE, divide the keys among FILE.0, FILE.1 and so on"},
    {kStored, 0, "piece-of", "NAME", kCounting, "The input is the whole or a piece of the log with this name"},
    {kStored, 0, "sample", "FILE", kCounting, "The input is a later piece of a log that starts with this"},

    {kRun, 'j', "threads", "N", kAny, "Default: the CPUs that this process may use"},
    {kRun, 0, "max-memory", "SIZE", kAny, "Spill to disk past this (default: half of what is allowed)"},
    {kRun, 0, "temp-dir", "DIR", kAny, "Where to spill (default: TMPDIR)"},
});

}  // namespace

std::span<const CommandInfo> commands() { return kCommands; }

std::span<const Flag> flags() { return kFlags; }

std::vector<std::string> Flag::choices() const {
  if (name == "format") return formatNames();
  if (name == "output-format") return {kOutputFormatNames.begin(), kOutputFormatNames.end()};
  return {};
}

}  // namespace logmill
