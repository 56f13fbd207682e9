#include "report/report.h"

#include "base/error.h"
#include "base/text.h"
#include "engine/cells.h"
#include "engine/rank.h"
#include "query/presets.h"
#include "report/catalog.h"
#include "report/command.h"
#include "report/timeline.h"

namespace logmill {
namespace {

class PanelWriter final : public RowWriter {
 public:
  explicit PanelWriter(Panel& panel) : panel_(panel) {}

  void begin(const ResultHeader& header) override { panel_.rankedTotal = header.rankedTotal; }

  void row(std::span<const Cell> cells) override {
    PanelRow& row = panel_.rows.emplace_back();
    if (cells.size() > panel_.measures.size()) row.key = cells.front().text;
    for (const Cell& cell : cells.last(panel_.measures.size())) row.values.emplace_back(cell.text);
  }

 private:
  Panel& panel_;
};

void addSeries(Aggregation& finer, Aggregation& coarser, const Shape& shape) {
  std::mutex mutex;
  std::map<Instant, Instant> starts;
  finer.visit(0, [&](std::size_t, const Groups& groups) {
    const std::lock_guard lock(mutex);
    for (const std::string_view key : std::span(groups.keys).first(groups.size)) {
      starts[bucketIn(key)] = bucketOf(bucketIn(key), shape.every.value(), shape.zone).start;
    }
  });
  coarser.absorbAll(finer, [&](std::string_view key, std::string& out) { appendFixed(out, starts.at(bucketIn(key))); });
  finer.release();
}

QueryText withZone(QueryText text) {
  if (text.tz.empty()) text.tz = "local";
  return text;
}

Accounting accountingOf(const Account& account) {
  Accounting accounting{account.counters, {}, {}};
  for (const std::optional<FirstDrop>& first : account.firstDrops) {
    if (first)
      accounting.examples.push_back({first->dropped.reason, first->file, first->dropped.line, first->dropped.text});
  }
  return accounting;
}

}  // namespace

Report::Report(ReportRequest request) : request_(std::move(request)), base_(buildQuery(withZone(request_.query))) {
  // The reader may run a command on another day, and in another zone.
  const Zone& zone = base_.shape.zone;
  const auto addBound = [&](std::string option, const std::string& typed, std::optional<Instant> instant) {
    if (!instant) return;
    request_.filterWords.push_back(std::move(option));
    request_.filterWords.push_back(base_.movingIdentity.empty() ? typed : zone.format(*instant));
  };
  addBound("--since", request_.query.since, base_.since);
  addBound("--until", request_.query.until, base_.until);
  request_.readingWords.insert(request_.readingWords.end(), {"--tz", zone.name()});
}

void Report::ask(Panel panel, bool hasTime) {
  if (!fitToFields(panel, [hasTime](std::string_view field) { return hasTime || field != "time"; })) return;
  QueryText text = withZone(request_.query);
  text.by = panel.by;
  text.every = panel.every;
  text.agg = aggregateList(panel);
  text.where.insert(text.where.end(), panel.where.begin(), panel.where.end());
  if (!panel.by.empty()) text.ranking.top = kRowsPerRanking;
  queries_.push_back(buildQuery(text));
  panels_.push_back(std::move(panel));
}

// Which fields the log holds is known only afterwards, and one that it lacks costs little. But a query that needs
// the time cannot be put to a log without one.
void Report::askAll(bool hasTime) {
  ask(totalsPanel(), hasTime);
  ask(hoursPanel(), hasTime);
  for (Panel& panel : rankingPanels()) ask(std::move(panel), hasTime);
  if (!request_.query.every.empty()) return ask(timelinePanel(request_.query.every), hasTime);
  for (const BucketSize& size : kBucketSizes) {
    ask(timelinePanel(std::string(size.every)), hasTime);
    if (hasTime && size.seconds > 0) queries_.back().longestSpan = size.seconds * kMicrosPerSecond * kMostSpanned;
  }
}

Panel Report::answer(Run& run, std::size_t number) const {
  Panel panel = panels_[number];
  PanelWriter writer(panel);
  panel.totalRows = rank(run.aggregation(number), queries_[number].shape, queries_[number].ranking, writer).keptRows;
  return panel;
}

// Each row is in one of the series, whichever was open when it came. The finer ones add up to the one that is shown.
void Report::addTimeline(Run& run, ReportContent& content) const {
  const auto isTimeline = [](const Panel& panel) { return panel.id == "timeline"; };
  const auto finest =
      static_cast<std::size_t>(std::find_if(panels_.begin(), panels_.end(), isTimeline) - panels_.begin());
  if (finest == panels_.size()) return;
  const auto timeIn = [&](std::string_view name) {
    return TimeParser(Zone())
        .parse(content.totals.rows.front().values[content.totals.column(name).value()])
        .value_or(0);
  };
  const Instant span = timeIn("last") - timeIn("first");
  std::size_t shown = finest;
  while (run.isGivenUp(shown) || span > queries_[shown].longestSpan.value_or(span)) ++shown;

  for (std::size_t finer = finest; finer < shown; ++finer) {
    addSeries(run.aggregation(finer), run.aggregation(shown), queries_[shown].shape);
  }
  Panel& timeline = content.panels.emplace_back(answer(run, shown));
  content.timelineNote = concat("For each ", bucketName(timeline.every));
  if (keepBusiestStretch(timeline)) content.timelineNote += concat("; only the busiest ", kMostBuckets, " in a row");
}

std::string Report::commandEnding() const {
  std::vector<std::string> options = request_.filterWords;
  options.insert(options.end(), request_.readingWords.begin(), request_.readingWords.end());
  return concat(" ", shellOptions(options), " ", shellFiles(request_.files));
}

std::string Report::make(Run& run, Sink* rejects) {
  const Place first = run.scout([](const Layout& layout) { return layout.isWeb; });
  if (first.layout && !first.layout->isWeb) {
    failUsage(concat("report needs a web log, and ", printable(first.fileName), " is read as ", first.layout->format,
                     "\n", describeFields(*first.layout), "\n--log-format reads a web log in a format of your own"));
  }
  askAll(first.layout && first.layout->findLogged("time"));
  run.execute(queries_, {.rejects = rejects, .typed = &base_});

  ReportContent content;
  content.source = request_.files == std::vector<std::string>{"-"} ? "standard input" : shellFiles(request_.files);
  content.filter = shellWords(request_.filterWords);
  content.zone = base_.shape.zone.name();
  content.totals = answer(run, 0);
  content.accounting = accountingOf(run.account());
  const bool hasRequests = run.account().counters[Verdict::kUsed] > 0;
  if (hasRequests) {
    for (std::size_t number = 1; number < panels_.size(); ++number) {
      if (panels_[number].id != "timeline") content.panels.push_back(answer(run, number));
    }
    addTimeline(run, content);
  }
  const std::string ending = commandEnding();
  const auto complete = [&](Panel& panel) {
    const bool isKept = fitToFields(panel, [&](std::string_view field) { return hasRequests && run.sawField(field); });
    panel.command = panelCommand(panel) + ending;
    return isKept;
  };
  complete(content.totals);
  content.accounting.command = concat(panelCommand(content.totals), " --counters counters.json", ending);
  for (Panel& panel : std::exchange(content.panels, {})) {
    if (complete(panel)) content.panels.push_back(std::move(panel));
  }
  return reportPage(content);
}

}  // namespace logmill
