// What a syntax with named fields offers them to.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/rows.h"
#include "base/text/text.h"
#include "format/field.h"
#include "format/parser.h"

namespace logmill {

// Sends the values of a record to the columns that want them. A name matches whatever its letter case and outer
// spaces, but an exact match wins, and a slot's own name beats its others; of two equal matches the later wins.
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

  // A line that is no record names no field.
  void dropRecord() const {
    for (const Wanted& wanted : wanted_) *wanted.isNamed = wanted.wasNamed;
  }

  // False for most names that are not wanted.
  [[nodiscard]] bool mayWant(std::string_view name) const {
    return (sizes_ >> (name.size() % 64) & 1) != 0 || (!name.empty() && (name.front() == ' ' || name.back() == ' '));
  }

  // False for most objects and arrays that nothing is wanted from.
  [[nodiscard]] bool mayWantInside(std::string_view name) const {
    return (dots_ >> (name.size() % 64) & 1) != 0 || name.starts_with(' ');
  }

  // `value` is called only if the field is wanted.
  template <typename MakeText>
  void offer(std::string_view name, MakeText value) {
    if (!mayWant(name)) return;
    // Only a name with outer spaces, or with letters beyond ASCII, can match one of another size.
    const bool isPlain = areNamesPlain_ && !name.empty() && name.front() != ' ' && name.back() != ' ';
    const std::size_t size = name.size() % 64;
    const std::span all(names_);
    for (const auto& [text, column, rank] :
         isPlain ? all.subspan(firstOfSize_[size], firstOfSize_[size + 1] - firstOfSize_[size]) : all) {
      const bool isExact = name.size() == text.size() && (name.empty() || name[0] == text[0]) && name == text;
      Wanted& wanted = wanted_[column];
      if (rank + (isExact ? 0 : 1) > wanted.rank || !(isExact || (mayDiffer(name, text) && sameName(name, text))))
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
    std::size_t rank = SIZE_MAX;  // of the best match so far
    bool wasNamed = false;
  };

  struct Name {
    std::string text;
    std::size_t column;
    std::size_t rank;
  };

  // Whether they might differ only in letter case and outer spaces.
  static bool mayDiffer(std::string_view a, std::string_view b) {
    return a.empty() || b.empty() || (a[0] | ' ') == (b[0] | ' ') || !isAscii(a[0]) || isSpace(a[0]) || isSpace(b[0]);
  }

  std::vector<Name> names_;  // by their size, modulo 64
  std::array<std::uint32_t, 65> firstOfSize_{};
  bool areNamesPlain_ = true;

  std::vector<Wanted> wanted_;
  std::uint64_t sizes_ = 0;  // a bit for the length of each name
  std::uint64_t dots_ = 0;   // and for the place of each dot in one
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

// Takes no values, for checking a line.
struct NoCollector {
  template <typename MakeText>
  void offer(std::string_view /*name*/, MakeText /*value*/) {}
};

}  // namespace logmill
