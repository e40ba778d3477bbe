// One client's connection: logging in, then answering its commands one at a time.
#include "server/mysql/mysql_protocol.h"

#include <exception>
#include <functional>
#include <utility>

#include "base/log.h"
#include "server/mysql/handshake.h"
#include "server/mysql/open_statements.h"
#include "server/mysql/responses.h"
#include "session/engine.h"
#include "session/session.h"
#include "sql/script.h"

namespace tarn::mysql {
namespace {

enum class Command : uint8_t {
  Quit = 0x01,
  InitDatabase = 0x02,
  Query = 0x03,
  FieldList = 0x04,
  Statistics = 0x09,
  Kill = 0x0C,
  Ping = 0x0E,
  ChangeUser = 0x11,
  Prepare = 0x16,
  Execute = 0x17,
  SendLongData = 0x18,
  CloseStatement = 0x19,
  ResetStatement = 0x1A,
  SetOption = 0x1B,
  Fetch = 0x1C,
  ResetConnection = 0x1F,
};

constexpr uint8_t kFileRequestHeader = 0xFB;
/// For each packet of a file, which may come from a pipe.
constexpr std::chrono::seconds kFilePatience(600);

/// A database as the protocol names it, without quotes: `database` or `catalog.database`.
ast::Use useStatement(std::string_view name) {
  const size_t dot = name.find('.');
  if (dot == std::string_view::npos) {
    return {{std::string(name)}};
  }
  return {{std::string(name.substr(0, dot)), std::string(name.substr(dot + 1))}};
}

uint32_t statementId(PayloadReader& fields) {
  return static_cast<uint32_t>(fields.fixed(4));
}

class Connection final : public Conversation {
 public:
  Connection(Engine& engine, ClientSocket& socket)
      : engine_(engine),
        socket_(socket),
        channel_(socket, kLoginPatience),
        session_(engine, [&socket] { socket.hangUp(); }),
        statements_(engine.memory()) {}

  void run() override {
    open_ = open_ || answer([this] { logIn(); });
    while (open_ && hasCommand()) {
      answer([this] { serveCommand(); });
    }
    channel_.flush();
  }

  void abort() override { session_.kill(); }

 private:
  /// Runs `step`, and says whether it succeeded. If it did not, the client is sent the error.
  template <typename Step>
  bool answer(Step step) {
    try {
      step();
      return true;
    } catch (const Disconnected&) {
      throw;
    } catch (...) {
      const Error error = Error::current();
      if (error.kind() == ErrorKind::Internal) {
        logError(fmt::format("Connection {}: {}", session_.state().id, error.what()));
      }
      sendError(channel_, error);
      return false;
    }
  }

  void logIn() {
    const LoginRequest request = handshake(channel_, socket_, engine_, session_.state().id);
    sendsFiles_ = request.sendsFiles;
    multiStatements_ = request.multiStatements;
    admit(request);
  }

  /// Nothing of the user before is left, and a refusal ends the connection.
  void logInAgain(PayloadReader& fields) {
    open_ = false;
    reset();
    session_.exchangeDatabase({});
    admit(changeUser(fields, channel_, socket_, engine_));
    open_ = true;
  }

  void reset() {
    statements_.clear();
    session_.reset();
  }

  void admit(const LoginRequest& request) {
    session_.logIn(request.identity, std::bind_front(&Connection::readClientFile, this));
    if (!request.database.empty()) {
      session_.execute(useStatement(request.database));
    }
    sendOk(channel_, status());
  }

  bool hasCommand() {
    const Variables& variables = session_.state().variables;
    channel_.setWritePatience(std::chrono::seconds(variables.netWriteTimeout));
    channel_.releaseBuffer();
    socket_.setBusy(false);
    return socket_.hasRequest(std::chrono::seconds(variables.waitTimeout));
  }

  void serveCommand() {
    const std::string payload = channel_.receive(kMaxAllowedPacket, PacketChannel::kStallPatience);
    socket_.setBusy(true);
    PayloadReader fields(payload);
    serve(fields);
  }

  void serve(PayloadReader& fields) {
    switch (const auto command = static_cast<Command>(fields.fixed(1))) {
      case Command::Query:
        return query(fields.rest());
      case Command::InitDatabase:
        return sendResult(idleSession().execute(useStatement(fields.rest())));
      case Command::FieldList:
        return listFields(fields);
      case Command::Statistics:
        return channel_.send(statistics());
      case Command::Kill:
        return sendResult(idleSession().execute(fmt::format("KILL {}", fields.fixed(4))));
      case Command::SetOption:
        multiStatements_ = fields.fixed(2) == 0;
        return sendEof(channel_, status());
      case Command::Ping:
        return sendOk(channel_, status());
      case Command::ResetConnection:
        reset();
        return sendOk(channel_, status());
      case Command::ChangeUser:
        return logInAgain(fields);
      case Command::Quit:
        open_ = false;
        return;
      case Command::Prepare:
        return prepare(fields.rest());
      case Command::Execute:
        return execute(fields);
      case Command::Fetch:
        return fetch(fields);
      case Command::ResetStatement:
        statements_.at(statementId(fields)).reset();
        return sendOk(channel_, status());
      // The client waits for no answer to these two.
      case Command::SendLongData:
        return takeLongData(fields);
      case Command::CloseStatement:
        return statements_.close(statementId(fields));
      default:
        throwUser(ErrorCode::UnknownCommand, "Unknown command {}", std::to_underlying(command));
    }
  }

