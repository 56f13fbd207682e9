#include "index/value_test.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/text/text.h"
#include "plan/comparison.h"
#include "value/address.h"
#include "value/decimal.h"

namespace logmill {
namespace {

std::uint64_t hashOfBits(Uint128 bits) { return checksum({reinterpret_cast<const char*>(&bits), sizeof bits}, 1); }

// A text such as 1,204 is a different number with each decimal mark, and the test may take it for either.
void hashSpelling(ValueTest::Kind kind, std::string_view text, DecimalMark mark, std::vector<std::uint64_t>& hashes) {
  if (kind == ValueTest::Kind::kAddresses) {
    const std::optional<Address> address = parseAddress(text);
    return hashes.push_back(address ? hashOfBits(address->bits) : checksum(text));
  }
  hashes.push_back(checksum(text));
  if (kind == ValueTest::Kind::kTexts) return;
  for (const DecimalMark each : {mark, DecimalMark::kPoint, DecimalMark::kComma}) {
    if (const std::optional<Decimal> number = readNumber(text, each))
      hashes.push_back(hashOfBits(static_cast<Uint128>(*number)));
  }
}

std::optional<ValueTest> valueTestOf(const Expression& condition) {
  if (condition.kind != Expression::Kind::kComparison || condition.arguments.size() != 1) return std::nullopt;
  const Comparison& list = *condition.comparison;
  const auto isOneNumber = [](const Comparison::Range& range) {
    return range.first.kind != Quantity::Kind::kSeconds && range.last <= range.first.value;
  };
  const auto isWideNetwork = [](const std::string& text) {
    const std::optional<Network> network = parseNetwork(text);
    return network && network->prefix < network->first.width();
  };
  const bool hasAddresses = !list.networks.empty();
  if (list.kind != Comparison::Kind::kAmong || list.matchesMissing || list.levels || list.needsUtf8 ||
      !list.periods.empty() || condition.arguments[0].staticType.isList ||
      !std::ranges::all_of(list.ranges, isOneNumber) ||
      (hasAddresses && (!list.ranges.empty() || std::ranges::any_of(list.texts, isWideNetwork))))
    return std::nullopt;

  using enum ValueTest::Kind;
  ValueTest test{condition.arguments[0], hasAddresses ? kAddresses : (list.ranges.empty() ? kTexts : kNumbers)};
  for (const Comparison::Range& range : list.ranges)
    test.wanted.push_back(hashOfBits(static_cast<Uint128>(range.first.value)));
  for (const std::string& text : list.texts) {
    hashSpelling(test.kind, text, DecimalMark::kPoint, test.wanted);
    if (const std::optional<Network> network = hasAddresses ? parseNetwork(text) : std::nullopt)
      test.wanted.push_back(hashOfBits(network->first.bits));
  }
  return test;
}

void addValueTests(const std::vector<Expression>& conditions, std::vector<ValueTest>& tests) {
  for (const Expression& condition : conditions) {
    if (condition.kind == Expression::Kind::kAll) addValueTests(condition.arguments, tests);
    if (std::optional<ValueTest> test = valueTestOf(condition)) tests.push_back(std::move(*test));
  }
}

}  // namespace

std::string ValueTest::identity() const { return concat(static_cast<int>(kind), " ", subject.canonical); }

void ValueTest::hash(Rows rows, const Column& values, DecimalMark mark, std::vector<std::uint64_t>& hashes) const {
  for (const Row row : rows) {
    if (values.tags[row] != Tag::kText) continue;
    const std::string_view text = values.texts[row];
    if (kind == Kind::kTexts) {
      hashes.push_back(checksum(text));
    } else if (std::int64_t whole = 0; kind == Kind::kNumbers && parseShortInteger(text, whole)) {
      hashes.push_back(hashOfBits(static_cast<Uint128>(wholeDecimal(whole))));
    } else {
      hashSpelling(kind, text, mark, hashes);
    }
  }
}

bool ValueTest::mayPassIn(const BloomFilter& filter) const {
  return std::ranges::any_of(wanted, [&filter](std::uint64_t hash) { return filter.mayHold(hash); });
}

std::vector<ValueTest> valueTestsOf(const FilterStage& filter) {
  std::vector<ValueTest> tests;
  addValueTests(filter.where, tests);
  return tests;
}

}  // namespace logmill
