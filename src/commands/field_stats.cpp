#include "commands/field_stats.h"

#include <algorithm>
#include <array>
#include <deque>
#include <variant>

#include "base/bytes.h"
#include "exec/record_binder.h"
#include "plan/group_key.h"
#include "result/row_order.h"
#include "value/number.h"
#include "value/timestamp.h"

namespace logmill {
namespace {

constexpr std::size_t kCommonestValues = 3;

// The first part of a group's key holds the bytes of its field's index. It is empty in the group of all records.
using FieldIndex = std::uint32_t;

void offerFrequency(std::vector<FieldStats::Frequency>& commonest, std::string_view value, std::uint64_t count) {
  const auto place = std::ranges::find_if(commonest, [&](const FieldStats::Frequency& other) {
    return count != other.count ? count > other.count : value < other.value;
  });
  if (place == commonest.end() && commonest.size() == kCommonestValues) return;
  commonest.insert(place, {std::string(value), count});
  if (commonest.size() > kCommonestValues) commonest.pop_back();
}

// Adds up the groups that one thread visits. Until `finish`, `missing` counts the records that do have the field.
class StatsCollector {
 public:
  StatsCollector(std::span<const Key> fields, const Schema& schema, const ScanOptions& scan, const Origin& origin)
      : zone_(scan.outputZone), times_(timeParserOf(schema, scan)), modifiedSeconds_(origin.modifiedSeconds) {
    for (const Key& field : fields) {
      stats_.push_back({field.column.typed});
      marks_.push_back(schema.decimalMarkOf(schema.find(field.column.typed).value_or(Field()).slot));
    }
  }

  void add(std::string_view key, std::uint64_t count) {
    std::array<std::string_view, 2> parts;
    splitKey(key, parts);
    const auto [title, text] = parts;
    if (title.empty()) return void(records_ += count);
    const auto index = load<FieldIndex>(title.data());
    FieldStats& field = stats_[index];
    field.missing += count;
    ++field.distinct;
    offerFrequency(field.commonest, text, count);

    Value value{Tag::kText, 0, text};
    if (const std::optional<Decimal> number = readNumber(text, marks_[index])) {
      value = {Tag::kNumber, *number};
    } else if (const std::optional<Instant> time = times_.parse(text, modifiedSeconds_)) {
      value = {Tag::kTime, secondsOf(*time)};
    }
    order_.clear();
    appendOrderOf(order_, value, /*isDescending=*/false);
    if (field.least.order.empty() || order_ < field.least.order) field.least = extremeOf(value);
    if (order_ > field.greatest.order) field.greatest = extremeOf(value);
  }

  void absorb(const StatsCollector& other) {
    records_ += other.records_;
    for (std::size_t index = 0; index < stats_.size(); ++index) {
      FieldStats& field = stats_[index];
      const FieldStats& more = other.stats_[index];
      if (more.distinct > 0 && (field.distinct == 0 || more.least.order < field.least.order)) field.least = more.least;
      if (more.greatest.order > field.greatest.order) field.greatest = more.greatest;
      field.missing += more.missing;
      field.distinct += more.distinct;
      for (const auto& [value, count] : more.commonest) offerFrequency(field.commonest, value, count);
    }
  }

  std::vector<FieldStats> finish() {
    for (FieldStats& field : stats_) field.missing = records_ - field.missing;
    return std::move(stats_);
  }

 private:
  [[nodiscard]] FieldStats::Extreme extremeOf(const Value& value) const {
    std::string room;
    return {order_, value.tag, std::string(textOf(value, zone_, room))};
  }

  Zone zone_;
  TimeParser times_;
  std::int64_t modifiedSeconds_;
  std::vector<DecimalMark> marks_;
  std::vector<FieldStats> stats_;
  std::uint64_t records_ = 0;
  std::string order_;
};

}  // namespace

Plan planFieldStats(const Plan& ofQuery, std::span<const std::string> names) {
  FieldItems items;
  for (const std::string& name : names) {
    std::string title;
    appendFixed(title, static_cast<FieldIndex>(items.fields.size()));
    items.fields.push_back(
        {ofQuery.scan.definitions.find(name).value_or(Expression::ofOptionalField(name)), {title, name}});
  }
  AggregateStage counts{
      .schema = {.keys = {}, .aggregates = {{"count", {}}}, .values = {}, .every = {}, .period = {}, .zone = {}},
      .arguments = {{}}};
  for (const char* title : {"field", "value"}) counts.addKey({{.kind = Expression::Kind::kItem}, {title, title}});
  return {ofQuery.scan, {*ofQuery.find<FilterStage>(), UnnestStage{std::move(items)}, std::move(counts)}};
}

std::vector<FieldStats> fieldStatsOf(Aggregation& groups, const Plan& plan, const Schema& schema,
                                     const Origin& origin) {
  std::deque<StatsCollector> collectors;
  while (collectors.size() < groups.budget().threads)
    collectors.emplace_back(std::get<FieldItems>(plan.find<UnnestStage>()->items).fields, schema, plan.scan, origin);
  groups.visit(0, [&](std::size_t thread, const Groups& some) {
    for (std::size_t i = 0; i < some.size; ++i)
      collectors[thread].add(some.keys[i], wholeCountOf(groups.finish(0, some.states[i]).number));
  });
  for (; collectors.size() > 1; collectors.pop_back()) collectors.front().absorb(collectors.back());
  return collectors.front().finish();
}

}  // namespace logmill
