// Formats the values of one column of the human-readable table.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "output/result.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

class CellStyle {
 public:
  // How much of a time is left out. The zone, year or date is left out only if all times in the column share it.
  enum class TimeShortening : std::uint8_t { kNoZone, kNoYear, kNoDate };

  CellStyle(const ResultColumn& column, Zone zone, bool knowsSeconds, std::span<const Value> sample);

  // Formats a value. Numbers are padded, so that their decimal points line up when they are right-aligned.
  [[nodiscard]] std::string show(const Value& value) const;
  [[nodiscard]] bool isLeftAligned() const { return isLeftAligned_; }

  // Makes `show` print shorter times. Call it only if the sample was the whole column.
  void shortenTimes(TimeShortening shortening);

 private:
  // The properties that all times in the column share.
  struct SharedTimeParts {
    bool offset = true;
    bool year = true;
    bool day = true;
    bool isAtMidnight = true;
    bool isOnMinute = true;
  };

  void analyzeNumbers(std::span<const Value> sample);
  void analyzeTimes(std::span<const Value> sample);
  [[nodiscard]] std::string showNumber(Decimal number) const;
  [[nodiscard]] std::string showSize(Decimal bytes) const;

  Zone zone_;
  Unit unit_;
  bool isLabel_;  // A number in the column is a label, such as an HTTP status, and not a quantity.
  bool showsPlus_;
  bool isExact_;
  bool isLeftAligned_;
  Decimal scale_ = 1;
  std::string_view suffix_;
  int places_ = 0;
  bool hasLargerUnit_ = false;  // Some size in the column has a unit larger than bytes.
  SharedTimeParts shared_;
  std::string timeLayout_;
};

}  // namespace logmill
