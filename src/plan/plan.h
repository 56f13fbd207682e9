// A plan is what every command compiles to: a list of stages, each of which takes what the one before it gives.
//
//     records  [Filter -> Unnest]... -> [Filter -> Series]        gives other records, for one of the next two lines
//              Filter -> Project                                  prints records, and ends the plan
//              Filter -> [Unnest] -> Aggregate                    gives groups
//     groups   [Session -> Filter -> Aggregate] -> [Cluster]      gives other groups
//     rows     [Score] -> [Fill] -> [Window] -> [Pivot] -> Sort   gives the rows of the result
//
// The workers run the record stages on each batch as they read, except those after a Series stage. The groups of the
// first Aggregate stage are what a state or a partial result stores. The later stages run when a result is wanted.
// Stages are plain data: query/ makes them, and exec/ and result/ run them without knowing which command they came
// from.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/hash.h"
#include "format/parser.h"
#include "plan/definitions.h"
#include "plan/expression.h"
#include "plan/result_schema.h"
#include "plan/scan_options.h"
#include "value/calendar.h"

namespace logmill {

// Chooses the records that count. The tests run in the order of these members.
struct FilterStage {
  std::vector<Expression> required{};  // A record in which one of these is blank is dropped.
  std::optional<Instant> since{};
  std::optional<Instant> until{};
  std::vector<Expression> where{};
  std::vector<Expression> requiredOfKept{};  // Like `required`, but tested only in records that pass the rest.
  std::optional<Bucket> earlier{};           // The records of this time range pass too, for --compare.
};

// An expression, and the output column that shows it.
struct Key {
  Expression expression;
  KeyColumn column;
};

// The items are the words of a text.
struct WordItems {
  Expression source;
  bool lower = false;
  bool unicodeWords = false;
  std::shared_ptr<const TextSet> stopwords{};
  bool needsUtf8 = false;
  std::string canonical{};  // The options, as the query's identity spells them.
};

// The items are a record's fields. Each item gives two keys: the field's title and its value.
struct FieldItems {
  std::vector<Key> fields;  // If empty, each file's schema decides which fields are tried.
  Expression condition;     // Fields that only restate what this condition reads are not tried.
};

// The items are those that an earlier Unnest stage has given, each with its size in front.
struct CarriedItems {
  Expression source;
};

// The items are those of a JSON array, or the pieces of a text.
struct ArrayItems {
  Expression source;
  std::optional<std::string> separator{};
  std::string name{};
};

// Counts each record once for each of its items. An item of an array is a record to the later stages, with a field of
// kind kArrayItem. Any other item is a key of kind kItem in the next stage.
struct UnnestStage {
  std::variant<WordItems, FieldItems, CarriedItems, ArrayItems> items;
};

// A value that a later stage uses. Only its file's decimal mark and time layout tell how to read it, so it is cast to
// the type that the stage needs while its record is read.
struct CarriedValue {
  enum class Need : std::uint8_t {
    kAsItIs,
    kAsLogged,     // As it is, but a size that is logged as `-` stays missing.
    kKey,          // As it is, and the Cluster stage must be able to tell that it is a mask.
    kMaybeNumber,  // As it is, but with a decimal point.
    kNumber,
    kRanked,  // A number, or a time if the file's first values are times.
    kNumberOrTime,
    kTime,
    kSortable,  // A number or a time if it is one, and otherwise a text.
    // The remaining three have no expression.
    kRecordTime,
    kPrinted,  // The text that the Project stage prints.
    kFields,   // The items of `SeriesStage::fields`.
  };

  Expression expression{};
  Need need = Need::kAsItIs;
  bool mustBeGood = false;  // A record in which the value is bad is dropped at once.
};

// Sorts the records into series, so that the later record stages can have expressions of kind kOver. Their other
// expressions are of kind kCarried, and only those values of a record are kept.
struct SeriesStage {
  enum class Order : std::uint8_t { kAny, kByTimeIfLogged, kByTime };

  std::vector<Expression> keys{};
  Order order = Order::kAny;
  // With --compare, the records before this time are of the earlier window, and have series of their own.
  std::optional<Instant> splitTime{};
  std::vector<CarriedValue> carried{};
  std::optional<UnnestStage> fields{};
  // The comparisons of later stages that have a bare word which could be a field. Binding to a file checks them.
  std::vector<std::shared_ptr<const Comparison>> comparisons{};
};

struct SortColumn {
  Expression by;
  bool isDescending = false;

