#include "index/index_store.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <initializer_list>

#include "base/hash.h"
#include "base/limits.h"
#include "base/text/text.h"

namespace logmill {
namespace {

constexpr std::int64_t kMostDatabaseBytes = 256 * kMiB;
// To wait longer for another process would cost more than most entries save.
constexpr int kMostWaitMilliseconds = 50;

struct DatabaseFailure {
  int code;
};

int checked(int code) {
  if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE) throw DatabaseFailure{code};
  return code;
}

// Runs the statement from its start, and returns whether it has given a row. `blob` is the parameter after the numbers.
bool runWith(sqlite3_stmt* statement, std::initializer_list<std::uint64_t> numbers, std::string_view blob = {}) {
  checked(sqlite3_reset(statement));
  int parameter = 1;
  for (const std::uint64_t number : numbers)
    checked(sqlite3_bind_int64(statement, parameter++, static_cast<sqlite3_int64>(number)));
  if (!blob.empty()) checked(sqlite3_bind_blob64(statement, parameter, blob.data(), blob.size(), SQLITE_STATIC));
  return checked(sqlite3_step(statement)) == SQLITE_ROW;
}

// SQLite notices damage to its own structures, but not to a value, nor a value that has moved to another key.
std::uint64_t checksumOfRow(IndexStore::Key key, std::string_view value) {
  return checksum(value, key.inode ^ key.hash);
}

// Returns the folder, or nothing unless it is the user's own. A run under sudo may have inherited another user's HOME,
// and must neither leave root's files there nor trust what it finds.
std::optional<std::string> ownCacheFolder() {
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return std::string(value != nullptr && value[0] == '/' ? value : "");
  };
  const auto isOwn = [](const std::string& folder, struct stat& status) {
    return stat(folder.c_str(), &status) == 0 && status.st_uid == geteuid();
  };
  struct stat status {};
  std::string folder = variable("XDG_CACHE_HOME");
  if (folder.empty()) {
    if (!isOwn(folder = variable("HOME"), status)) return std::nullopt;
    folder += "/.cache";
  }
  mkdir(folder.c_str(), S_IRWXU);
  mkdir((folder += "/logmill").c_str(), S_IRWXU);
  if (!isOwn(folder, status)) return std::nullopt;
  const bool isPrivate = (status.st_mode & (S_IRWXG | S_IRWXO)) == 0 || chmod(folder.c_str(), S_IRWXU) == 0;
  return isPrivate ? std::optional(folder) : std::nullopt;
}

}  // namespace

IndexStore::IndexStore() : database_(nullptr, sqlite3_close) {
  const std::optional<std::string> folder = ownCacheFolder();
  if (!folder) return;
  path_ = *folder + "/index.sqlite";
  attempt([this] { open(); });
  // A damaged database has now been removed.
  if (!database_ && access(path_.c_str(), F_OK) != 0) attempt([this] { open(); });
}

// The rollback journal undoes the work of a process that is killed. Nothing is synced, since the checksums show what a
// power cut has damaged.
void IndexStore::open() {
  sqlite3* database = nullptr;
  const int code = sqlite3_open_v2(path_.c_str(), &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  database_.reset(database);
  checked(code);
  sqlite3_busy_timeout(database, kMostWaitMilliseconds);
  execute(
      "PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF;"
      "CREATE TABLE IF NOT EXISTS entries (inode INTEGER, hash INTEGER, checksum INTEGER, value BLOB,"
      " UNIQUE (inode, hash))");
}

void IndexStore::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const DatabaseFailure& failure) {
    database_.reset();
    if (failure.code == SQLITE_CORRUPT || failure.code == SQLITE_NOTADB || failure.code == SQLITE_ERROR) {
      unlink((path_ + "-journal").c_str());
      unlink(path_.c_str());
    }
  }
}

IndexStore::Statement IndexStore::prepare(const char* sql) {
  sqlite3_stmt* statement = nullptr;
  checked(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr));
  return {statement, sqlite3_finalize};
}

void IndexStore::execute(const char* sql) { checked(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr)); }

std::int64_t IndexStore::numberFrom(const char* sql) {
  const Statement statement = prepare(sql);
  return runWith(statement.get(), {}) ? sqlite3_column_int64(statement.get(), 0) : 0;
}

void IndexStore::read(const std::function<void(const Find& find)>& search) {
  if (!database_) return;
  attempt([&] {
    execute("BEGIN");
    Statement select = prepare("SELECT checksum, value FROM entries WHERE inode = ? AND hash = ?");
    search([statement = select.get()](Key key) -> std::optional<std::string_view> {
      if (!runWith(statement, {key.inode, key.hash})) return std::nullopt;
      const auto* const bytes = static_cast<const char*>(sqlite3_column_blob(statement, 1));
      const std::string_view value(bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement, 1)));
      const bool isIntact = static_cast<std::uint64_t>(sqlite3_column_int64(statement, 0)) == checksumOfRow(key, value);
      return isIntact ? std::optional(value) : std::nullopt;
    });
    select.reset();
    execute("COMMIT");
  });
}

// A row that is written gets the highest rowid, so the lowest are the oldest.
void IndexStore::write(std::span<const Row> rows) {
  if (!database_ || rows.empty()) return;
  attempt([&] {
    execute("BEGIN IMMEDIATE");
    const Statement insert = prepare("REPLACE INTO entries VALUES (?, ?, ?, ?)");
    Statement trim(nullptr, sqlite3_finalize);
    for (const auto& [key, value, mostBytesOfInode] : rows) {
      runWith(insert.get(), {key.inode, key.hash, checksumOfRow(key, value)}, value);
      if (mostBytesOfInode == 0) continue;
      if (!trim) {
        trim = prepare(
            "DELETE FROM entries WHERE inode = ?1 AND ?2 < (SELECT sum(length(value)) FROM entries AS newer"
            " WHERE newer.inode = ?1 AND newer.rowid >= entries.rowid)");
      }
      runWith(trim.get(), {key.inode, mostBytesOfInode});
    }
    const std::int64_t mostPages = kMostDatabaseBytes / numberFrom("PRAGMA page_size");
    while (numberFrom("PRAGMA page_count") - numberFrom("PRAGMA freelist_count") > mostPages) {
      execute(
          "DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries ORDER BY rowid"
          " LIMIT (SELECT count(*) / 8 + 1 FROM entries))");
      if (sqlite3_changes(database_.get()) == 0) throw DatabaseFailure{SQLITE_CORRUPT};
    }
    execute("COMMIT");
  });
}

}  // namespace logmill
