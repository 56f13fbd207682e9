// These go through the table in servers.cpp, so a new row needs only its samples.
#include "format/web/servers.h"

#include <catch2/catch.hpp>

#include "base/text/text.h"
#include "format/detect.h"
#include "pattern/regex.h"
#include "transcriber.h"
#include "value/number.h"
#include "value/timestamp.h"

namespace logmill {
namespace {

FileFormat fileFormatOf(std::string_view sample, const FormatOptions& options = {}) {
  Arena padded;
  return detect(Sample(padded.copy(concat(sample, "\n"))), options).fileFormat;
}

// Empty if the log has no such field.
std::string valueIn(std::string_view sample, const FileFormat& fileFormat, const std::string& field) {
  if (!schemaOf(fileFormat).find(field)) return "";
  const std::vector<std::string> records = recordsOf({fileFormat, {field}}, {std::string(sample)});
  REQUIRE(records.size() == 1);
  return records[0].substr(std::string_view("1: ").size());
}

void checkRequest(const ServerLog& log, std::string_view sample, const FileFormat& fileFormat) {
  const auto valueOf = [&](const std::string& field) { return valueIn(sample, fileFormat, field); };
  // The sample has a say in what is logged, so that a row cannot pass by leaving a field out.
  CHECK(valueOf("client_ip") == (contains(sample, "192.0.2.1") ? "192.0.2.1" : ""));
  CHECK(valueOf("method") == "GET");
  CHECK(valueOf("path") == "/a");
  CHECK(valueOf("query") == "x=1");
  CHECK(valueOf("status") == "503");
  CHECK((valueOf("bytes") == "10") == Regex(R"(\b10([^.:\d]|$))").foundIn(sample));
  if (contains(sample, "2024") || contains(sample, "1709287200")) {
    CHECK_THAT(Zone().format(TimeParser(Zone()).parse(valueOf("time")).value_or(0)),
               Catch::StartsWith("2024-03-01T10:00:00"));
  }
  CHECK(valueOf("host") == (contains(sample, "www.example.com") ? "www.example.com" : ""));
  const bool logsDuration =
      contains(sample, "1500") || contains(sample, "1.5") ||
      std::any_of(log.aliases.begin(), log.aliases.end(), [](const Alias& alias) { return alias.word == "duration"; });
  const std::string duration = valueOf("duration");
  CAPTURE(duration);
  CHECK((parseNumber(duration) == parseNumber(logsDuration ? "1.5" : "")));
}

TEST_CASE("every server's log has samples, and a name of its own") {
  REQUIRE(!serverLogs().empty());
  const std::vector<std::string> names = formatNames();
  for (const ServerLog& log : serverLogs()) {
    CAPTURE(log.name);
    CHECK(!log.samples.empty());
    CHECK(std::count(names.begin(), names.end(), log.name) == 1);
  }
}

TEST_CASE("every sample is detected as its server's log, and gives the one request") {
  for (const ServerLog& log : serverLogs()) {
    for (const std::string_view sample : log.samples) {
      CAPTURE(log.name, sample);
      const FileFormat fileFormat = fileFormatOf(sample);
      CHECK(fileFormat.format == log.name);
      CHECK(fileFormatOf(sample, {.format = std::string(log.name)}) == fileFormat);
      checkRequest(log, sample, fileFormat);
    }
  }
}

// The sample with one byte changed, with all bytes of one value changed, and with one word changed.
std::vector<std::string> variantsOf(std::string_view sample) {
  std::vector<std::string> variants;
  for (std::size_t at = 0; at < sample.size(); ++at) {
    const std::size_t wordEnd = std::min(sample.find_first_of(" \"]", at), sample.size());
    for (const std::string_view other : {"", " ", "\t", "-", "+", "7", "a", ":", ".", "-0530", "2001:db8::1"}) {
      variants.push_back(concat(sample.substr(0, at), other, sample.substr(at + 1)));
      variants.push_back(concat(sample.substr(0, at), other, sample.substr(wordEnd)));
      if (sample.find(sample[at]) == at) variants.push_back(join(split(sample, sample[at]), other));
    }
  }
  std::erase_if(variants, [](const std::string& line) { return trim(line).empty(); });
  return variants;
}

TEST_CASE("every line that a server's pattern reads has its hint") {
  for (const ServerLog& log : serverLogs()) {
    if (log.hint.empty()) continue;
    for (const std::string_view sample : log.samples) {
      const std::vector<std::string> lines = variantsOf(sample);
      // A line that has only the combined format's fields is read too, with none of the server's own.
      const FileFormat fileFormat = fileFormatOf(sample);
      const bool isAfterCombined = log.syntax == ServerLog::Syntax::kAfterCombined;
      const std::string field(isAfterCombined ? split(log.aliases.front().fields, ' ').front() : "_line");
      const std::vector<std::string> records = recordsOf({fileFormat, {field}}, lines);
      REQUIRE(records.size() == lines.size());
      std::size_t read = 0;
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (records[i].ends_with("malformed") || records[i].ends_with(": ")) continue;
        ++read;
        if (!log.hasHintIn(lines[i])) FAIL_CHECK(concat(log.name, ": ", lines[i]));
      }
      CHECK(read > 50);
    }
  }
}

TEST_CASE("every sample gives the same request inside an envelope") {
  for (const ServerLog& log : serverLogs()) {
    for (const std::string_view sample : log.samples) {
      for (const char* prefix : {"2025-01-01T00:00:00Z stdout F ", "[pod/shop-1/web] ", "web-1  | ", "logs/a.log:"}) {
        const std::string line = concat(prefix, sample);
        CAPTURE(log.name, line);
        const FileFormat fileFormat = fileFormatOf(line);
        CHECK(fileFormat.format == log.name);
        checkRequest(log, line, fileFormat);
      }
    }
  }
}

}  // namespace
}  // namespace logmill
