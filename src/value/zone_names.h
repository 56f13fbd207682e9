// The words that stand for a time zone after a clock.
#pragma once

#include <string_view>

namespace logmill {

// Whether some zone goes by the word, as by CEST.
bool isZoneAbbreviation(std::string_view word);

// The zone, as Zone::named takes it, of an abbreviation that means one thing everywhere. It is empty for one that
// several zones share, such as CST, or that is also an ordinary word.
std::string_view zoneOfAbbreviation(std::string_view word);

// Whether the word is an area of the tz database, as Europe is in Europe/Berlin.
bool isZoneArea(std::string_view word);

// Whether a word that is on no list is spelt as zones are, as XYZT and Mars/Olympus are.
bool isSpeltLikeZone(std::string_view word);

}  // namespace logmill
