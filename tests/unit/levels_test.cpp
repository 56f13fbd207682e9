#include "functions/levels.h"

#include <catch2/catch.hpp>

#include "base/text/text.h"
#include "format/app/level_finder.h"
#include "format/detect.h"
#include "transcriber.h"
#include "value/level.h"

namespace logmill {
namespace {

std::string shown(std::optional<Level> level) { return level ? std::string(nameOf(*level)) : "none"; }

std::string foundIn(std::string_view text, LevelContext place) {
  std::size_t bytesSeen = 0;
  const FoundLevel found = findLevel({text, bytesSeen}, place);
  return found.level ? concat(nameOf(*found.level), "/", text.substr(found.end)) : "none";
}

TEST_CASE("a level is known by its words, its letters and pino's numbers") {
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases = {
      {"trace", {"TRACE", "finest", "Verbose", "trace8", "T", "V", "10"}},
      {"debug", {"debug", "FINE", "DBG", "DEBUG1", "D", "20"}},
      {"info", {"Info", " info ", "Information", "INFORMATIONAL", "LOG", "i", "30"}},
      {"notice", {"NOTICE", "N"}},
      {"warn", {"warn", "WARNING", "WRN", "W", "40"}},
      {"error", {"ERROR", "SEVERE", "err", "E", "50"}},
      {"fatal", {"FATAL", "CRITICAL", "crit", "alert", "emerg", "panic", "F", "60"}},
      {"none",
       {"", "-", "x", "er", "errors", "informat", "informative", "criticals", "0", "3", "8", "17", "200", "70", "99",
        "601", "1000", "-1"}}};
  for (const auto& [name, values] : cases) {
    for (const std::string& value : values) {
      CAPTURE(value);
      CHECK(shown(levelOf(value)) == name);
    }
  }
}

TEST_CASE("every level word is one in any letter case, and a letter or a number is no word") {
  REQUIRE(!levelWords().empty());
  for (const std::string& word : levelWords()) {
    CAPTURE(word);
    std::string capitals = word;
    for (char& letter : capitals) letter = static_cast<char>(letter - 'a' + 'A');
    CHECK(levelOfWord(word).has_value());
    CHECK(levelOfWord(capitals) == levelOfWord(word));
  }
  CHECK_FALSE(levelOfWord("E").has_value());
  CHECK_FALSE(levelOfWord("50").has_value());
}

TEST_CASE("levels rise in the order of their names") {
  std::optional<Level> lower;
  for (const char* name : {"trace", "debug", "info", "notice", "warn", "error", "fatal"}) {
    CHECK(shown(levelOf(name)) == name);
    CHECK(lower < levelOf(name));
    lower = levelOf(name);
  }
}

TEST_CASE("syslog's priority gives its level whatever the facility") {
  for (unsigned facility = 0; facility < 24; ++facility) {
    std::string names;
    for (unsigned severity = 0; severity < 8; ++severity)
      names += shown(levelOfPriority(8 * facility + severity)) + " ";
    CHECK(names == "fatal fatal fatal error warn notice info debug ");
  }
}

TEST_CASE("every scale's sample has its level") {
  REQUIRE(!levelScales().empty());
  for (const LevelScale& scale : levelScales()) {
    CAPTURE(scale.sample);
    Arena padded;
    const FileFormat fileFormat = detect(Sample(padded.copy(concat(scale.sample, "\n"))), {}).fileFormat;
    const std::vector<std::string> records = recordsOf({fileFormat, {"level"}}, {std::string(scale.sample)});
    REQUIRE(records.size() == 1);
    CHECK(levelOf(std::string_view(records[0]).substr(std::string_view("1: ").size())) == scale.sampleLevel);
  }
}

TEST_CASE("a level is found where it stands as one") {
  struct Case {
    std::string text;
    std::string besideTime;  // the level, a slash, and what follows it
    std::string inMessage;
  };
  const std::vector<Case> cases = {{" ERROR no disk", "error/ no disk", "error/ no disk"},
                                   {" [warn] 7#7: a", "warn/ 7#7: a", "warn/ 7#7: a"},
                                   {"error: a", "error/: a", "error/: a"},
                                   {"\tinfo\ta", "info/\ta", "info/\ta"},
                                   {"|Error|a", "error/|a", "error/|a"},
                                   {" [42] LOG:  ready", "info/:  ready", "info/:  ready"},
                                   {" WARN an ERROR came", "warn/ an ERROR came", "warn/ an ERROR came"},
                                   {" info started", "info/ started", "none"},
                                   {" [main] INFO a", "info/ a", "info/ a"},
                                   {" [core:error] a", "error/ a", "error/ a"},
                                   {" - shop.db - WARNING - a", "warn/ - a", "warn/ - a"},
                                   {" [an ERROR handler] INFO a", "info/ a", "info/ a"},
                                   {" 17 18 E Tag: a", "error/ Tag: a", "none"},
                                   {" security: error: a", "error/: a", "error/: a"},
                                   {" warning/Plugin: a", "warn/Plugin: a", "warn/Plugin: a"},
                                   {" PHP Warning:  a", "warn/  a", "warn/  a"}};
  for (const Case& expected : cases) {
    CAPTURE(expected.text);
    CHECK(foundIn(expected.text, LevelContext::kBesideTime) == expected.besideTime);
    CHECK(foundIn(expected.text, LevelContext::kInMessage) == expected.inMessage);
  }
}

TEST_CASE("a level's word in a message is no level") {
  for (const char* text :
       {"", " an error came", " ERRORS: 3", " ERROR_CODE 3", " ERROR=3", " mode=DEBUG", " GET /ERROR",
        " error.log is full", " system: up", " LOG rotated", " said \"ERROR\"", " a\nERROR b", " plan E failed",
        " STATEMENT:  SELECT ERROR FROM t", " a b c d e f g h i ERROR", " SERVICE ALERT: h1;OK"}) {
    CAPTURE(text);
    for (const LevelContext place : {LevelContext::kBesideTime, LevelContext::kInMessage, LevelContext::kLineStart})
      CHECK(foundIn(text, place) == "none");
  }
}

}  // namespace
}  // namespace logmill
