// Row numbers within a batch, and arrays that are indexed by them. Most functions that work on a batch take the list of
// rows to work on, so that a filter never has to move any data.
#pragma once

#include <array>
#include <cassert>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>

#include "base/limits.h"

namespace logmill {

using Row = std::uint16_t;          // The index of a record in its batch.
using Rows = std::span<const Row>;  // A list of rows that is owned elsewhere.

template <typename Value>
using PerRow = std::array<Value, kBatchRows>;

// Returns the rows from 0 to `count` - 1.
inline Rows firstRows(std::size_t count) {
  static constexpr PerRow<Row> kAll = [] {
    PerRow<Row> rows{};
    std::iota(rows.begin(), rows.end(), Row{0});
    return rows;
  }();
  return Rows(kAll).first(count);
}

// A text for each row, with kPadding readable bytes after it. Only the rows that were asked for are filled in.
using Texts = PerRow<std::string_view>;

// A list of distinct rows that owns its storage. Column stores call this a selection vector.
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
  void add(Row row) {
    assert(size_ < kBatchRows);
    rows_[size_++] = row;
  }

  void selectAll(std::size_t count) {
    std::iota(rows_.begin(), rows_.end(), Row{0});
    size_ = count;
  }

  // Replaces the contents with those of `rows` for which `keep` is true. `rows` may be this selection itself.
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

}  // namespace logmill
