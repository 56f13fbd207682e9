#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>

#include "base/arena.h"
#include "format/parser.h"
#include "format/structured/collectors.h"
#include "format/structured/json_shape.h"
#include "format/structured/plain_json.h"

namespace logmill {

// A line that is cut short still shows what the file is.
bool isJsonLine(std::string_view line);

// A line that is one JSON object, all of which is checked whatever is wanted from it. A nested field is named with
// dots, and an item of an array by its number from 0. Strings are decoded; any other value is its own text, and null
// is empty. Strings may hold bytes that are not UTF-8, as nginx writes them.
class JsonSyntax {
 public:
  using Shape = JsonShape;

  JsonSyntax();
  ~JsonSyntax();

  static bool mayBeRecord(std::string_view /*line*/) { return true; }

  // Defined for the collectors in collectors.h.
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
