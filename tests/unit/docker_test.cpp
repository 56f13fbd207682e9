#include <absl/strings/str_replace.h>

#include <catch2/catch.hpp>

#include "base/text/text.h"
#include "format/envelope/envelope.h"
#include "random.h"

namespace logmill {
namespace {

// As TIME|STREAM|LABELS|CONTENT, with a + after a piece.
std::string unwrapped(std::string_view line) {
  Arena padded;
  Arena scratch;
  Unwrapper unwrapper(std::vector<std::string>{"docker"});
  const Wrapped* const wrapped = unwrapper.unwrap(padded.copy(line), scratch);
  if (wrapped == nullptr) return "malformed";
  using enum Wrapped::Part;
  return concat(wrapped->parts[kTime], "|", wrapped->parts[kStream], "|", wrapped->parts[kLabels], "|",
                wrapped->content(), wrapped->isPiece ? "+" : "");
}

std::string lineWith(std::string_view log) {
  return concat(R"({"log":")", log, R"(","stream":"stdout","time":"2024-03-01T10:00:00.123456789Z"})");
}

TEST_CASE("a Docker line gives its content with the escapes undone") {
  const std::vector<std::pair<std::string, std::string>> cases = {{R"(\n)", ""},
                                                                  {R"(a\r\n)", "a"},
                                                                  {R"(\"a\"\t\\\/\n)", "\"a\"\t\\/"},
                                                                  {R"(\u003ca\u003E\n)", "<a>"},
                                                                  {R"(\u00e9\ud83d\ude00\n)", "é😀"},
                                                                  {R"(a\nb\n)", R"(a\nb)"},
                                                                  {"a", "a+"},
                                                                  {R"(a\\n)", R"(a\n+)"}};
  for (const auto& [log, content] : cases)
    CHECK(unwrapped(lineWith(log)) == "2024-03-01T10:00:00.123456789Z|stdout||" + content);
  CHECK(unwrapped(R"({"log":"a\n","stream":"stderr","attrs":{"b":"c"},"time":"1"})") == R"(1|stderr|{"b":"c"}|a)");
  CHECK(unwrapped(lineWith(R"(a"b\n)")) == "malformed");
}

TEST_CASE("a Docker line that is cut off anywhere is malformed") {
  const std::string line = R"({"log": "a\n", "stream": "stderr", "attrs": {"b": "c"}, "time": "1"})";
  for (std::size_t size = 1; size < line.size(); ++size) CHECK(unwrapped(line.substr(0, size)) == "malformed");
}

// Two spaces after the first brace change nothing in JSON, but the fast path does not take them.
TEST_CASE("a line as Docker writes it reads the same as any other JSON") {
  Random random;
  for (int round = 0; round < 10'000; ++round) {
    std::string log;
    for (std::size_t pieces = random.below(8); pieces > 0; --pieces) {
      log += random.text(random.below(30), "ab {}:,");
      log += random.among(
          {R"(\")", R"(\")", R"(\\)", R"(\/)", R"(\t)", R"(\r)", R"(\u001b)", R"(\u0000)", R"(\u003C)", "é"});
    }
    std::string line = lineWith(log + "\\n");
    if (random.oneIn(3))
      line.insert(line.rfind(",\"time"), random.among({R"(,"attrs":{"a":"}"})", R"(,"attrs":{})", R"(,"attrs":{a})"}));
    if (random.oneIn(3)) absl::StrReplaceAll({{"\":", "\": "}, {",\"", ", \""}}, &line);
    if (random.oneIn(2)) {
      line =
          "{" + random.edited(line.substr(1), {"\"", "\\", "\\n", "\\b", "\\x", "\\u", "\\u000a", "\\u00e9", "\\u-001",
                                               "\\ud83d", "\t", "\x01", "\xff", " ", "}", ",", "\\n\",\"stream\":\""});
    }
    CAPTURE(line);
    REQUIRE(unwrapped(line) == unwrapped("{  " + line.substr(1)));
  }
}

TEST_CASE("the glance at a Docker line never takes a piece for a whole message") {
  Random random;
  std::size_t whole = 0;
  for (int round = 0; round < 2'000; ++round) {
    std::string log;
    for (std::size_t pieces = random.below(4); pieces > 0; --pieces)
      log += random.among({"n", R"(\\)", R"(\n)", R"(\")", R"(\n\",\"stream\":)"});
    const std::string line = lineWith(log);
    if (!kDockerEnvelope.container->isSurelyWhole(line)) continue;
    ++whole;
    CAPTURE(line);
    REQUIRE_FALSE(unwrapped(line).ends_with('+'));
  }
  CHECK(whole > 0);
}

}  // namespace
}  // namespace logmill
