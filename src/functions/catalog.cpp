#include "functions/catalog.h"

#include <algorithm>
#include <array>
#include <cassert>

#include "base/text/byte_ranges.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "functions/arithmetic.h"
#include "functions/conditional.h"
#include "functions/escapes.h"
#include "functions/exceptions.h"
#include "functions/levels.h"
#include "functions/mask.h"
#include "functions/pack.h"
#include "functions/secrets.h"
#include "functions/texts.h"
#include "functions/times.h"
#include "functions/url.h"
#include "functions/web.h"
#include "pattern/regex.h"

namespace logmill {
namespace {

template <Transform (*kMake)()>
Transform plain(const Constants& /*constants*/, Notation /*notation*/) {
  return kMake();
}

template <std::string_view (*kPart)(std::string_view)>
constexpr auto kPartOf = plain<eachPart<kPart>>;

template <Transform (*kMake)(const Zone&)>
Transform inZone(const Constants& constants, Notation /*notation*/) {
  return kMake(constants.zone);
}

Transform ofDuration(const Constants& /*constants*/, Notation notation) {
  return durationInSeconds(notation.mark, notation.secondsExponent);
}

bool always(const Constants& /*constants*/) { return true; }

template <AgentTrait kTrait>
Transform ofAgent(const Constants& /*constants*/, Notation /*notation*/) {
  return loggedAgentTrait(kTrait);
}

std::string_view methodOf(std::string_view request) { return splitRequest(request).method; }
std::string_view urlOf(std::string_view request) { return splitRequest(request).url; }
std::string_view protocolOf(std::string_view request) { return splitRequest(request).protocol; }

// Most clients are a bare IPv4 address, from which there is nothing to cut. The text must be padded.
template <std::string_view (*kCut)(std::string_view)>
std::string_view unlessBareAddress(std::string_view text) {
  if (text.size() > ByteRanges::kBytes) return kCut(text);
  const ByteRanges::Vector none{};
  const ByteRanges digitsAndDots{none + std::uint8_t{'.'}, ByteRanges::kOffsets < static_cast<std::uint8_t>(text.size())
                                                               ? none + std::uint8_t{'9' - '.'}
                                                               : ~none};
  return ByteRanges::isZero(digitsAndDots.misfitsIn(text.data())) ? text : kCut(text);
}

// Proxies log a timer that never ended as -1, and a status that never came as -1, 000 or 0. All become missing.
std::string_view unlessUnanswered(std::string_view text) { return text == "-1" ? kEmpty : text; }
std::string_view answeredStatus(std::string_view text) {
  return text == "0" || text == "000" ? kEmpty : unlessUnanswered(text);
}

const std::vector<FunctionInfo>& catalog() {
  using enum Function;
  using P = Parameter;
  using Given = const Constants&;
  constexpr P kF = P::kExpression;
  constexpr bool kCanFail = true;
  static const std::vector<FunctionInfo> kCatalog = {
      {kIf, plain<choiceByCondition>, "if(COND,a[,b])", {P::kCondition, P::kValue, P::kValue}, Cast::kChoice},
      {kCoalesce, plain<firstNotMissing>, "coalesce(f,a[,...])", {kF, P::kValue, P::kValues}, Cast::kChoice},
      {kInt,
       [](Given, Notation n) { return toInteger(n.mark); },
       "int(f)",
       {kF},
       Cast::kNumeral,
       Type::kNumber,
       kCanFail},
      {kRound,
       [](Given c, Notation) { return rounding(c.numbers.empty() ? 0 : c.numbers[0]); },
       "round(f[,PLACES])",
       {kF, P::kPlaces},
       Cast::kNumber,
       Type::kNumber,
       kCanFail},
      {kAbs, plain<absoluteValue>, "abs(f)", {kF}, Cast::kNumber, Type::kNumber, kCanFail},
      {kBucket,
       [](Given c, Notation) { return bucketEdge(c.width); },
       "bucket(f[,WIDTH])",
       {kF, P::kWidth},
       Cast::kNumber,
       Type::kNumber,
       kCanFail},
      {kInSeconds, ofDuration, "seconds(f)", {kF}, Cast::kNumeral, Type::kNumber, kCanFail},
      {.function = kLower,
       .make = [](Given, Notation) { return eachText(lowerCased); },
       .usage = "lower(f)",
       .parameters = {kF},
       .needsUtf8 = always},
      {kTrim, kPartOf<trim>, "trim(f)", {kF}},
      {.function = kLen,
       .make = plain<textLength>,
       .usage = "len(f)",
       .parameters = {kF},
       .gives = Type::kNumber,
       .needsUtf8 = always},
      {.function = kPart,
       .make = [](Given c, Notation) { return pieceAt(c.texts[0], c.numbers[0]); },
       .usage = "part(f,'SEP',N)",
       .parameters = {kF, P::kSeparator, P::kPosition},
       .needsUtf8 = [](Given c) { return isNonAsciiUtf8(c.texts[0]); }},
      {.function = kSubstring,
       .make = [](Given c,
                  Notation) { return substring(c.numbers[0], c.numbers.size() > 1 ? c.numbers[1] : INT32_MAX); },
       .usage = "substr(f,FROM[,LENGTH])",
       .parameters = {kF, P::kPosition, P::kLength},
       .needsUtf8 = always},
      {kConcat,
       [](Given c, Notation) { return concatenation(c.numbers); },
       "concat(a,b[,...])",
       {P::kValue, P::kValue, P::kValues}},
      {.function = kReplace,
       .make = [](Given c, Notation) { return replaceMatches(c.texts[0], c.texts[1]); },
       .usage = "replace(f,'RE','TEXT')",
       .parameters = {kF, P::kText, P::kText},
       .needsUtf8 = [](Given c) { return needsCharacters(c.texts[0]); }},
      {kUnescape, [](Given, Notation) { return decodeWith(unescaped, "\\"); }, "unescape(f)", {kF}},
      {kJsonMember, nullptr, "json(f,'a.b')", {kF, P::kJsonPath}, Cast::kText, Type::kText, kCanFail},
      {kDate, inZone<dateIn>, "date(time)", {P::kTime}, Cast::kTime},
      {kHour, inZone<hourIn>, "hour(time)", {P::kTime}, Cast::kTime, Type::kNumber},
      {kWeekday, inZone<weekdayIn>, "weekday(time)", {P::kTime}, Cast::kTime},
      {kWeek, inZone<weekIn>, "week(time)", {P::kTime}, Cast::kTime},
      {kMonth, inZone<monthIn>, "month(time)", {P::kTime}, Cast::kTime},
      {kDays, inZone<daysBetweenIn>, "days(a,b)", {P::kTimeOrTyped, P::kTimeOrTyped}, Cast::kTime, Type::kNumber},
      {kIso, inZone<isoTimeIn>, "iso(time)", {P::kTime}, Cast::kTime},
      {kClass, kPartOf<statusClass>, "class(status)", {kF}},
      {kLevelName, plain<levelName>, "level_name(f)", {kF}},
      {kHost, kPartOf<urlHost>, "host(URL)", {kF}},
      {kSite, [](Given, Notation) { return eachText(urlSite); }, "site(URL)", {kF}},
      {kDomain, [](Given, Notation) { return eachText(urlDomain); }, "domain(URL)", {kF}},
      {kParam, [](Given c, Notation) { return urlParameter(c.texts[0]); }, "param(NAME[,URL])", {P::kText, P::kUrl}},
      {kUrlDecode,
       [](Given, Notation) { return decodeWith(urlDecoded, "%+"); },
       "urldecode(f[,'ENCODING'])",
       {kF, P::kEncoding}},
      {kNet,
       [](Given c, Notation) { return networkOf(c.numbers.front(), c.numbers.back()); },
       "net(ip,24[,64])",
       {kF, P::kPrefixLength, P::kPrefixLength}},
      {.function = kLookup,
       .make = [](Given c,
                  Notation) { return lookUp(c.table, c.texts.empty() ? std::nullopt : std::optional(c.texts[0])); },
       .usage = "lookup(f,'FILE'[,COLUMN,'DEFAULT'])",
       .parameters = {kF, P::kTable, P::kText},
       .needsUtf8 = [](Given c) { return c.table->needsUtf8(); }},
      {kRedact, [](Given c, Notation n) { return redaction(n.isMask, !c.numbers.empty()); }, "redact(f)", {kF}},

      {kAdd, plain<addition>, "", {}, Cast::kNumberOrTime, Type::kAny, kCanFail},
      {kSubtract, plain<subtraction>, "", {}, Cast::kNumberOrTime, Type::kAny, kCanFail},
      {kMultiply, plain<multiplication>, "", {}, Cast::kNumber, Type::kNumber, kCanFail},
      {kDivide, plain<division>, "", {}, Cast::kNumber, Type::kNumber, kCanFail},
      {kInKnownSeconds, ofDuration, "", {}, Cast::kNumeral, Type::kNumber, kCanFail},
      {kParameters, kPartOf<parametersIn>},
      {.function = kUrlDecodeFrom,
       .make = [](Given c, Notation) { return urlDecodeFrom(c.texts[0]); },
       .canFail = true},

      {kIfEscaped, plain<unescapedIfEscaped>},
      {kMask, plain<masking>},
      {kException, plain<exceptionType>},
      {.function = kSeverity, .make = plain<severity>, .gives = Type::kNumber},
      {.function = kRecordHash, .make = plain<stableHash>, .gives = Type::kNumber},
      {.function = kPack, .make = plain<pack>, .takes = Cast::kTextThenAny},
      {kWithPoint, [](Given, Notation n) { return withDecimalPoint(n.mark); }, "", {}, Cast::kNumeral, Type::kAny},
      {kMarkMask, [](Given, Notation n) { return withPrefix(std::string(n.isMask ? kMaskMark : "")); }},
      {kGeoIp, [](Given c, Notation) { return geoIpLookup(c.geoIp, static_cast<std::size_t>(c.numbers[0])); }},

      {kMethod, kPartOf<methodOf>},
      {kUrl, kPartOf<urlOf>},
      {kProtocol, kPartOf<protocolOf>},
      {kAbsoluteHost, kPartOf<absoluteUrlHost>},
      {kPath, kPartOf<urlPath>},
      {kQuery, kPartOf<urlQuery>},
      {kRoute, plain<pathToRoute>},
      {.function = kPage, .make = plain<pathIsPage>, .gives = Type::kBoolean},
      {kBot, ofAgent<AgentTrait::kBot>},
      {kBrowser, ofAgent<AgentTrait::kBrowser>},
      {kOs, ofAgent<AgentTrait::kOs>},

      {kWithoutPort, kPartOf<unlessBareAddress<withoutPort>>},
      {kBeforeLastColon, kPartOf<beforeLastColon>},
      {kFirstOfList, kPartOf<unlessBareAddress<firstClientIn>>},
      {kLastOfList, kPartOf<unlessBareAddress<lastClientIn>>},
      {kFirstAddress, kPartOf<firstAddressIn>},
      {kUnlessUnanswered, kPartOf<unlessUnanswered>},
      {kStatus, kPartOf<answeredStatus>},
      {kStemBeforeArgs, plain<stemBeforeArgs>},
      {kLevel, [](Given c, Notation) { return levelAmong(c.numbers); }},

      {kPriorityLevel, plain<priorityLevel>},
      {kBytesAsText, plain<bytesAsText>},
      {kFirstPresent, plain<firstPresent>},
      {kJoinWithSpaces, plain<joinWithSpaces>},
      {kJoinDateAndClock, plain<joinDateAndClock>},
      {kJoinTimeAndZone, [](Given c, Notation) { return joinTimeAndZone(c.texts.empty() ? "" : c.texts[0]); }},
      {kJoinStemAndArgs, plain<joinStemAndArgs>},
      {kOnDay, [](Given c, Notation) { return withPrefix(c.texts[0] + " "); }},
      {.function = kSeconds, .make = [](Given c, Notation) { return toSeconds(c.numbers[0]); }, .gives = Type::kAny},
      {.function = kTotalSeconds, .make = plain<totalSeconds>, .gives = Type::kNumber},
      {.function = kSecondsBetween, .make = plain<secondsBetween>, .gives = Type::kNumber},
      {.function = kMillisOrMicros, .make = plain<millisOrMicros>, .gives = Type::kNumber},
      {kZeroIfMissing, plain<zeroIfMissing>},
      {kOneIfMissing, plain<oneIfMissing>},
  };
  return kCatalog;
}

}  // namespace

std::size_t FunctionInfo::neededParameters() const {
  return 1 + static_cast<std::size_t>(std::ranges::count(usage.substr(0, usage.find('[')), ','));
}

const FunctionInfo& infoOf(Function function) {
  const FunctionInfo& info = catalog().at(static_cast<std::size_t>(function));
  assert(info.function == function);
  return info;
}

std::optional<std::string> jointsOf(Function function) {
  using enum Function;
  constexpr std::array kCutters = {kCoalesce,     kIfEscaped,
                                   kLower,        kTrim,
                                   kPart,         kHost,
                                   kParam,        kParameters,
                                   kMethod,       kUrl,
                                   kProtocol,     kAbsoluteHost,
                                   kPath,         kQuery,
                                   kWithoutPort,  kBeforeLastColon,
                                   kFirstOfList,  kLastOfList,
                                   kFirstAddress, kUnlessUnanswered,
                                   kStatus,       kStemBeforeArgs,
                                   kFirstPresent};
  if (function == kJoinStemAndArgs) return "?";
  if (function == kJoinWithSpaces) return " ";
  return std::ranges::count(kCutters, function) > 0 ? std::optional<std::string>("") : std::nullopt;
}

const FunctionInfo* functionNamed(std::string_view name) {
  const auto found = std::ranges::find(catalog(), name, &FunctionInfo::name);
  return found == catalog().end() || name.empty() ? nullptr : &*found;
}

std::vector<std::string> functionNames() {
  std::vector<std::string> names;
  for (const FunctionInfo& info : catalog()) {
    if (!info.usage.empty()) names.emplace_back(info.name());
  }
  return names;
}

}  // namespace logmill
