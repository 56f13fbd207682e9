#include "functions/choices.h"

#include <algorithm>
#include <span>

#include "base/arena.h"
#include "base/rows.h"
#include "value/column.h"

namespace logmill {
namespace {

void copyRow(const Column& from, Row row, Column& out) {
  out.setNumber(row, from.numbers[row], from.tags[row]);
  out.texts[row] = from.texts[row];
}

}  // namespace

Transform choiceByCondition() {
  return [](std::span<const Column* const> arguments, Rows rows, Column& out, Arena&) {
    for (const Row row : rows) {
      const Tag holds = arguments[0]->tags[row];
      const std::size_t chosen = holds == Tag::kTrue ? 1 : 2;
      if (isBad(holds) || chosen == arguments.size()) {
        out.set(row, isBad(holds) ? holds : Tag::kMissing);
      } else {
        copyRow(*arguments[chosen], row, out);
      }
    }
  };
}

Transform firstNotMissing() {
  return [](std::span<const Column* const> arguments, Rows rows, Column& out, Arena&) {
    for (const Row row : rows) {
      copyRow(**std::find_if(arguments.begin(), arguments.end() - 1,
                             [row](const Column* column) { return column->tags[row] != Tag::kMissing; }),
              row, out);
    }
  };
}

}  // namespace logmill
