// The fields that a line of text carries by name: pairs such as NAME=value anywhere in it, and the members of a JSON
// object that ends it.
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

// In their order. They may be parted by blanks, commas, semicolons or bars. After a CEF header, a value may hold
// spaces.
void findPairs(std::string_view text, std::vector<Pair>& pairs);

// One for each thread.
class PairReader {
 public:
  // Starts the collector's record, and offers it the fields of a text with its padding. Of two pairs with one name, the
  // first wins.
  void read(std::string_view text, Row row, FieldCollector& collector, Arena& scratch);

 private:
  JsonSyntax json_;
  std::vector<Pair> pairs_;
};

// It gives no verdicts, since any text is a record that may lack the fields.
std::unique_ptr<Parser> makePairParser(const ParseRequest& request);

// The names that the lines carry, if most of them carry some.
std::vector<std::string> usualPairNamesIn(std::span<const std::string_view> lines);

}  // namespace logmill
