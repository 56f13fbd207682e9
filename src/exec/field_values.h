// The keys of `explain`: for each field that it tries, that field's title and its value.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/arena.h"
#include "base/batch.h"
#include "exec/binder.h"
#include "exec/node.h"
#include "format/schema.h"
#include "query/parsed_query.h"
#include "query/query.h"

namespace logmill {

// One for each worker and reading.
class FieldValues {
 public:
  // The i-th key goes with rows[i]. It is the last two parts of a group's key.
  using Take = std::function<void(Rows rows, const Texts& keys)>;

  FieldValues(const Contrast& contrast, const ScanOptions& records, const Schema& schema, Binder& binder);

  // Rows with a bad value are dropped.
  void evaluate(RowStates& states);

  // First every row with two empty parts, for the totals. A missing value has no key, since it is what those leave.
  void forEach(Rows rows, const Take& take);

 private:
  struct Suspect {
    std::string start;  // of its keys
    Node* node;
  };

  std::vector<Suspect> suspects_;
  Arena room_;
};

}  // namespace logmill
