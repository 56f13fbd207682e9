#include "functions/conditional.h"

#include <algorithm>
#include <array>
#include <span>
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

template <char kDigit>
Transform digitIfMissing() {
  return [](std::span<const Column* const> arguments, Rows rows, Column& out, Arena&) {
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

Transform firstPresent() {
  return [](std::span<const Column* const> arguments, Rows rows, Column& out, Arena&) {
    for (const Row row : rows) {
      const auto present = std::find_if(arguments.begin(), arguments.end() - 1,
                                        [row](const Column* column) { return column->tags[row] != Tag::kMissing; });
      out.setText(row, (*present)->texts[row]);
    }
  };
}

Transform zeroIfMissing() { return digitIfMissing<'0'>(); }

Transform oneIfMissing() { return digitIfMissing<'1'>(); }

}  // namespace logmill
