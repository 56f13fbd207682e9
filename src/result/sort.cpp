// The Sort stage. Each row goes through a sorter, under a key whose bytes give its position in the output.
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "aggregate/sorted_runs.h"
#include "aggregate/sorter.h"
#include "base/arena.h"
#include "base/bytes.h"
#include "base/rows.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "exec/node.h"
#include "functions/catalog.h"
#include "plan/expression.h"
#include "plan/group_key.h"
#include "result/fill.h"
#include "result/row_binder.h"
#include "result/row_order.h"
#include "result/stages.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

constexpr std::size_t kMostFailingShown = 10;

// A sort key often ends in the group's key and this many more bytes. The payload then holds only the key's size.
constexpr std::size_t kTextEndBytes = 2;

void appendGroupKey(std::string& payload, std::string_view key, std::string_view sortKey) {
  const bool isInSortKey =
      sortKey.size() >= kTextEndBytes && sortKey.substr(0, sortKey.size() - kTextEndBytes).ends_with(key);
  appendVarint(payload, 2 * key.size() + (isInSortKey ? 1 : 0));
  if (!isInSortKey) payload += key;
}

std::string_view readGroupKey(ByteReader& payload, std::string_view sortKey) {
  const std::uint64_t code = payload.varint();
  return code % 2 == 0 ? payload.bytes(code / 2) : sortKey.substr(sortKey.size() - kTextEndBytes - code / 2, code / 2);
}

void keepFirstFew(std::map<std::string, std::string>& rows) {
  while (rows.size() > kMostFailingShown) rows.erase(std::prev(rows.end()));
}

// Whether the expression's values for some groups add up to its value for all of them together.
bool addsUp(const Expression& value, const ResultSchema& schema) {
  bool holds = true;
  value.forEach([&](const Expression& part) {
    using enum AggregateKind;
    if (part.kind == Expression::Kind::kAggregate) {
      const AggregateKind kind = schema.aggregates[part.column].spec.kind;
      holds &= kind == kCount || kind == kCountIf || kind == kSum;
    } else {
      holds &= part.definition || (part.kind == Expression::Kind::kCall && part.function == Function::kAdd);
    }
  });
  return holds;
}

ResultColumn columnOf(const ValueColumn& value, const ResultSchema& schema) {
  using enum ResultColumn::Metric;
  ResultColumn column{value.title, /*isKey=*/false, value.expression.staticType.unit};
  if (addsUp(value.expression, schema)) column.metric = kAdditive;
  // Only the aggregates of histogram() have an ending after their bracket, unless they are of an earlier window.
  const bool isOfHistogram =
      value.expression.kind == Expression::Kind::kAggregate && !value.expression.isOfEarlierWindow;
  std::string_view ending = isOfHistogram ? std::string_view(value.typed).substr(value.typed.rfind(')') + 1) : "";
  if (!ending.starts_with('_') || !value.title.ends_with(ending)) return column;
  column.family = value.title.substr(0, value.title.size() - ending.size());
  column.metric = consume(ending, kHistogramEdge) ? kBucket : (ending == kHistogramSum ? kSum : kCount);
  column.edge = ending;
  return column;
}

// Returns the index of the first value that the rows are sorted by, or 0 if there is none.
std::size_t sortedValueOf(const ResultSchema& schema, const SortStage& sort) {
  for (const SortColumn& column : sort.orderBy) {
    for (std::size_t index = 0; index < schema.values.size(); ++index) {
      if (schema.values[index].expression.resolved().canonical == column.by.resolved().canonical) return index;
    }
  }
  return 0;
}

// The header's `sortedTotal` is set to 0 if the column can be summed, and ResultSorter fills it in later.
ResultHeader headerOf(const SortInput& input) {
  const ResultSchema& schema = input.schema;
  const SortStage& sort = input.stage;
  ResultHeader header;
  header.zone = schema.zone;
  for (const std::size_t index : sort.keyOrder) {
    const KeyColumn& key = schema.keys[index];
    header.columns.push_back(
        {key.title, /*isKey=*/true, key.unit, key.edgeWidth.has_value(), key.type == KeyType::kPattern});
  }
  header.isChart = sort.isTimeSeries() || (header.columns.size() == 1 && header.columns[0].isHistogram);
  if (std::equal(sort.groupKeys.begin(), sort.groupKeys.end(), sort.keyOrder.begin()))
    header.groupColumns = sort.groupKeys.size();
  header.bars = input.bars.value_or(input.columns != nullptr ? ResultHeader::Bars::kOfEachValue : header.bars);

  if (input.columns != nullptr) {
    header.showsShares = false;
    header.pivotKey = schema.keys[sort.pivot.value()].title;
    for (const std::string& title : input.columns->titles())
      header.columns.push_back({title, /*isKey=*/false, schema.values[0].expression.staticType.unit});
    return header;
  }
  for (const ValueColumn& value : schema.values) header.columns.push_back(columnOf(value, schema));
  header.isComparison = schema.compare.has_value();
  if (schema.compare) header.bars = ResultHeader::Bars::kOfComparison;
  const std::size_t ranked = sortedValueOf(schema, sort);
  header.sortedColumn = sort.keyOrder.size() + ranked;
  if (addsUp(schema.values[ranked].expression, schema)) header.sortedTotal = 0;
  // Next to a time bucket, a share of the grand total would be mistaken for a share of that bucket.
  header.showsShares =
      (!sort.inTimeOrder || sort.isTimeSeries()) && !sort.uses(schema, {RowFunction::kShare}) && !schema.compare;
  return header;
}

