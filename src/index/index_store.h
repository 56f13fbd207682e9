// The store keeps the entries of all files in one SQLite database in the user's cache folder. It is disposable: no
// method throws or prints, and after any failure the store is simply empty for the rest of the run.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace logmill {

// One thread at a time may use a store. Any number of processes may use the same database.
class IndexStore {
 public:
  struct Key {
    std::uint64_t inode = 0;
    std::uint64_t hash = 0;  // Tells apart the entries of one inode.
  };

  struct Row {
    Key key;
    std::string value;
    // If not 0, the inode's oldest rows are removed until its values take at most this many bytes.
    std::uint64_t mostBytesOfInode = 0;
  };

  // Returns the key's value, which lasts until the next call, or nothing if it is absent or damaged.
  using Find = std::function<std::optional<std::string_view>(Key key)>;

  // Opens the database, which is created if need be.
  IndexStore();

  // Calls `search` in one transaction, unless the store has failed.
  void read(const std::function<void(const Find& find)>& search);
  // Adds or replaces the rows, and removes the oldest rows of all if the database has become too large.
  void write(std::span<const Row> rows);

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void open();
  void attempt(const std::function<void()>& action);
  Statement prepare(const char* sql);
  void execute(const char* sql);
  std::int64_t numberFrom(const char* sql);

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace logmill
