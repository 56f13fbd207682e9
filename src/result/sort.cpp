// Each row goes through a sorter, under a key whose bytes give its position in the output.
#include "result/sort.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "aggregate/sorted_runs.h"
#include "aggregate/sorter.h"
#include "base/arena.h"
#include "base/bytes.h"
#include "base/rows.h"
#include "exec/node.h"
#include "plan/expression.h"
#include "plan/group_key.h"
#include "result/fill.h"
#include "result/header.h"
#include "result/row_binder.h"
#include "result/row_order.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

constexpr std::size_t kMostFailingShown = 10;

// A lone text key also ends the row's sort key, but for two bytes, and then only its size is stored again.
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

class ResultSorter {
 public:
  ResultSorter(const SortInput& input, ResultStats& stats)
      : input_(input),
        schema_(input.schema),
        sort_(input.stage),
        isGrouped_(!sort_.groupKeys.empty()),
        hasGroupTotals_(sort_.sortsGroupsByTotals()),
        cutBuckets_(cutBuckets(schema_)),
        header_(input.header),
        sorter_(input.budget, isGrouped_ ? std::nullopt : (sort_.top ? sort_.top : input.mostRows)),
        lanes_(input.budget.threads),
        stats_(stats) {}

  void run(RowWriter& writer) {
    input_.rows(std::bind_front(&ResultSorter::addRows, this));

    Uint128 total = 0;
    for (const auto& lane : lanes_) {
      if (!lane) continue;
      keptRows_ += lane->keptRows;
      stats_.failingRows += lane->failingRows;
      stats_.firstFailing.merge(lane->firstFailing);
      total += lane->total;
    }
    stats_.keptRows += keptRows_;
    keepFirstFew(stats_.firstFailing);
    if (header_.rankedTotal) header_.rankedTotal = toDouble(static_cast<Decimal>(total));
    writer.begin(header_);
    writeRows(writer);
  }

 private:
  // One thread's tools and totals.
  struct Lane {
    explicit Lane(const SortInput& input)
        : binder(input.schema, input.columns != nullptr ? RowBinder::Level::kTotals : RowBinder::Level::kGroups,
                 input.columns),
          order(input.schema, input.stage, binder),
          ofTotals(input.schema, RowBinder::Level::kTotals),
          orderOfTotals(input.schema, input.stage, ofTotals),
          empty(input.schema),
          keys(input.schema.keys.size()) {
      const ResultSchema& schema = input.schema;
      const std::size_t count = input.columns != nullptr ? input.columns->parts().size() : schema.values.size();
      for (std::size_t place = 0; place < count; ++place) {
        values.push_back(input.columns != nullptr ? RowBinder::Source{nullptr, schema.aggregates.size() + place}
                                                  : binder.bindValue(schema.columnAt(schema.keys.size() + place)));
      }
      for (const Expression& condition : input.stage.having) having.push_back(&binder.bindCondition(condition));
      for (const Expression& condition : input.stage.failIf)
        failIf.emplace_back(&binder.bindCondition(condition), &empty.binder().bindCondition(condition));
    }

    RowBinder binder;
    RowOrder order;
    RowBatch totals;  // For each row, the totals of its group.
    Arena totalsKeys;
    RowBinder ofTotals;
    RowOrder orderOfTotals;
    EmptyRow empty;
    std::vector<RowBinder::Source> values;
    std::vector<Node*> having;
    std::vector<std::pair<Node*, Node*>> failIf;  // on the rows, and on the empty one
    std::vector<std::string_view> keys;
    std::string sortKey;
    std::string payload;
    std::uint64_t keptRows = 0;
    std::uint64_t failingRows = 0;
    std::map<std::string, std::string> firstFailing;
    Uint128 total = 0;
  };

  Lane& laneOf(std::size_t thread) {
    if (!lanes_[thread]) lanes_[thread] = std::make_unique<Lane>(input_);
    return *lanes_[thread];
  }

  // A group's rank is computed from its totals as if they were a row, in which the other keys are missing.
  void startTotals(Lane& lane, const RowBatch& batch) const {
    RowBatch& totals = lane.totals;
    totals.size = batch.size;
    totals.width = schema_.aggregates.size();
    totals.slots.clear();
    lane.totalsKeys.clear();
    for (Row row = 0; row < batch.size; ++row) {
      lane.sortKey.clear();
      appendKeyOnly(lane.sortKey, batch.keys[row], schema_, sort_.groupKeys);
      totals.keys[row] = lane.totalsKeys.copy(lane.sortKey);
      const std::span<const Value> slots = batch.slotsOf(row).last(totals.width);
      totals.slots.insert(totals.slots.end(), slots.begin(), slots.end());
    }
    lane.ofTotals.start(totals);
  }

