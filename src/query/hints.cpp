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
    {kCommand, "grep egrep rg filter search find", "use `logmill clean -w '_line~TEXT'`"},
    {kCommand, "tail follow watch", "use `logmill clean --follow --from-end`, or any command with --follow"},
    {kCommand, "head cat print cut show", "use `logmill clean`, with --top N or --fields LIST"},
    {kCommand, "cluster templates drain", "use `logmill patterns`"},
    {kCommand, "diff compare why", "use `logmill explain --when COND`"},
    {kCommand, "sort", "use `logmill clean --sort FIELD`"},
    {kCommand, "count wc top uniq stats select group sum sql", "use `logmill query --by FIELD --agg LIST`"},
    {kCommand, "schema describe fields info", "use `logmill inspect`"},

    {kOption, "--limit --head --first --max-count --rows", "use --top N"},
    {kOption, "--group-by --groupby --group --key", "use --by"},
    {kOption, "--order-by --orderby --order --sort-by", "use --sort"},
    {kOption, "--desc --asc --descending --ascending", "use --reverse, or --sort 'COLUMN desc'"},
    {kOption, "--filter --if", "use --where"},
    {kOption, "--grep --match --search", "use --where '_line~TEXT'"},
    {kOption, "--select", "use --by and --agg, or `clean --fields`"},
    {kOption, "--count --sum --avg --distinct --unique --aggregate",
     "use --agg, as in --agg 'count,sum(bytes),distinct(ip)'"},
    {kOption, "--from --after --start --last", "use --since"},
    {kOption, "--to --before --end", "use --until"},
    {kOption, "--interval --bucket --span --step --window", "use --every, or --by 'bucket(FIELD)' for numbers"},
    {kOption, "--tail --watch", "use --follow, and --from-end to leave out what is there"},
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
    {kFunction, "split split_part substr substring left right", "use part(f,'SEP',N), or replace(f,'RE','TEXT')"},
    {kFunction, "regexp_extract extract regexp_replace sub gsub", "use replace(f,'RE','TEXT'), or --extract"},
    {kFunction, "tolower lcase", "use lower(f)"},
    {kFunction, "floor bin histogram", "use bucket(f,WIDTH)"},
    {kFunction, "day to_date", "use date(time), or --every 1d"},
    {kFunction, "minute week month year date_trunc time_bucket strftime", "use --every, as in --every 1mo"},
    {kFunction, "dow dayofweek dayname", "use weekday(time)"},
    {kFunction, "sum avg min max count median distinct first last share",
     "an aggregate goes in --agg, and a test of one in --having"},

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

    {kField, "day date", "use date(time), or --every 1d"},
    {kField, "hour", "use hour(time) for the hour of the day, or --every 1h"},
    {kField, "weekday dow", "use weekday(time)"},
    {kField, "minute", "use --every 1m"},
    {kField, "week", "use --every 1w"},
    {kField, "month", "use --every 1mo"},
    {kField, "year", "use --every 1y"},
    {kField, "count", "an aggregate goes in --agg, and a test of one in --having"},
    {kField, "null", "write 'not FIELD' for a missing value"},
});

}  // namespace

std::string hintFor(WordKind kind, std::string_view word) {
  const std::string wanted = concat(" ", lowerCase(word), " ");
  const auto* found = std::ranges::find_if(kHints, [&](const Hint& hint) {
    return hint.kind == kind && !contains(word, " ") && contains(concat(" ", hint.words, " "), wanted);
  });
  return found == kHints.end() ? "" : concat("; ", found->advice);
}

std::string adviceFor(WordKind kind, std::string_view word, std::span<const std::string> ours) {
  const std::string hint = hintFor(kind, word);
  return hint.empty() ? suggestion(word, ours) : hint;
}

}  // namespace logmill
