#include "engine/cells.h"

namespace logmill {

Instant bucketIn(std::string_view value) {
  constexpr Instant kFarthest = Instant{1} << 62;
  const auto start = ByteReader(value).fixed<Instant>();
  if (start < -kFarthest || start > kFarthest) throw DamagedBytes();
  return start;
}

Cell keyCell(std::string_view value, ValueType type, const Zone& zone, std::string& room) {
  if (value.empty()) return {};
  if (type == ValueType::kBucket) return {Cell::Kind::kTime, room = zone.format(bucketIn(value))};
  // Keys that differ in any byte stay apart, so 007 stays text beside the number 7.
  const std::optional<Decimal> number = type == ValueType::kNumber ? parseNumber(value) : std::nullopt;
  return {number && decimalText(*number) == value ? Cell::Kind::kNumber : Cell::Kind::kText, value};
}

Cell aggregateCell(const Value& value, const Zone& zone, std::string& room) {
  if (value.kind == Numbers::Kind::kAbsent) return {};
  if (value.kind == Numbers::Kind::kTime) {
    return {Cell::Kind::kTime,
            room = zone.format(static_cast<Instant>(value.number / (kDecimalOne / kMicrosPerSecond)))};
  }
  room.clear();
  appendDecimal(room, value.number);
  return {Cell::Kind::kNumber, room};
}

}  // namespace logmill
