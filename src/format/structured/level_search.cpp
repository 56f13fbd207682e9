// A record's level comes from the first of its level fields that holds a known level. The field `level` is the first of
// these, and the search reads either that member or the next one. It rules a record out only if neither name occurs
// anywhere else in the record, in any letter case or behind an escape, and if no bracket comes before the member. The
// member is then not nested and no other can take its place, so a full parse would find the same level.
#include "format/structured/level_search.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/batch.h"
#include "base/bytes.h"
#include "base/rows.h"
#include "base/text/byte_tests.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "format/field.h"
#include "functions/levels.h"
#include "simd/kernels.h"
#include "value/level.h"

namespace logmill {
namespace {

class LevelSearch final : public RecordSearch {
 public:
  LevelSearch(const std::string& member, unsigned wanted, std::uint64_t& ruledOut)
      : key_(concat('"', member, "\":")), wanted_(wanted), ruledOut_(ruledOut) {
    if (!contains(lowerCase(member), names_[0])) names_.push_back(member);
    nameInKey_ = lowerCase(key_).find(lowerCase(names_.back()));
  }

  void narrow(const Batch& batch, Selection& rows) override {
    PerRow<std::uint32_t> offsets;
    Selection others = rows;
    kernels().keepLiterals(batch.lines, names_, others, offsets);
    ReadAhead ahead(batch);
    others.narrow([&](Row row) {
      ahead.step();
      return hasOtherLevel(batch.lines[row], offsets[row], rests_[row]);
    });
    Selection unsure = others;
    kernels().keepLiterals(rests_, names_, unsure, offsets);
    others.remove(unsure);
    rows.remove(others);
    ruledOut_ += others.size();
  }

 private:
  // `found` is the offset of the first of `names_` in the record. Sets `rest` to what follows the key.
  bool hasOtherLevel(std::string_view record, std::size_t found, std::string_view& rest) {
    if (found <= nameInKey_ || record[0] != '{') return false;
    const std::string_view before = record.substr(1, found - nameInKey_ - 1);
    rest = record.substr(found - nameInKey_);
    if (!takeKey(rest) || before.ends_with('\\') || hasAnyOf<'{', '['>(before)) return false;
    std::string_view value = rest.substr(rest.starts_with(' ') ? 1 : 0);
    if (!consume(value, "\"")) return false;
    const std::size_t size = firstByteEqual(load<std::uint64_t>(value.data()), '"');
    if (size >= std::min(value.size(), sizeof(std::uint64_t)) || isDigit(value[0])) return false;
    const unsigned level = levels_.bitOfLevel(value.substr(0, size));
    return (level & ~wanted_) != 0;
  }

  // A call of memcmp would take longer than this loop, whose length the CPU predicts.
  bool takeKey(std::string_view& text) const {
    if (text.size() < key_.size()) return false;
    std::uint64_t differences = 0;
    for (std::size_t at = 0; at < key_.size(); at += sizeof(std::uint32_t)) {
      const std::size_t start = std::min(at, key_.size() - sizeof(std::uint32_t));
      differences |= load<std::uint32_t>(&text[start]) ^ load<std::uint32_t>(&key_[start]);
    }
    text.remove_prefix(key_.size());
    return differences == 0;
  }

  std::string key_;
  std::vector<std::string> names_ = {"level"};
  std::size_t nameInKey_;
  unsigned wanted_;
  std::uint64_t& ruledOut_;
  LevelCache levels_;
  Texts rests_;
};

}  // namespace

std::unique_ptr<RecordSearch> searchForLevels(const Schema& schema, unsigned wanted, std::uint64_t& ruledOut) {
  const std::optional<Field> level = schema.find("level");
  if (schema.fileFormat().format != "jsonl" || !schema.fileFormat().envelopes.empty() || !level ||
      level->function != Function::kLevel)
    return nullptr;
  const std::size_t first = level->sources[0].presence == Field::Presence::kAlways ? 0 : 1;
  if (first == level->sources.size() || level->constants.numbers[first] != kNoLevelScale) return nullptr;
  const Field& member = level->sources[first];
  const bool isPlain = member.presence == Field::Presence::kAlways && member.slot.kind == Slot::Kind::kNamed &&
                       member.slot.name.size() > 1 && !contains(member.slot.name, " ");
  return isPlain ? std::make_unique<LevelSearch>(member.slot.name, wanted, ruledOut) : nullptr;
}

}  // namespace logmill