  void query(std::string_view text) {
    Script script(text);
    std::optional<StatementText> statement = multiStatements_ ? script.next() : std::nullopt;
    if (!statement) {
      return sendResult(idleSession().execute(text));
    }
    while (statement) {
      const StatementText current = *std::exchange(statement, script.next());
      sendResult(idleSession().execute(current.text, current.origin), RowForm::Text,
                 statement.has_value());
    }
  }

  void prepare(std::string_view text) {
    const uint32_t id = statements_.add(PreparedStatement(idleSession(), std::string(text)));
    sendPrepared(channel_, id, statements_.at(id).prepared(), status());
  }

  void takeLongData(PayloadReader& fields) {
    if (OpenStatement* statement = statements_.find(statementId(fields))) {
      const size_t parameter = fields.fixed(2);
      statement->appendLongData(parameter, fields.rest());
    }
  }

  void execute(PayloadReader& fields) {
    constexpr uint64_t kCursorFlags = 0x7;
    constexpr size_t kIterationCountBytes = 4;
    const uint32_t id = statementId(fields);
    const bool wantsCursor = (fields.fixed(1) & kCursorFlags) != 0;
    fields.raw(kIterationCountBytes);
    OpenStatement& statement = statements_.at(id);
    statement.closeCursor();
    const std::vector<Value> parameters = statement.takeParameters(fields);
    Result result = statement.prepared().execute(idleSession(), parameters);
    if (!wantsCursor || !result.hasResultSet()) {
      return sendResult(std::move(result), RowForm::Binary);
    }
    const Schema schema = result.schema();
    statements_.openCursor(id, std::move(result));
    sendResultHeader(channel_, schema, cursorStatus(/*isAtEnd=*/false));
  }

  void fetch(PayloadReader& fields) {
    OpenStatement& statement = statements_.at(statementId(fields));
    sendEof(channel_, cursorStatus(statement.fetch(fields.fixed(4), channel_)));
  }

  /// The session, ready for another statement.
  Session& idleSession() {
    statements_.setCursorAside();
    return session_;
  }

  /// The client answers with the file in packets, and then an empty one. It reads nothing before it
  /// has sent that, so a failure waits for it.
  void readClientFile(std::string_view path, const std::function<void(std::string_view)>& receive) {
    if (!sendsFiles_) {
      throwUser(ErrorCode::NotSupported,
                "This client does not send its files. Turn that on, as with mysql --local-infile");
    }
    channel_.send(PayloadWriter().fixed(kFileRequestHeader, 1).raw(path).bytes());
    std::exception_ptr failure;
    for (bool isEnd = false; !isEnd;) {
      try {
        const std::string bytes = channel_.receive(kMaxAllowedPacket, kFilePatience);
        isEnd = bytes.empty();
        if (!failure) {
          receive(bytes);
        }
      } catch (const Disconnected&) {
        // A statement ends only with an Error. The next read then finds the client gone.
        socket_.hangUp();
        throwUser(ErrorCode::Cancelled, "The client left before the end of its file");
      } catch (...) {
        failure = std::current_exception();
      }
    }
    if (failure) {
      std::rethrow_exception(failure);
    }
  }

  void sendResult(Result result, RowForm form = RowForm::Text, bool moreResults = false) {
    if (!result.hasResultSet()) {
      return sendOk(channel_, status(moreResults), result.effect());
    }
    // Most queries that fail do so before their first row, and then the error is the whole answer.
    std::optional<Batch> batch = result.next();
    sendResultHeader(channel_, result.schema(), status(moreResults));
    for (; batch; batch = result.next()) {
      sendRows(channel_, *batch, form);
      // The next batch may be long in coming, and the client should not wait for it to see this.
      channel_.flush();
    }
    sendEof(channel_, status(moreResults));
  }

  void listFields(PayloadReader& fields) {
    const std::string table(fields.terminated());
    const std::string pattern(fields.terminated());
    sendFieldList(channel_, table, idleSession().columnsOf(table, pattern.empty() ? "%" : pattern),
                  status());
  }

  /// The mysql client looks for the uptime at the start.
  std::string statistics() {
    return fmt::format("Uptime: {}  Threads: {}  Memory reserved: {}", engine_.uptime().count(),
                       engine_.sessions().size(), formatBytes(engine_.memory().reserved()));
  }

  Status status(bool moreResults = false) const {
    return {.autocommit = session_.state().variables.autocommit,
            .inTransaction = session_.state().transaction.has_value(),
            .moreResults = moreResults,
            .warnings = session_.state().diagnostics.size()};
  }

  Status cursorStatus(bool isAtEnd) const {
    Status cursor = status();
    cursor.hasOpenCursor = !isAtEnd;
    cursor.hasEndedCursor = isAtEnd;
    return cursor;
  }

  Engine& engine_;
  ClientSocket& socket_;
  PacketChannel channel_;
  Session session_;
  OpenStatements statements_;
  bool multiStatements_ = false;
  bool sendsFiles_ = false;
  bool open_ = false;
};

}  // namespace
}  // namespace tarn::mysql

namespace tarn {

std::unique_ptr<Conversation> MysqlProtocol::begin(ClientSocket& socket) {
  return std::make_unique<mysql::Connection>(engine_, socket);
}

void MysqlProtocol::refuse(ClientSocket& socket, const Error& reason) {
  mysql::PacketChannel channel(socket, mysql::kLoginPatience);
  mysql::sendError(channel, reason);
  channel.flush();
}

}  // namespace tarn
