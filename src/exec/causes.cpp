#include "exec/causes.h"

#include "base/counters.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "value/number.h"
#include "value/time_layout.h"
#include "value/written_time.h"

namespace logmill {
namespace {

std::string whyNoNumber(std::string_view text) {
  text = trim(text);
  const bool withPoint = readNumber(text, DecimalMark::kPoint).has_value();
  const bool withComma = readNumber(text, DecimalMark::kComma).has_value();
  if (parseNumber(text) && !(withPoint && withComma)) return "is not a whole number, or has the other decimal mark";
  if (withPoint || withComma) return "is a number only with the right --decimal-mark";
  if (text.size() > 20 && isDigits(text.substr(1, 18))) return "is too large";
  if (readWrittenTime(text)) return "is a time and no number; min, max and percentiles take one as iso(FIELD)";
  const bool isTimeSpan = !text.empty() && isDigit(text.front()) && isLetter(text.back());
  return isTimeSpan ? "is not a bare number; seconds() reads a duration, and --extract can take the digits"
                    : "is not a number";
}

std::string whyNoTime(std::string_view text, std::string_view layout) {
  if (!layout.empty() && !TimeLayout(layout).hasDate())
    return concat("has no whole date in the layout ", quote(layout));
  if (!layout.empty()) return concat("does not fit the layout ", quote(layout));
  if (isAmbiguousDate(text)) return "could have its day or its month first";
  if (readWrittenTime(trim(text))) return "is in no calendar";
  if (readWrittenTime(concat("2000-01-01 ", trim(text)))) return "has no date";
  return "is not a time in a common layout; --time-format gives another";
}

}  // namespace

std::string describeFault(const Binder::Fault& fault, std::string_view timeLayout) {
  const std::string name = printable(fault.source->traits().name);
  if (fault.reason == Verdict::kBlankField) return concat(name, " is blank");
  if (fault.reason == Verdict::kBadText) return concat(name, " is not UTF-8");
  if (!fault.text)
    return concat("what is worked out from ", name, " is too large, or no number of the kind that is needed");
  return concat(name, " ", quote(*fault.text), " ",
                fault.reason == Verdict::kBadNumber ? whyNoNumber(*fault.text) : whyNoTime(*fault.text, timeLayout));
}

}  // namespace logmill