// Returns the columns whose texts all stood in JSON without quotes.
std::vector<std::size_t> columnsFromJsonLiterals(const SortInput& input, const ResultHeader& header) {
  const ResultSchema& schema = input.schema;
  const std::vector<std::size_t>& keys = input.stage.keyOrder;
  const auto isUnquoted = [&](std::size_t column) {
    if (column < keys.size()) return schema.keys[keys[column]].quoting.isAllUnquoted();
    const Expression& value = schema.values[input.columns != nullptr ? 0 : column - keys.size()].expression.resolved();
    return value.kind == Expression::Kind::kAggregate && schema.aggregates[value.column].quoting.isAllUnquoted();
  };
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < header.columns.size(); ++column) {
    if (isUnquoted(column)) columns.push_back(column);
  }
  return columns;
}

// Spells a row for a message, as in `path=/a count=2`.
std::string describeRow(const ResultHeader& header, std::span<const Value> cells) {
  constexpr std::size_t kLongestCell = 100;
  constexpr std::size_t kLongestRow = 400;
  std::vector<std::string> words;
  words.reserve(cells.size());
  std::string buffer;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    words.push_back(concat(fitWidth(printable(header.columns[i].title), kLongestCell), "=",
                           fitWidth(printable(textOf(cells[i], header.zone, buffer)), kLongestCell)));
  }
  return fitWidth(join(words, "  "), kLongestRow);
}

class ResultSorter {
 public:
  ResultSorter(const SortInput& input, ResultStats& stats)
      : input_(input),
        schema_(input.schema),
        sort_(input.stage),
        isGrouped_(!sort_.groupKeys.empty()),
        hasGroupTotals_(sort_.sortsGroupsByTotals()),
        partialBuckets_(partialBuckets(schema_)),
        header_(headerOf(input)),
        sorter_(input.budget, isGrouped_ ? std::nullopt : (sort_.top ? sort_.top : input.selection.mostRows)),
        threadStates_(input.budget.threads),
        stats_(stats) {}

  void run(RowWriter& writer) {
    input_.rows(std::bind_front(&ResultSorter::addRows, this));

    Uint128 total = 0;
    for (const auto& local : threadStates_) {
      if (!local) continue;
      keptRows_ += local->keptRows;
      stats_.failingRows += local->failingRows;
      stats_.firstFailing.merge(local->firstFailing);
      total += local->total;
    }
    stats_.keptRows += keptRows_;
    keepFirstFew(stats_.firstFailing);
    if (header_.sortedTotal) header_.sortedTotal = toDouble(static_cast<Decimal>(total));
    writer.begin(header_);
    writeRows(writer);
  }

 private:
  // The binders, buffers and counts of one thread.
  struct ThreadState {
    explicit ThreadState(const SortInput& input)
        : binder(input.schema, input.columns != nullptr ? RowBinder::Level::kTotals : RowBinder::Level::kGroups,
                 input.columns),
          order(input.schema, input.stage, binder),
          totalsBinder(input.schema, RowBinder::Level::kTotals),
          totalsOrder(input.schema, input.stage, totalsBinder),
          empty(input.schema),
          tops(input.stage.top.value_or(0), input.budget.memory / input.budget.threads / 4),
          keys(input.schema.keys.size()) {
      const ResultSchema& schema = input.schema;
      const std::size_t count = input.columns != nullptr ? input.columns->parts().size() : schema.values.size();
      for (std::size_t index = 0; index < count; ++index) {
        values.push_back(input.columns != nullptr ? RowBinder::Source{nullptr, schema.aggregates.size() + index}
                                                  : binder.bindValue(schema.columnAt(schema.keys.size() + index)));
      }
      for (const Expression& condition : input.stage.having) having.push_back(&binder.bind(condition));
      for (const Expression& condition : input.stage.failIf)
        failIf.emplace_back(&binder.bind(condition), &empty.binder().bind(condition));
    }

