// The table of all scalar functions. Queries can call those that have a name, and formats derive fields with any of
// them. To add a function, add a member to Function and a row to catalog.cpp: its parsing, binding and help come from
// that row.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "functions/geoip.h"
#include "functions/lookup.h"
#include "functions/transform.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"
#include "value/number.h"

namespace logmill {

// The members must be in the same order as the rows in catalog.cpp.
enum class Function : std::uint8_t {
  // Queries call these by name.
  kIf,
  kCoalesce,
  kInt,
  kRound,
  kAbs,
  kBucket,
  kInSeconds,
  kLower,
  kTrim,
  kLen,
  kPart,
  kSubstring,
  kConcat,
  kReplace,
  kUnescape,
  kJsonMember,
  kDate,
  kHour,
  kWeekday,
  kWeek,
  kMonth,
  kDays,
  kIso,
  kClass,
  kLevelName,
  kHost,
  kSite,
  kDomain,
  kParam,
  kUrlDecode,
  kNet,
  kLookup,
  kRedact,

  // These implement operators and other parts of a query, and have no name.
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kInKnownSeconds,
  kParameters,
  kUrlDecodeFrom,
  kIfEscaped,
  kMask,
  kException,
  kSeverity,
  kRecordHash,
  kPack,
  kWithPoint,
  kMarkMask,
  kGeoIp,

  // Formats derive fields with these.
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

// The syntax of one parameter in a call.
enum class Parameter : std::uint8_t {
  kExpression,  // An expression, in which a bare number refers to a column.
  kValue,       // An expression, a number or a quoted text.
  kValues,      // Any number of kValue parameters.
  kCondition,
  kTime,         // An expression, in which `time` means the record's time.
  kTimeOrTyped,  // Like kTime, or a typed time such as 2024-03-01 or today.
  kUrl,          // An expression, of which only the query string is used.
  kText,
  kSeparator,
  kJsonPath,
  kEncoding,
  kPrefixLength,
  kPlaces,    // A number of decimal places.
  kPosition,  // A position that counts from 1, or back from -1.
  kLength,
  kWidth,
  kTable,  // The path of a lookup table, optionally followed by a column of it.
};

// The type that a function's arguments are cast to.
enum class Cast : std::uint8_t {
  kText,
  kNumeral,  // A number, or a text that the function itself parses as one.
  kNumber,
  kTime,
  kNumberOrTime,
  kChoice,       // The function returns one of its arguments, so any cast of its result is applied to them.
  kTextThenAny,  // The first argument is cast to text, and the others keep their types.
};

// The arguments of a call that are the same for every row. Each list is in the order of the call.
struct Constants {
  std::vector<std::string> texts{};
  std::vector<int> numbers{};
  Decimal width = 0;
  Zone zone{};
  std::shared_ptr<const LookupTable> table{};
  std::shared_ptr<const GeoIpDatabases> geoIp{};
};

// How the values of the first argument are written.
struct Notation {
  DecimalMark mark = DecimalMark::kUnspecified;
  int secondsExponent = 0;  // A duration's unit as a power of ten: -3 for milliseconds.
  bool isMask = false;
};

struct FunctionInfo {
  Function function;
  // Builds the function for one call. It throws a usage error if the constants are invalid. It is null for json(),
  // which the binder builds, since that needs the reader of a format.
  Transform (*make)(const Constants& constants, Notation notation);
  std::string_view usage{};  // The name and parameters as the help shows them; those in [brackets] are optional.
  std::vector<Parameter> parameters{};
  Cast takes = Cast::kText;
  Type gives = Type::kText;
  bool canFail = false;  // True if the function can turn a good value into a bad one.
  // Returns whether this call would mean something else on a text that is not UTF-8. Null means that it never does.
  bool (*needsUtf8)(const Constants& constants) = nullptr;

  // Returns an empty name if queries cannot call the function.
  [[nodiscard]] std::string_view name() const { return usage.substr(0, usage.find('(')); }
  [[nodiscard]] std::size_t neededParameters() const;
};

const FunctionInfo& infoOf(Function function);

// For a function whose result is made of pieces of its arguments, in any letter case, returns the bytes that it may put
// between them. Returns nothing for any other function.
std::optional<std::string> jointsOf(Function function);

// Returns null if queries have no function of that name.
const FunctionInfo* functionNamed(std::string_view name);
std::vector<std::string> functionNames();

}  // namespace logmill
