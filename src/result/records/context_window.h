// Picks the records around each match from all the records of one file, as grep does for lines.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>

#include "plan/plan.h"

namespace logmill {

// A record that is to be printed. A group is a run of adjacent records.
struct PickedRecord {
  enum class Role : std::uint8_t { kMatch, kBefore, kAfter };

  std::string_view text;
  std::string_view sortKey{};  // All records of a group have its first match's key, so they stay together.
  Role role = Role::kMatch;
  bool startsGroup = false;
};

class ContextWindow {
 public:
  explicit ContextWindow(RecordContext context) : context_(context) {}

  // These two call pick(PickedRecord) for each record that is now known to be wanted.
  template <typename Pick>
  void addMatch(std::string_view text, std::string_view sortKey, Pick pick) {
    bool startsGroup = !std::exchange(isInGroup_, true);
    if (startsGroup) sortKey_ = sortKey;
    for (const std::string& earlier : before_)
      pick(PickedRecord{earlier, sortKey_, PickedRecord::Role::kBefore, std::exchange(startsGroup, false)});
    pick(PickedRecord{text, sortKey_, PickedRecord::Role::kMatch, startsGroup});
    before_.clear();
    wantedAfter_ = context_.after;
  }

  template <typename Pick>
  void addOther(std::string_view text, Pick pick) {
    if (wantedAfter_ > 0) {
      --wantedAfter_;
      return pick(PickedRecord{text, sortKey_, PickedRecord::Role::kAfter});
    }
    before_.emplace_back(text);
    if (before_.size() <= context_.before) return;
    before_.pop_front();
    isInGroup_ = false;
  }

  // Stands for one or more records that are too far from every match.
  void addGap() { *this = ContextWindow(context_); }

  [[nodiscard]] bool wantsMore() const { return wantedAfter_ > 0; }

 private:
  RecordContext context_;
  std::deque<std::string> before_;
  std::uint64_t wantedAfter_ = 0;
  bool isInGroup_ = false;  // No record has been left out since the last that was picked, except those in `before_`.
  std::string sortKey_;
};

}  // namespace logmill
