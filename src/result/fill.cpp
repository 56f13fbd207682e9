#include "result/fill.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "functions/arithmetic.h"
#include "plan/expression.h"
#include "plan/group_key.h"
#include "result/row_binder.h"
#include "result/rows.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

// The least and the greatest of some numbers.
template <typename Number>
struct Extent {
  std::optional<std::pair<Number, Number>> ends;
  std::uint64_t count = 0;

  void add(Number number) {
    ends = ends ? std::pair(std::min(ends->first, number), std::max(ends->second, number)) : std::pair(number, number);
    ++count;
  }
};

// Returns the part of a group's key that stands for a bucket.
std::string bucketPart(Instant start) { return {reinterpret_cast<const char*>(&start), sizeof start}; }

// Returns the part of a time range with both ends that lies before both the present and `before`.
std::optional<Bucket> pastOfPeriod(const ResultSchema& schema, Instant before) {
  std::optional<Bucket> window = schema.period.withBothEnds();
  if (window) window->end = std::min({window->end, schema.period.present, before});
  return window && window->start < window->end ? window : std::nullopt;
}

// Returns whether a condition can hold for a bucket with no records, or nothing if only the keys decide that.
std::optional<bool> holdsWhenEmpty(const Expression& condition, const ResultSchema& schema) {
  using enum Expression::Kind;
  if (condition.kind == kAll || condition.kind == kAny) {
    const bool decisive = condition.kind == kAny;
    std::optional<bool> holds;
    for (const Expression& part : condition.arguments) {
      if (const std::optional<bool> ofPart = holdsWhenEmpty(part, schema); ofPart && holds != decisive) holds = ofPart;
    }
    return holds;
  }
  bool usesKeys = false;
  condition.forEach([&](const Expression& part) { usesKeys |= part.kind == kKey; });
  if (usesKeys) return std::nullopt;
  EmptyRow empty(schema);
  Node& answer = empty.binder().bind(condition);
  std::string key;
  appendKeyWith(key, keyOfNoRecord(schema), schema, 0, bucketPart(schema.period.since.value_or(0)));
  return empty.holds(answer, key);
}

}  // namespace

Bucket bucketAt(Instant instant, const ResultSchema& schema) {
  return bucketOf(instant, schema.every.value_or(Span()), schema.zone);
}

bool forEachBucket(Aggregation& aggregation, const ResultSchema& schema, Instant before,
                   const std::function<void(std::string_view part)>& visit) {
  Extent<Instant> logged;
  forEachKey(aggregation, [&](std::string_view key) { logged.add(bucketOfKey(key, schema)); });
  Extent<Instant> wanted = logged;
  if (const std::optional<Bucket> window = pastOfPeriod(schema, before)) {
    wanted.add(bucketAt(window->start, schema).start);
    wanted.add(bucketAt(window->end - 1, schema).start);
  }

  const auto visitIfFew = [&](const Extent<Instant>& extent) {
    const auto [first, last] = extent.ends.value_or(std::pair<Instant, Instant>(1, 0));
    std::uint64_t count = 0;
    for (Instant start = first; start <= last; start = bucketAt(start, schema).end) {
      if (++count > logged.count + kMostEmptyBuckets) return false;
    }
    for (Instant start = first; start <= last; start = bucketAt(start, schema).end) visit(bucketPart(start));
    return true;
  };
  if (visitIfFew(wanted)) return true;
  visitIfFew(logged);
  return false;
}

bool addEmptyBuckets(Aggregation& aggregation, const ResultSchema& schema, Instant before, bool needsOne) {
  // Each series is known by its key with the bucket left out.
  TextSet series;
  std::uint64_t groups = 0;
  std::string key;
  forEachKey(aggregation, [&](std::string_view group) {
    key.clear();
    appendKeyWith(key, group, schema, 0, "");
    if (series.size() <= kMostEmptyBuckets) series.insert(key);
    ++groups;
  });
  if (series.empty()) series.insert(keyOfNoRecord(schema));
  std::vector<Instant> buckets;
  const bool areAll =
      forEachBucket(aggregation, schema, before, [&](std::string_view bucket) { buckets.push_back(bucketIn(bucket)); });
  if (needsOne && buckets.empty() && !schema.period.since)
    buckets.push_back(bucketAt(schema.period.until ? *schema.period.until - 1 : schema.period.present, schema).start);
  if (series.size() > kMostEmptyBuckets || buckets.size() * series.size() > groups + kMostEmptyBuckets) return false;
  for (const Instant bucket : buckets) {
    for (const std::string& each : series) {
      key.clear();
      appendKeyWith(key, each, schema, 0, bucketPart(bucket));
      aggregation.touch(key);
    }
  }
  return areAll;
}

bool failsWhenEmpty(const SortStage& sort, const ResultSchema& schema) {
  return schema.every && sort.pivot != 0 && std::ranges::any_of(sort.failIf, [&](const Expression& each) {
           return holdsWhenEmpty(each, schema).value_or(false);
         });
}

std::vector<Instant> partialBuckets(const ResultSchema& schema) {
  const std::optional<Bucket> window = schema.every ? pastOfPeriod(schema, INT64_MAX) : std::nullopt;
  if (!window) return {};
  const Bucket first = bucketAt(window->start, schema);
  const Bucket last = bucketAt(window->end, schema);
  if ((first.start == window->start ? first : bucketAt(first.end, schema)).end > window->end) return {};
  return first.start == window->start ? std::vector{last.start} : std::vector{first.start, last.start};
}

void addEmptyEdges(Aggregation& aggregation, const ResultSchema& schema) {
  constexpr std::size_t kMostEdges = 100;
  const Decimal width = schema.keys[0].edgeWidth.value_or(0);
  Extent<Decimal> extent;
  forEachKey(aggregation, [&](std::string_view key) {
    const Value edge = valueOfPart(key, KeyType::kNumber);
    if (edge.tag == Tag::kNumber && (width > 0 || edge.number > 0)) extent.add(edge.number);
  });
  if (!extent.ends) return;
  std::vector<Decimal> edges;
  for (std::optional<Decimal> edge = extent.ends->first; edge && *edge < extent.ends->second;
       edge = nextBucketEdge(*edge, width)) {
    if (edges.size() == kMostEdges) return;
    edges.push_back(*edge);
  }
  std::array<char, kLongestNumberPart> buffer{};
  for (const Decimal edge : edges) aggregation.touch(putNumberPart(edge, buffer.data()));
}

}  // namespace logmill