    RowBinder binder;
    RowOrder order;
    RowBatch totals;  // For each row, its group's key, and the group's totals if it sorts by those.
    Arena totalsKeys;
    RowBinder totalsBinder;
    RowOrder totalsOrder;
    EmptyRow empty;
    GroupTopFilter tops;
    std::vector<RowBinder::Source> values;
    std::vector<Node*> having;
    std::vector<std::pair<Node*, Node*>> failIf;  // Each condition, bound to the rows and to the empty row.
    std::vector<std::string_view> keys;
    std::string sortKey;
    std::string groupOrder;
    std::string payload;
    std::uint64_t keptRows = 0;
    std::uint64_t failingRows = 0;
    std::map<std::string, std::string> firstFailing;
    Uint128 total = 0;
  };

  ThreadState& stateOf(std::size_t thread) {
    if (!threadStates_[thread]) threadStates_[thread] = std::make_unique<ThreadState>(input_);
    return *threadStates_[thread];
  }

  // A group's rank is computed from its totals as if they were a row, in which the other keys are missing.
  void startGroups(ThreadState& local, const RowBatch& batch) const {
    RowBatch& totals = local.totals;
    totals.size = batch.size;
    totals.width = hasGroupTotals_ ? schema_.aggregates.size() : 0;
    totals.slots.clear();
    local.totalsKeys.clear();
    for (Row row = 0; row < batch.size; ++row) {
      local.sortKey.clear();
      appendKeyOnly(local.sortKey, batch.keys[row], schema_, sort_.groupKeys);
      totals.keys[row] = local.totalsKeys.copy(local.sortKey);
      const std::span<const Value> slots = batch.slotsOf(row).last(totals.width);
      totals.slots.insert(totals.slots.end(), slots.begin(), slots.end());
    }
    local.totalsBinder.start(totals);
  }

  void addRows(std::size_t thread, const RowBatch& batch) {
    ThreadState& local = stateOf(thread);
    local.binder.start(batch);
    Selection kept;
    kept.selectAll(batch.size);
    if (schema_.every) {
      kept.narrow([&](Row row) {
        const std::string_view part = partOfKey(batch.keys[row], schema_, 0);
        return part.empty() ||
               (bucketIn(part) >= input_.selection.buckets.start && bucketIn(part) < input_.selection.buckets.end);
      });
    }
    for (const Row row : header_.sortedTotal ? Rows(kept) : Rows())
      local.total += static_cast<Uint128>(
          local.binder.valueOf(local.values[header_.sortedColumn - sort_.keyOrder.size()], row).number);
    for (Node* condition : local.having) {
      const Column& answers = condition->values(kept);
      kept.narrow([&](Row row) { return answers.tags[row] == Tag::kTrue; });
    }
    if (!local.failIf.empty()) testFailIf(local, batch, kept);
    local.keptRows += kept.size();
    if (hasGroupTotals_ || (isGrouped_ && sort_.top)) startGroups(local, batch);
    for (const Row row : kept) addRow(thread, local, batch.keys[row], row);
  }

  // A condition that matches an empty bucket, such as count<10, looks for too few records. A partial bucket may have
  // few only because it is short, so such a condition does not apply to it.
  void testFailIf(ThreadState& local, const RowBatch& batch, Selection open) const {
    for (const auto& [ofRows, ofEmpty] : local.failIf) {
      const auto isExcused = [&, ofEmpty = ofEmpty](std::string_view key) {
        return !partialBuckets_.empty() && sort_.pivot != 0 &&
               std::ranges::count(partialBuckets_, bucketOfKey(key, schema_)) > 0 && local.empty.holds(*ofEmpty, key);
      };
      const Column& answers = ofRows->values(open);
      open.narrow([&](Row row) {
        const bool fails = answers.tags[row] == Tag::kTrue && !isExcused(batch.keys[row]);
        if (fails) noteFailing(local, batch.keys[row], row);
        return !fails;
      });
    }
  }

  void noteFailing(ThreadState& local, std::string_view key, Row row) const {
    ++local.failingRows;
    splitKey(key, local.keys);
    std::string order;
    local.order.appendKeys(order, local.keys, sort_.keyOrder);
    if (local.firstFailing.size() == kMostFailingShown && order > local.firstFailing.rbegin()->first) return;
    std::vector<Value> cells;
    cells.reserve(sort_.keyOrder.size() + local.values.size());
    for (const std::size_t index : sort_.keyOrder)
      cells.push_back(valueOfPart(local.keys[index], schema_.keys[index].type));
    for (const RowBinder::Source& source : local.values) cells.push_back(local.binder.valueOf(source, row));
    local.firstFailing[order] = describeRow(header_, cells);
    keepFirstFew(local.firstFailing);
  }

