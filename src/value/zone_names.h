// The words that may name a time zone after a time of day.
#pragma once

#include <string_view>

namespace logmill {

// Returns whether the word is the abbreviation of some zone, such as CEST.
bool isZoneAbbreviation(std::string_view word);

// Returns the zone that an abbreviation stands for, in a form that Zone::named accepts. The result is empty if several
// zones share the abbreviation, as with CST, or if it is also an ordinary word.
std::string_view zoneOfAbbreviation(std::string_view word);

// Returns whether the word is an area of the tz database, as Europe is in Europe/Berlin.
bool isZoneArea(std::string_view word);

// Returns whether an unknown word looks like the name of a zone, as XYZT and Mars/Olympus do.
bool isSpeltLikeZone(std::string_view word);

}  // namespace logmill
