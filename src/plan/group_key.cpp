#include "plan/group_key.h"

#include <algorithm>
#include <optional>

#include "base/text/text.h"
#include "value/number.h"

namespace logmill {
namespace {

// Appends a copy of a key, in which each part is replaced by change(index, part).
template <typename Change>
void appendChanged(std::string& out, std::string_view key, const ResultSchema& schema, Change change) {
  ByteReader reader(key);
  for (std::size_t index = 0; index < schema.keys.size(); ++index) {
    const bool isLast = index + 1 == schema.keys.size();
    appendKeyPart(out, change(index, isLast ? reader.rest() : reader.string()), isLast);
  }
}

// Appends a copy of a key, in which each non-missing part of type kNumber is replaced by respell(part, buffer).
template <typename Respell>
void appendRespelt(std::string& out, std::string_view key, const ResultSchema& schema, Respell respell) {
  std::string buffer;
  appendChanged(out, key, schema, [&](std::size_t index, std::string_view part) {
    return schema.keys[index].type == KeyType::kNumber && !part.empty() ? respell(part, buffer) : part;
  });
}

}  // namespace

std::string_view textAmongNumbers(std::string_view text, Arena& arena) {
  char* const part = arena.allocate(1 + text.size());
  *part = static_cast<char>(NumberForm::kText);
  return between(part, std::copy(text.begin(), text.end(), part + 1));
}

void splitKey(std::string_view key, std::span<std::string_view> parts) {
  ByteReader reader(key);
  for (std::string_view& part : parts) part = &part == &parts.back() ? reader.rest() : reader.string();
}

void appendKeyPart(std::string& key, std::string_view part, bool isLast) {
  if (!isLast) appendVarint(key, part.size());
  key += part;
}

void appendKeyWith(std::string& out, std::string_view key, const ResultSchema& schema, std::size_t index,
                   std::string_view part) {
  appendChanged(out, key, schema, [&](std::size_t each, std::string_view own) { return each == index ? part : own; });
}

void appendKeyOnly(std::string& out, std::string_view key, const ResultSchema& schema,
                   std::span<const std::size_t> indexes) {
  appendChanged(out, key, schema, [indexes](std::size_t index, std::string_view part) {
    return std::ranges::find(indexes, index) != indexes.end() ? part : std::string_view();
  });
}

std::string keyOfNoRecord(const ResultSchema& schema) {
  std::string key;
  for (const KeyColumn& column : schema.keys) {
    const std::string text = column.fixedText.value_or("");
    appendKeyPart(key, isMissing(text) ? "" : text, &column == &schema.keys.back());
  }
  return key;
}

std::string_view partOfKey(std::string_view key, const ResultSchema& schema, std::size_t index) {
  ByteReader reader(key);
  for (std::size_t skipped = 0; skipped < index; ++skipped) reader.string();
  return index + 1 == schema.keys.size() ? reader.rest() : reader.string();
}

Instant bucketIn(std::string_view part) {
  constexpr Instant kFarthest = Instant{1} << 62;
  const auto start = ByteReader(part).fixed<Instant>();
  if (start < -kFarthest || start > kFarthest) throw DamagedBytes();
  return start;
}

Instant bucketOfKey(std::string_view key, const ResultSchema& schema) { return bucketIn(partOfKey(key, schema, 0)); }

Value valueOfPart(std::string_view part, KeyType type) {
  if (part.empty()) return {};
  if (type == KeyType::kBucket) return {Tag::kTime, secondsOf(bucketIn(part))};
  if (type != KeyType::kNumber) return {Tag::kText, 0, part};
  ByteReader reader(part);
  const auto form = reader.fixed<NumberForm>();
  if (form == NumberForm::kText) return {Tag::kText, 0, reader.rest()};
  return {Tag::kNumber, form == NumberForm::kSmall ? Decimal{reader.fixed<std::int64_t>()} : reader.fixed<Decimal>()};
}

bool isStoredAsItIs(const ResultSchema& schema) {
  return std::ranges::count(schema.keys, KeyType::kNumber, &KeyColumn::type) == 0;
}

void appendStoredKey(std::string& out, std::string_view key, const ResultSchema& schema) {
  appendRespelt(out, key, schema, [&](std::string_view part, std::string& buffer) {
    return textOf(valueOfPart(part, KeyType::kNumber), schema.zone, buffer);
  });
}

void appendKeyFromStored(std::string& out, std::string_view stored, const ResultSchema& schema) {
  appendRespelt(out, stored, schema, [](std::string_view text, std::string& buffer) -> std::string_view {
    const std::optional<Decimal> number = exactNumber(text);
    if (!number) return buffer.assign(1, static_cast<char>(NumberForm::kText)).append(text);
    buffer.resize(kLongestNumberPart);
    return putNumberPart(*number, buffer.data());
  });
}

}  // namespace logmill
