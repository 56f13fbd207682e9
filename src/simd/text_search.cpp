#include "simd/text_search.h"

#include <cstdint>

#include "base/text/text.h"
#include "simd/kernels.h"

namespace logmill {

// Texts that are adjacent in memory, as lines are, are searched in one call, since most of them have no match.
void keepMayHold(std::string_view literal, const Texts& texts, Selection& rows) {
  constexpr std::uintptr_t kWidestGap = 2;
  const auto findLiteral = kernels().findLiteral;
  const auto follows = [&](Row row, Row before) {
    return reinterpret_cast<std::uintptr_t>(texts[row].data()) -
               reinterpret_cast<std::uintptr_t>(endOf(texts[before])) <=
           kWidestGap;
  };
  Row* kept = rows.data();
  for (const Row* next = rows.begin(); next != rows.end();) {
    const Row* end = next + 1;
    while (end != rows.end() && follows(*end, end[-1])) ++end;
    const char* const last = endOf(texts[end[-1]]);
    while (next != end) {
      const char* const start = texts[*next].data();
      const std::size_t offset = findLiteral(between(start, last), literal);
      if (offset == kNotFound) break;
      while (endOf(texts[*next]) <= start + offset) ++next;
      *kept++ = *next++;
    }
    next = end;
  }
  rows.truncate(static_cast<std::size_t>(kept - rows.data()));
}

}  // namespace logmill
