// The one table of functions. Queries call those that have a name; formats derive their fields with any of them.
// A new function is a member of Function and a row in catalog.cpp, from which it is parsed, bound and put in the help.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "functions/lookup.h"
#include "functions/places.h"
#include "functions/transform.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"
#include "value/number.h"

namespace logmill {

enum class Function : std::uint8_t {
  kIf,
  kCoalesce,
  kInt,
  kRound,
  kBucket,
  kInSeconds,
  kLower,
  kTrim,
  kLen,
  kPart,
  kReplace,
  kUnescape,
  kDate,
  kHour,
  kWeekday,
  kIso,
  kClass,
  kHost,
  kSite,
  kParam,
  kUrlDecode,
  kNet,
  kLookup,

  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kInKnownSeconds,
  kParameters,
  kUrlDecodeFrom,
  kMask,
  kSeverity,
  kRecordHash,
  kPack,
  kPlace,

  kMethod,
  kUrl,
  kProtocol,
  kAbsoluteHost,
  kPath,
  kQuery,
  kRoute,
  kPage,
  kBot,
  kBrowser,
  kOs,
  kWithoutPort,
  kBeforeLastColon,
  kFirstOfList,
  kLastOfList,
  kFirstAddress,
  kUnlessUnanswered,
  kStatus,
  kStemBeforeArgs,
  kLevel,
  kPriorityLevel,
  kBytesAsText,
  kFirstPresent,
  kJoinWithSpaces,
  kJoinDateAndClock,
  kJoinTimeAndZone,
  kJoinStemAndArgs,
  kOnDay,
  kSeconds,
  kTotalSeconds,
  kSecondsBetween,
  kMillisOrMicros,
  kZeroIfMissing,
  kOneIfMissing,
};

// What stands between a function's brackets.
enum class Parameter : std::uint8_t {
  kExpression,  // in which a number alone is a column
  kValue,       // an expression, a number or a quoted text
  kValues,      // any number of those
  kCondition,
  kTime,  // an expression, in which `time` is the record's
  kUrl,   // an expression, of which the query string is taken
  kText,
  kSeparator,
  kEncoding,
  kPrefixLength,
  kPlaces,
  kPlace,
  kWidth,
  kTable,  // a file, and then perhaps its column
};

// What a function's arguments are cast to.
enum class Cast : std::uint8_t {
  kText,
  kNumeral,  // a number, or a text that should be one
  kNumber,
  kTime,
  kNumberOrTime,
  kChoice,  // it hands one on, so they are cast as its result is
  kTextThenAny,
};

// The arguments of a call that are the same for every row, each kind in its order.
struct Constants {
  std::vector<std::string> texts{};
  std::vector<int> numbers{};
  Decimal width = 0;
  Zone zone{};
  std::shared_ptr<const LookupTable> table{};
  std::shared_ptr<const PlaceDatabases> places{};
};

// How the first argument writes numbers.
struct Notation {
  DecimalMark mark = DecimalMark::kUnsaid;
  int secondsExponent = 0;
};

struct FunctionInfo {
  Function function;
  // Bad constants are a usage error.
  Transform (*make)(const Constants& constants, Notation notation);
  std::string_view usage{};  // its name and parameters, for people; those in [brackets] may be left out
  std::vector<Parameter> parameters{};
  Cast takes = Cast::kText;
  Type gives = Type::kText;
  bool canFail = false;  // on a value that is not bad
  // Whether this call would mean something else on a text that is not UTF-8.
  bool (*needsUtf8)(const Constants& constants) = nullptr;

  // Empty if queries cannot call it.
  [[nodiscard]] std::string_view name() const { return usage.substr(0, usage.find('(')); }
  [[nodiscard]] std::size_t neededParameters() const;
};

const FunctionInfo& infoOf(Function function);

// Null if queries have no function of that name.
const FunctionInfo* functionNamed(std::string_view name);
std::vector<std::string> functionNames();

}  // namespace logmill
