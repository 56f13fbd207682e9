// A value test is a condition with = or `in` that every record must pass, in a form that a Bloom filter can answer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/rows.h"
#include "index/bloom_filter.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "value/column.h"
#include "value/number.h"

namespace logmill {

struct ValueTest {
  // A number or an address has several spellings, which must have one hash. Any other value is hashed as a text.
  enum class Kind : std::uint8_t { kTexts, kNumbers, kAddresses };

  Expression subject;
  Kind kind = Kind::kTexts;
  std::vector<std::uint64_t> wanted{};  // A value that passes has one of these hashes.

  // This is the same for all tests that one filter can answer.
  [[nodiscard]] std::string identity() const;
  // Appends the hashes of the subject's values, which must be texts or missing.
  void hash(Rows rows, const Column& values, DecimalMark mark, std::vector<std::uint64_t>& hashes) const;
  [[nodiscard]] bool mayPassIn(const BloomFilter& filter) const;
};

std::vector<ValueTest> valueTestsOf(const FilterStage& filter);

}  // namespace logmill
