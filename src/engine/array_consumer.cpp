#include "engine/array_consumer.h"

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/batch.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "exec/filter.h"
#include "format/structured/json_values.h"

namespace logmill {

class ArrayConsumer::ArrayOperator final : public Operator {
 public:
  ArrayOperator(ArrayConsumer& owner, std::size_t array, RecordBinder& binder, std::size_t worker)
      : options_(std::get<ArrayItems>(std::get<UnnestStage>(owner.stages_[2 * array + 1]).items)),
        array_(array),
        binder_(binder),
        filter_(std::get<FilterStage>(owner.stages_[2 * array]), binder),
        source_(binder.asText(binder.bind(options_.source))) {
    binder.declareArray(options_.name, /*isJson=*/!options_.separator);
    next_ = owner.bindFrom(array + 1, binder, worker);
  }

  void take(RowStates& states, Arena& scratch) override {
    filter_.apply(states);
    run(states, scratch, {&Operator::check, [this] { next_->take(batch_, batch_.scratch); }});
  }

  void check(RowStates& states, Arena& scratch) override {
    filter_.apply(states);
    run(states, scratch, {&Operator::check});
  }

  void survey(RowStates& states, Arena& scratch) override { run(states, scratch, {&Operator::survey}); }

  std::string contribution(RowStates& states, Arena& scratch) override {
    std::string all;
    filter_.apply(states);
    run(states, scratch, {&Operator::check, [&] { all += next_->contribution(batch_, batch_.scratch); }});
    return all;
  }

  void endChunk(const Chunk& chunk) override { next_->endChunk(chunk); }
  bool amend(std::string_view before, std::string_view after) override { return next_->amend(before, after); }

 private:
  // The batch of records that is being unnested.
  struct Records {
    RowStates& states;
    Arena& scratch;
    std::vector<Binder::Fault> faults;
    PerRow<bool> hasUsedItem{};

    void drop(Row row, Verdict reason, std::string_view cause) {
      faults.push_back({row, reason, nullptr, std::nullopt, scratch.copy(cause)});
      states.drop(row, reason);
    }
  };

  // What is done with each batch of items. The first pass gives the verdicts, and the second gets only the items of
  // good records.
  struct Passes {
    void (Operator::*check)(RowStates& states, Arena& scratch);
    std::function<void()> use{};
  };

  void run(RowStates& states, Arena& scratch, const Passes& passes) {
    const Column sources = valuesOrDrop(source_, states);
    states.keepUsed();
    Records records{states, scratch, {binder_.faults().begin(), binder_.faults().end()}};
    const std::uint8_t filterStep = states.step;
    states.nextStep();
    saveRecords();

    // A record's items go into one batch if they fit, since they can then be checked and used from one parse.
    for (const Row row : states.rows) {
      const std::size_t earlier = items_.size();
      if (sources.tags[row] == Tag::kText) addItems(sources.texts[row], row, records);
      if (items_.size() > kBatchRows) passOn(earlier, records, passes);
      if (items_.size() > kBatchRows) passOn(items_.size(), records, passes);
    }
    passOn(items_.size(), records, passes);

    for (const Row row : states.rows) {
      if (records.hasUsedItem[row] || states.verdicts[row] != Verdict::kUsed) continue;
      states.verdicts[row] = Verdict::kFiltered;
      ++states.filteredByStep[filterStep];
    }
    states.keepUsed();
    copyRecords(firstRows(kBatchRows));
    binder_.restartBatch(states.rows, scratch);
    for (const Binder::Fault& fault : records.faults) binder_.note(fault);
  }

  void addItems(std::string_view text, Row row, Records& records) {
    if (const std::optional<std::string>& separator = options_.separator) {
      for (std::size_t at = 0, end = 0; end != kNotFound; at = end + separator->size())
        items_.push_back({text.substr(at, (end = text.find(*separator, at)) - at)});
    } else if (!splitJsonArray(text, records.scratch, items_)) {
      items_.resize(owners_.size());
      dropAsInvalid(row, text, records);
    }
    owners_.resize(items_.size(), row);
  }

  void dropAsInvalid(Row row, std::string_view text, Records& records) const {
    const bool isJson = trim(text).starts_with('[') || trim(text).starts_with('{');
    records.drop(row, Verdict::kBadText,
                 concat(printable(options_.source.baseName()), " ", quote(text), " is not a valid JSON array",
                        isJson ? "" : "; split(f,'SEP') cuts a text into items"));
  }

