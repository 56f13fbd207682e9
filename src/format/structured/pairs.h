// Finds the named fields in a line of text: NAME=value pairs anywhere, and the members of a JSON object at its end.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/rows.h"
#include "format/parser.h"
#include "format/structured/collectors.h"
#include "format/structured/json.h"

namespace logmill {

struct Pair {
  std::string_view name;
  std::string_view value;
  bool mayHaveEscapes = false;
};

// Not thread-safe: each thread needs its own.
class PairReader {
 public:
  // Starts the collector's record, and offers it the fields of a padded text. Of two pairs with one name, the first
  // wins.
  void read(std::string_view text, Row row, FieldCollector& collector, Arena& scratch);

 private:
  JsonSyntax json_;
  std::vector<Pair> pairs_;
};

// Returns a parser that never rejects a row, since any text is a record, even one without the fields.
std::unique_ptr<Parser> makePairParser(const ParseRequest& request);

// Returns the field names in the lines if most lines have a field, and otherwise no names.
std::vector<std::string> usualPairNamesIn(std::span<const std::string_view> lines);

}  // namespace logmill
