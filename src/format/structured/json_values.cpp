#include "format/structured/json_values.h"

#include <charconv>
#include <span>

#include "base/text/text.h"
#include "format/field.h"
#include "format/structured/collectors.h"
#include "format/structured/json.h"
#include "format/structured/named_fields.h"
#include "functions/escapes.h"
#include "value/number.h"

namespace logmill {
namespace {

std::optional<JsonItem> takeJsonItem(std::string_view& rest, Arena& scratch) {
  const auto take = [&rest](std::size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  };
  if (rest.starts_with('{') || rest.starts_with('[')) {
    const std::string_view text = take(jsonContainerSize(rest));
    return JsonItem{text, text.front() == '{'};
  }
  if (!consume(rest, "\"")) {
    const std::string_view text = trim(take(rest.find(',')));
    if (text == "null") return JsonItem{kEmpty};
    return isJsonNumber(text) || text == "true" || text == "false" ? std::optional(JsonItem{text}) : std::nullopt;
  }
  std::size_t size = 0;
  bool hasEscapes = false;
  for (; size < rest.size() && rest[size] != '"'; size += rest[size] == '\\' ? 2 : 1) hasEscapes |= rest[size] == '\\';
  const std::string_view text = take(size);
  if (!consume(rest, "\"")) return std::nullopt;
  return JsonItem{hasEscapes ? scratch.copy(unescaped(text)) : text};
}

class MemberReader {
 public:
  explicit MemberReader(std::string_view path) {
    for (std::string_view rest = path; isDigits(rest.substr(0, rest.find('.')));) {
      const std::string_view digits = takeUntil(rest, '.');
      std::from_chars(digits.data(), endOf(digits), indexes_.emplace_back(SIZE_MAX));
      addCollector(path);
      path = rest;
    }
    addCollector(path);
    endsInIndex_ = path.empty() && !indexes_.empty();
  }

  // The numbers at the start of the path may be items of arrays, or the names of members.
  void read(std::string_view text, Row row, Column& out, Arena& scratch) {
    out.set(row, Tag::kMissing);
    std::size_t depth = 0;
    for (; depth < indexes_.size() && trim(text).starts_with('['); ++depth) {
      items_.clear();
      if (!splitJsonArray(text, scratch, items_) || indexes_[depth] >= items_.size()) return;
      text = items_[indexes_[depth]].text;
    }
    if (endsInIndex_ && depth == indexes_.size()) return out.setText(row, text);
    if (!isJsonLine(text)) return;
    collectors_[depth].startRecord(row);
    syntax_.read(text, collectors_[depth], scratch) ? out.set(row, Tag::kBadText) : out.setText(row, texts_[row]);
  }

 private:
  void addCollector(std::string_view path) {
    collectors_.emplace_back(std::vector{Capture{namedField(std::string(path)).slot, &texts_, &isNamed_}});
  }

  std::vector<std::size_t> indexes_;
  std::vector<FieldCollector> collectors_;  // Collector i reads the path that is left after i indexes.
  bool endsInIndex_ = false;
  Texts texts_;
  bool isNamed_ = false;
  JsonSyntax syntax_;
  std::vector<JsonItem> items_;
};

}  // namespace

bool splitJsonArray(std::string_view text, Arena& scratch, std::vector<JsonItem>& items) {
  text = trim(text);
  if (!text.starts_with('[') || !text.ends_with(']')) return false;
  for (std::string_view rest = trim(text.substr(1, text.size() - 2)); !rest.empty();) {
    const std::optional<JsonItem> item = takeJsonItem(rest, scratch);
    if (!item) return false;
    items.push_back(*item);
    rest = trim(rest);
    if (!rest.empty() && (!consume(rest, ",") || (rest = trim(rest)).empty())) return false;
  }
  return true;
}

std::unique_ptr<Parser> jsonObjectParser(const ParseRequest& request) {
  return namedFieldParser<JsonSyntax>({}, request);
}

Transform jsonMember(std::string_view path) {
  return [reader = std::make_shared<MemberReader>(path)](std::span<const Column* const> arguments, Rows rows,
                                                         Column& out, Arena& scratch) {
    const Column& in = *arguments[0];
    for (const Row row : rows)
      in.tags[row] == Tag::kText ? reader->read(in.texts[row], row, out, scratch) : out.set(row, in.tags[row]);
  };
}

}  // namespace logmill
