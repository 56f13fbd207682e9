#include "format/structured/json.h"

#include <catch2/catch.hpp>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/field.h"
#include "random.h"

namespace logmill {
namespace {

std::string randomValue(Random& random, int depth);

std::string randomContainer(Random& random, int depth, bool isObject) {
  std::string text = isObject ? "{" : "[";
  for (std::size_t items = random.below(5); items > 0; --items) {
    if (isObject)
      text += concat("\"", random.among({"a", "a", "b", "B", "a.b", " a", "", "0", "long name"}),
                     random.among({"\":", "\":", "\": "}));
    text += concat(randomValue(random, depth - 1), items > 1 ? random.among({",", ",", ", "}) : "");
  }
  return text + (isObject ? "}" : "]");
}

std::string randomValue(Random& random, int depth) {
  if (depth > 0 && random.oneIn(3)) return randomContainer(random, depth, random.oneIn(2));
  if (random.oneIn(2))
    return std::string(random.among({"0", "-12", "007", "1.5", "2E+3", "12345678901234567", "true", "false", "null"}));
  std::string text = "\"";
  for (std::size_t size = random.below(random.oneIn(5) ? 90 : 6); size > 0; --size)
    text += random.among({"x", "x", "y", " ", "}", ",", "é", "\xff", "\\\"", "\\\\", "\\n", "\\u00e9"});
  return text + '"';
}

// Collects some fields of a line.
class ExpectedFields {
 public:
  explicit ExpectedFields(const std::vector<std::string>& names) : texts_(names.size()) {
    std::vector<Capture> captures;
    captures.reserve(names.size());
    for (const std::string& name : names)
      captures.push_back({namedField(name).slot, &texts_[captures.size()], &isNamed_});
    collector.emplace(captures).startRecord(0);
  }

  [[nodiscard]] std::string shown() const {
    std::string all;
    for (const Texts& texts : texts_) all += concat(texts[0], "|");
    return all;
  }

  std::optional<FieldCollector> collector;

 private:
  std::vector<Texts> texts_;
  bool isNamed_ = false;
};

TEST_CASE("a JSON line that the walk takes is valid, and has the values of the full reading") {
  constexpr std::size_t kLines = 6000;
  Random random;
  PlainJson walk;
  JsonSyntax syntax;
  Arena scratch;
  std::size_t taken = 0;
  for (std::size_t round = 0; round < kLines; ++round) {
    std::string text = randomContainer(random, 3, /*isObject=*/true);
    const bool isEdited = random.oneIn(2);
    if (isEdited) text = random.edited(text, {"\"", "\\", "{", "}", "[", "]", ",", ":", " ", "\t", "e", ".", "-", "1"});
    std::vector<std::string> names(1 + random.below(3));
    for (std::string& name : names)
      name = random.among({"a", "b", "a.b", "a.a.b", "a.0", "a.0.b", "b.1", ".a", "long name.a"});
    scratch.clear();
    const std::string_view line = scratch.copy(text);
    scratch.copy(random.text(kPadding, "\"}],1"));

    CAPTURE(printable(text), names);
    ExpectedFields fast(names);
    ExpectedFields full(names);
    const bool isTaken = walk.read(line, fast.collector.value(), scratch);
    REQUIRE((isTaken || isEdited));
    if (!isTaken) continue;
    REQUIRE_FALSE(syntax.readInFull(line, full.collector.value(), scratch).has_value());
    REQUIRE(fast.shown() == full.shown());
    ++taken;
  }
  CHECK(taken > kLines / 2);
}

TEST_CASE("the walk and the full reading allow the same depth") {
  for (const std::size_t depth : {kMaxNesting - 1, kMaxNesting}) {
    Arena scratch;
    const std::string_view line =
        scratch.copy(concat("{\"a\":", std::string(depth, '['), std::string(depth, ']'), "}"));
    ExpectedFields fields({"b"});
    CHECK(PlainJson().read(line, fields.collector.value(), scratch) == (depth < kMaxNesting));
    CHECK(JsonSyntax().readInFull(line, fields.collector.value(), scratch).has_value() == (depth == kMaxNesting));
  }
}

}  // namespace
}  // namespace logmill
