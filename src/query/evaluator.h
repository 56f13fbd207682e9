// The values of expressions for the batches of one layout.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "query/predicate.h"
#include "query/query.h"

namespace logmill {

// One for each worker and layout. Bind everything, then `start`, then for each batch `parse` and ask for values.
// An expression that several queries share is computed once.
class Evaluator {
 public:
  // A field that the query named and the file need not have.
  struct Doubt {
    std::string name;
    Field::Presence presence;
    std::vector<std::size_t> columns;
    bool seen = false;
  };

  // How the times that were asked for have read.
  struct TimeTally {
    std::uint64_t good = 0;
    std::uint64_t ambiguous = 0;
    std::string ambiguousExample;
  };

  static constexpr Instant kNoTime = INT64_MIN;
  using Times = std::function<const PerRow<Instant>&()>;

  // `query` gives the options that all queries of a run share. All three must outlive it.
  Evaluator(const Layout& layout, const Query& query, Batch& batch, std::string fileName);

  // An unknown field is a usage error. With `asLogged`, a size of `-` is not made 0.
  Operand bind(const Expression& expression, bool asLogged = false);
  // Whether the format itself says that the expression is a time.
  [[nodiscard]] bool isTime(const Expression& expression) const;
  // Of an expression, or with none, of the record.
  Times bindTimes(const std::optional<Expression>& expression);
  void start();

  // Leaves in play the rows that are records. Values are computed for the rows that are in play when they are first
  // asked for, or with `forAllRecords` for all of these.
  void parse(bool forAllRecords);

  [[nodiscard]] bool sawRecord() const { return sawRecord_; }
  [[nodiscard]] const std::vector<Doubt>& doubts() const { return doubts_; }
  [[nodiscard]] const TimeTally& timeTally() const { return timeTally_; }

 private:
  struct Node {
    const Column* values = nullptr;
    Transform transform{};
    std::vector<Node*> sources{};
    std::vector<const Column*> sourceValues{};
    std::unique_ptr<Column> own{};
    std::uint64_t computedFor = 0;
    // Until `start`, a parsed column is known by its place among the natives.
    std::vector<std::string>* natives = nullptr;
    std::size_t place = 0;
  };

  struct TimeNode {
    PerRow<Instant> times;
    std::uint64_t computedFor = 0;
  };

  [[nodiscard]] std::optional<Field> fieldNamed(const std::string& name) const;
  [[noreturn]] void failUnknown(const std::string& name) const;
  Node* nodeOf(const Expression& expression, bool asLogged);
  Node* nodeOf(const Field& field, std::vector<std::string>& natives, std::vector<std::size_t>& places);
  Node* providedNode(const std::string& name);
  Node* namedNode(const std::string& name, const Field& field);
  Node* computed(Transform transform, std::vector<Node*> sources);
  void noteFieldsSeen();
  const Column& valuesOf(Node& node);
  std::optional<Instant> timeOf(std::string_view text);
  [[nodiscard]] Rows rows() const { return forAllRecords_ ? records_ : batch_.rows; }

  const Layout& layout_;
  const Query& query_;
  Batch& batch_;
  std::string fileName_;
  ParseRequest request_;
  std::vector<std::string> extracted_;
  std::unique_ptr<Parser> parser_;
  std::unique_ptr<Parser> extractor_;
  std::deque<Node> nodes_;
  std::map<std::string, Node*> known_;
  std::map<Node*, TimeNode> times_;
  std::optional<TimeParser> timeParser_;
  std::vector<Doubt> doubts_;
  TimeTally timeTally_;
  std::uint64_t batchNumber_ = 0;
  bool sawRecord_ = false;
  bool forAllRecords_ = false;
  Selection records_;
};

}  // namespace logmill
