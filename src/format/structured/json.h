// Reads lines of JSON, with fast paths in front of simdjson.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>

#include "base/arena.h"
#include "format/parser.h"
#include "format/structured/collectors.h"
#include "format/structured/json_template.h"
#include "format/structured/plain_json.h"

namespace logmill {

// Returns true if the line starts like a JSON object. The rest is not checked, since a truncated line shows the format
// too.
bool isJsonLine(std::string_view line);

// Returns the size of the object or array that a padded text starts with, or that of all the text if it is not closed.
std::size_t jsonContainerSize(std::string_view text);

// Reads a line that is one JSON object, and checks all of it whichever fields are wanted. A nested field is named with
// dots, and an item of an array by its index from 0. Strings are decoded, null is empty, and any other value is its own
// text. Strings may hold bytes that are not UTF-8, as nginx writes them.
class JsonSyntax {
 public:
  using LineTemplate = JsonLineTemplate;

  JsonSyntax();
  ~JsonSyntax();

  static bool mayBeRecord(std::string_view /*line*/) { return true; }

  // Reads the line with simdjson. This template is instantiated for the collectors in collectors.h.
  template <typename Collector>
  std::optional<Mismatch> readInFull(std::string_view line, Collector& collector, Arena& scratch);

  template <typename Collector>
  std::optional<Mismatch> read(std::string_view line, Collector& collector, Arena& scratch) {
    if constexpr (std::is_same_v<Collector, FieldCollector>) {
      if (plain_.read(line, collector, scratch)) return std::nullopt;
    }
    return readInFull(line, collector, scratch);
  }

 private:
  PlainJson plain_;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace logmill
