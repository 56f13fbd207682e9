#include "functions/pack.h"

#include <algorithm>
#include <string>

#include "base/rows.h"
#include "base/text/text.h"
#include "value/decimal.h"

namespace logmill {
namespace {

// The first text ends with two NULs, and a NUL within it is followed by 0xff. So a pack never looks like a missing
// value, and it sorts before any pack whose first text is an extension of its own.
constexpr std::string_view kEndOfFirst("\0\0", 2);
constexpr char kAfterNul = '\xff';

}  // namespace

Transform pack() {
  return [packed = std::string()](Columns arguments, Rows rows, Column& out, Arena& scratch) mutable {
    for (const Row row : rows) {
      packed.clear();
      for (std::string_view rest = arguments[0]->tags[row] == Tag::kText ? arguments[0]->texts[row] : "";
           !rest.empty();) {
        const std::string_view piece = rest.substr(0, std::min(rest.find('\0'), rest.size() - 1) + 1);
        packed.append(piece).append(piece.back() == '\0' ? 1 : 0, kAfterNul);
        rest.remove_prefix(piece.size());
      }
      packed += kEndOfFirst;
      for (const Column* column : arguments.subspan(1)) {
        const Tag tag = column->tags[row];
        packed += static_cast<char>(tag);
        if (tag == Tag::kText) appendString(packed, column->texts[row]);
        if (tag == Tag::kNumber || tag == Tag::kTime) appendSigned(packed, column->numbers[row]);
      }
      out.setText(row, scratch.copy(packed));
    }
  };
}

std::string_view Unpacker::first(Arena& room) {
  char* const start = room.allocate(in_.rest().size());
  char* to = start;
  for (;;) {
    to = std::ranges::copy(in_.bytes(in_.rest().find('\0')), to).out;
    if (in_.bytes(kEndOfFirst.size()) == kEndOfFirst) return between(start, to);
    *to++ = '\0';
  }
}

Value Unpacker::next() {
  const Tag tag = in_.choice(Tag::kBadText);
  if (tag == Tag::kText) return {tag, 0, in_.string()};
  const Decimal number = tag == Tag::kNumber || tag == Tag::kTime ? in_.signedVarint() : 0;
  if (tag == Tag::kTime && !isInCalendar(number)) throw DamagedBytes();
  return {tag, number, kEmpty};
}

}  // namespace logmill
