#include "cli/options/flags.h"

#include "base/text/text.h"
#include "format/formats.h"
#include "output/writers.h"

namespace logmill {
namespace {

using enum Command;

constexpr std::string_view kLogs = "[FILE|DIR...]";

constexpr auto kCommands = std::to_array<CommandInfo>({
    {kQuery,
     "query",
     kLogs,
     "Group by any fields, and count, sum, average and more",
     "It works like SELECT with GROUP BY in SQL. Without --by or --every it prints one row of totals.",
     {"logmill query -w status=5xx --by path access.log",
      "logmill query --since 1h --compare 1w --by route --agg 'count,p95(duration)' access.log*",
      "logmill query --every 1h --pivot 'class(status)' access.log"}},
    {kSearch,
     "search",
     "PATTERN [FILE|DIR...]",
     "Print the records that match a regex, like grep, sorted by time",
     "The pattern is an RE2 regular expression. A multi-line record, such as a stack trace, is printed whole. The "
     "records of several files are merged by time, and labelled with their file.",
     {"logmill search 77f822c0 -C 3 /var/log/shop/", "logmill search -i 'timed? ?out' --since 1h app.log*",
      "logmill search -F 'Pool.get(' -w 'level>=error' app.log"}},
    {kClean,
     "clean",
     kLogs,
     "Filter records and print them, or selected fields, in input order",
     "A file's header row is kept. Lines that cannot be parsed are dropped and counted. `--sort time` merges several "
     "logs.",
     {"logmill clean --fields 13 flow.dat", "logmill clean -w 'duration>3s' access.log",
      "logmill clean --since 2024-03-01T10:00 --until 2024-03-01T10:05 access.log*"}},
    {kPv,
     "pv",
     kLogs,
     "Count page views",
     "In a web log, it counts the pages served with 2xx or 304 to a GET or POST, by path. In a track log (a table of "
     "over 30 columns), it counts the rows with a URL in column 2, by the province in column 24.",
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
    {kVisits,
     "visits",
     kLogs,
     "Group page views into visits (sessions), and count them",
     "A page view is what pv counts, without bots. For other logs and tables, give --visitor, and every record counts "
     "as one. Options such as --by and --where apply to the visits.",
     {"logmill visits --every 1d access.log*", "logmill visits --by entry --top 10 access.log",
      "logmill visits --step path=/cart --step path=/pay --by step access.log"}},
    {kPatterns,
     "patterns",
     kLogs,
     "Group similar log messages into patterns, and count them",
     "A pattern is a message's first line, with <*> where values vary. There is nothing to tune.",
     {"logmill patterns app.log", "logmill patterns -w 'level>=warn' --since 1h app.log",
      "logmill clean -w \"pattern='waited <*> for a connection'\" app.log"}},
    {kExplain,
     "explain",
     kLogs,
     "Find what errors, or any chosen records, have in common",
     "It lists the values that are far more common among the records that match --when, the strongest evidence first. "
     "It tests the fields of --by, or by default all suitable fields.",
     {"logmill explain --when status=5xx access.log", "logmill explain --when 'time>=14:10' app.log",
      "logmill explain --when 'duration>1s' --by 'route,host,bucket(bytes)' alb/"}},
    {kInspect,
     "inspect",
     kLogs,
     "Show a file's format, its fields, and why lines fail to parse",
     "With a query's options, it also shows the lines that this query would drop.",
     {"logmill inspect access.log", "logmill inspect --log-format @timed.conf timed.log",
      "logmill inspect --agg 'sum(score)' scores.tsv"}},
    {kMerge,
     "merge",
     "[PARTIAL...]",
     "Combine the results of several runs with --partial",
     "The result is the same as that of one run over all the input. The parts must come from the same query.",
     {"logmill merge monday.part tuesday.part",
      "for h in web1 web2; do ssh $h logmill pv --partial /var/log/nginx/access.log; done | logmill merge",
      "logmill merge --partial days/ -o month.part"}},
    {kReport,
     "report",
     kLogs,
     "Write an HTML report on a web log or an application's log",
     "The page needs no network. Each panel shows the command that gives its numbers.",
     {"logmill report access.log* -o report.html",
      "logmill report --since 7d --site example.com access.log* -o week.html",
      "logmill report --state site.state --title 'The shop' access.log* -o history.html"}},
    {kGenerate,
     "generate",
     "man|bash|zsh|fish",
     "Print the man page or a shell completion script",
     "The logmill packages already install all four.",
     {"logmill generate man | man -l -", "logmill generate fish > ~/.config/fish/completions/logmill.fish",
      "source <(logmill generate bash)"}},
});

}  // namespace

std::span<const CommandInfo> commands() { return kCommands; }

std::vector<std::string> commandNames(const CommandSet* among) {
  std::vector<std::string> names;
  for (const CommandInfo& info : commands()) {
    if (among == nullptr || among->has(info.command)) names.emplace_back(info.name);
  }
  return names;
}

std::string Flag::spellings(std::string_view separator) const {
  return concat(letter != 0 ? concat("-", letter, separator) : "", "--", name);
}

std::string Flag::synopsis() const { return concat(spellings(", "), value.empty() ? "" : " ", value); }

std::string Flag::description() const {
  return concat(help, choices().empty() ? "" : ". One of: ", join(choices(), " "));
}

std::vector<std::string> Flag::choices() const {
  if (name == "format") return formatNames();
  if (name == "output-format") return {kOutputFormatNames.begin(), kOutputFormatNames.end()};
  return {};
}

}  // namespace logmill
