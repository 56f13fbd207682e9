#include "value/zone_names.h"

#include <algorithm>
#include <array>

#include "base/text/text.h"

namespace logmill {
namespace {

struct Abbreviations {
  std::string_view words;
  std::string_view zone;
};

// The abbreviations come from the tz database, and from what Java, Windows and older systems print.
constexpr auto kAbbreviations = std::to_array<Abbreviations>({
    {"UTC GMT UCT", "UTC"},
    {"CET MEZ WAT", "+01:00"},
    {"CEST MESZ MEST EET SAST", "+02:00"},
    {"EEST IDT", "+03:00"},
    {"MSK MSD", "Europe/Moscow"},
    {"PKT", "+05:00"},
    {"NPT", "+05:45"},
    {"WIB", "+07:00"},
    {"AWST HKT SGT MYT PHT WITA", "+08:00"},
    {"JST KST", "+09:00"},
    {"ACST", "+09:30"},
    {"AEST ChST", "+10:00"},
    {"ACDT", "+10:30"},
    {"AEDT", "+11:00"},
    {"NZST", "+12:00"},
    {"NZDT", "+13:00"},
    {"BRST", "-02:00"},
    {"BRT", "-03:00"},
    {"EDT", "-04:00"},
    {"EST", "-05:00"},
    {"MDT", "-06:00"},
    {"MST PDT", "-07:00"},
    {"AKDT", "-08:00"},
    {"AKST", "-09:00"},
    {"HST", "-10:00"},
    // Several zones share each of these, or their offsets have changed.
    {"ADT AST BST CDT CST GST HDT IST NDT NST PST SST AFT ALMT AMST AMT AZOT AZT BDT CLST CLT COT FJT ICT IRDT IRKT "
     "IRST KRAT MMT NOVT OMST PYST PYT TRT ULAT UYT UZT VLAT WGST WGT YAKT YEKT",
     ""},
    // These are also ordinary words, which may start a message.
    {"ART CAT EAT MET WEST WET WIT", ""},
});

// These words look like abbreviations of zones, but after a time in a log they are far more often ordinary words.
constexpr std::string_view kOrdinaryWords =
    "ACCT ACT APT BOOT BOT BUT CERT CHAT CRT EDIT EVT EXIT EXT FAST GET GIT GOT HINT HIT HOST INIT INT IOT JIT JWT "
    "LAST LEFT LIST LOST MGMT MQTT NAT NET NEXT NOT OUT PART PORT POST PUT QUIT RAFT REST ROOT RPT RST SENT SET SLOT "
    "SORT STAT TEST TEXT UNIT WAIT";

const Abbreviations* rowOf(std::string_view word) {
  if (word.size() < 3 || word.size() > 4 || !isAmong(word.back(), "TZKDCBA")) return nullptr;
  const auto* row =
      std::ranges::find_if(kAbbreviations, [word](const Abbreviations& each) { return isListed(word, each.words); });
  return row == kAbbreviations.end() ? nullptr : row;
}

}  // namespace

bool isZoneAbbreviation(std::string_view word) { return rowOf(word) != nullptr; }

std::string_view zoneOfAbbreviation(std::string_view word) {
  const Abbreviations* const row = rowOf(word);
  return row != nullptr ? row->zone : "";
}

bool isZoneArea(std::string_view word) {
  return isListed(word,
                  "Africa America Antarctica Arctic Asia Atlantic Australia Brazil Canada Chile Etc Europe Indian "
                  "Mexico Pacific US");
}

bool isSpeltLikeZone(std::string_view word) {
  if (const std::size_t slash = word.find('/'); slash != kNotFound) {
    const auto isName = [](std::string_view name) {
      return name.size() > 2 && isCapital(name[0]) && isSmallLetter(name[1]);
    };
    return isName(word.substr(0, slash)) && isName(word.substr(slash + 1));
  }
  const bool hasLength = word.size() == 3 || word.size() == 4;
  return hasLength && std::ranges::all_of(word, isCapital) && isAmong(word.back(), "TZ") &&
         !isListed(word, kOrdinaryWords);
}

}  // namespace logmill