  // The index of the result's key, if the column is just that key.
  [[nodiscard]] std::optional<std::size_t> key() const {
    return by.kind == Expression::Kind::kKey ? std::optional(by.column) : std::nullopt;
  }
};

// How many records of the same file are printed before and after each one that passes the filter.
struct RecordContext {
  std::uint64_t before = 0;
  std::uint64_t after = 0;
};

// Prints each record, or some expressions of it.
struct ProjectStage {
  std::vector<Key> columns{};         // If empty, `line` is printed, under its file's header.
  std::vector<SortColumn> orderBy{};  // If empty, records keep their input order.
  std::optional<std::uint64_t> top{};
  Expression line = Expression::ofField("_line");
  std::optional<RecordContext> context{};
  bool redacts = false;          // What is printed comes from a copy of the record without its secrets.
  bool namesFiles = false;       // Whole records are labelled with their file, and have no header.
  bool printsLoneHeader = true;  // A file's header is printed even if none of its records is.
  bool isOfWholeRecords = true;  // False after an Unnest or a Series stage, when lines cannot be parsed again.
  // After a Series stage, the carried value that holds the record as it is printed, unless a column needs the series.
  std::optional<Expression> printed{};

  // Whether the records are sorted by time alone, and one that has no time takes that of the record above it.
  [[nodiscard]] bool isTimeline() const {
    return isOfWholeRecords && orderBy.size() == 1 && orderBy[0].by.kind == Expression::Kind::kTimeIfAny;
  }
};

// What one or more aggregates read from each record.
struct AggregateArgument {
  enum class Kind : std::uint8_t { kNothing, kNumbers, kNumbersOrTimes, kTexts, kCondition, kTextAndTime, kRecordTime };

  Kind kind = Kind::kNothing;
  std::vector<Expression> expressions{};  // Only kTexts and kTextAndTime have several.
  std::optional<Expression> onlyIf{};
  std::string canonical{};
  bool isOfEarlierWindow = false;  // With --compare, each argument is read in only one of the two windows.
};

// Groups its input by keys, and computes aggregates for each group.
struct AggregateStage {
  ResultSchema schema{};
  std::vector<Expression> keys{};              // One for each key of the schema. A bucket uses the record's time.
  std::vector<AggregateArgument> arguments{};  // Indexed by AggregateSpec::argument.
  std::vector<Expression> inSeconds{};         // Values that later stages take to be seconds, which binding checks.
  std::vector<Expression> keyComparisons{};    // The later stages' comparisons of a key, which binding checks too.

  void addKey(Key key);
  // Makes the record's time bucket the first key.
  void addBucketKey(Span every);
};

// Joins page views into visits, which the following Filter and Aggregate stages take as their records.
//
// Its input is an ordinary grouping, so it spills, merges and resumes. Each group is a fragment: one visitor's page
// views in a time bucket no wider than the gap, which therefore belong to one visit. Only a page view that is a step of
// a funnel must keep its own position in the order, and is a fragment by itself.
struct SessionStage {
  // The indexes of a fragment's aggregates. The last two exist only if the query needs them, and `totals` follow.
  enum AggregateIndex : std::uint8_t { kViews, kFirstTime, kLastTime, kFirstPage, kLastPage };

  std::optional<Instant> gap{};  // A longer pause starts a new visit. With none, each visitor has one visit.
  std::size_t funnelSteps = 0;   // The number of steps in the funnel.
  // The values that a visit takes from its first page view. They are packed after the page in kFirstPage.
  std::vector<Expression> carried{};
  std::vector<Expression> totals{};  // The values that are added up over a visit's page views.
  std::bitset<kVisitFieldCount> usedFields{};

  [[nodiscard]] bool uses(VisitField field) const { return usedFields[static_cast<std::size_t>(field)]; }
  // A fragment's keys are its bucket if there is a gap, the visitor's keys, and then this many more: one that holds the
  // page view itself or nothing, and one for each step, which is missing unless the page view matches that step.
  [[nodiscard]] std::size_t keysAfterVisitor() const {
    return funnelSteps > 0 || splitsSeconds() ? 1 + funnelSteps : 0;
  }
  [[nodiscard]] bool splitsSeconds() const { return gap && *gap < kMicrosPerSecond; }
  // The number of aggregates before the totals.
  [[nodiscard]] std::size_t slotCount() const;
  // How long before the start of the time range a fragment can still change the result. Nothing means without limit.
  [[nodiscard]] std::optional<Instant> lookback() const;
};

// Merges the groups whose messages differ only in a name, and so turns masks into patterns.
struct ClusterStage {};

// Keeps the field values that are more common among the matching records than chance would make them. Its input has a
// field and a value as keys, and these aggregates.
struct ScoreStage {
  // The stage replaces the hash of a group's set of records with the strength of the evidence.
  enum AggregateIndex : std::uint8_t { kMatching, kOthers, kEvidence, kSlotCount };
};

// Adds an empty group for each step along the first key that has no records.
struct FillStage {
  enum class Axis : std::uint8_t { kTime, kHistogram };

