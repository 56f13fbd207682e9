// A value of each record, as a format declares it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/parser.h"
#include "functions/catalog.h"

namespace logmill {

// The text in a slot, or a function of other fields, or else always missing.
struct Field {
  enum class Presence : std::uint8_t {
    kAlways,
    kIfLogged,  // a word of the web vocabulary that this log may lack
    kIfSpelt,   // any name at all, which is a mistake if no record holds it
  };

  std::string name;
  Slot slot{};
  std::optional<Function> function{};
  std::vector<Field> sources{};
  Constants constants{};

  Presence presence = Presence::kAlways;
  bool isWeb = false;   // a word of the web vocabulary
  bool isSize = false;  // missing counts as 0
  bool isTime = false;
  bool isHeldByValue = false;            // a record holds it only if it has a value, whatever it has in the sources
  std::optional<int> secondsExponent{};  // -3 for a duration in milliseconds

  [[nodiscard]] bool isNeverLogged() const { return slot.kind == Slot::Kind::kNone && !function; }
};

// These three are in no list of fields.

// What is left of a line after the fields that its format knows.
inline constexpr std::string_view kRestField = "_rest";
// In a record that has no level, a word that stands where one would.
inline constexpr std::string_view kUnknownLevelField = "_unknown_level";
// In a line of syslog that stands for several, their number.
inline constexpr std::string_view kRepeatsField = "_repeats";

// The first with a name hides any later one.
using Fields = std::vector<Field>;

Field namedField(const std::string& name);
Field pairField(const std::string& name);
Field numberedField(std::string name, std::size_t number);

// It is as sure to be there as the first of its sources.
Field derive(std::string name, Function function, Fields sources, Constants constants = {});

// `field` where it has a value, and otherwise `fallback`. It keeps the name and the meaning of the first.
Field filledIn(const Field& field, const Field& fallback);

// Puts the field in place of the one of its name, or else at the end.
void setField(Fields& fields, Field field);

// From a field in units of ten to the `exponent` seconds.
Field inSeconds(std::string name, Field source, int exponent);

// The same for fields that have the same values.
std::string identityOf(const Field& field);

// Whether two names differ only in letter case and outer spaces.
bool sameName(std::string_view a, std::string_view b);

// An exact match wins. Null if there is none.
const Field* fieldNamed(const Fields& fields, std::string_view name);

// The column number, from 1, in a name such as c13; or 0.
std::size_t columnNumber(std::string_view name);

}  // namespace logmill
