// SQLite's C interface, with owners for its handles and exceptions for its errors.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace tarn {

/// One connection. Not thread-safe.
class Sqlite {
 public:
  using Parameter = std::variant<int64_t, std::string_view>;

  /// The columns of one row, which are never NULL.
  struct Row {
    std::vector<std::variant<int64_t, std::string>> cells;

    int64_t integer(size_t column) const { return std::get<int64_t>(cells.at(column)); }
    const std::string& text(size_t column) const { return std::get<std::string>(cells.at(column)); }
  };

  enum class Access : uint8_t {
    Read,
    Write,
    UnsyncedWrite,  ///< A power cut may undo it, unless a Write has followed.
  };

  /// Rolls back unless it was committed. One that may write holds the write lock from the start.
  class Transaction {
   public:
    Transaction(Sqlite& database, Access access);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    void commit();

   private:
    Sqlite& database_;
  };

  /// `path` is a file, which is created if it is missing, or ":memory:".
  explicit Sqlite(std::string path);

  /// Makes a commit cost one sync, and lets other processes read meanwhile. The file remembers it.
  void useWriteAheadLog();

  /// Runs any number of statements.
  void script(const char* sql);
  /// Runs one statement, with a parameter for each `?`. `sql` is a literal, and is prepared once.
  std::vector<Row> run(const char* sql, std::initializer_list<Parameter> parameters = {});

  const std::string& path() const { return path_; }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void require(int status, int expected) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::unordered_map<const char*, Statement> prepared_;
};

}  // namespace tarn
