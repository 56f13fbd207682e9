// A search parses only the records that may match, and the context of a match is among the others. So a chunk with a
// match is parsed again in full. Of any other chunk only the two ends are, since a match in the chunk before or after
// it may need them. A timeline finds the time of the record above in the same way.
#include "result/records/renderer.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/batch.h"
#include "base/rows.h"
#include "format/formats.h"
#include "format/multiline.h"
#include "format/records.h"

namespace logmill {
namespace {

using RecordKind = RenderedChunk::Record::Kind;

// Parses parts of a chunk again, and renders the matches with the records that are near them.
class ContextRenderer {
 public:
  ContextRenderer(const FilterStage& filter, const RecordLayout& layout, const RecordBinder& first)
      : first_(first),
        context_(layout.project.context.value_or(RecordContext())),
        needsTimes_(layout.project.isTimeline() && first.knowsTimeField()),
        multiline_(multilineRulesOf(first.schema().fileFormat())),
        parser_(first),
        projection_(filter, layout, parser_.binder) {
    parser_.binder.start();
  }

  RenderedChunk renderAll(const Chunk& chunk) {
    RenderedChunk rendered;
    render(chunk.text, chunk.joins, chunk.context, rendered);
    return rendered;
  }

  // The head must have one more record than the context needs, so that the gap after it stands for at least one.
  RenderedChunk renderEnds(const Chunk& chunk) {
    const std::string_view text = chunk.text;
    for (std::size_t size = kKiB; size < text.size() / 2 && chunk.joins.empty(); size *= 4) {
      const std::size_t headEnd = sureCutAfter(multiline_.get(), text, size);
      const std::size_t tailStart = sureCutAfter(multiline_.get(), text, text.size() - size);
      if (headEnd >= tailStart) break;
      RenderedChunk rendered;
      const std::uint64_t inHead = render(text.substr(0, headEnd), {}, chunk.context, rendered);
      addGap(rendered);
      rendered.lastSortKey.clear();
      const std::uint64_t inTail = render(text.substr(tailStart), {}, "", rendered);
      if (inHead > context_.after && inTail >= context_.before && (!needsTimes_ || !rendered.lastSortKey.empty()))
        return rendered;
    }
    return renderAll(chunk);
  }

 private:
  static void addGap(RenderedChunk& rendered) {
    if (rendered.records.empty() || rendered.records.back().kind != RecordKind::kGap)
      rendered.records.push_back({rendered.bytes.size(), RecordKind::kGap});
  }

  // Returns the number of records.
  std::uint64_t render(std::string_view lines, std::span<const Join> joins, std::string_view above,
                       RenderedChunk& rendered) {
    std::uint64_t count = 0;
    parser_.batch.origin = first_.origin();
    for (RecordSplitter splitter(lines, joins, multiline_.get(), above); splitter.next(parser_.batch);) {
      parser_.binder.parse(RecordBinder::Sharing::kAllRecords);
      projection_.select(parser_.batch);
      renderBatch(parser_.binder.records(), rendered);
      count += parser_.binder.records().size();
    }
    return count;
  }

  void renderBatch(Rows records, RenderedChunk& rendered) {
    PerRow<RecordKind> kinds{};
    kinds.fill(RecordKind::kGap);
    for (const Row row : parser_.batch.rows) kinds[row] = RecordKind::kMatch;
    // The batch on either side may have a match at its very edge.
    const auto markContext = [&](auto&& rows, std::uint64_t reach) {
      std::uint64_t left = reach;
      for (const Row row : rows) {
        if (kinds[row] == RecordKind::kGap && left > 0) kinds[row] = RecordKind::kOther;
        left = kinds[row] == RecordKind::kMatch ? reach : left - std::min<std::uint64_t>(left, 1);
      }
    };
    markContext(records, context_.after);
    markContext(std::vector(records.rbegin(), records.rend()), context_.before);

    Selection shown;
    shown.select(records, [&](Row row) { return kinds[row] != RecordKind::kGap; });
    projection_.formatter().prepare(shown);
    for (const Row row : records) {
      std::string sortKey = needsTimes_ || kinds[row] == RecordKind::kMatch ? projection_.sortKeyOf(records, row) : "";
      if (!sortKey.empty()) rendered.lastSortKey = std::move(sortKey);
      if (kinds[row] == RecordKind::kGap) {
        addGap(rendered);
        continue;
      }
      projection_.formatter().append(row, rendered.bytes);
      rendered.records.push_back({rendered.bytes.size(), kinds[row], rendered.lastSortKey});
    }
  }

  const RecordBinder& first_;
  RecordContext context_;
  bool needsTimes_;
  std::unique_ptr<MultilineRules> multiline_;
  SecondParser parser_;
  BoundProjection projection_;
};

class RecordRenderer final : public Operator {
 public:
  RecordRenderer(const FilterStage& filter, const RecordLayout& layout, RecordBinder& binder, RenderedChunk& rendered)
      : layout_(layout),
        project_(layout.project),
        listsRecords_(project_.top || project_.context || !project_.orderBy.empty()),
        projection_(filter, layout, binder),
        rendered_(rendered) {
    if (project_.context || (project_.isTimeline() && binder.knowsTimeField()))
      contextRenderer_ = std::make_unique<ContextRenderer>(filter, layout, binder);
  }

  void take(RowStates& states, Arena& /*scratch*/) override {
    projection_.select(states);
    projection_.formatter().prepare(states.rows);
    for (const Row row : states.rows) {
      projection_.formatter().append(row, rendered_.bytes);
      if (listsRecords_) addMatch(projection_.sortKeyOf(states.rows, row));
    }
  }

  void check(RowStates& states, Arena& /*scratch*/) override { projection_.select(states); }

  void endChunk(const Chunk& chunk) override {
    if (!contextRenderer_ || chunk.text.empty()) return;
    const auto needsOthers = [this](const RenderedChunk::Record& match) {
      return project_.context || match.sortKey.empty();
    };
    if (std::ranges::any_of(rendered_.records, needsOthers)) {
      rendered_ = contextRenderer_->renderAll(chunk);
    } else if (project_.context) {
      rendered_ = contextRenderer_->renderEnds(chunk);
    } else {
      rendered_.lastSortKey = contextRenderer_->renderEnds(chunk).lastSortKey;
    }
  }

  std::string contribution(RowStates& states, Arena& scratch) override {
    RenderedChunk earlier = std::exchange(rendered_, {});
    take(states, scratch);
    return std::exchange(rendered_, std::move(earlier)).bytes;
  }

  // A record that was printed as it was logged can be amended by printing the rest of it.
  bool amend(std::string_view before, std::string_view after) override {
    if (layout_.mode > RecordLayout::Mode::kTsv || !after.starts_with(before)) return before == after;
    rendered_.bytes += after.substr(before.size());
    if (listsRecords_) addMatch("");
    return true;
  }

 private:
  void addMatch(std::string sortKey) {
    rendered_.records.push_back({rendered_.bytes.size(), RecordKind::kMatch, std::move(sortKey)});
  }

  const RecordLayout& layout_;
  const ProjectStage& project_;
  bool listsRecords_;
  BoundProjection projection_;
  std::unique_ptr<ContextRenderer> contextRenderer_;
  RenderedChunk& rendered_;
};

}  // namespace

std::unique_ptr<Operator> makeRecordRenderer(const FilterStage& filter, const RecordLayout& layout,
                                             RecordBinder& binder, RenderedChunk& rendered) {
  return std::make_unique<RecordRenderer>(filter, layout, binder, rendered);
}

}  // namespace logmill
