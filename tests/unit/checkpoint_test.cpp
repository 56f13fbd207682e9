#include "store/checkpoint/checkpoint_store.h"

#include <catch2/catch.hpp>
#include <functional>
#include <map>

#include "engine/chunk_queue.h"
#include "folder.h"
#include "store/blocks.h"

namespace logmill {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;
// By the file's name.
using News = std::map<std::string, std::string>;

constexpr FileTime kMinute = 60 * kFileSecond;
constexpr FileTime kDay = kMinute * 60 * 24;

// A folder of logs, and the runs of a cron job over it.
class CronJob {
 protected:
  // The text that is read. The checkpoints go from run to run in their stored form.
  News run(CheckpointStore::FromEnd fromEnd = CheckpointStore::FromEnd::kNever) {
    CheckpointStore checkpoints = load();
    InputOptions options;
    options.format.format = "text";
    ChunkQueue chunks(
        checkpoints.makeSplits(listInputs({logs.path()}).files, {.fromEnd = fromEnd, .now = fileTimeNow() + ahead})
            .splits,
        options);
    beforeReading();
    News news;
    Buffer buffer;
    while (const std::optional<ChunkQueue::Task> task = chunks.next(buffer)) {
      const std::string_view text = task->chunk.text;
      if (!text.empty()) news[fs::path(task->origin.name).filename()] += text;
      chunks.complete(*task, {static_cast<std::uint64_t>(std::count(text.begin(), text.end(), '\n')), !text.empty()});
      chunks.release(*task);
    }
    losses.clear();
    for (const std::string& loss : checkpoints.advance()) losses.push_back(loss);
    save(checkpoints);
    return news;
  }

  Folder logs;
  FileTime ahead = 0;  // how far the runs' clock is past the real one
  Strings losses;      // of the last run
  std::function<void()> beforeReading = [] {};

 private:
  [[nodiscard]] CheckpointStore load() const {
    CheckpointStore checkpoints;
    if (!fs::exists(home_ / "checkpoints")) return checkpoints;
    const File file = File::open(home_ / "checkpoints", O_RDONLY);
    PeekStream stream(std::make_unique<FileStream>(file));
    BlockReader reader(stream, "checkpoints", StoreKind::kState);
    checkpoints.read(reader);
    return checkpoints;
  }

  void save(const CheckpointStore& checkpoints) const {
    Sink sink(home_ / "checkpoints");
    BlockWriter writer(sink, StoreKind::kState);
    checkpoints.write(writer);
    writer.write(BlockType::kEnd, "");
    sink.commit();
  }

