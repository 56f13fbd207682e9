#include "input/json_array.h"

#include <catch2/catch.hpp>

#include "base/text/text.h"
#include "random.h"

namespace logmill {
namespace {

class Trickle final : public Stream {
 public:
  Trickle(std::string_view text, std::size_t most) : rest_(text), most_(most) {}

  std::size_t read(char* to, std::size_t size) override {
    size = rest_.copy(to, std::min(size, most_));
    rest_.remove_prefix(size);
    return size;
  }

 private:
  std::string_view rest_;
  std::size_t most_;
};

std::string linesOf(std::string_view text, std::size_t sizeIn = SIZE_MAX, std::size_t sizeOut = 4096) {
  const std::unique_ptr<Stream> stream =
      splitJsonArray(std::make_unique<Trickle>(text, sizeIn), "a.json", /*mayGrow=*/true);
  std::string lines;
  std::vector<char> room(sizeOut);
  while (const std::size_t size = stream->read(room.data(), room.size())) lines.append(room.data(), size);
  return lines;
}

TEST_CASE("every wrapper's sample gives its records") {
  REQUIRE(!jsonWrappers().empty());
  for (const JsonWrapper& wrapper : jsonWrappers()) {
    CAPTURE(wrapper.sample);
    REQUIRE(startsJsonArray(wrapper.sample));
    const std::string lines = linesOf(wrapper.sample);
    const auto isRecord = [](std::string_view line) { return line.starts_with('{'); };
    CHECK(std::ranges::count_if(split(lines, '\n'), isRecord) == static_cast<std::ptrdiff_t>(wrapper.sampleRecords));
    CHECK(linesOf(wrapper.sample, 1, 1) == lines);
  }
}

TEST_CASE("a text's start shows whether its objects need splitting") {
  for (const char* start : {R"([{"a")", " [\n  {\n    \"a\"", "[]\n", R"({"Records": [)", "{\n  \"a\"", "{\r\n\"a\""}) {
    CAPTURE(start);
    CHECK(startsJsonArray(start));
  }
  for (const char* start :
       {"", R"({"a":1})", R"({"Records":1})", "[1,2]", "[] started", "[2024-03-01 10:00:00] a", "[{main}] a"}) {
    CAPTURE(start);
    CHECK_FALSE(startsJsonArray(start));
  }
}

TEST_CASE("each object becomes a line, and so does whatever stands among them") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"[]", ""},
      {R"([{"a":1},{"b":[{"c":2},{}]}])", "{\"a\":1}\n{\"b\":[{\"c\":2},{}]}\n"},
      {R"([{"a":"},{\"\\"},{"b":"]"}])", "{\"a\":\"},{\\\"\\\\\"}\n{\"b\":\"]\"}\n"},
      {"[\r\n  {\r\n    \"a\": \"  b\"\r\n  }\r\n]\r\n", "{\"a\": \"  b\"}\n"},
      {"{\n\t\"a\": 1\n}\n{\n\t\"a\": 2\n}\n", "{\"a\": 1}\n{\"a\": 2}\n"},
      {R"({"Records":[{"a":1}]}{"Records":[{"a":2}]})", "{\"a\":1}\n{\"a\":2}\n"},
      {R"([{"a":1},7,"b,c",{"a":2}])", "{\"a\":1}\n7\n\"b,c\"\n{\"a\":2}\n"},
      {"[{\"a\":\"open\n{\"a\":2}]", "{\"a\":\"open\n{\"a\":2}\n"},
      {R"([{"a":1,{"a":2}])", "{\"a\":1,\n{\"a\":2}\n"},
      {R"([{"a":1},{"a")", "{\"a\":1}\n{\"a\""}};
  for (const auto& [text, lines] : cases) CHECK(linesOf(text) == lines);
}

// The texts are several times as long as what the stream looks ahead, so wrappers fall across its edges.
TEST_CASE("the lines do not depend on the size of the reads") {
  Random random;
  for (int round = 0; round < 40; ++round) {
    std::string text;
    std::string lines;
    while (text.size() < 3000) {
      const bool isWrapped = random.oneIn(2);
      text += isWrapped ? "{\n  \"Records\" : [" : "[";
      for (std::size_t objects = 1 + random.below(3); objects > 0; --objects) {
        const std::string member =
            concat(R"("a":")", random.text(random.below(90), "a {}[],"), random.among({R"(\"")", R"(\\")", "\""}));
        text += concat("{", random.among({"", "\n    ", "\r\n\t"}), member, "}", objects > 1 ? "," : "");
        lines += concat("{", member, "}\n");
      }
      text += isWrapped ? "]\n}\n" : "]";
    }
    std::string damaged = text;
    for (int flaw = 0; flaw < 5; ++flaw)
      damaged = random.edited(damaged, {"\"", "\\", "{", "}", "[", "]", ",", "\n", "x"});
    const std::string ofDamaged = linesOf(damaged);
    for (const auto size : std::initializer_list<std::size_t>{1, 2, 7, 255, 256, 257, 511, 512, 513, 4096}) {
      CAPTURE(size, text, damaged);
      REQUIRE(linesOf(text, size, 1 + random.below(100)) == lines);
      REQUIRE(linesOf(damaged, size, 1 + random.below(100)) == ofDamaged);
    }
  }
}

}  // namespace
}  // namespace logmill
