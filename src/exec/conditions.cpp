#include "exec/conditions.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "value/calendar.h"
#include "value/column.h"

namespace logmill {
namespace {

// nginx puts " : " between the upstreams of one request and those of its internal redirect.
std::string_view takeItem(std::string_view& list) {
  const std::size_t end = std::min({list.find(','), list.find(" : "), list.size()});
  const std::string_view item = list.substr(0, end);
  list.remove_prefix(std::min(end + (list.substr(end).starts_with(',') ? 1 : 3), list.size()));
  return trim(item);
}

// Compares the items of a list, such as X-Forwarded-For. The comparison holds if it holds for the whole text or for any
// item. The first items of all rows are tested as one batch, then the second items, and so on.
class ItemBinder final : public Binder {
 public:
  ItemBinder(Node& list, Node* other, Node& ofWhole, const Expression& comparison)
      : Binder(Zone()),
        list_(list),
        ofWhole_(ofWhole),
        ofItem_(bindComparisonOf(bindLeaf(comparison), other, comparison, *this)) {}

  void evaluate(Rows rows, Column& out, Arena& scratch) {
    const Column& lists = list_.values(rows);
    const Column& whole = ofWhole_.values(rows);
    open_.select(rows, [&](Row row) {
      rest_[row] = lists.texts[row];
      const bool hasItems = whole.tags[row] != Tag::kTrue && lists.tags[row] == Tag::kText &&
                            takeItem(rest_[row]).size() < lists.texts[row].size();
      rest_[row] = lists.texts[row];
      out.tags[row] = hasItems ? Tag::kFalse : whole.tags[row];
      return hasItems;
    });
    while (!open_.empty()) {
      for (const Row row : open_) items_[row] = takeItem(rest_[row]);
      startBatch(open_, scratch);
      const Column& answers = ofItem_.values(open_);
      open_.narrow([&](Row row) {
        if (answers.tags[row] != Tag::kFalse) out.tags[row] = answers.tags[row];
        return out.tags[row] != Tag::kTrue && !rest_[row].empty();
      });
    }
  }

 private:
  Node& bindLeaf(const Expression& /*leaf*/) override {
    return shared("item", list_.traits(), [this](Rows rows, Column& out, Arena&) {
      for (const Row row : rows) out.setText(row, items_[row]);
    });
  }

  bool readTime(std::string_view /*text*/, Instant& /*time*/) override { return false; }

  Node& list_;
  Node& ofWhole_;
  Node& ofItem_;
  Selection open_;
  Texts rest_;
  Texts items_;
};

// Evaluates `and` or `or`. Each part sees only the rows that the parts before it have not decided.
void evaluateChain(std::span<Node* const> parts, Tag decisive, Rows rows, Column& out) {
  const Tag neutral = tagOf(decisive == Tag::kFalse);
  for (const Row row : rows) out.tags[row] = neutral;
  Selection open;
  for (Node* part : parts) {
    const Column& ofPart = part->values(rows);
    open.select(rows, [&](Row row) {
      const Tag tag = ofPart.tags[row];
      if (tag != neutral) out.tags[row] = out.tags[row] == neutral ? tag : std::min(tag, out.tags[row]);
      return tag != decisive;
    });
    rows = open;
  }
}

Node& orIfMissing(Node& condition, Node& value, Binder& binder) {
  return binder.addCondition(condition.traits().canFail, [&condition, &value](Rows rows, Column& out, Arena&) {
    const Column& answers = condition.values(rows);
    const Column& values = value.values(rows);
    for (const Row row : rows) out.tags[row] = values.tags[row] == Tag::kMissing ? Tag::kTrue : answers.tags[row];
  });
}

}  // namespace

Node& bindComparison(const Expression& expression, Binder& binder) {
  Node& value = binder.bind(expression.arguments[0]);
  Node* const other = expression.arguments.size() > 1 ? &binder.bind(expression.arguments[1]) : nullptr;
  binder.rejectAmbiguousWord(*expression.comparison);
  Node& ofPresent = bindComparisonOf(value, other, expression, binder);
  Node& ofWhole = expression.comparison->matchesMissing ? orIfMissing(ofPresent, value, binder) : ofPresent;
  if (!expression.arguments[0].staticType.isList) return ofWhole;
  const auto items = std::make_shared<ItemBinder>(binder.asText(value), other, ofWhole, expression);
  return binder.addCondition(ofWhole.traits().canFail, std::bind_front(&ItemBinder::evaluate, items));
}

Node& bindLogic(const Expression& logic, Binder& binder) {
  std::vector<Node*> parts;
  bool canFail = false;
  for (const Expression& part : logic.arguments) canFail |= parts.emplace_back(&binder.bind(part))->traits().canFail;
  if (logic.kind == Expression::Kind::kNot) {
    return binder.addCondition(canFail, [part = parts[0]](Rows rows, Column& out, Arena&) {
      const Column& in = part->values(rows);
      for (const Row row : rows)
        out.tags[row] = isBad(in.tags[row]) ? in.tags[row] : tagOf(in.tags[row] == Tag::kFalse);
    });
  }
  return binder.addCondition(
      canFail, [parts, decisive = tagOf(logic.kind == Expression::Kind::kAny)](Rows rows, Column& out, Arena&) {
        evaluateChain(parts, decisive, rows, out);
      });
}

}  // namespace logmill
