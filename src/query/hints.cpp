#include "query/hints.h"

#include <algorithm>
#include <array>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace logmill {
namespace {

struct Hint {
  WordKind kind;
  std::string_view words;
  std::string_view advice;
};

using enum WordKind;

constexpr auto kHints = std::to_array<Hint>({
    {kCommand, "grep egrep fgrep zgrep rg find", "use `logmill search PATTERN`"},
    {kCommand, "logmill", "leave the word logmill out of a file of arguments"},
    {kCommand, "filter where", "use `logmill clean --where COND`"},
    {kCommand, "tail follow watch", "use `logmill clean --follow --from-end`, or any command with --follow"},
    {kCommand, "head cat print cut show", "use `logmill clean`, with --top N or --fields LIST"},
    {kCommand, "cluster templates drain", "use `logmill patterns`"},
    {kCommand, "diff compare why", "use `logmill explain --when COND`, or `logmill query --since 1h --compare 1w`"},
    {kCommand, "sort", "use `logmill clean --sort FIELD`"},
    {kCommand, "count wc top uniq stats select group sum sql", "use `logmill query --by FIELD --agg LIST`"},
    {kCommand, "schema describe fields info", "use `logmill inspect`"},

    {kOption, "--limit --head --first --max-count -m --rows", "use --top N"},
    {kOption, "--group-by --groupby --group --key", "use --by"},
    {kOption, "--order-by --orderby --order --sort-by", "use --sort"},
    {kOption, "--desc --asc --descending --ascending", "use --reverse, or --sort 'COLUMN desc'"},
    {kOption, "--filter --if", "use --where"},
    {kOption, "--grep --match --search", "use `logmill search PATTERN`, or --where '_line~TEXT'"},
    {kOption, "-e --regexp --pattern", "the pattern is the first argument of `logmill search`, and A|B matches either"},
    {kOption, "-E -P --extended-regexp --perl-regexp", "a pattern is always an RE2 regular expression"},
    {kOption, "-v --invert-match", "use `logmill clean --where '_line!~TEXT'`"},
    {kOption, "-c", "use `logmill query --where '_line~TEXT'` to count matches"},
    {kOption, "-l --files-with-matches", "use `logmill query --where '_line~TEXT' --by _file`"},
    {kOption, "-r -R --recursive -z --search-zip", "folders and archives are always read"},
    {kOption, "--word-regexp", "put \\b at both ends of the pattern"},
    {kOption, "--only-matching", "use `logmill clean --extract '(?P<x>RE)' --fields x`"},
    {kOption, "-H --with-filename --no-filename",
     "`search` names the file if it reads several; --fields _file,_line always does"},
    {kOption, "--color --colour", "a terminal gets colours, unless NO_COLOR is set"},
    {kOption, "--join", "use lookup(f,'FILE'), --where 'FIELD in @FILE', or for two logs 'first(f?) over KEY'"},
    {kOption, "--offset --shift --timeshift --previous", "use --compare to see an earlier window"},
    {kOption, "--partition-by --over", "use --per to rank rows, or a field such as 'count over ip'"},
    {kOption, "--unnest --explode", "use --each"},
    {kOption, "--dedupe --dedup", "use --where 'nth over KEYS = 1'"},
    {kOption, "--select", "use --by and --agg, or `clean --fields`"},
    {kOption, "--count --sum --avg --distinct --unique --aggregate",
     "use --agg, as in --agg 'count,sum(bytes),distinct(ip)'"},
    {kOption, "--from --start --last", "use --since"},
    {kOption, "--to --end", "use --until"},
    {kOption, "--after", "use --since for a time, or -A N for the records after a match"},
    {kOption, "--before", "use --until for a time, or -B N for the records before a match"},
    {kOption, "--interval --bucket --span --step --window", "use --every, or --by 'bucket(FIELD)' for numbers"},
    {kOption, "--tail --watch", "use --follow, and --from-end to skip the lines that are already there"},
    {kOption, "--json --jsonl --csv --tsv", "use --output-format for the result, or --format for the input"},
    {kOption, "--separator --sep", "use --delimiter"},
    {kOption, "--timezone --utc", "use --tz"},

    {kOperator, "like ilike rlike regexp matches contains", "use ~ and a pattern, as in path~^/api/ or ua~(?i)bot"},
    {kOperator, "is isnull notnull exists", "write 'not FIELD' for a missing value, and FIELD alone for any other"},
    {kOperator, "between", "write 'FIELD>=LOW and FIELD<=HIGH'"},
    {kOperator, "eq ne lt le gt ge", "use = != < <= > or >="},

    {kFunction, "length strlen char_length", "use len(f)"},
    {kFunction, "ifnull nvl isnull", "use coalesce(f,'TEXT')"},
    {kFunction, "case iif ifelse", "use if(COND,a,b)"},
    {kFunction, "split", "it is only for --each; part(f,'SEP',N) gives one piece"},
    {kFunction, "split_part", "use part(f,'SEP',N)"},
    {kFunction, "substring left right mid", "use substr(f,FROM,LENGTH)"},
    {kFunction, "unnest explode flatten", "--each FIELD needs no function"},
    {kFunction, "size array_length cardinality", "to count the items of an array, use --each with count"},
    {kFunction, "running cumsum", "it goes in --agg; for each record, use sum(f) over KEYS within a long span"},
    {kFunction, "json_extract json_extract_string json_value get_json_object", "use json(f,'a.b')"},
    {kFunction, "datediff date_diff", "use days(a,b), or b - a for seconds"},
    {kFunction, "lag", "use prev(f) over KEYS"},
    {kFunction, "lead", "use next(f) over KEYS"},
    {kFunction, "first_value last_value", "use first(f) over KEYS, or last(f) over KEYS"},
    {kFunction, "row_number", "use nth over KEYS, or --per with --top to rank rows within groups"},
    {kFunction, "regexp_extract extract regexp_replace sub gsub", "use replace(f,'RE','TEXT'), or --extract"},
    {kFunction, "tolower lcase", "use lower(f)"},
    {kFunction, "floor bin", "use bucket(f,WIDTH)"},
    {kFunction, "histogram", "it goes in --agg; for a key, use bucket(f,WIDTH)"},
    {kFunction, "rank dense_rank", "use --per with --top to rank rows within groups"},
    {kFunction, "day to_date", "use date(time), or --every 1d"},
    {kFunction, "minute year date_trunc time_bucket strftime",
     "use --every, as in --every 1mo, or week(time) or month(time)"},
    {kFunction, "dow dayofweek dayname", "use weekday(time)"},
    {kFunction, "sum avg min max count median distinct first last share stddev pct",
     "an aggregate goes in --agg, and a test of one in --having; with `over KEYS` after it, it is a field"},

    {kAggregate, "mean average", "use avg(f)"},
    {kAggregate, "total", "use sum(f)"},
    {kAggregate, "uniq unique dc count_distinct nunique", "use distinct(f)"},
    {kAggregate, "countif count_if", "use count(COND)"},
    {kAggregate, "sumif sum_if", "use sum(f if COND)"},
    {kAggregate, "percentile quantile", "use p95(f) and the like"},
    {kAggregate, "percent percentage", "use pct(COND), or share(count)"},
    {kAggregate, "earliest", "use first(f)"},
    {kAggregate, "latest", "use last(f)"},
    {kAggregate, "cumsum", "use running(count)"},
    {kAggregate, "rank dense_rank row_number", "use --per with --top to rank rows within groups"},
    {kAggregate, "lag delta", "use change(AGG) with --every, or --compare, or prev(f) over KEYS inside an aggregate"},
    {kAggregate, "stdev std stddev_samp sd", "use stddev(f)"},

    {kField, "day date", "use date(time), or --every 1d"},
    {kField, "hour", "use hour(time) for the hour of the day, or --every 1h"},
    {kField, "weekday dow", "use weekday(time)"},
    {kField, "minute", "use --every 1m"},
    {kField, "week", "use week(time), or --every 1w"},
    {kField, "month", "use month(time), or --every 1mo"},
    {kField, "year", "use --every 1y"},
    {kField, "count", "an aggregate goes in --agg, and a test of one in --having"},
    {kField, "nth", "write nth over KEYS"},
    {kField, "null", "write 'not FIELD' for a missing value"},
});

}  // namespace

std::string hintFor(WordKind kind, std::string_view word) {
  const std::string wanted = word.size() == 2 && word[0] == '-' ? std::string(word) : lowerCase(word);
  const auto* found = std::ranges::find_if(kHints, [&](const Hint& hint) {
    return hint.kind == kind && !contains(word, " ") && isListed(wanted, hint.words);
  });
  return found == kHints.end() ? "" : concat("; ", found->advice);
}

std::string adviceFor(WordKind kind, std::string_view word, std::span<const std::string> ours) {
  const std::string hint = hintFor(kind, word);
  return hint.empty() ? suggestion(word, ours) : hint;
}

}  // namespace logmill