  void addRow(std::size_t thread, ThreadState& local, std::string_view key, Row row) {
    splitKey(key, local.keys);
    local.sortKey.clear();
    local.order.appendSortColumns(local.sortKey, local.keys, row);
    if (!isGrouped_ && sorter_.excludes(thread, local.sortKey)) return;
    local.order.appendKeys(local.sortKey, local.keys, sort_.keyOrder);
    if (isGrouped_) {
      if (sort_.top && !local.tops.admit(local.totals.keys[row], local.sortKey)) return;
      local.groupOrder.clear();
      local.order.appendBucket(local.groupOrder, local.keys);
      if (sort_.hasPerKeys()) {
        (hasGroupTotals_ ? local.totalsOrder : local.order).appendGroupRank(local.groupOrder, local.keys, row);
        local.order.appendKeys(local.groupOrder, local.keys, sort_.groupKeys);
      }
      std::swap(local.sortKey, local.groupOrder.append(local.sortKey));
    }
    local.payload.clear();
    appendGroupKey(local.payload, key, local.sortKey);
    for (const RowBinder::Source& source : local.values) appendValue(local.payload, local.binder.valueOf(source, row));
    sorter_.add(thread, local.sortKey, local.payload);
  }

  // A row as it comes out of the sorter.
  struct alignas(kPadding) SortedRow {
    std::vector<std::string_view> keys;
    std::vector<Value> cells;
  };

  [[nodiscard]] SortedRow emptyRow() const {
    return {std::vector<std::string_view>(schema_.keys.size()), std::vector<Value>(header_.columns.size())};
  }

  void read(std::string_view sortKey, std::string_view payload, SortedRow& row) const {
    ByteReader reader(payload);
    splitKey(readGroupKey(reader, sortKey), row.keys);
    auto cell = row.cells.begin();
    for (const std::size_t key : sort_.keyOrder) *cell++ = valueOfPart(row.keys[key], schema_.keys[key].type);
    while (cell != row.cells.end()) *cell++ = readValue(reader);
    for (const std::size_t column : columnsFromJson_) {
      if (row.cells[column].tag == Tag::kText) row.cells[column].number = kFromJsonLiteral;
    }
  }

  void writeAllRows(LineWriter& writer) {
    std::vector<std::optional<SortedRow>> rows(threadStates_.size());
    const auto render = [&](std::size_t thread, SortRecord record, std::string& out) {
      std::optional<SortedRow>& row = rows[thread];
      if (!row) row = emptyRow();
      read(record.key(), record.payload(), *row);
      writer.render(row->cells, out);
    };
    sorter_.drain(render, [&](std::string_view rendered) {
      writer.writeRendered(rendered);
      return true;
    });
    writer.end(0);
  }

  void writeRows(RowWriter& writer) {
    const bool keepsAll = !input_.selection.mostRows && !sort_.topGroups && !sort_.top && !header_.columns.empty();
    if (LineWriter* const lines = keepsAll ? writer.asLineWriter() : nullptr) return writeAllRows(*lines);
    RowLimits limits(sort_);
    SortedRow row = emptyRow();
    const std::uint64_t mostRows = input_.selection.mostRows.value_or(UINT64_MAX);
    std::uint64_t rows = 0;
    sorter_.drain([&](std::string_view sortKey, std::string_view payload) {
      read(sortKey, payload, row);
      if (!limits.admit(row.keys)) return !limits.admitNoMore();
      if (rows++ >= mostRows) return isGrouped_;
      if (!row.cells.empty()) writer.row(row.cells);
      return true;
    });
    if (!isGrouped_) rows = std::min(keptRows_, sort_.top.value_or(UINT64_MAX));
    writer.end(rows - std::min(rows, mostRows));
  }

  const SortInput& input_;
  const ResultSchema& schema_;
  const SortStage& sort_;
  bool isGrouped_;
  bool hasGroupTotals_;
  std::vector<Instant> partialBuckets_;
  ResultHeader header_;
  std::vector<std::size_t> columnsFromJson_ = columnsFromJsonLiterals(input_, header_);
  Sorter sorter_;
  std::vector<std::unique_ptr<ThreadState>> threadStates_;
  std::uint64_t keptRows_ = 0;
  ResultStats& stats_;
};

}  // namespace

void writeSorted(const SortInput& input, RowWriter& writer, ResultStats& stats) {
  ResultSorter(input, stats).run(writer);
}

}  // namespace logmill
