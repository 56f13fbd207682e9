// A batch of records on its way through the engine. Its views last until the next batch is read.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/counters.h"
#include "base/limits.h"

namespace logmill {

using Row = std::uint16_t;
using Rows = std::span<const Row>;

template <typename Value>
using PerRow = std::array<Value, kBatchRows>;

// Values by row number. Only the rows that were asked for hold anything.
using Column = PerRow<std::string_view>;

inline constexpr std::array<char, 2 * kPadding> kNoBytes{};

// The empty value, with the padding that every value has.
inline constexpr std::string_view kMissing(kNoBytes.data(), 0);

// What a function gives for a value that had to be a number and was not. It is missing, and drops its row.
inline constexpr std::string_view kNotANumber(kNoBytes.data() + 1, 0);

inline bool isNotANumber(std::string_view value) { return value.data() == kNotANumber.data(); }

inline bool isMissing(std::string_view value) {
  // The first byte is tested before the size, because it is far easier to predict.
  return value.empty() || (value[0] == '-' ? value.size() == 1 : value[0] == '\\' && value == "\\N");
}

// Row numbers in rising order.
class Selection {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): a selection is the owning form of Rows.
  operator Rows() const { return {rows_.data(), size_}; }
  [[nodiscard]] const Row* begin() const { return rows_.data(); }
  [[nodiscard]] const Row* end() const { return rows_.data() + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  Row* data() { return rows_.data(); }
  void truncate(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }
  void add(Row row) { rows_[size_++] = row; }

  void selectAll(std::size_t count) {
    std::iota(rows_.begin(), rows_.end(), Row{0});
    size_ = count;
  }

  // Becomes those of `rows`, which may be its own, that `keep` holds for.
  template <typename Keep>
  void select(Rows rows, Keep keep) {
    std::size_t kept = 0;
    for (const Row row : rows) {
      rows_[kept] = row;
      kept += keep(row) ? 1 : 0;
    }
    size_ = kept;
  }

  template <typename Keep>
  void narrow(Keep keep) {
    select(*this, keep);
  }

  void remove(Rows others) {
    PerRow<bool> isOther{};
    for (const Row row : others) isOther[row] = true;
    narrow([&](Row row) { return !isOther[row]; });
  }

 private:
  PerRow<Row> rows_;
  std::size_t size_ = 0;
};

// What is known of the file that a batch comes from.
struct Origin {
  std::string_view name = kMissing;
  std::int64_t modifiedSeconds = 0;
};

struct Batch {
  std::size_t size = 0;
  Column lines;
  PerRow<Verdict> verdicts;
  Selection rows;               // those still in play
  std::vector<Column> columns;  // one for each field that the parser was asked for
  std::string_view upcoming;    // about the next batch's text, which a parser may prefetch
  Origin origin;
  Arena scratch;  // values that are not a part of their line

  // Takes out of play the rows that have been given another verdict.
  void keepUsed() {
    rows.narrow([this](Row row) { return verdicts[row] == Verdict::kUsed; });
  }
};

}  // namespace logmill
