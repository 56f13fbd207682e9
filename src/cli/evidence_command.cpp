#include "cli/evidence_command.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/text/text.h"
#include "cli/options/flag_table.h"
#include "cli/options/flags.h"
#include "plan/plan.h"
#include "report/shell_words.h"

namespace logmill {
namespace {

// Returns a condition that holds where `field` has `value`. In a quoted literal a backslash can escape only the quote,
// so a value with a backslash before a quote or at its end is matched by a regular expression.
std::string testFor(const std::string& field, const Value& value) {
  if (value.tag == Tag::kMissing) return concat("not ", field);
  const std::string_view text = value.text;
  const bool hasBothQuotes = contains(text, "'") && contains(text, "\"");
  const bool isPlain = !text.ends_with('\\') && !contains(text, "\\'") && !contains(text, "\\\"");
  const char quote = contains(text, "\"") && !hasBothQuotes ? '\'' : '"';
  std::string literal;
  for (const char c : text) {
    if (!isPlain && c == '\\') {
      literal += "\\x5c";
    } else {
      literal.append(c == quote || (!isPlain && contains(".^$|?*+()[]{}", {&c, 1})) ? "\\" : "").push_back(c);
    }
  }
  return isPlain ? concat(field, "=", quote, literal, quote) : concat(field, "~", quote, "^", literal, "$", quote);
}

}  // namespace

std::string evidenceCommand(std::span<const Value> row, const ParsedQuery& query, const Settings& settings,
                            const Arguments& arguments) {
  const auto given = std::ranges::find_if(query.by, [&](const Key& key) { return key.column.title == row[0].text; });
  const std::string field = given != query.by.end() ? given->column.typed : std::string(row[0].text);
  std::vector<std::string> words = {
      "logmill", "clean", "-w", conditionOfWhen(query.spec), "-w", testFor(field, row[1])};
  for (const Flag& flag : kFlags) {
    const bool picksRecords = flag.section == FlagSection::kFilter || flag.section == FlagSection::kTime ||
                              flag.section == FlagSection::kInput;
    if (picksRecords || flag.name == "set") appendWords(arguments, flag, words);
  }
  const bool readsPipe = settings.paths == std::vector<std::string>{"-"};
  return concat(shellWords(words), readsPipe ? "" : " " + shellFiles(settings.paths));
}

}  // namespace logmill
