#include <catch2/catch.hpp>

#include "base/text/text.h"
#include "format/app/header_cache.h"
#include "format/app/header_reader.h"
#include "format/app/known_lines.h"
#include "random.h"

namespace logmill {
namespace {

// Records, and their TIME|LEVEL|MESSAGE.
const std::vector<std::pair<std::string, std::string>> kRecords = {
    {"2024-03-01 10:00:00,123 ERROR no disk", "2024-03-01 10:00:00,123|error|no disk"},
    {"2024-03-01 10:00:00,123 - shop - WARNING - no disk", "2024-03-01 10:00:00,123|warn|no disk"},
    {"2024-03-01 10:00:00.123 [main] INFO  up", "2024-03-01 10:00:00.123|info|up"},
    {"2024-03-01T10:00:00.123+01:00\tinfo\tup now", "2024-03-01T10:00:00.123+01:00|info|up now"},
    {"2024-03-01T10:00:00.123456Z 0 [Warning] no disk", "2024-03-01T10:00:00.123456Z|warn|no disk"},
    {"2024-03-01 10:00:00.123 CET [42] LOG:  up", "2024-03-01 10:00:00.123 CET|info|up"},
    {"2024-03-01 10:00:00 +01 [42] FATAL:  no disk", "2024-03-01 10:00:00 +01|fatal|no disk"},
    {"[2024-03-01T10:00:00,123][WARN ][shop] no disk", "2024-03-01T10:00:00,123|warn|[shop] no disk"},
    {"2024/03/01 10:00:00 [error] 7#7: no disk", "2024/03/01 10:00:00|error|7#7: no disk"},
    {"2024/03/01 10:00:00 listening now", "2024/03/01 10:00:00||listening now"},
    {"[Fri Mar 01 10:00:00.123456 2024] [core:error] no disk", "Fri Mar 01 10:00:00.123456 2024|error|no disk"},
    {"01-Mar-2024 10:00:00.123 SEVERE no disk", "01-Mar-2024 10:00:00.123|error|no disk"},
    {"Mar 01, 2024 10:00:00 AM Shop main\nSEVERE: no disk", "Mar 01, 2024 10:00:00 AM|error|no disk"},
    {"03-01 10:00:00.123  17  18 E Shop: no disk", "03-01 10:00:00.123|error|Shop: no disk"},
    {"E0301 10:00:00.123456 no disk", "0301 10:00:00.123456|error|no disk"},
    {"[WARN] 2024-03-01 10:00:00 no disk", "2024-03-01 10:00:00|warn|no disk"},
    {"E, [2024-03-01T10:00:00.123456 #7] ERROR -- : no disk", "2024-03-01T10:00:00.123456|error|no disk"},
    {"7:M 01 Mar 2024 10:00:00.123 # no disk", "01 Mar 2024 10:00:00.123|warn|no disk"},
    {"shop 2024-03-01 10:00:00 WARN no disk", "2024-03-01 10:00:00|warn|no disk"},
    {"10:00:00.123 WARN no disk", "10:00:00.123|warn|no disk"},
    {"[1709287200] unbound[7:0] info: up now", "1709287200|info|up now"},
    {"2024-03-01 10:00:00 +03 shop.db: error: no disk", "2024-03-01 10:00:00 +03|error|no disk"},
    {"[2024-03-01 10:00:00 Asia/Manila] production.ERROR: no disk", "2024-03-01 10:00:00 Asia/Manila|error|no disk"},
    {"[01-Mar-2024 10:00:00 UTC] PHP Fatal error:  no disk", "01-Mar-2024 10:00:00 UTC|fatal|no disk"},
    {"2024-03-01 10:00:00 the ERROR count is 0", "2024-03-01 10:00:00||the ERROR count is 0"},
    {"ERROR:shop:no disk", "|error|shop:no disk"},
    {R"({"ts":1709287200,"level":"warn","msg":"no disk"})", "1709287200|warn|no disk"},
    {R"(time=2024-03-01T10:00:00Z level=warn msg="no disk")", "2024-03-01T10:00:00Z|warn|no disk"}};

class Reader {
 public:
  explicit Reader(std::string_view timeLayout = "") : headers_(timeLayout) {}

  LineKind kindOf(std::string_view line) { return headers_.kindOf(scratch_.copy(line)); }

  std::string headerOf(std::string_view record) {
    const RecordHeader header = headers_.read(scratch_.copy(record), scratch_);
    return header.kind == LineKind::kText ? "none" : concat(header.time, "|", header.level, "|", header.message());
  }

