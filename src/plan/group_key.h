// A group's key as bytes: its parts in the order of ResultSchema::keys, each but the last with its size in front.
//
// A missing value is an empty part, a bucket is its first instant, and a text is itself. In a key of numbers a part
// starts with its form, since a log may hold anything there, and 007 must stay apart from 7.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/bytes.h"
#include "plan/result_schema.h"
#include "plan/static_type.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

// In a key of patterns, this starts a part that is a mask, since a log may have a field of its own by that name.
inline constexpr std::string_view kMaskMark = "\xff*";

enum class NumberForm : char { kSmall, kLarge, kText };

inline constexpr std::size_t kLongestNumberPart = 1 + sizeof(Decimal);

// Writes the part for a number at `to`, and returns it.
inline std::string_view putNumberPart(Decimal number, char* to) {
  const auto small = static_cast<std::int64_t>(number);
  const bool isSmall = small == number;
  *to = static_cast<char>(isSmall ? NumberForm::kSmall : NumberForm::kLarge);
  store(to + 1, number);
  return {to, isSmall ? 1 + sizeof small : kLongestNumberPart};
}

// The part, in a key of numbers, for a text that is not just how a number prints.
std::string_view textAmongNumbers(std::string_view text, Arena& arena);

void splitKey(std::string_view key, std::span<std::string_view> parts);
void appendKeyPart(std::string& key, std::string_view part, bool isLast);

// Appends the key with one part in place of its own, or with only some of its parts and the others missing.
void appendKeyWith(std::string& out, std::string_view key, const ResultSchema& schema, std::size_t place,
                   std::string_view part);
void appendKeyOnly(std::string& out, std::string_view key, const ResultSchema& schema,
                   std::span<const std::size_t> places);

std::string_view partOfKey(std::string_view key, const ResultSchema& schema, std::size_t place);

// These throw DamagedBytes if the part is not of the type.
Value valueOfPart(std::string_view part, KeyType type);
Instant bucketIn(std::string_view part);

// Of a whole key, in a shape that has buckets.
Instant bucketOfKey(std::string_view key, const ResultSchema& schema);

// Stored keys are the same, except that a number is its digits.
bool isStoredAsItIs(const ResultSchema& schema);
void appendStoredKey(std::string& out, std::string_view key, const ResultSchema& schema);
void appendKeyFromStored(std::string& out, std::string_view stored, const ResultSchema& schema);

}  // namespace logmill
