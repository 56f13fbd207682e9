// The plan as a partial result or a state holds it: the stages from its first Aggregate on, which are all that
// finishing the stored groups needs. A stage that holds expressions is stored as its options, and planned anew on load.
// The Cluster, Fill, Window and Pivot stages follow from the others, and are not stored.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/text/text.h"
#include "input/option_files.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "query/parsed_query.h"
#include "query/planner.h"
#include "query/spec.h"
#include "value/calendar.h"

namespace logmill {

struct StoredPlan {
  // A Session stage, with the Filter and Aggregate stages that follow it.
  struct Session {
    QuerySpec options;
    OptionFiles::Copies files;  // The lines of each file that the options name.
  };

  std::string identity{};
  std::uint8_t variant = 0;   // Preset::variant, or 0 until a record has been counted.
  std::string description{};  // The command as typed, for messages.

  ResultSchema schema{};  // The first Aggregate stage. After `decode`, its values have no expressions.
  std::optional<Session> session{};
  bool scores = false;
  QuerySpec sortOptions{};  // The Sort stage, which the options of `merge` may change.

  // Random numbers that identify the runs whose groups these are, so that `merge` counts none of them twice.
  std::vector<std::uint64_t> parts{};
  // The groups that come from states. A state's totals include its earlier deltas, which these ranges show.
  struct StateLines {
    std::uint64_t state = 0;
    std::uint64_t begin = 0;  // These two count the lines that the state had read.
    std::uint64_t end = 0;
  };
  std::vector<StateLines> stateLines{};

  // Fills in the stages, and leaves the other members to the caller.
  static StoredPlan of(const Plan& plan, const ParsedQuery& query, const Preset& preset);

  [[nodiscard]] std::string encode() const;
  // Throws DamagedBytes, or a usage error if this machine does not know the zone.
  static StoredPlan decode(ByteReader in);

  // Plans the stages up to the final groups, without reading any file. Throws DamagedBytes if they do not fit together.
  [[nodiscard]] Plan planGroups() const;

  // A printable description for messages.
  [[nodiscard]] std::string summary() const;

  // Whether the groups of the two can be merged. A run that saw no input has no variant, and no groups either.
  [[nodiscard]] bool agreesWith(const StoredPlan& other) const;
};

// Returns a random number for the groups that this process makes. It does not give away the seed of the hash tables.
inline std::uint64_t newPartId(std::size_t partition = 0) {
  return checksum(concat("part ", partition), processSeed());
}

// These read the parts that are encoded alike in every format version. They throw DamagedBytes.
std::vector<std::string> readTexts(ByteReader& in);
std::optional<Instant> readInstant(ByteReader& in);
Period readPeriod(ByteReader& in);
OptionFiles::Copies readFileCopies(ByteReader& in);
// Reads the kind of an aggregate, and what follows it.
Aggregate readAggregate(std::string typed, ByteReader& in);
// Reads the size of the buckets and the zone. The keys must have been read.
void readBuckets(ByteReader& in, ResultSchema& schema);
// Reads a key's unit, its spelling and the width of its buckets.
void readKeyDetails(ByteReader& in, KeyColumn& key);

}  // namespace logmill