  void addRows(std::size_t thread, const RowBatch& batch) {
    Lane& lane = laneOf(thread);
    lane.binder.start(batch);
    Selection kept;
    kept.selectAll(batch.size);
    if (schema_.every) {
      kept.narrow([&](Row row) {
        const std::string_view part = partOfKey(batch.keys[row], schema_, 0);
        return part.empty() || (bucketIn(part) >= input_.buckets.start && bucketIn(part) < input_.buckets.end);
      });
    }
    for (const Row row : header_.rankedTotal ? Rows(kept) : Rows())
      lane.total += static_cast<Uint128>(
          lane.binder.valueOf(lane.values[header_.rankedColumn - sort_.keyOrder.size()], row).number);
    for (Node* condition : lane.having) {
      const Column& answers = condition->values(kept);
      kept.narrow([&](Row row) { return answers.tags[row] == Tag::kTrue; });
    }
    if (!lane.failIf.empty()) testFailIf(lane, batch, kept);
    lane.keptRows += kept.size();
    if (hasGroupTotals_) startTotals(lane, batch);
    for (const Row row : kept) addRow(thread, lane, batch.keys[row], row);
  }

  // A test that an empty bucket would fail asks whether there is too little, which a part of a bucket cannot tell.
  void testFailIf(Lane& lane, const RowBatch& batch, Selection open) const {
    for (const auto& [ofRows, ofEmpty] : lane.failIf) {
      const auto isTooShort = [&, ofEmpty = ofEmpty](std::string_view key) {
        if (cutBuckets_.empty() || sort_.pivot == 0 || std::ranges::count(cutBuckets_, bucketOfKey(key, schema_)) == 0)
          return false;
        lane.empty.with(key);
        return ofEmpty->values(std::array<Row, 1>{}).tags[0] == Tag::kTrue;
      };
      const Column& answers = ofRows->values(open);
      open.narrow([&](Row row) {
        const bool fails = answers.tags[row] == Tag::kTrue && !isTooShort(batch.keys[row]);
        if (fails) noteFailing(lane, batch.keys[row], row);
        return !fails;
      });
    }
  }

  void noteFailing(Lane& lane, std::string_view key, Row row) const {
    ++lane.failingRows;
    splitKey(key, lane.keys);
    std::string order;
    lane.order.appendTies(order, lane.keys);
    if (lane.firstFailing.size() == kMostFailingShown && order > lane.firstFailing.rbegin()->first) return;
    std::vector<Value> cells;
    cells.reserve(sort_.keyOrder.size() + lane.values.size());
    for (const std::size_t place : sort_.keyOrder)
      cells.push_back(valueOfPart(lane.keys[place], schema_.keys[place].type));
    for (const RowBinder::Source& source : lane.values) cells.push_back(lane.binder.valueOf(source, row));
    lane.firstFailing[order] = rowInWords(header_, cells);
    keepFirstFew(lane.firstFailing);
  }

  void addRow(std::size_t thread, Lane& lane, std::string_view key, Row row) {
    splitKey(key, lane.keys);
    lane.sortKey.clear();
    lane.order.appendBucket(lane.sortKey, lane.keys);
    if (sort_.hasPerKeys()) {
      (hasGroupTotals_ ? lane.orderOfTotals : lane.order).appendGroupRank(lane.sortKey, lane.keys, row);
      lane.order.appendGroupKeys(lane.sortKey, lane.keys);
    }
    lane.order.appendSortColumns(lane.sortKey, lane.keys, row);
    if (sorter_.excludes(thread, lane.sortKey)) return;
    lane.order.appendTies(lane.sortKey, lane.keys);
    lane.payload.clear();
    appendGroupKey(lane.payload, key, lane.sortKey);
    for (const RowBinder::Source& source : lane.values) appendValue(lane.payload, lane.binder.valueOf(source, row));
    sorter_.add(thread, lane.sortKey, lane.payload);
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
  }

  void writeAllRows(LineWriter& writer) {
    std::vector<std::optional<SortedRow>> rows(lanes_.size());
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
    const bool keepsAll = !input_.mostRows && !sort_.topGroups && !sort_.top && !header_.columns.empty();
    if (LineWriter* const lines = keepsAll ? writer.asLineWriter() : nullptr) return writeAllRows(*lines);
    RowLimits limits(sort_);
    SortedRow row = emptyRow();
    const std::uint64_t mostRows = input_.mostRows.value_or(UINT64_MAX);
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
  std::vector<Instant> cutBuckets_;
  ResultHeader header_;
  Sorter sorter_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::uint64_t keptRows_ = 0;
  ResultStats& stats_;
};

}  // namespace

void writeSorted(const SortInput& input, RowWriter& writer, ResultStats& stats) {
  ResultSorter(input, stats).run(writer);
}

}  // namespace logmill
