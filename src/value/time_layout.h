// Times in a layout that is spelt out, as --time-format and Apache's %{...}t do.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "value/written_time.h"

namespace logmill {

// It means what it does to glibc's strptime, and %f is a fraction of a second.
class TimeLayout {
 public:
  explicit TimeLayout(std::string_view layout);

  [[nodiscard]] bool hasYear() const { return hasYear_; }
  // Whether it tells the day, or else a whole month or year. One that does not reads nothing.
  [[nodiscard]] bool hasDate() const { return hasDate_; }

  // Of a whole text, which may end in a fraction and a zone that the layout leaves out. `year` is for a layout that
  // has none.
  [[nodiscard]] std::optional<WrittenTime> read(std::string_view text, int year) const;

  // A regular expression, with no groups, for the texts that it may read.
  [[nodiscard]] std::string pattern() const;

 private:
  std::vector<std::string> items_;  // each a conversion or one byte
  bool hasYear_ = false;
  bool hasDate_ = false;
};

// The layouts that read an ambiguous date, with whatever clock follows it.
std::vector<std::string> layoutsFor(std::string_view text);

}  // namespace logmill
