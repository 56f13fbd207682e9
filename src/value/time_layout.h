// Parses times in an explicit layout, as --time-format and Apache's %{...}t give one.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "value/written_time.h"

namespace logmill {

// A layout has the same meaning as in glibc's strptime, with the addition of %f for a fraction of a second.
class TimeLayout {
 public:
  explicit TimeLayout(std::string_view layout);

  [[nodiscard]] bool hasYear() const { return hasYear_; }
  // Returns whether the layout gives a day, or else a whole month or year. If it does not, `read` always fails.
  [[nodiscard]] bool hasDate() const { return hasDate_; }

  // Parses the whole text, which may end in a fraction and a zone that the layout leaves out. `year` is used only if
  // the layout has no year.
  [[nodiscard]] std::optional<WrittenTime> read(std::string_view text, int year) const;

  // Returns a regular expression, with no capture groups, for the texts that the layout may accept.
  [[nodiscard]] std::string pattern() const;

 private:
  std::vector<std::string> items_;  // Each item is a conversion such as %d, or one literal byte.
  bool hasYear_ = false;
  bool hasDate_ = false;
  bool hasClock_ = false;
};

// Returns the layouts that can parse a text with an ambiguous date, including any time of day after the date.
std::vector<std::string> layoutsFor(std::string_view text);

}  // namespace logmill
