// Fields: the named values of a record, as a format declares them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/parser.h"
#include "functions/catalog.h"

namespace logmill {

// A field is the text in a slot, or a function of other fields. With neither, it is always missing.
struct Field {
  enum class Presence : std::uint8_t {
    kAlways,
    kIfLogged,    // A name from the web vocabulary, which this log may lack.
    kUnverified,  // Any other name. It is taken for a typo if no record holds it.
  };

  std::string name;
  Slot slot{};
  std::optional<Function> function{};
  std::vector<Field> sources{};
  Constants constants{};

  Presence presence = Presence::kAlways;
  bool isWeb = false;   // The name is in the web vocabulary.
  bool isSize = false;  // A missing value counts as 0.
  bool isTime = false;
  bool isHeldByValue = false;  // A record holds the field only if the result has a value, whatever its sources hold.
  std::optional<int> secondsExponent{};  // The unit of a duration, as a power of ten: -3 for milliseconds.

  [[nodiscard]] bool isNeverLogged() const { return slot.kind == Slot::Kind::kNone && !function; }
};

// The next four fields are internal, and are left out of the lists that users see.

// The rest of a line, after the fields that its format knows.
inline constexpr std::string_view kRestField = "_rest";
// In a record that has no level, the word that stands where a level would.
inline constexpr std::string_view kUnknownLevelField = "_unknown_level";
// The type of an exception that a JSON logger has written as an object.
inline constexpr std::string_view kLoggedExceptionField = "_logged_exception";
// The number of messages that a "message repeated" line of syslog stands for.
inline constexpr std::string_view kRepeatsField = "_repeats";

// The first field with a name hides any later field with that name.
using Fields = std::vector<Field>;

Field namedField(const std::string& name);
Field pairField(const std::string& name);
Field numberedField(std::string name, std::size_t number);

// Returns a field that applies `function` to `sources`. It has the presence of the first source.
Field derive(std::string name, Function function, Fields sources, Constants constants = {});

// Returns a field that is `field` where that has a value, and `fallback` elsewhere. It keeps the name and the meaning
// of `field`.
Field filledIn(const Field& field, const Field& fallback);

// Replaces the field that has the same name, or appends `field` if there is none.
void setField(Fields& fields, Field field);

// Converts to seconds a field whose unit is ten to the power of `exponent` seconds.
Field inSeconds(std::string name, Field source, int exponent);

// Servers log a status that never came as 0 or -1, and a timer that never ended as -1. Returns the greatest such number
// that the field reads as missing, if there is one.
std::optional<int> noAnswerCodeOf(const Field& field);

// Returns a key for how the field is computed. Fields with equal keys have the same values.
std::string identityOf(const Field& field);

// Returns whether two names differ at most in letter case and outer spaces.
bool sameName(std::string_view a, std::string_view b);

// Finds a field by `sameName`, but prefers an exact match. Returns null if there is none.
const Field* fieldNamed(const Fields& fields, std::string_view name);

// Returns the column number, from 1, in a name such as c13. Returns 0 for any other name.
std::size_t columnNumber(std::string_view name);

}  // namespace logmill
