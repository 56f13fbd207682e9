#include "exec/binder.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/structured/json_values.h"

namespace logmill {

std::optional<int> secondsExponentOf(const Expression& duration, const Node& node) {
  const Unit unit = duration.staticType.unit;
  if (unit == Unit::kMixed) {
    failUsage(concat(quote(duration.baseName()), " is combined with a value that may be in another unit; ",
                     "put each of them in seconds(), as in seconds(a_ms)+seconds(b_us)"));
  }
  return isFromName(unit) ? namedSecondsExponent(unit) : node.traits().secondsExponent;
}

Node& Binder::bind(const Expression& expression) {
  using enum Expression::Kind;
  switch (expression.kind) {
    case kLiteral:
      return bindLiteral(expression);
    case kDefined:
    case kCall: {
      Node*& node = byKey_[expression.canonical];
      if (node == nullptr) node = expression.definition ? &bindDefinition(expression) : &bindCall(expression);
      return *node;
    }
    case kComparison:
    case kNot:
    case kAll:
    case kAny:
      return bindCondition(expression);
    default:
      return bindLeaf(expression);
  }
}

Node& Binder::shared(const std::string& key, const Node::Traits& traits, Node::Compute compute) {
  Node*& node = byKey_[key];
  if (node == nullptr) node = &nodes_.emplace_back(clock_, traits, Node::Evaluation::kOncePerBatch, std::move(compute));
  return *node;
}

Node& Binder::addCondition(bool canFail, Node::Compute compute) {
  return nodes_.emplace_back(clock_, Node::Traits{Type::kBoolean, canFail}, Node::Evaluation::kOnDemand,
                             std::move(compute));
}

// A literal's column is filled only once, and then serves every row of every batch.
Node& Binder::bindLiteral(const Expression& literal) {
  const Node::Traits traits{
      .type = literal.staticType.isTime() ? Type::kTime : (literal.number ? Type::kNumber : Type::kText),
      .secondsExponent = literal.staticType.unit == Unit::kSeconds ? std::optional(0) : std::nullopt,
      .name = literal.name};
  return shared(
      "literal " + literal.canonical, traits,
      [number = literal.number, tag = literal.staticType.isTime() ? Tag::kTime : Tag::kNumber,
       text = literal.name + std::string(kPadding, '\0'), isFilled = false](Rows, Column& out, Arena&) mutable {
        for (Row row = 0; row < kBatchRows && !isFilled; ++row) {
          out.set(row, Tag::kMissing);
          number ? out.setNumber(row, number->value, tag) : out.setText(row, {text.data(), text.size() - kPadding});
        }
        isFilled = true;
      });
}

Node& Binder::bindCall(const Expression& call) {
  std::vector<Node*> arguments;
  // The result is in seconds if its static type says so, and the file confirms the units of the arguments.
  bool isInSeconds = call.staticType.unit == Unit::kSeconds;
  for (const Expression& argument : call.arguments) {
    Node* node = &bind(argument);
    isInSeconds &= argument.staticType.unit != Unit::kSeconds || node->traits().secondsExponent == 0;
    if (infoOf(call.function).takes == Cast::kNumberOrTime && argument.staticType.isTime())
      node = isArithmeticOnTimes(call) ? &asTimeUnlessSmall(*node) : &asNumberOrTime(*node);
    arguments.push_back(node);
  }
  const bool convertsToSeconds = call.function == Function::kInSeconds || call.function == Function::kInKnownSeconds;
  const std::optional<int> exponent =
      convertsToSeconds ? secondsExponentOf(call.arguments[0], *arguments[0]) : std::nullopt;
  if (call.function == Function::kInKnownSeconds && !exponent) failUnknownUnit(call.baseName());
  if (infoOf(call.function).takes == Cast::kChoice) return choose(call.function, std::move(arguments));

  const bool isLookup = call.function == Function::kLookup;
  Node::Traits traits{.name = isLookup ? concat("lookup(", call.baseName(), ")") : call.baseName()};
  if (isInSeconds || convertsToSeconds) traits.secondsExponent = 0;
  Node& node = apply(infoOf(call.function), call.constants, arguments, traits, exponent);
  // Without a default, lookup() returns the key itself if the table has no row for it. Such a key, or a text that is
  // cut from it, must not be added up as if it were a value, so a cast of the result makes it missing.
  const bool keepsKey = isLookup ? call.constants.texts.empty()
                                 : node.traits().type == Type::kText && forwardings_.contains(arguments[0]);
  if (!keepsKey) return node;
  forwardings_[&node] = {[=, this, key = "found " + call.canonical, function = call.function,
                          constants = call.constants](Caster caster) mutable -> Node& {
    if (isLookup) constants.texts = {""};
    return (this->*caster)(
        this->call(key, function, constants, {isLookup ? arguments[0] : &withoutUnfoundKeys(*arguments[0])}, traits));
  }};
  return node;
}

Node& Binder::choose(Function function, std::vector<Node*> arguments) {
  const std::size_t first = function == Function::kIf ? 1 : 0;
  const std::vector<Node*> uncast = arguments;
  const std::span<Node*> choices = std::span(arguments).subspan(first);
  Node::Traits traits = choices.front()->traits();
  traits.noAnswerCode.reset();
  for (const Node* choice : choices) {
    if (choice->traits().type != traits.type) traits.type = Type::kAny;
    // A plain number is in the unit of whatever stands beside it.
    if (!traits.secondsExponent && traits.type != Type::kText)
      traits.secondsExponent = choice->traits().secondsExponent;
  }
  for (Node*& choice : choices) {
    if (traits.type == Type::kAny && choice->traits().type == Type::kBoolean) choice = &asText(*choice);
  }
  Node& node = apply(infoOf(function), {}, arguments, traits);
  forwardings_[&node] = {[this, function, first, uncast](Caster caster) -> Node& {
    std::vector<Node*> cast = uncast;
    for (Node*& choice : std::span(cast).subspan(first)) choice = &(this->*caster)(*choice);
    return choose(function, std::move(cast));
  }};
  return node;
}

Node& Binder::call(const std::string& key, Function function, const Constants& constants,
                   const std::vector<Node*>& arguments, const Node::Traits& traits) {
  Node*& node = byKey_[key];
  if (node == nullptr) node = &apply(infoOf(function), constants, arguments, traits);
  return *node;
}

Node& Binder::apply(const FunctionInfo& info, const Constants& constants, const std::vector<Node*>& uncast,
                    Node::Traits traits, std::optional<int> secondsExponent) {
  const bool needsUtf8 = info.needsUtf8 != nullptr && info.needsUtf8(constants);
  const std::array<Caster, 5> casters = {needsUtf8 ? &Binder::asUtf8 : &Binder::asText, &Binder::asNumeral,
                                         &Binder::asNumber, &Binder::asTime, &Binder::asOperand};
  std::vector<Node*> arguments = uncast;
  for (Node*& argument : arguments) {
    if (info.takes < Cast::kChoice) argument = &(this->*casters.at(static_cast<std::size_t>(info.takes)))(*argument);
    if (info.takes == Cast::kTextThenAny && &argument == arguments.data()) argument = &asText(*argument);
    traits.canFail |= argument->traits().canFail;
  }
  const Node::Traits& first = arguments.front()->traits();
  if (info.takes != Cast::kChoice) {
    traits.type = info.gives;
    traits.isMask = info.function == Function::kMask || (info.function == Function::kRedact && first.isMask);
    if (info.function == Function::kWithPoint || info.function == Function::kJsonMember) {
      traits.jsonLines = first.jsonLines;
      traits.unquotedFlags = first.unquotedFlags;
    }
    traits.canFail |= info.canFail;
    traits.decimalMark = constants.table ? constants.table->decimalMark : first.decimalMark;
    if (info.function == Function::kJsonMember) traits.decimalMark = DecimalMark::kUnspecified;
  }
  if (traits.name.empty()) traits.name = first.name;
  traits.joints = jointsOf(info.function);
  for (const Node* argument : uncast) {
    const std::optional<std::string>& joints = argument->traits().joints;
    traits.joints = traits.joints && joints ? std::optional(*traits.joints + *joints) : std::nullopt;
  }

  return nodes_.emplace_back(
      clock_, traits, Node::Evaluation::kOncePerBatch,
      [this, canFail = info.canFail,
       transform = info.make != nullptr
                       ? info.make(constants, {first.decimalMark, secondsExponent.value_or(0), first.isMask})
                       : jsonMember(constants.texts[0]),
       arguments,
       columns = std::vector<const Column*>(arguments.size())](Rows rows, Column& out, Arena& scratch) mutable {
        for (std::size_t i = 0; i < arguments.size(); ++i) columns[i] = &arguments[i]->values(rows);
        transform(columns, rows, out, scratch);
        for (const Row row : canFail ? rows : Rows()) {
          if (!isBad(out.tags[row])) [[likely]]
            continue;
          if (std::ranges::any_of(columns, [row](const Column* column) { return isBad(column->tags[row]); })) continue;
          const Tag tag = columns[0]->tags[row];
          const bool isComputed = tag == Tag::kNumber || tag == Tag::kTime;
          note({row, reasonOf(out.tags[row]), arguments[0],
                isComputed ? std::nullopt : std::optional(columns[0]->texts[row])});
        }
      });
}

}  // namespace logmill
