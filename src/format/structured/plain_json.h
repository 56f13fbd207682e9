// A fast path for JSON lines with any set of fields.
//
// A kernel finds the line's quotes, backslashes and control bytes. The walk then steps over each string at once, and
// checks every byte between strings against the grammar. It accepts only a line that ends at its brace, with at most
// one space after each colon and comma, and no escape in a name. It offers the same values in the same order as
// JsonSyntax::readInFull, which can therefore start again on a line where the walk gave up.
#pragma once

#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/limits.h"
#include "format/structured/collectors.h"
#include "simd/kernels.h"
#include "simd/text_search.h"

namespace logmill {

// Not thread-safe: each thread needs its own.
class PlainJson {
 public:
  static constexpr std::size_t kLongestLine = 128 * kKiB;

  // Reads a padded line. Returns false if it cannot prove the line valid; it may have offered some fields by then.
  bool read(std::string_view line, FieldCollector& collector, Arena& scratch);

 private:
  ByteFinder finder_{ByteSet("\"\\").withRange(0, ' ' - 1)};
  std::string path_;
};

}  // namespace logmill
