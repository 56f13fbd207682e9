// A group's key is encoded as its parts in the order of ResultSchema::keys. Each part but the last has a size prefix.
//
// A missing value is an empty part, a bucket is its first instant, and a text is itself. A part of type kNumber starts
// with a NumberForm, since a log may hold any text there, and 007 must stay apart from 7.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/bytes.h"
#include "functions/mask.h"
#include "plan/expression.h"
#include "plan/result_schema.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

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

// Returns the part of type kNumber for a text that is not exactly how a number prints.
std::string_view textAmongNumbers(std::string_view text, Arena& arena);

void splitKey(std::string_view key, std::span<std::string_view> parts);
void appendKeyPart(std::string& key, std::string_view part, bool isLast);

// These append a copy of `key`. The first replaces one part, and the second makes all but the given parts missing.
void appendKeyWith(std::string& out, std::string_view key, const ResultSchema& schema, std::size_t index,
                   std::string_view part);
void appendKeyOnly(std::string& out, std::string_view key, const ResultSchema& schema,
                   std::span<const std::size_t> indexes);

// Returns the key whose parts are all missing, except for those that are a fixed text.
std::string keyOfNoRecord(const ResultSchema& schema);

std::string_view partOfKey(std::string_view key, const ResultSchema& schema, std::size_t index);

// These decode one part. They throw DamagedBytes if it is not of the expected type.
Value valueOfPart(std::string_view part, KeyType type);
Instant bucketIn(std::string_view part);

// Returns the start of the bucket in a whole key. The schema must have buckets.
Instant bucketOfKey(std::string_view key, const ResultSchema& schema);

// A stored key has the same encoding, except that a number is stored as its digits.
bool isStoredAsItIs(const ResultSchema& schema);
void appendStoredKey(std::string& out, std::string_view key, const ResultSchema& schema);
void appendKeyFromStored(std::string& out, std::string_view stored, const ResultSchema& schema);

}  // namespace logmill
