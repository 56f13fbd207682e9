#include "exec/relations.h"

#include <array>
#include <optional>

#include "base/arena.h"
#include "base/rows.h"
#include "plan/comparison.h"
#include "plan/static_type.h"
#include "value/column.h"
#include "value/level.h"

namespace logmill {
namespace {

bool isNumeric(Tag tag) { return tag == Tag::kNumber || tag == Tag::kTime; }

template <typename Ordered>
bool holds(Comparison::Kind kind, const Ordered& left, const Ordered& right) {
  return kind == Comparison::Kind::kAmong ? left == right : inOrder(kind, left, right, right);
}

// One side of a comparison, in the forms in which it may be compared.
struct Side {
  Node* measured;  // The value as a number or a time.
  Node* text;
};

Side sideOf(Node& node, const StaticType& staticType, bool mayBeTime, Binder& binder) {
  Node& measured =
      staticType.isTime() ? binder.asNumberOrTime(node) : (mayBeTime ? binder.asOperand(node) : binder.asNumber(node));
  return {&measured, &binder.asText(node)};
}

}  // namespace

// Compares two expressions. Two values are compared as numbers, times or levels if both are of that kind. Any other
// pair is compared as texts for equality, and is bad in an ordering.
Node& bindRelation(Node& left, Node& right, const Expression& comparison, Binder& binder) {
  const Comparison::Kind kind = comparison.comparison->kind;
  const StaticType& ofLeft = comparison.arguments[0].staticType;
  const StaticType& ofRight = comparison.arguments[1].staticType;
  const bool mayBeTimes = kind != Comparison::Kind::kAmong || ofLeft.isTime() || ofRight.isTime();
  const std::array sides = {sideOf(left, ofLeft, mayBeTimes, binder), sideOf(right, ofRight, mayBeTimes, binder)};
  const bool mayBeLevels = ofLeft.isLevel || ofRight.isLevel;

  return binder.addCondition(/*canFail=*/true, [kind, sides, mayBeLevels](Rows rows, Column& out, Arena&) {
    const Column& a = sides[0].measured->values(rows);
    const Column& b = sides[1].measured->values(rows);
    const auto asTexts = [&](Row row) {
      const Column& first = sides[0].text->values(rows);
      const Column& second = sides[1].text->values(rows);
      for (const Tag tag : {first.tags[row], second.tags[row]}) {
        if (isBad(tag)) return tag;
      }
      const std::optional<Level> low = mayBeLevels ? levelOf(first.texts[row]) : std::nullopt;
      const std::optional<Level> high = mayBeLevels ? levelOf(second.texts[row]) : std::nullopt;
      if (low && high) return tagOf(holds(kind, *low, *high));
      if (kind == Comparison::Kind::kAmong) return tagOf(first.texts[row] == second.texts[row]);
      return a.tags[row] == Tag::kBadTime || b.tags[row] == Tag::kBadTime ? Tag::kBadTime : Tag::kBadNumber;
    };
    for (const Row row : rows) {
      if (isNumeric(a.tags[row]) && a.tags[row] == b.tags[row]) {
        out.tags[row] = tagOf(holds(kind, a.numbers[row], b.numbers[row]));
      } else {
        out.tags[row] = a.tags[row] == Tag::kMissing || b.tags[row] == Tag::kMissing ? Tag::kFalse : asTexts(row);
      }
    }
  });
}

}  // namespace logmill