 private:
  HeaderReader headers_;
  Arena scratch_;
};

std::string edited(Random& random, const std::string& record) {
  std::string result =
      random.edited(record, {" ", "  ", "\t", "\n",   "7",   "42",    ".",    ",",    ":",      "-",   "+",
                             "/", "=",  "|",  "[",    "]",   "(",     ")",    ">",    "\"",     "#",   "a",
                             "E", "T",  "Z",  " UTC", " PM", " 2024", " +01", "INFO", " error", "\xb7"});
  for (char& byte : result) {
    if (isDigit(byte)) byte = static_cast<char>('0' + random.below(10));
  }
  return result;
}

TEST_CASE("a record's header gives its time, level and message") {
  for (const auto& [record, header] : kRecords) CHECK(Reader().headerOf(record) == header);
  CHECK(Reader("%d|%m %Hh%M").headerOf("01|03 10h00 WARN a") == "01|03 10h00|warn|a");
}

TEST_CASE("a line that only holds a time or a level's word starts no record") {
  for (const char* line :
       {"", "\t2024-03-01 10:00:00 a", "  2024-03-01 10:00:00 a", "since 2024-03-01 10:00:00", "2024-03-01 a",
        "a\n2024-03-01 10:00:00", "1709287200 rows", "java.io.IOException: 2024-03-01 10:00:00 is late",
        "error count 3", "Caused by: ERROR in the handler", R"({"id":7})"}) {
    CAPTURE(line);
    CHECK(Reader().headerOf(line) == "none");
  }
}

TEST_CASE("every known line's sample is read as its row says") {
  REQUIRE(!knownLines().empty());
  for (const KnownLine& known : knownLines()) {
    CAPTURE(known.sample);
    Arena scratch;
    const RecordHeader header = HeaderReader().read(scratch.copy(known.sample), scratch);
    CHECK(header.kind == known.kind);
    CHECK(header.level == (known.level ? nameOf(*known.level) : ""));
  }
  for (const LevelPhrase& phrase : levelPhrases()) {
    CHECK(Reader().headerOf(concat("[2024-03-01 10:00:00] ", phrase.text, "  a")) ==
          concat("2024-03-01 10:00:00|", nameOf(phrase.level), "|a"));
  }
}

TEST_CASE("a cache knows a text by its start, with any digits there") {
  Arena padded;
  const std::string_view text = padded.copy("2024-03-01 10:00:00.123 [pool-2-thread-17] INFO a");
  for (std::size_t size = 1; size < text.size(); ++size) {
    HeaderCache<int> cache;
    cache.remember(text, size, 1);
    for (std::size_t place = 0; place < text.size(); ++place) {
      // Bytes that are next to the digits, or have their low bits.
      for (const char byte : {'0', '9', '/', ':', '?', ' ', 'p', '\xb0', '\xff'}) {
        std::string other(text);
        other[place] = byte;
        CAPTURE(size, other);
        const bool fits = place >= size || byte == text[place] || (isDigit(byte) && isDigit(text[place]));
        REQUIRE((cache.find(padded.copy(other)) != nullptr) == fits);
      }
    }
    CHECK(cache.find(text.substr(0, size - 1)) == nullptr);
  }
}

// Lines that differ in one place are those that a cache could take for each other.
TEST_CASE("the lines that came before never change a line's kind or its header") {
  Random random;
  for (const std::string_view layout : {"", "%F %T"}) {
    for (std::size_t round = 0; round < 20 * kRecords.size(); ++round) {
      std::vector<std::string> lines = {kRecords[round % kRecords.size()].first};
      Reader reader(layout);
      for (int step = 0; step < 60; ++step) {
        const std::string line = edited(random, lines[random.oneIn(2) ? 0 : random.below(lines.size())]);
        const LineKind kind = reader.kindOf(line);
        const std::string header = reader.headerOf(line);
        if (Reader fresh(layout); header != fresh.headerOf(line) || kind != fresh.kindOf(line)) {
          CAPTURE(layout, line, lines, header, Reader(layout).headerOf(line));
          FAIL("the cache changed an answer");
        }
        if (header != "none") lines.push_back(line);
      }
      REQUIRE(reader.headerOf(lines[0]) == Reader(layout).headerOf(lines[0]));
    }
  }
}

}  // namespace
}  // namespace logmill
