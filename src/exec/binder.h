// A Binder turns expression trees into nodes that compute columns, and inserts the casts that their parts need.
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
#include "functions/catalog.h"
#include "plan/comparison.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/timestamp.h"

namespace logmill {

// Keeps the example that sorts first, so that a message does not depend on which worker met which example.
inline void keepExample(std::string& kept, std::string_view example) {
  if (!example.empty() && (kept.empty() || example < kept)) kept = example;
}

// Statistics about the records whose level a condition has tested.
struct LevelStats {
  std::uint64_t known = 0;
  std::uint64_t missing = 0;  // Not counted if the query allows for a missing level.
  std::string unknownValue;   // A value of a level field that is no known level.
  std::string unknownWord;    // A word that a record with no level has where its level would be.
};

// Each thread has its own binder. It owns its nodes, and shares one node among equal expressions. A subclass binds the
// leaves.
class Binder {
 public:
  explicit Binder(Zone zone) : zone_(std::move(zone)), times_(zone_) {}
  Binder(const Binder&) = delete;
  Binder& operator=(const Binder&) = delete;
  virtual ~Binder() = default;

  // Throws a usage error if the expression cannot be applied to these rows.
  Node& bind(const Expression& expression);

  // Like `bind`, but a size that is logged as `-` stays missing and does not become 0.
  virtual Node& bindAsLogged(const Expression& expression) { return bind(expression); }
  // Returns a node of type kTime.
  virtual Node& bindRecordTime() { return bind(Expression::ofRecordTime()); }
  // Returns whether --time-field names this expression as the record's time.
  [[nodiscard]] virtual bool isTimeField(const Expression& /*expression*/) const { return false; }
  // Returns the fields of these rows that could be a cause of the condition.
  [[nodiscard]] virtual std::vector<Key> candidateFields(const Expression& /*condition*/) const { return {}; }

  // In each cast a missing or bad value stays so, and a value that cannot be cast becomes bad.
  Node& asText(Node& node);
  Node& asUtf8(Node& node);
  Node& asNumber(Node& node);
  Node& asTime(Node& node);
  Node& asNumberOrTime(Node& node);
  // Like `asNumberOrTime`, but a number that can be a time since 1970, in seconds or a smaller unit, becomes that time.
  Node& asTimeUnlessSmall(Node& node);

  // Casts to a number or a time for arithmetic. A value that is neither becomes a bad number.
  Node& asOperand(Node& node);

  // Casts the argument of a function that parses numbers from texts in its own way.
  Node& asNumeral(Node& node);
  // Casts a key or a cell. A text becomes a number only if it is exactly how that number prints.
  Node& asExactNumber(Node& node);

  // Casts to a number or a time where the value is one, and leaves any other value as it is.
  Node& asSortable(Node& node);

  // Returns a node that has the value where the condition holds, and is missing elsewhere.
  Node& onlyIf(Node& condition, Node& value) { return choose(Function::kIf, {&condition, &value}); }

  // Throws a usage error if these rows have all the fields of the comparison's ambiguous word.
  virtual void rejectAmbiguousWord(const Comparison& /*comparison*/) const {}

  // A test of levels reports the levels that it does not recognize to `levelStats`. `bindUnknownLevel` gives the word
  // that a record with no level has where its level would be. Each returns null if these rows do not support it.
  virtual LevelStats* levelStats() { return nullptr; }
  virtual Node* bindUnknownLevel() { return nullptr; }

  // Adds a condition's node. It computes only the rows that it is asked about, until a second user shares it.
  Node& addCondition(bool canFail, Node::Compute compute);

  // A bad value in the current batch, which would drop its record for `reason`. The text must last for the batch.
  struct Fault {
    Row row;
    Verdict reason;
    const Node* source;
    std::optional<std::string_view> text;  // Not set if the bad value was computed.
    std::string_view cause{};              // If there is no source, this says what is wrong.
  };

