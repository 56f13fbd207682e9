// A second parser for a file's records. It has a batch of its own, so nothing that it reads is counted.
#pragma once

#include "base/batch.h"
#include "exec/record_binder.h"

namespace logmill {

struct SecondParser {
  // The schema and the options of `first` must outlive this parser.
  explicit SecondParser(const RecordBinder& first) : binder(first.schema(), first.options(), batch) {}

  Batch batch;
  RecordBinder binder;
};

}  // namespace logmill