  Folder home_;
};

// More than a bookmark hashes at either end.
std::string longText() {
  std::string text;
  while (text.size() < 3 * Bookmark::kHashedBytes) text += concat("line at ", text.size(), "\n");
  return text;
}

TEST_CASE_METHOD(CronJob, "a log that grows is read on from where it was left") {
  const std::string start = GENERATE(as<std::string>(), "a\n", longText());
  logs.append("log", start);
  CHECK(run() == News{{"log", start}});
  CHECK(run().empty());
  logs.append("log", "b\nhalf");
  CHECK(run() == News{{"log", "b\n"}});
  logs.append("log", " a line\n");
  CHECK(run() == News{{"log", "half a line\n"}});
  CHECK(losses.empty());
}

TEST_CASE_METHOD(CronJob, "a log that is fetched again just after it was found empty is not read twice") {
  logs.append("log", longText());
  run();
  fs::resize_file(logs / "log", 0);
  beforeReading = [this] { logs.append("log", longText() + "new\n"); };
  CHECK(run().empty());
  beforeReading = [] {};
  CHECK(run() == News{{"log", "new\n"}});
}

TEST_CASE_METHOD(CronJob, "a log is known under a new name, and another under its old one is new") {
  logs.append("log", "a\n");
  run();
  logs.append("log", "b\n");
  fs::rename(logs / "log", logs / "log.1");
  logs.append("log", "c\nd\n");
  CHECK(run() == News{{"log", "c\nd\n"}, {"log.1", "b\n"}});
  fs::rename(logs / "log.1", logs / "log.2");
  fs::rename(logs / "log", logs / "log.1");
  CHECK(run().empty());
  CHECK(losses.empty());
}

TEST_CASE_METHOD(CronJob, "a log that is copied and then emptied is read on in its copy") {
  logs.append("log", "a\n");
  run();
  logs.append("log", "b\n");
  fs::copy(logs / "log", logs / "log.1");
  fs::resize_file(logs / "log", 0);
  logs.append("log", "c\n");
  CHECK(run() == News{{"log", "c\n"}, {"log.1", "b\n"}});
  CHECK(losses.empty());
}

TEST_CASE_METHOD(CronJob, "a log and its copy are read once") {
  const std::string start =
      GENERATE(as<std::string>(), "2024-03-01 10:00:00 a\n2024-03-01 10:00:00 z\n", "x\ny\nz\n", longText());
  logs.append("log", start);
  fs::copy(logs / "log", logs / "log.1");
  logs.append("log", "b\n");
  CHECK(run() == News{{"log", start + "b\n"}});
  fs::resize_file(logs / "log", 0);
  logs.append("log", "c\n");
  CHECK(run() == News{{"log", "c\n"}});
}

TEST_CASE_METHOD(CronJob, "logs that start alike and then part are two logs") {
  const std::string start = GENERATE(as<std::string>(), "a\n", longText());
  logs.append("one", start + "b\n");
  logs.append("other", start + "c\n");
  CHECK(run() == News{{"one", start + "b\n"}, {"other", start + "c\n"}});
  logs.append("other", "d\n");
  CHECK(run() == News{{"other", "d\n"}});
}

TEST_CASE_METHOD(CronJob, "a log that goes missing is reported once, and known when it comes back") {
  logs.append("log", "a\nhalf");
  run();
  const Folder elsewhere;
  fs::rename(logs / "log", elsewhere / "log");
  logs.append("log", "b\n");
  CHECK(run() == News{{"log", "b\n"}});
  REQUIRE(losses.size() == 1);
  CHECK_THAT(losses.front(), Catch::StartsWith("lines are lost: " + logs / "log"));
  run();
  CHECK(losses.empty());
  fs::rename(elsewhere / "log", logs / "log.1");
  logs.append("log.1", " a line\n");
  CHECK(run() == News{{"log.1", "half a line\n"}});
}

TEST_CASE_METHOD(CronJob, "a log that is gone is remembered for 400 days") {
  const FileTime days = GENERATE(399, 401);
  CAPTURE(days);
  const Folder elsewhere;
  logs.append("log", "a\n");
  run();
  fs::rename(logs / "log", elsewhere / "log");
  run();
  ahead = days * kDay;
  run();
  fs::rename(elsewhere / "log", logs / "log");
  CHECK(run() == (days < 400 ? News() : News{{"log", "a\n"}}));
}

TEST_CASE_METHOD(CronJob, "the 400 days start when a log goes, however long it lay unchanged") {
  const Folder elsewhere;
  logs.append("log", "a\n");
  run();
  ahead = 500 * kDay;
  CHECK(run().empty());
  fs::rename(logs / "log", elsewhere / "log");
  run();
  ahead += 399 * kDay;
  run();
  fs::rename(elsewhere / "log", logs / "log");
  CHECK(run().empty());
}

TEST_CASE_METHOD(CronJob, "a last line without a newline waits for an hour") {
  logs.append("log", "a\nlast");
  CHECK(run() == News{{"log", "a\n"}});
  ahead = 55 * kMinute;
  CHECK(run().empty());
  ahead = 61 * kMinute;
  CHECK_THAT(run()["log"], Catch::StartsWith("last"));
  CHECK(run().empty());
  ahead = 0;

  SECTION("and may then get its newline") {
    logs.append("log", "\nb\n");
    CHECK_THAT(run()["log"], Catch::Matches("\n?b\n"));
  }
  SECTION("and stops the run if it then goes on") {
    logs.append("log", " and more\n");
    CHECK_THROWS_WITH(run(), Catch::Contains(logs / "log") && Catch::Contains("cannot tell"));
    CHECK(run(CheckpointStore::FromEnd::kWhereAmbiguous).empty());
    CHECK(losses.size() == 1);
    logs.append("log", "b\n");
    CHECK(run() == News{{"log", "b\n"}});
  }
}

TEST_CASE_METHOD(CronJob, "logs can be taken as read, all of them or only those in doubt") {
  logs.append("log", "a\nha");
  CHECK(run(CheckpointStore::FromEnd::kEverywhere).empty());
  logs.append("log", "lf\n");
  logs.append("other", "b\n");
  CHECK(run(CheckpointStore::FromEnd::kWhereAmbiguous) == News{{"log", "half\n"}, {"other", "b\n"}});
  CHECK(losses.empty());
}

}  // namespace
}  // namespace logmill
