#include "engine/run.h"

#include <condition_variable>

#include "base/parallel.h"
#include "base/text.h"
#include "output/escape.h"

namespace logmill {
namespace {

// Less than this is parsed before a second thread would have started.
constexpr std::uint64_t kFewestBytesForThreads = 64 * kKiB;

void writeRejects(Sink& sink, std::string_view fileName, std::uint64_t linesBefore,
                  std::span<const DroppedLine> drops) {
  const bool onTerminal = !drops.empty() && sink.isTerminal();
  for (const auto& [reason, line, text] : drops) {
    std::string& out = sink.buffer();
    appendTsv(out, onTerminal ? printable(fileName) : fileName);
    out += concat("\t", linesBefore + line, "\t", kDropReasons[indexOf(reason)], "\t");
    // The text is last and keeps its tabs, so that `cut -f4-` gives the line back.
    for (const std::string_view cell : split(text, '\t')) {
      appendTsv(out, onTerminal ? printable(cell) : cell);
      out += '\t';
    }
    out.back() = '\n';
    sink.flushIfFull();
  }
}

}  // namespace

// Lets workers through one at a time, in the order of their chunks.
class Run::Turnstile {
 public:
  // False if the run has failed.
  bool await(std::uint64_t turn) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return next_ == turn || isBroken_; });
    return !isBroken_;
  }

  void pass(bool succeeded) {
    const std::lock_guard lock(mutex_);
    ++next_;
    isBroken_ |= !succeeded;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t next_ = 0;
  bool isBroken_ = false;
};

Run::Run(std::vector<Ledger::Task> tasks, InputOptions options, Workspace workspace)
    : options_(std::move(options)), workspace_(std::move(workspace)), feed_(std::move(tasks), options_, account_) {}

Place Run::scout(const std::function<bool(const Layout&)>& suits) {
  Place found;
  feed_.scout([&](const InputFile& file) {
    const bool isSuited = suits(*file.reading().layout);
    if (isSuited || !found.layout) found = {0, std::string(file.origin().name), file.reading().layout};
    return isSuited;
  });
  return found;
}

std::uint64_t Run::totalBytes() const {
  std::uint64_t total = 0;
  for (const Ledger::Task& task : feed_.tasks()) {
    if (!S_ISREG(task.input.status.st_mode)) return 0;
    total += static_cast<std::uint64_t>(task.input.status.st_size);
  }
  return total;
}

void Run::execute(std::span<const Query> queries, const Setup& setup) {
  for (const Query& query : queries) {
    Target& target = targets_.emplace_back();
    target.query = &query;
    if (query.job != Job::kClean)
      target.aggregation = std::make_unique<Aggregation>(query.shape.specs(), workspace_.share(queries.size()));
  }
  const bool keepsEveryDrop = setup.rejects != nullptr || setup.observer;
  const Assignment assignment{targets_, findings_, setup.clean, keepsEveryDrop,
                              setup.hasHistory || feed_.tasks().size() > 1};
  const bool isTiny = totalBytes() - 1 < kFewestBytesForThreads && options_.reader.chunkBytes == 0;
  const std::size_t threads = isTiny ? 1 : workspace_.threads;
  const bool keepsOrder = setup.clean != nullptr || keepsEveryDrop;
  feed_.setFilesAtOnce(keepsOrder ? 1 : threads);
  Turnstile turnstile;
  std::vector<Counters> counters(threads);
  inParallel(threads, [&](std::size_t thread) {
    try {
      Worker worker(thread, assignment);
      work(worker, setup, keepsOrder ? &turnstile : nullptr);
      counters[thread] = worker.finish();
    } catch (...) {
      feed_.stop();
      turnstile.pass(false);
      throw;
    }
  });
  for (const Counters& ofWorker : counters) account_.counters += ofWorker;
  std::sort(account_.failures.begin(), account_.failures.end());
  findings_.conclude(queries.front(), {setup.seesOnlyAPart, setup.hasHistory, setup.typed}, account_);
}

void Run::work(Worker& worker, const Setup& setup, Turnstile* turnstile) {
  Buffer buffer;
  while (const std::optional<Feed::Claim> claim = feed_.next(buffer)) {
    Worker::Outcome& outcome = worker.process(*claim);
    const bool isIntact = feed_.release(*claim);
    if (turnstile != nullptr && !turnstile->await(claim->turn)) return;
    const std::uint64_t linesBefore = feed_.place(*claim, outcome.lines, std::move(outcome.firstDrops));
    if (turnstile == nullptr) continue;
    if (setup.rejects != nullptr) writeRejects(*setup.rejects, claim->origin.name, linesBefore, outcome.everyDrop);
    if (setup.observer) setup.observer(*claim, linesBefore, outcome.everyDrop);
    if (setup.clean != nullptr && isIntact)
      setup.clean->deliver(claim->chunk.layout.get(), claim->isResumed, outcome.rendered);
    turnstile->pass(true);
  }
}

std::vector<Ledger::Task> wholeFiles(const std::vector<InputPath>& files) {
  std::vector<Ledger::Task> tasks;
  tasks.reserve(files.size());
  for (const InputPath& file : files) tasks.push_back({file, {}});
  return tasks;
}

}  // namespace logmill