  void note(const Fault& fault) { faults_.push_back(fault); }
  [[nodiscard]] std::span<const Fault> faults() const { return faults_; }
  // Says why a row of this batch was dropped. Returns an empty text if `reason` is all that is known.
  [[nodiscard]] std::string causeOf(Row row, Verdict reason) const;

 protected:
  // Binds any expression whose meaning depends on the kind of rows: a field, an aggregate or share(), for example.
  virtual Node& bindLeaf(const Expression& leaf) = 0;
  virtual Node& bindDefinition(const Expression& defined) { return bind(*defined.definition); }
  // Returns false if the text is not a time. It returns no std::optional, which would be slower in this hot call.
  virtual bool readTime(std::string_view text, Instant& time) { return times_.read(text, time); }
  // Calls TimeParser::readSameMinute on the parser that `readTime` uses.
  virtual std::size_t readSameMinute(std::string_view model, const Column& in, Rows rows, Column& out) {
    return times_.readSameMinute(model, in, rows, out);
  }
  // The layout that times are parsed with, if any.
  [[nodiscard]] virtual std::string_view timeLayout() const { return ""; }
  // Called for a text that is a different number with each decimal mark.
  virtual void noteUnclearNumber(std::string_view /*text*/) {}

  // These return the node with this key, and create it first if there is none.
  Node& shared(const std::string& key, const Node::Traits& traits, Node::Compute compute);
  Node& call(const std::string& key, Function function, const Constants& constants, const std::vector<Node*>& arguments,
             const Node::Traits& traits = {});

  // Returns null if no node has this key.
  [[nodiscard]] Node* sharedIfAny(const std::string& key) const {
    const auto found = byKey_.find(key);
    return found != byKey_.end() ? found->second : nullptr;
  }

  void startBatch(const Selection& rows, Arena& scratch, bool isObserved = true) {
    clock_ = {clock_.number + 1, &rows, &scratch, isObserved};
    faults_.clear();
  }

 private:
  using Caster = Node& (Binder::*)(Node&);
  enum class Times : std::uint8_t { kAreBad, kAreRead };

  Node& bindCall(const Expression& call);
  Node& bindCondition(const Expression& condition);
  Node& bindLiteral(const Expression& literal);
  Node& choose(Function function, std::vector<Node*> arguments);
  Node& apply(const FunctionInfo& info, const Constants& constants, const std::vector<Node*>& uncast,
              Node::Traits traits, std::optional<int> secondsExponent = std::nullopt);
  Node* forwarded(Node& node, Caster caster);
  Node& withoutUnfoundKeys(Node& node);
  Node& cast(Node& node, std::string_view name, const Node::Traits& traits, Node::Compute compute);
  Node& readNumberOrTime(Node& node, std::string_view name, Decimal leastTime);
  Node& readNumbers(Node& node, Times times);
  void readUnusualNumber(std::string_view text, const Node& source, Times times, Row row, Column& out);

  Zone zone_;  // The zone in which times print.
  TimeParser times_;
  BatchClock clock_;
  std::vector<Fault> faults_;
  std::deque<Node> nodes_;
  std::map<std::string, Node*> byKey_;
  std::map<std::pair<const Node*, std::string_view>, Node*> casts_;

  // Some nodes, such as if(), only pass on other values. A cast of such a node is pushed down to those values, so that
  // each becomes a number or a time by its own rules.
  struct Forwarding {
    std::function<Node&(Caster caster)> cast;
    std::vector<std::pair<Caster, Node*>> done{};
  };
  std::map<const Node*, Forwarding> forwardings_;
};

// Throws a usage error for a test of a number that the subject reads as missing, such as status=000. It would silently
// match nothing.
void rejectNoAnswerCode(const Comparison& comparison, const Node::Traits& subject);

// Returns the unit of a duration as a power of ten, from the expression's name or else from the node that it is bound
// to. Returns nothing if neither knows. Throws a usage error if the expression mixes units.
std::optional<int> secondsExponentOf(const Expression& duration, const Node& node);

}  // namespace logmill
