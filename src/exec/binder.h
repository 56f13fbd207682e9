// From an expression tree to nodes, with the casts that its parts need.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/counters.h"
#include "base/rows.h"
#include "exec/node.h"
#include "exec/value_stats.h"
#include "functions/catalog.h"
#include "plan/comparison.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "value/calendar.h"
#include "value/column.h"

namespace logmill {

// One for each thread. It owns its nodes, and makes each only once. A subclass says what the leaves are.
class Binder {
 public:
  explicit Binder(Zone zone) : zone_(std::move(zone)) {}
  Binder(const Binder&) = delete;
  Binder& operator=(const Binder&) = delete;
  virtual ~Binder() = default;

  // An expression that cannot be put to these rows is a usage error.
  Node& bind(const Expression& expression);

  // The same, but a size of `-` is not made 0.
  virtual Node& bindAsLogged(const Expression& expression) { return bind(expression); }
  // Of type kTime.
  virtual Node& bindRecordTime() { return bind(Expression::ofRecordTime()); }
  // Whether --time-field names this expression as the record's time.
  [[nodiscard]] virtual bool isTimeField(const Expression& /*expression*/) const { return false; }
  // The fields of these rows that could be a cause of the condition.
  [[nodiscard]] virtual std::vector<Key> candidateFields(const Expression& /*condition*/) const { return {}; }

  // In all of these a missing or bad value stays so, and one that cannot be cast is bad.
  Node& asText(Node& node);
  Node& asUtf8(Node& node);
  Node& asNumber(Node& node);
  Node& asTime(Node& node);
  Node& asNumberOrTime(Node& node);

  // The same for arithmetic, where what is neither is a bad number.
  Node& asOperand(Node& node);

  // For a function that reads numbers from texts in its own way.
  Node& asNumeral(Node& node);
  // For a key or a cell: a number where a text is just how that prints, and otherwise the text.
  Node& asExactNumber(Node& node);

  // The value where the condition holds, and otherwise a missing one.
  Node& onlyIf(Node& condition, Node& value) { return choose(Function::kIf, {&condition, &value}); }

  // A usage error if these rows have all of its fields.
  virtual void refuseIfMeant(const Comparison& /*comparison*/) const {}

  // Where a test of levels tells what it could not place, and the words that stand in a level's place in records that
  // have none. Either is null where these rows have no such thing.
  virtual LevelStats* levelStats() { return nullptr; }
  virtual Node* bindUnknownLevel() { return nullptr; }

  // For the nodes of conditions, which see only the rows that they are asked about until a second user shares them.
  Node& addCondition(bool canFail, Node::Compute compute);

  // A value of this batch that would give its record that verdict. The text must last as long as the batch.
  struct Fault {
    Row row;
    Verdict reason;
    const Node* source;
    std::optional<std::string_view> text;  // none if arithmetic gave what cannot be used
  };

  void note(const Fault& fault) { faults_.push_back(fault); }

 protected:
  // Also of a row function.
  virtual Node& bindLeaf(const Expression& leaf) = 0;
  virtual void noteDefinition(const Expression& /*defined*/) {}
  virtual std::optional<Instant> readTime(std::string_view text) = 0;
  // Told of a text that is a number, but a different one for each decimal mark.
  virtual void noteUnclearNumber(std::string_view /*text*/) {}

  // The node that is known by `key`, which is added if there is none.
  Node& shared(const std::string& key, const Node::Traits& traits, Node::Compute compute);
  Node& call(const std::string& key, Function function, const Constants& constants, const std::vector<Node*>& arguments,
             const std::optional<Node::Traits>& meaning = std::nullopt);

  void startBatch(const Selection& rows, Arena& scratch) {
    clock_ = {clock_.number + 1, &rows, &scratch};
    faults_.clear();
  }

  [[nodiscard]] std::span<const Fault> faults() const { return faults_; }

 private:
  using Caster = Node& (Binder::*)(Node&);
  enum class Times : std::uint8_t { kAreBad, kAreRead };

  Node& bindCall(const Expression& call);
  Node& bindLiteral(const Expression& literal);
  Node& choose(Function function, std::vector<Node*> arguments);
  Node& apply(const FunctionInfo& info, const Constants& constants, const std::vector<Node*>& uncast,
              Node::Traits traits);
  Node* forwarded(Node& node, Caster caster);
  Node& withoutUnfoundKeys(Node& node);
  Node& cast(Node& node, std::string_view name, const Node::Traits& traits, Node::Compute compute);
  Node& readNumbers(Node& node, Times times);
  void readOddNumber(std::string_view text, const Node& source, Times times, Row row, Column& out);

  Zone zone_;  // in which times print
  BatchClock clock_;
  std::vector<Fault> faults_;
  std::deque<Node> nodes_;
  std::map<std::string, Node*> byKey_;
  std::map<std::pair<const Node*, std::string_view>, Node*> casts_;

  // A node that only hands on other values leaves it to them to become numbers or times, each by its own rules.
  struct Forwarding {
    std::function<Node&(Caster caster)> cast;
    std::vector<std::pair<Caster, Node*>> done{};
  };
  std::map<const Node*, Forwarding> forwardings_;
};

}  // namespace logmill
