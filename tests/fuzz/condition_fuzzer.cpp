// The input is a query, one option to a line, as in `where status=5xx`. After a blank line comes the log to run it on.
#include <map>

#include "commands/job.h"
#include "commands/presets.h"
#include "engine/grouping.h"
#include "printing.h"
#include "query/syntax/value_list.h"
#include "store/blocks.h"
#include "store/stored_query.h"

namespace logmill::fuzz {
namespace {

constexpr std::string_view kUsualLog =
    R"(10.0.0.1 - ann [31/Mar/2024:00:59:58 +0000] "GET /a/17?q=%41+b&n=7 HTTP/1.1" 200 512 "https://a.example/" "curl/8"
2001:db8::1 - - [31/Mar/2024:01:00:03 +0000] "POST /Caf\xC3\xA9.css HTTP/2.0" 503 - "-" "-"
10.0.0.1 - - [never] "-" 404 99999999999999999999999999999
)";

struct Command {
  QuerySpec text;
  Recipe recipe = queryRecipe();
};

Command commandIn(std::string_view options) {
  Command command;
  QuerySpec& text = command.text;
  text.tz = "Europe/Berlin";
  text.now = kNowSeconds * kMicrosPerSecond;
  const std::map<std::string_view, std::string*> texts = {
      {"by", &text.by},           {"agg", &text.agg},           {"since", &text.since},
      {"until", &text.until},     {"every", &text.every},       {"time-field", &text.timeField},
      {"require", &text.require}, {"extract", &text.extract},   {"field", &text.wordField},
      {"per", &text.ranking.per}, {"sort", &text.ranking.sort}, {"pivot", &text.ranking.pivot}};
  while (!options.empty()) {
    std::string_view value = takeUntil(options, '\n');
    const std::string_view name = takeUntil(value, ' ');
    const unsigned digit = value.empty() ? 0 : value[0] & 0xf;
    if (const auto found = texts.find(name); found != texts.end()) *found->second = value;
    if (name == "set") text.set.emplace_back(value);
    if (name == "where") text.where.emplace_back(value);
    if (name == "having") text.ranking.having.emplace_back(value);
    if (name == "fail-if") text.ranking.failIf.emplace_back(value);
    if (name == "top") text.ranking.top = digit;
    if (name == "top-groups") text.ranking.topGroups = digit;
    if (name == "min-fields") text.minFields = digit;
    if (name == "reverse") text.ranking.reverse = true;
    if (name == "lower") text.lower = true;
    if (name == "words") text.words = true;
    if (name == "wordcount") command.recipe = wordcountRecipe();
    if (name == "sitecount") command.recipe = sitecountRecipe();
    if (name == "respsize") command.recipe = respsizeRecipe();
    if (name == "when") text.when = value;
    if (name == "explain") command.recipe = explainRecipe();
    if (name == "patterns") {
      command.recipe = patternsRecipe();
      text.countsPatterns = true;
    }
    if (name == "pv") command.recipe = pvRecipe();
  }
  return command;
}

void requireStorable(const StoredQuery& query) {
  const std::string stored = query.encode();
  std::string again;
  ResultSchema schema;
  require(unlessRefused([&] {
            const StoredQuery read = StoredQuery::decode(ByteReader(stored), kStoredVersion);
            again = read.encode();
            resolveValues(schema = read.schema);
          }) &&
              again == stored,
          "a query that can be typed can be stored and read back");
  const auto meaning = [](const ValueColumn& value) { return value.expression.canonical; };
  require(std::ranges::equal(schema.values, query.schema.values, {}, meaning, meaning),
          "a stored column means what it did");
}

void fuzzCondition(std::string_view input) {
  static const ResourceBudget kBudget = roomyBudget();
  const OutputOptions output = outputChosenBy(input.size());
  const Command command = commandIn(takeSection(input, "\n\n"));
  if (command.recipe.name == "explain" && !command.text.every.empty()) return;  // which it does not take
  const ParsedQuery question = parseQuery(command.text);

  const MemoryFile log(input.empty() ? kUsualLog : input);
  InputOptions options;
  options.reader.chunkBytes = 8 * kKiB;
  if (input.empty()) options.format.format = "access";
  Pass pass(command.recipe, question, {{{log.input()}, {}}, options, kBudget});
  requireStorable(pass.storedQuery());

  const Query& query = pass.query();
  Grouping grouping(query, pass.budget());
  pass.start({&grouping}, {});
  pass.read();
  rankAndPrint(*grouping.take(), query.schema, query.ranking, output);
}

}  // namespace
}  // namespace logmill::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace logmill::fuzz;
  unlessRefused([&] { fuzzCondition(textOf(data, size)); });
  return 0;
}
