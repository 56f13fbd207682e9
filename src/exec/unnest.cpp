#include "exec/unnest.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "exec/filter.h"
#include "exec/node.h"
#include "functions/texts.h"
#include "plan/group_key.h"
#include "simd/kernels.h"
#include "value/column.h"

namespace logmill {
namespace {

bool isIdeograph(std::int32_t code) {
  return (code >= 0x3400 && code <= 0x4dbf) || (code >= 0x4e00 && code <= 0x9fff) ||
         (code >= 0xf900 && code <= 0xfaff) || (code >= 0x20000 && code <= 0x3ffff) || code == 0x3007;
}

// A combining mark is part of a word, since it belongs to the letter before it.
bool isInWord(std::int32_t code) {
  if (code < 0x80) return isAlphanumeric(static_cast<char>(code));
  const utf8proc_category_t category = utf8proc_category(code);
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_MC) || category == UTF8PROC_CATEGORY_ND;
}

constexpr std::size_t kBlock = 32;

// The fast path of spacedOut for one block, in a loop that the compiler vectorizes. Returns false if the block is not
// all ASCII.
bool spaceOutBlock(const char* from, char* to) {
  std::array<char, kBlock> block;
  std::memcpy(block.data(), from, kBlock);
  char allBits = 0;
  for (char& byte : block) {
    allBits = static_cast<char>(allBits | byte);
    const bool isKept =
        (static_cast<std::uint8_t>((byte | ' ') - 'a') < 26) | (static_cast<std::uint8_t>(byte - '0') < 10);
    byte = isKept ? byte : ' ';
  }
  std::memcpy(to, block.data(), kBlock);
  return isAscii(allBits);
}

// Returns the text with only spaces between its words. Each ideograph is a word.
std::string_view spacedOut(std::string_view text, Arena& scratch) {
  char* const start = scratch.allocate(2 * text.size());
  char* to = start;
  for (const char* slowUntil = text.data(); !text.empty();) {
    if (text.data() >= slowUntil && spaceOutBlock(text.data(), to)) {
      to += std::min(kBlock, text.size());
      text.remove_prefix(std::min(kBlock, text.size()));
      continue;
    }
    if (text.data() >= slowUntil) slowUntil = text.data() + kBlock;
    const auto [code, size] = isAscii(text[0]) ? Character{text[0], 1} : firstCharacter(text);
    const bool standsAlone = isIdeograph(code);
    const bool kept = standsAlone || isInWord(code);
    if (standsAlone || !kept) *to++ = ' ';
    if (kept) to = std::copy_n(text.data(), size, to);
    if (standsAlone) *to++ = ' ';
    text.remove_prefix(size);
  }
  return between(start, to);
}

// Joins texts that have only a newline between them, so that the SIMD kernel gets full blocks. Returns the first row of
// each joined text.
Rows joinNeighbours(Texts& texts, Rows rows, Selection& firsts) {
  std::string_view* run = nullptr;
  firsts.select(rows, [&](Row row) {
    const bool joins = run != nullptr && endOf(*run) + 1 == texts[row].data() && *endOf(*run) == '\n';
    if (!joins) run = &texts[row];
    *run = between(run->data(), endOf(texts[row]));
    return !joins;
  });
  return firsts;
}

void removeStopwords(const TextSet& stopwords, Words& words) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < words.size; ++i) {
    words.texts[kept] = words.texts[i];
    words.owners[kept] = words.owners[i];
    kept += stopwords.contains(words.texts[i]) ? 0 : 1;
  }
  words.size = kept;
}

class WordUnnester final : public Unnester {
 public:
  WordUnnester(const WordItems& options, Binder& binder, bool needsOwners)
      : options_(options),
        source_(options.needsUtf8 ? binder.asUtf8(binder.bind(options.source))
                                  : binder.asText(binder.bind(options.source))),
        needsOwners_(needsOwners) {}

  void evaluate(RowStates& states) override { valuesOrDrop(source_, states); }

