// The binder's casts, and the messages that say why a cast failed.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/counters.h"
#include "base/rows.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "exec/binder.h"
#include "exec/node.h"
#include "format/structured/json.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"
#include "value/number.h"
#include "value/time_layout.h"
#include "value/written_time.h"

namespace logmill {
namespace {

Node::Traits retyped(Node::Traits traits, Type type, bool canFail = false) {
  traits.type = type;
  traits.canFail |= canFail;
  traits.joints.reset();
  return traits;
}

std::string whyNoNumber(std::string_view text) {
  text = trim(text);
  const bool withPoint = readNumber(text, DecimalMark::kPoint).has_value();
  const bool withComma = readNumber(text, DecimalMark::kComma).has_value();
  if (parseNumber(text) && !(withPoint && withComma)) return "is not a whole number, or has the other decimal mark";
  if (withPoint || withComma) return "is a number only with the right --decimal-mark";
  if (text.size() > 20 && isDigits(text.substr(1, 18))) return "is too large";
  if (readWrittenTime(text)) return "is a time, not a number; iso(FIELD) reads it as a time";
  const bool isTimeSpan = !text.empty() && isDigit(text.front()) && isLetter(text.back());
  return isTimeSpan ? "is not a bare number; seconds() reads a duration, and --extract can take the digits"
                    : "is not a number";
}

std::string whyNoTime(std::string_view text, std::string_view layout) {
  if (!layout.empty() && !TimeLayout(layout).hasDate())
    return concat("has no complete date in the layout ", quote(layout));
  if (!layout.empty()) return concat("does not fit the layout ", quote(layout));
  if (isAmbiguousDate(text)) return "could have its day or its month first";
  if (readWrittenTime(trim(text))) return "is not a valid date or time";
  if (readWrittenTime(concat("2000-01-01 ", trim(text)))) return "has no date";
  return "is not a time in a common layout; give its layout with --time-format";
}

}  // namespace

Node& Binder::cast(Node& node, std::string_view name, const Node::Traits& traits, Node::Compute compute) {
  Node*& result = casts_[{&node, name}];
  if (result == nullptr)
    result = &nodes_.emplace_back(clock_, traits, Node::Evaluation::kOncePerBatch, std::move(compute));
  return *result;
}

Node* Binder::forwarded(Node& node, Caster caster) {
  const auto found = forwardings_.find(&node);
  if (found == forwardings_.end()) return nullptr;
  Forwarding& forwarding = found->second;
  for (const auto& [earlier, result] : forwarding.done) {
    if (earlier == caster) return result;
  }
  Node* const result = &forwarding.cast(caster);
  forwarding.done.emplace_back(caster, result);
  return result;
}

Node& Binder::withoutUnfoundKeys(Node& node) {
  Node* const found = forwarded(node, &Binder::withoutUnfoundKeys);
  return found != nullptr ? *found : node;
}

Node& Binder::asText(Node& node) {
  if (node.traits().type == Type::kText) return node;
  return cast(node, "text", retyped(node.traits(), Type::kText),
              [this, &node, buffer = std::string()](Rows rows, Column& out, Arena& scratch) mutable {
                const Column& in = node.values(rows);
                const bool hasTexts = node.traits().type == Type::kAny;
                for (const Row row : rows) {
                  const Tag tag = in.tags[row];
                  if (tag == Tag::kMissing || tag == Tag::kText || isBad(tag)) {
                    out.tags[row] = tag;
                    out.texts[row] = hasTexts ? in.texts[row] : kEmpty;
                  } else {
                    out.setText(row, scratch.copy(textOf(tag < Tag::kText ? in.at(row) : Value{tag}, zone_, buffer)));
                  }
                }
              });
}

Node& Binder::asUtf8(Node& node) {
  Node& text = asText(node);
  return cast(text, "UTF-8", retyped(text.traits(), Type::kText, /*canFail=*/true),
              [this, &text](Rows rows, Column& out, Arena&) {
                const Column& in = text.values(rows);
                for (const Row row : rows) {
                  out.tags[row] = in.tags[row];
                  out.texts[row] = in.texts[row];
                  if (isUtf8(in.texts[row])) continue;
                  out.set(row, Tag::kBadText);
                  note({row, Verdict::kBadText, &text, in.texts[row]});
                }
              });
}

[[gnu::noinline]] void Binder::readUnusualNumber(std::string_view text, const Node& source, Times times, Row row,
                                                 Column& out) {
  if (const std::optional<Decimal> number = readNumber(text, source.traits().decimalMark))
    return out.setNumber(row, *number);
  if (isMissing(trim(text)) || isNull(trim(text))) return out.set(row, Tag::kMissing);
  if (Instant time = 0; times == Times::kAreRead && readTime(text, time))
    return out.setNumber(row, secondsOf(time), Tag::kTime);
  out.set(row, Tag::kBadNumber);
  note({row, Verdict::kBadNumber, &source, text});
  if (readNumber(text, DecimalMark::kPoint) || readNumber(text, DecimalMark::kComma)) noteUnclearNumber(text);
}

Node& Binder::readNumbers(Node& node, Times times) {
  const bool readsTimes = times == Times::kAreRead;
  return cast(node, readsTimes ? "operand" : "number",
              retyped(node.traits(), readsTimes ? Type::kAny : Type::kNumber, /*canFail=*/true),
              [this, &node, times](Rows rows, Column& out, Arena&) {
                const Column& in = node.values(rows);
                for (const Row row : rows) {
                  const Tag tag = in.tags[row];
                  if (std::int64_t whole = 0; tag == Tag::kText && parseShortInteger(in.texts[row], whole)) [[likely]] {
                    out.setNumber(row, wholeDecimal(whole));
                  } else if (tag == Tag::kText) {
                    readUnusualNumber(in.texts[row], node, times, row, out);
                  } else if (tag == Tag::kNumber || (tag == Tag::kTime && times == Times::kAreRead)) {
                    out.setNumber(row, in.numbers[row], tag);
                  } else {
                    out.set(row, tag == Tag::kMissing || isBad(tag) ? tag : Tag::kBadNumber);
                    if (tag == Tag::kTime) note({row, Verdict::kBadNumber, &node, std::nullopt});
                  }
                }
              });
}

Node& Binder::asNumber(Node& node) {
  if (node.traits().type == Type::kNumber) return node;
  Node* const choice = forwarded(node, &Binder::asNumber);
  return choice != nullptr ? *choice : readNumbers(node, Times::kAreBad);
}

Node& Binder::asOperand(Node& node) {
  if (node.traits().type == Type::kNumber || node.traits().type == Type::kTime) return node;
  if (Node* const choice = forwarded(node, &Binder::asOperand)) return *choice;
  return node.traits().isTime ? asTime(node) : readNumbers(node, Times::kAreRead);
}

Node& Binder::asNumeral(Node& node) {
  if (Node* const choice = forwarded(node, &Binder::asNumeral)) return *choice;
  return node.traits().type == Type::kBoolean ? asText(node) : node;
}

Node& Binder::asTime(Node& node) {
  if (node.traits().type == Type::kTime) return node;
  if (Node* const choice = forwarded(node, &Binder::asTime)) return *choice;
  return cast(node, "time", retyped(node.traits(), Type::kTime, /*canFail=*/true),
              [this, &node, buffer = std::string()](Rows rows, Column& out, Arena&) mutable {
                const Column& in = node.values(rows);
                // If the times are out of order, or are counts since 1970, it is not worth trying after each of them.
                int triesLeft = 4;
                for (std::size_t i = 0; i < rows.size(); ++i) {
                  const Row row = rows[i];
                  const Tag tag = in.tags[row];
                  if (tag == Tag::kText || tag == Tag::kNumber) {
                    // A number may be seconds, milliseconds or the digits of a date. The time parser tells which from
                    // its text.
                    Instant time = 0;
                    const bool isRead =
                        readTime(tag == Tag::kText ? in.texts[row] : textOf(in.at(row), zone_, buffer), time);
                    isRead ? out.setNumber(row, secondsOf(time), Tag::kTime) : out.set(row, Tag::kBadTime);
                    if (!isRead && tag == Tag::kText) note({row, Verdict::kBadTime, &node, in.texts[row]});
                    if (!isRead || tag != Tag::kText || triesLeft == 0) continue;
                    const std::size_t alike = readSameMinute(in.texts[row], in, rows.subspan(i + 1), out);
                    i += alike;
                    triesLeft -= alike == 0 ? 1 : 0;
                  } else if (tag == Tag::kTime) {
                    out.setNumber(row, in.numbers[row], tag);
                  } else {
                    out.set(row, tag == Tag::kMissing || isBad(tag) ? tag : Tag::kBadTime);
                  }
                }
              });
}

// A column that is merely named `time` may hold numbers, such as how long each request took.
Node& Binder::readNumberOrTime(Node& node, std::string_view name, Decimal leastTime) {
  if (node.traits().isTime || node.traits().type == Type::kTime) return asTime(node);
  return cast(node, name, retyped(node.traits(), Type::kAny, /*canFail=*/true),
              [&number = asNumber(node), &time = asTime(node), leastTime](Rows rows, Column& out, Arena&) {
                const Column& numbers = number.values(rows);
                for (const Row row : rows) {
                  const bool isTime = isBad(numbers.tags[row]) || numbers.numbers[row] > leastTime;
                  const Column& chosen = isTime ? time.values(rows) : numbers;
                  out.setNumber(row, chosen.numbers[row], chosen.tags[row]);
                  out.texts[row] = kEmpty;
                }
              });
}

Node& Binder::asNumberOrTime(Node& node) {
  Node* const choice = forwarded(node, &Binder::asNumberOrTime);
  return choice != nullptr ? *choice : readNumberOrTime(node, "number or time", kLargestDecimal);
}

Node& Binder::asTimeUnlessSmall(Node& node) {
  Node* const choice = forwarded(node, &Binder::asTimeUnlessSmall);
  return choice != nullptr ? *choice : readNumberOrTime(node, "time unless small", wholeDecimal(999'999'999));
}

Node& Binder::asExactNumber(Node& node) {
  if (node.traits().type == Type::kNumber) return node;
  Node& text = asText(node);
  return cast(node, "exact number", retyped(node.traits(), Type::kAny), [&node, &text](Rows rows, Column& out, Arena&) {
    const Column& values = node.values(rows);
    for (const Row row : rows) {
      const Tag tag = values.tags[row];
      if (tag == Tag::kNumber) {
        out.setNumber(row, values.numbers[row]);
        continue;
      }
      const Column& in = tag == Tag::kText || tag == Tag::kMissing ? values : text.values(rows);
      const std::string_view typed = in.texts[row];
      if (std::int64_t whole = 0; parseShortInteger(typed, whole) && typed[0] != '0') {
        out.setNumber(row, wholeDecimal(whole));
      } else if (const std::optional<Decimal> number = exactNumber(typed)) {
        out.setNumber(row, *number);
      } else {
        out.tags[row] = in.tags[row];
        out.texts[row] = typed;
      }
    }
  });
}

Node& Binder::asSortable(Node& node) {
  return cast(node, "sortable", retyped(node.traits(), Type::kAny),
              [&measure = asOperand(node), &text = asText(node)](Rows rows, Column& out, Arena&) {
                const Column& measures = measure.values(rows);
                for (const Row row : rows) {
                  const Column& chosen = isBad(measures.tags[row]) ? text.values(rows) : measures;
                  out.setNumber(row, measures.numbers[row], chosen.tags[row]);
                  out.texts[row] = chosen.tags[row] == Tag::kText ? chosen.texts[row] : kEmpty;
                }
              });
}

std::string Binder::causeOf(Row row, Verdict reason) const {
  const auto fault =
      std::ranges::find_if(faults_, [&](const Fault& each) { return each.row == row && each.reason == reason; });
  if (fault == faults_.end()) return reason == Verdict::kBadTime ? "it has no time" : "";
  if (fault->source == nullptr) return std::string(fault->cause);
  const std::string name = printable(fault->source->traits().name);
  if (reason == Verdict::kBlankField) return concat(name, " is blank");
  if (reason == Verdict::kBadText)
    return concat(name, isUtf8(fault->text.value_or("")) && isJsonLine(fault->text.value_or("")) ? " is not valid JSON"
                                                                                                 : " is not UTF-8");
  if (!fault->text)
    return concat("what is computed from ", name, " is too large, or is not the kind of number that is needed");
  return concat(name, " ", quote(*fault->text), " ",
                reason == Verdict::kBadNumber ? whyNoNumber(*fault->text) : whyNoTime(*fault->text, timeLayout()));
}

}  // namespace logmill
