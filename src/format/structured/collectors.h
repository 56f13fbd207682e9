// A collector receives the fields that a syntax such as JSON or logfmt finds in a record, through `offer`.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "format/field.h"
#include "format/parser.h"

namespace logmill {

// Sends the values of a record to the columns that want them. Names match regardless of letter case and outer spaces,
// but an exact match wins, and a slot's main name beats its other names. Of two equal matches, the later wins.
class FieldCollector {
 public:
  explicit FieldCollector(const std::vector<Capture>& captures);

  void startRecord(Row row) {
    row_ = row;
    for (Wanted& wanted : wanted_) {
      (*wanted.texts)[row] = kEmpty;
      wanted.rank = SIZE_MAX;
      wanted.wasNamed = *wanted.isNamed;
    }
  }

  // Forgets which fields the current line named, because the line turned out not to be a record.
  void dropRecord() const {
    for (const Wanted& wanted : wanted_) *wanted.isNamed = wanted.wasNamed;
  }

  // Returns true for every wanted name, and false for most others.
  [[nodiscard]] bool mayWant(std::string_view name) const {
    return (sizes_ >> (name.size() % 64) & 1) != 0 || (!name.empty() && (name.front() == ' ' || name.back() == ' '));
  }

  // Returns true for every object or array that may hold a wanted field, and false for most others.
  [[nodiscard]] bool mayWantInside(std::string_view name) const {
    return (dots_ >> (name.size() % 64) & 1) != 0 || name.starts_with(' ');
  }

  // Offers one field of the current record. `value` is called only if the field is wanted.
  template <typename MakeText>
  void offer(std::string_view name, MakeText value) {
    if (!mayWant(name)) return;
    // Only a name with outer spaces, or with letters beyond ASCII, can match one of another size.
    const bool isPlain = areNamesPlain_ && !name.empty() && name.front() != ' ' && name.back() != ' ';
    const std::size_t bucket = bucketOf(name);
    const std::span all(names_);
    for (const auto& [text, column, rank] :
         isPlain ? all.subspan(firstOfBucket_[bucket], firstOfBucket_[bucket + 1] - firstOfBucket_[bucket]) : all) {
      const bool isExact = name.size() == text.size() && (name.empty() || name[0] == text[0]) && name == text;
      Wanted& wanted = wanted_[column];
      if (rank + (isExact ? 0 : 1) > wanted.rank || !(isExact || (mayBeSame(name, text) && sameName(name, text))))
        continue;
      wanted.rank = rank + (isExact ? 0 : 1);
      (*wanted.texts)[row_] = value();
      *wanted.isNamed = true;
    }
  }

 private:
  struct Wanted {
    Texts* texts;
    bool* isNamed;
    std::size_t rank = SIZE_MAX;  // The rank of the best match so far. Lower is better.
    bool wasNamed = false;
  };

  struct Name {
    std::string text;
    std::size_t column;
    std::size_t rank;
  };

  // Returns false if the first bytes show that two names differ in more than letter case and outer spaces.
  static bool mayBeSame(std::string_view a, std::string_view b) {
    return a.empty() || b.empty() || (a[0] | ' ') == (b[0] | ' ') || !isAscii(a[0]) || isSpace(a[0]) || isSpace(b[0]);
  }

  static constexpr std::size_t kBuckets = 512;

  // Hashes the bytes at both ends and in the middle, in a way that ignores the case of ASCII letters.
  static std::size_t bucketOf(std::string_view name) {
    const auto bytesAt = [name](std::size_t at) -> std::uint64_t {
      return load<std::uint32_t>(&name[at]) | 0x20202020;
    };
    const std::size_t size = name.size();
    const std::uint64_t bytes = size < 4 ? (size == 0 ? 0 : name[0] | ' ')
                                         : (bytesAt(0) << 32 | bytesAt(size - 4)) + (bytesAt(size / 2 - 2) << 13);
    return (bytes + size) * 0x9e3779b97f4a7c15 >> (64 - std::countr_zero(kBuckets));
  }

  std::vector<Name> names_;  // Sorted by their buckets.
  std::array<std::uint32_t, kBuckets + 1> firstOfBucket_{};
  bool areNamesPlain_ = true;

  std::vector<Wanted> wanted_;
  std::uint64_t sizes_ = 0;  // A bit for the length of each name, modulo 64.
  std::uint64_t dots_ = 0;   // A bit for the offset of each dot in a name, modulo 64.
  Row row_ = 0;
};

// Gathers the names in a sample, in the order in which they first appear.
class NameCollector {
 public:
  explicit NameCollector(std::vector<std::string>& names) : names_(names) {}

  template <typename MakeText>
  void offer(std::string_view name, MakeText /*value*/) {
    add(name);
  }

 private:
  void add(std::string_view name);

  std::vector<std::string>& names_;
};

// Gathers the fields of one record in their order. An object or an array is given as its members or items.
struct FieldList {
  struct Item {
    std::string name;
    std::string_view value;
  };

  template <typename MakeText>
  void offer(std::string_view name, MakeText value) {
    const std::string_view text = value();
    const bool isParent = !items.empty() && (text.starts_with('{') || text.starts_with('[')) &&
                          items.back().name.starts_with(concat(name, "."));
    if (!isParent) items.push_back({std::string(name), text});
  }

  std::vector<Item> items;
};

// Ignores all fields, for callers that only check whether a line is valid.
struct NoCollector {
  template <typename MakeText>
  void offer(std::string_view /*name*/, MakeText /*value*/) {}
};

}  // namespace logmill