  void forEach(Rows rows, Arena& scratch, const Take& take) override {
    const Column& source = source_.values(rows);
    const bool isWholeLine = options_.source.name == "_line";
    Texts prepared;
    for (const Row row : rows)
      prepared[row] = isWholeLine || source.tags[row] == Tag::kText ? source.texts[row] : kEmpty;
    Selection firsts;
    if (!needsOwners_) rows = joinNeighbours(prepared, rows, firsts);
    for (const Row row : rows) {
      if (options_.lower) prepared[row] = lowerCased(prepared[row], scratch);
      if (options_.unicodeWords) prepared[row] = spacedOut(prepared[row], scratch);
    }
    Words words;
    while (words.nextRow < rows.size()) {
      kernels().splitWords(prepared, rows, words);
      if (options_.stopwords) removeStopwords(*options_.stopwords, words);
      take(Rows(words.owners).first(words.size), words.texts);
    }
  }

 private:
  const WordItems& options_;
  Node& source_;
  bool needsOwners_;
};

// An item is two parts of a group's key: a field's title and its value. Every record also gives an item with two empty
// parts, which counts the totals. A missing value gives no item, since its count is the total minus the other counts.
class FieldUnnester final : public Unnester {
 public:
  FieldUnnester(const FieldItems& options, Binder& binder) {
    std::set<std::string> titles;
    for (const Key& key : options.fields.empty() ? binder.candidateFields(options.condition) : options.fields) {
      if (!titles.insert(key.column.title).second) continue;
      BoundField& field = fields_.emplace_back(BoundField{"", &binder.asText(binder.bind(key.expression))});
      appendKeyPart(field.prefix, key.column.title, /*isLast=*/false);
      if (field.node->traits().isMask) field.prefix += kMaskMark;
    }
  }

  void evaluate(RowStates& states) override {
    for (const BoundField& field : fields_) valuesOrDrop(*field.node, states);
  }

  void forEach(Rows rows, Arena& /*scratch*/, const Take& take) override {
    Texts items;
    items.fill({kNoBytes.data(), 1});
    take(rows, items);
    for (const BoundField& field : fields_) {
      arena_.clear();
      const std::string_view prefix = arena_.copy(field.prefix);
      const Column& values = field.node->values(rows);
      Selection present;
      present.select(rows, [&](Row row) { return values.tags[row] == Tag::kText; });
      std::string_view* item = items.data();
      for (const Row row : present) {
        char* const to = arena_.allocate(prefix.size() + values.texts[row].size());
        *item++ = between(to, copyPadded(values.texts[row], copyPadded(prefix, to)));
      }
      if (!present.empty()) take(present, items);
    }
  }

 private:
  struct BoundField {
    std::string prefix;  // The bytes of each item that come before the value.
    Node* node;
  };

  std::vector<BoundField> fields_;
  Arena arena_;
};

class CarriedUnnester final : public Unnester {
 public:
  CarriedUnnester(const CarriedItems& options, Binder& binder) : source_(binder.bind(options.source)) {}

  void evaluate(RowStates& states) override { valuesOrDrop(source_, states); }

  void forEach(Rows rows, Arena& /*scratch*/, const Take& take) override {
    const Column& source = source_.values(rows);
    Texts items;
    PerRow<Row> owners{};
    std::size_t count = 0;
    for (const Row row : rows) {
      for (ByteReader reader(source.texts[row]); !reader.done();) {
        items[count] = reader.string();
        owners[count++] = row;
        if (count == kBatchRows) take(Rows(owners).first(std::exchange(count, 0)), items);
      }
    }
    take(Rows(owners).first(count), items);
  }

 private:
  Node& source_;
};

}  // namespace

std::unique_ptr<Unnester> bindUnnest(const UnnestStage& stage, Binder& binder, bool needsOwners) {
  if (const auto* const words = std::get_if<WordItems>(&stage.items))
    return std::make_unique<WordUnnester>(*words, binder, needsOwners);
  if (const auto* const carried = std::get_if<CarriedItems>(&stage.items))
    return std::make_unique<CarriedUnnester>(*carried, binder);
  return std::make_unique<FieldUnnester>(std::get<FieldItems>(stage.items), binder);
}

}  // namespace logmill
