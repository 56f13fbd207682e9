// What is asked of a log. Every command is one of these, run by the one engine.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "format/format.h"
#include "format/pattern.h"
#include "query/condition.h"
#include "query/ranking.h"
#include "query/shape.h"

namespace logmill {

// The numbers are stored; add new jobs at the end.
enum class Job : std::uint8_t { kQuery, kClean, kPv, kSitecount, kRespsize, kWordcount };

// `pv` is one query on a web log and another on columns. The numbers are stored.
enum class Variant : std::uint8_t { kUnknown, kWeb, kColumns };

// The options as typed. An empty string is one that was not given.
struct QueryText {
  Job job = Job::kQuery;
  std::string by;  // or the --fields of `clean`
  std::string agg;
  std::vector<std::string> where;
  std::string since;
  std::string until;
  std::string every;
  std::string tz;
  std::string inputTz;
  std::string timeField;
  std::string timeFormat;
  std::size_t minFields = 0;
  std::string require;
  // These two are here only because they give names their meaning.
  std::string regex;
  std::string columns;
  std::string extract;
  std::string wordField;
  std::string stopwords;
  bool lower = false;
  bool words = false;
  RankingText ranking;
  Instant now = 0;  // what ages count back from
};

// What aggregates read from each row.
struct ArgumentSource {
  enum class Kind : std::uint8_t { kNothing, kNumbers, kNumbersOrTimes, kTexts, kCondition };
  Kind kind = Kind::kNothing;
  std::vector<Expression> expressions{};
  std::optional<Condition> condition{};
  std::string canonical{};
};

struct WordOptions {
  Expression source;
  bool lower = false;
  bool unicodeWords = false;
  std::shared_ptr<const TextSet> stopwords{};
  std::size_t keyPlace = 0;  // among Shape::keys
};

struct Query {
  Job job = Job::kQuery;
  Variant variant = Variant::kUnknown;

  // Which rows count.
  std::size_t minFields = 0;
  std::shared_ptr<const PatternLayout> extract;
  std::vector<Expression> required;
  std::vector<Condition> where;
  std::optional<Instant> since;
  std::optional<Instant> until;

  // Where a row's time is, and how to read it.
  std::optional<Expression> timeField;
  std::string timeFormat;
  std::optional<Zone> inputZone;

  // What is made of them.
  std::vector<Expression> keys;  // those of the shape, less the bucket and the word
  std::optional<WordOptions> words;
  std::vector<ArgumentSource> arguments;
  Shape shape;
  Ranking ranking;
  std::vector<Expression> inSeconds;  // those that --having or --fail-if takes to be

  // For a series in a run of several queries: once its buckets span more than this it is given up, and the next query,
  // which gets no rows until then, takes over.
  std::optional<Instant> longestSpan;

  // Equal for queries whose unfinished results may be merged.
  std::string identity;
  // The same with --since and --until as typed, if one of them moves with the present; otherwise empty.
  std::string movingIdentity;
  std::vector<std::string> filesRead;

  [[nodiscard]] bool usesTime() const { return since || until || shape.every; }
  void forEachExpression(const std::function<void(const Expression&)>& visit) const;
};

// A mistake is a usage error. Until its variant is known, `pv` has only what the user typed.
Query buildQuery(const QueryText& text, Variant variant = Variant::kUnknown);

// Tells detection what the query needs from a file.
void addNeeds(const Query& query, FormatOptions& options);

// Whether the name is one that every record has, or that the query itself provides.
bool isProvidedField(const Query& query, std::string_view name);

}  // namespace logmill