  Axis axis = Axis::kTime;
};

// The rows that agree in some keys. It is what SQL calls a window's partition.
struct Partitioning {
  std::vector<std::size_t> keys{};
  // If set, the groups are also added up to one total for each partition, in which these aggregates are computed.
  std::optional<std::vector<std::size_t>> totals{};
};

// Gives each row what it needs from the rest of its partition. With totals, it appends the partition's aggregates to
// the row's slots, as share() needs. Without, it gives each partition's rows together and in time order, as running()
// and change() need.
struct WindowStage {
  Partitioning partitions;
};

// Makes one row of each partition, with a column for each value of `key`.
struct PivotStage {
  Partitioning partitions;
  std::size_t key = 0;
  bool fillsBuckets = false;  // A time bucket with no records gets a row too.
  bool fillsCells = false;    // A cell with no records gets a group, which an earlier Window stage needs to see.
};

// Computes the result's columns, tests its rows, and puts them in order. Keys are numbered as in the schema. Here, as
// in --top-groups, a group is the rows that share a bucket or the keys of --per.
struct SortStage {
  std::optional<std::size_t> pivot{};    // The key whose values have become columns.
  std::vector<std::size_t> keyOrder{};   // The printed keys: the bucket, those of --per, and then the others.
  std::vector<std::size_t> groupKeys{};  // Rows that agree in these stand together, and `top` counts among them.
  bool inTimeOrder = false;              // The bucket is the first of `groupKeys`.
  std::vector<SortColumn> orderBy{};     // If empty, rows sort by all their keys.
  bool reverse = false;                  // The directions in `orderBy` already include this.
  std::optional<std::uint64_t> top{};
  std::optional<std::uint64_t> topGroups{};
  std::vector<Expression> having{};  // A row is kept if all of these hold.
  std::vector<Expression> failIf{};  // A kept row raises an alert if any of these holds.

  [[nodiscard]] bool hasPerKeys() const { return groupKeys.size() > (inTimeOrder ? 1 : 0); }
  [[nodiscard]] bool isTimeSeries() const { return inTimeOrder && keyOrder.size() == 1; }
  // Whether the groups of --per sort by a value. A Window stage must then have put their totals in the last slots.
  [[nodiscard]] bool sortsGroupsByTotals() const;
  // Every expression that is computed for a row with this schema.
  [[nodiscard]] std::vector<const Expression*> expressions(const ResultSchema& schema) const;
  [[nodiscard]] bool uses(const ResultSchema& schema, std::initializer_list<RowFunction> functions) const;
};

using Stage = std::variant<FilterStage, UnnestStage, SeriesStage, ProjectStage, AggregateStage, SessionStage,
                           ClusterStage, ScoreStage, FillStage, WindowStage, PivotStage, SortStage>;
using Stages = std::span<const Stage>;

// The first stage of that type, or null.
template <typename Wanted>
const Wanted* findStage(Stages stages) {
  const auto found =
      std::ranges::find_if(stages, [](const Stage& stage) { return std::holds_alternative<Wanted>(stage); });
  return found == stages.end() ? nullptr : std::get_if<Wanted>(&*found);
}

// The stages up to and including the first that aggregates. Records flow through these one batch at a time.
Stages upToAggregate(Stages stages);

struct Plan {
  ScanOptions scan{};
  std::vector<Stage> stages{};

  template <typename Wanted>
  [[nodiscard]] const Wanted* find() const {
    return findStage<Wanted>(stages);
  }
  [[nodiscard]] Stages recordStages() const { return upToAggregate(stages); }
  // The record stages have three parts: a Filter and an Unnest stage for each --each, perhaps a Filter and a Series
  // stage, and the stages from the last Filter on, which consume the records.
  [[nodiscard]] Stages arrayStages() const;
  [[nodiscard]] Stages seriesStages() const;
  [[nodiscard]] Stages consumingStages() const;
  [[nodiscard]] Stages groupStages() const;
  [[nodiscard]] Stages rowStages() const;

  // These three are only for a plan that aggregates. `storedSchema` describes the groups that the workers make, and
  // `schema` the printed rows. They differ only if there is a Session stage.
  [[nodiscard]] const ResultSchema& storedSchema() const { return find<AggregateStage>()->schema; }
  [[nodiscard]] const ResultSchema& schema() const;
  [[nodiscard]] const SortStage& sort() const { return std::get<SortStage>(stages.back()); }

  // Sets the time range of every schema and of the last Filter stage.
  void setPeriod(const Period& period);
};

}  // namespace logmill