  // Checks the first `count` items, which are those of whole records, and then uses those of the good records.
  void passOn(std::size_t count, Records& records, const Passes& passes) {
    for (const bool isCheck : {true, false}) {
      for (std::size_t first = 0; first < count && (isCheck || passes.use); first += kBatchRows) {
        const Rows owners = Rows(owners_).subspan(first, std::min(kBatchRows, count - first));
        if (isCheck || count > kBatchRows) load(std::span(items_).subspan(first, owners.size()), owners, records);
        batch_.reset(owners.size());
        batch_.rows.narrow([&](Row row) { return isCheck || records.states.verdicts[owners[row]] == Verdict::kUsed; });
        isCheck ? ((*next_).*passes.check)(batch_, batch_.scratch) : passes.use();
        for (Row row = 0; row < owners.size() && isCheck; ++row) {
          const Verdict verdict = batch_.verdicts[row];
          records.hasUsedItem[owners[row]] |= verdict == Verdict::kUsed;
          if (verdict < records.states.verdicts[owners[row]])
            records.drop(owners[row], verdict, binder_.causeOf(row, verdict));
        }
      }
    }
    items_.erase(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(count));
    owners_.erase(owners_.begin(), owners_.begin() + static_cast<std::ptrdiff_t>(count));
  }

  // Fills the batch with these items. The fields for an item's members start out empty, so they stay missing for an
  // item that is not an object.
  void load(std::span<const JsonItem> items, Rows owners, Records& records) {
    copyRecords(owners);
    batch_.scratch.clear();
    batch_.reset(batch_.size = items.size());
    for (Row row = 0; row < items.size(); ++row) batch_.lines[row] = (*ofItem_.texts)[row] = items[row].text;
    *ofItem_.isNamed = true;
    batch_.rows.narrow([&](Row row) { return items[row].isObject; });
    if (!batch_.rows.empty()) memberParser_->parse(batch_);
    for (const Row row : batch_.rows) {
      if (batch_.verdicts[row] != Verdict::kUsed)
        dropAsInvalid(owners[row], concat("[", items[row].text, "]"), records);
    }
    batch_.reset(items.size());
    binder_.restartBatch(batch_.rows, batch_.scratch);
  }

  // Saves the records' fields, which the items will overwrite. The binder's leaves are looked up on the first call,
  // because they are complete only after the binder has started.
  void saveRecords() {
    if (leaves_.empty()) {
      leaves_ = binder_.leafTexts();
      savedTexts_.resize(leaves_.size());
      ParseRequest request = binder_.requestOfArray(array_);
      ofItem_ = request.captures.front();
      request.captures.erase(request.captures.begin());
      memberParser_ = jsonObjectParser(request);
    }
    for (std::size_t leaf = 0; leaf < leaves_.size(); ++leaf) savedTexts_[leaf] = *leaves_[leaf];
    savedLineOffsets_ = binder_.batch().lineOffsets;
  }

  // Makes the i-th row of the binder a copy of the record rows[i].
  void copyRecords(Rows rows) {
    for (std::size_t leaf = 0; leaf < leaves_.size(); ++leaf)
      std::ranges::transform(rows, leaves_[leaf]->begin(),
                             [&saved = savedTexts_[leaf]](Row row) { return saved[row]; });
    std::ranges::transform(rows, binder_.batch().lineOffsets.begin(),
                           [this](Row row) { return savedLineOffsets_[row]; });
  }

  const ArrayItems& options_;
  std::size_t array_;
  RecordBinder& binder_;
  Filter filter_;
  Node& source_;
  std::unique_ptr<Operator> next_;

  std::vector<Texts*> leaves_;
  std::vector<Texts> savedTexts_;
  PerRow<std::uint32_t> savedLineOffsets_{};
  Capture ofItem_;
  std::unique_ptr<Parser> memberParser_;

  std::vector<JsonItem> items_;  // The items that have not been passed on yet.
  std::vector<Row> owners_;      // The row of each item's record.
  Batch batch_;                  // A batch whose lines are items.
};

std::unique_ptr<Operator> ArrayConsumer::bindFrom(std::size_t array, RecordBinder& binder, std::size_t worker) {
  if (2 * array == stages_.size()) return ofItems_.bind(binder, worker);
  return std::make_unique<ArrayOperator>(*this, array, binder, worker);
}

}  // namespace logmill
