#include "functions/levels.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "value/decimal.h"

namespace logmill {

Transform levelAmong(std::span<const int> scales) {
  std::vector<LevelSource> sources;
  for (const int scale : scales)
    sources.push_back({scale == kNoLevelScale ? nullptr : &levelScales()[scale], sources.empty()});
  return
      [sources, values = std::vector<std::string_view>()](Columns arguments, Rows rows, Column& out, Arena&) mutable {
        sources.resize(arguments.size());
        values.resize(arguments.size());
        // Most logs have a value only in their own field `level`, which is then copied without being parsed.
        const auto hasValue = [rows](const Column* column) {
          return std::ranges::any_of(rows, [column](Row row) { return column->tags[row] == Tag::kText; });
        };
        if (sources[0].printsAsLogged && sources[0].scale == nullptr &&
            std::ranges::none_of(arguments.subspan(1), hasValue)) {
          for (const Row row : rows) out.setText(row, arguments[0]->texts[row]);
          return;
        }
        for (const Row row : rows) {
          for (std::size_t i = 0; i < arguments.size(); ++i) values[i] = arguments[i]->texts[row];
          const std::string_view level = chooseLevel(values, sources);
          out.setText(row, level.empty() && isMissing(values[0]) ? values[0] : level);
        }
      };
}

Transform priorityLevel() {
  return eachText([](std::string_view text, Arena&) {
    if (unsigned priority = 0; std::from_chars(text.data(), endOf(text), priority).ptr == endOf(text))
      return nameOf(levelOfPriority(priority));
    const std::optional<Level> level = levelOfWord(text.substr(text.find('.') + 1));
    return level ? nameOf(*level) : kEmpty;
  });
}

std::optional<Level> levelOfSeverity(const Value& severity) {
  const bool isLevel = severity.tag == Tag::kNumber && severity.number >= 0 &&
                       severity.number <= wholeDecimal(static_cast<int>(Level::kFatal));
  return isLevel ? std::optional(static_cast<Level>(severity.number / kDecimalOne)) : std::nullopt;
}

Transform levelName() {
  return eachText([cache = LevelCache()](std::string_view text, Arena&) mutable {
    const unsigned level = cache.bitOfLevel(text);
    return level != 0 ? nameOf(static_cast<Level>(std::countr_zero(level))) : text;
  });
}

Transform severity() {
  return [cache = LevelCache()](Columns arguments, Rows rows, Column& out, Arena&) mutable {
    for (const Row row : rows) {
      const unsigned level = arguments[0]->tags[row] == Tag::kText ? cache.bitOfLevel(arguments[0]->texts[row]) : 0;
      level != 0 ? out.setNumber(row, wholeDecimal(std::countr_zero(level))) : out.set(row, Tag::kMissing);
    }
  };
}

}  // namespace logmill
