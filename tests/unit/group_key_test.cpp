#include "plan/group_key.h"

#include <catch2/catch.hpp>

#include "random.h"

namespace logmill {
namespace {

using namespace std::string_literals;
using Strings = std::vector<std::string>;

ResultSchema shapeOf(const std::vector<KeyType>& types) {
  ResultSchema schema;
  for (const KeyType type : types) schema.keys.push_back({"", "", type});
  return schema;
}

std::string keyOf(const Strings& parts) {
  std::string key;
  for (const std::string& part : parts) appendKeyPart(key, part, &part == &parts.back());
  return key;
}

std::string numberPart(Decimal number) {
  std::array<char, kLongestNumberPart> room{};
  return std::string(putNumberPart(number, room.data()));
}

std::string oddPart(std::string_view text) {
  Arena arena;
  return std::string(textAmongNumbers(text, arena));
}

std::string bucketPart(Instant start) {
  std::string part;
  appendFixed(part, start);
  return part;
}

std::string randomPart(Random& random, KeyType type) {
  if (random.oneIn(6)) return "";
  if (type == KeyType::kBucket) return bucketPart(static_cast<Instant>(random.integer() >> 66));
  if (type != KeyType::kNumber) return random.text(random.below(200), "\0\1\2-07\xff"s);
  if (random.oneIn(3)) return oddPart(random.among({"007", "7.0", "+7", "-0", "1e3", "x", "\1"}));
  const Decimal number = random.integer();
  return numberPart(random.oneIn(2) ? number : number - number % kDecimalOne);
}

std::string stored(std::string_view key, const ResultSchema& schema) {
  std::string out;
  appendStoredKey(out, key, schema);
  return out;
}

std::string restored(std::string_view key, const ResultSchema& schema) {
  std::string out;
  appendKeyFromStored(out, key, schema);
  return out;
}

TEST_CASE("a part gives back its value") {
  struct Case {
    std::string part;
    KeyType type;
    Tag tag;
    std::string text;
  };
  const std::vector<Case> cases = {
      {"", KeyType::kNumber, Tag::kMissing, "-"},
      {"007", KeyType::kText, Tag::kText, "007"},
      {oddPart("007"), KeyType::kNumber, Tag::kText, "007"},
      {numberPart(wholeDecimal(-7)), KeyType::kNumber, Tag::kNumber, "-7"},
      {numberPart(kDecimalOne / 4), KeyType::kNumber, Tag::kNumber, "0.25"},
      {numberPart(wholeDecimal(INT64_MAX)), KeyType::kNumber, Tag::kNumber, "9223372036854775807"},
      {bucketPart(-kMicrosPerSecond), KeyType::kBucket, Tag::kTime, "1969-12-31T23:59:59+00:00"}};
  for (const Case& expected : cases) {
    CAPTURE(expected.text);
    const Value value = valueOfPart(expected.part, expected.type);
    std::string room;
    CHECK(value.tag == expected.tag);
    CHECK(std::string(textOf(value, Zone(), room)) == expected.text);
  }
}

TEST_CASE("a part that is not of its type is damaged") {
  CHECK_THROWS_AS(valueOfPart(numberPart(1).substr(0, 8), KeyType::kNumber), DamagedBytes);
  CHECK_THROWS_AS(valueOfPart("short", KeyType::kBucket), DamagedBytes);
  CHECK_THROWS_AS(bucketIn(bucketPart(INT64_MAX)), DamagedBytes);
  CHECK_THROWS_AS(restored("\5ab", shapeOf({KeyType::kNumber, KeyType::kText})), DamagedBytes);
}

TEST_CASE("a stored key spells its numbers in digits") {
  const ResultSchema schema = shapeOf({KeyType::kNumber, KeyType::kText, KeyType::kNumber});
  const std::vector<std::pair<Strings, std::string>> cases = {
      {{numberPart(wholeDecimal(200)), "GET", numberPart(-kDecimalOne / 2)}, "\003200\003GET-0.5"},
      {{oddPart("007"), "7", numberPart(wholeDecimal(7))}, "\003007\00177"},
      {{"", "", ""}, "\0\0"s}};
  for (const auto& [parts, bytes] : cases) {
    CHECK(stored(keyOf(parts), schema) == bytes);
    CHECK(restored(bytes, schema) == keyOf(parts));
  }
}

TEST_CASE("any key splits into its parts, and comes back from its stored form") {
  Random random;
  for (int round = 0; round < 3000; ++round) {
    std::vector<KeyType> types(1 + random.below(4));
    Strings parts;
    for (KeyType& type : types) {
      type = static_cast<KeyType>(random.below(4));
      parts.push_back(randomPart(random, type));
    }
    const ResultSchema schema = shapeOf(types);
    const std::string key = keyOf(parts);
    std::vector<std::string_view> found(parts.size());
    splitKey(key, found);
    REQUIRE(Strings(found.begin(), found.end()) == parts);
    REQUIRE(restored(stored(key, schema), schema) == key);
    if (isStoredAsItIs(schema)) REQUIRE(stored(key, schema) == key);
  }
}

}  // namespace
}  // namespace logmill
