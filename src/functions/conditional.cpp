#include "functions/conditional.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/arena.h"
#include "base/limits.h"
#include "base/rows.h"
#include "value/column.h"

namespace logmill {
namespace {

void copyRow(const Column& from, Row row, Column& out) {
  out.setNumber(row, from.numbers[row], from.tags[row]);
  out.texts[row] = from.texts[row];
}

// Returns the first column that has a value in the row, or else the last.
[[gnu::always_inline]] inline const Column& firstWithValue(Columns columns, Row row) {
  return **std::find_if(columns.begin(), columns.end() - 1,
                        [row](const Column* column) { return column->tags[row] != Tag::kMissing; });
}

template <char kDigit>
Transform digitIfMissing() {
  return [](Columns arguments, Rows rows, Column& out, Arena&) {
    static constexpr std::array<char, 1 + kPadding> kText = {kDigit};
    const Column& in = *arguments[0];
    for (const Row row : rows) {
      out.tags[row] = Tag::kText;
      out.texts[row] = in.tags[row] == Tag::kMissing ? std::string_view(kText.data(), 1) : in.texts[row];
    }
  };
}

}  // namespace

Transform choiceByCondition() {
  return [](Columns arguments, Rows rows, Column& out, Arena&) {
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
  return [](Columns arguments, Rows rows, Column& out, Arena&) {
    for (const Row row : rows) copyRow(firstWithValue(arguments, row), row, out);
  };
}

Transform firstPresent() {
  return [](Columns arguments, Rows rows, Column& out, Arena&) {
    for (const Row row : rows) out.setText(row, firstWithValue(arguments, row).texts[row]);
  };
}

Transform zeroIfMissing() { return digitIfMissing<'0'>(); }

Transform oneIfMissing() { return digitIfMissing<'1'>(); }

}  // namespace logmill
