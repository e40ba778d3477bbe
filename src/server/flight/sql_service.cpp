#include "server/flight/sql_service.h"

#include <utility>

#include "base/names.h"
#include "base/overloaded.h"
#include "bridge/arrow_conversion.h"
#include "server/flight/client_session.h"
#include "server/flight/clients.h"
#include "server/flight/grpc_server.h"
#include "server/flight/metadata_service.h"
#include "server/flight/parameters.h"
#include "server/flight/statuses.h"
#include "session/prepared_statement.h"

namespace tarn::flight_sql {
namespace {

using arrow::flight::SessionOptionValue;
using SchemaResult = arrow::Result<std::unique_ptr<arrow::flight::SchemaResult>>;

std::shared_ptr<arrow::Schema> arrowSchemaOf(const Schema& schema) {
  return exportSchema(schema, LargeInts::AsText);
}

SchemaResult describe(const PreparedStatement& statement) {
  return arrow::flight::SchemaResult::Make(
      *arrowSchemaOf(statement.givesRows() ? statement.schema() : ClientSession::statusSchema()));
}

InfoResult start(Call& call, Descriptor descriptor,
                 const std::function<Result(Session&)>& statement) {
  const auto [ticket, schema] = call.session().start(call, statement);
  return infoOf(*arrowSchemaOf(schema), descriptor,
                require(protocol::CreateStatementQueryTicket(ticket)));
}

/// Nothing for an option that is to go back to its default.
std::optional<std::string> optionText(const SessionOptionValue& value) {
  using Text = std::optional<std::string>;
  return std::visit(Overloaded{[](std::monostate) -> Text { return std::nullopt; },
                               [](const std::vector<std::string>& items) -> Text {
                                 return fmt::to_string(fmt::join(items, ","));
                               },
                               [](const auto& plain) -> Text { return fmt::to_string(plain); }},
                    value);
}

/// Drivers know the first two by these names. Any other is a variable's.
ast::Statement statementSetting(const std::string& name, const SessionOptionValue& value) {
  const std::optional<std::string> text = optionText(value);
  if (name == "catalog") {
    return ast::Switch{text.value_or(std::string(kInternalCatalog))};
  }
  if (name == "schema") {
    return ast::Use{{text.value_or("")}};
  }
  ast::Assignment assignment{.variable = toLowerAscii(name)};
  if (text) {
    const auto kind = std::holds_alternative<int64_t>(value) ? ast::LiteralKind::Integer
                                                             : ast::LiteralKind::String;
    assignment.value =
        std::make_shared<const ast::Expr>(ast::Literal{kind, *text}, SourcePosition());
  }
  return ast::Set{{std::move(assignment)}};
}

class SqlService final : public MetadataService {
 public:
  explicit SqlService(Clients& clients) : clients_(clients) {}

 private:
  InfoResult GetFlightInfoStatement(Context context, const protocol::StatementQuery& command,
                                    Descriptor descriptor) override {
    return guarded([&] {
      return start(callOf(context), descriptor,
                   [&](Session& session) { return session.execute(command.query); });
    });
  }

  StreamResult DoGetStatement(Context context,
                              const protocol::StatementQueryTicket& command) override {
    return guarded([&] {
      Call& call = callOf(context);
      Result rows = call.session().fetch(call, command.statement_handle);
      auto schema = arrowSchemaOf(rows.schema());
      return streamOf(context, std::move(rows), std::move(schema));
    });
  }

  SchemaResult GetSchemaStatement(Context context, const protocol::StatementQuery& command,
                                  Descriptor /*descriptor*/) override {
    return guarded([&] {
      SchemaResult schema;
      Call& call = callOf(context);
      call.session().use(call, [&](Session& session) {
        schema = describe(PreparedStatement(session, command.query));
      });
      return schema;
    });
  }

  arrow::Result<int64_t> DoPutCommandStatementUpdate(
      Context context, const protocol::StatementUpdate& command) override {
    return guarded([&]() -> arrow::Result<int64_t> {
      int64_t changed = 0;
      Call& call = callOf(context);
      call.stopWaiting();
      call.session().use(
          call, [&](Session& session) { changed = finish(session.execute(command.query)); });
      return changed;
    });
  }

  arrow::Result<protocol::ActionCreatePreparedStatementResult> CreatePreparedStatement(
      Context context, const protocol::ActionCreatePreparedStatementRequest& request) override {
    return guarded([&]() -> arrow::Result<protocol::ActionCreatePreparedStatementResult> {
      Call& call = callOf(context);
      std::string handle = call.session().prepare(call, request.query);
      const auto statement = call.session().prepared(handle);
      // A `?` takes a value of any type, and text is what every driver can bind.
      const Schema parameters(statement->parameterCount(), {"", TypeKind::String});
      return protocol::ActionCreatePreparedStatementResult{
          arrowSchemaOf(statement->schema()), arrowSchemaOf(parameters), std::move(handle)};
    });
  }

  arrow::Status ClosePreparedStatement(
      Context context, const protocol::ActionClosePreparedStatementRequest& request) override {
    return guarded([&] {
      callOf(context).session().closePrepared(request.prepared_statement_handle);
      return arrow::Status::OK();
    });
  }

  SchemaResult GetSchemaPreparedStatement(Context context,
                                          const protocol::PreparedStatementQuery& command,
                                          Descriptor /*descriptor*/) override {
    return guarded([&] {
      return describe(*callOf(context).session().prepared(command.prepared_statement_handle));
    });
  }

  arrow::Status DoPutPreparedStatementQuery(
      Context context, const protocol::PreparedStatementQuery& command,
      arrow::flight::FlightMessageReader* reader,
      arrow::flight::FlightMetadataWriter* /*writer*/) override {
    return guarded([&] {
      Call& call = callOf(context);
      const std::string& handle = command.prepared_statement_handle;
      ParameterRows rows = readParameters(*reader, *call.session().prepared(handle), call);
      const size_t bytes = bytesOf(rows);
      call.session().bind(handle, std::move(rows), bytes);
      return arrow::Status::OK();
    });
  }

  InfoResult GetFlightInfoPreparedStatement(Context context,
                                            const protocol::PreparedStatementQuery& command,
                                            Descriptor descriptor) override {
    return guarded([&] {
      Call& call = callOf(context);
      const auto statement = call.session().prepared(command.prepared_statement_handle);
      const auto rows = call.session().bound(command.prepared_statement_handle);
      return start(call, descriptor,
                   [&](Session& session) { return query(statement, rows, session, call); });
    });
  }

  arrow::Result<int64_t> DoPutPreparedStatementUpdate(
      Context context, const protocol::PreparedStatementUpdate& command,
      arrow::flight::FlightMessageReader* reader) override {
    return guarded([&]() -> arrow::Result<int64_t> {
      Call& call = callOf(context);
      const auto statement = call.session().prepared(command.prepared_statement_handle);
      const ParameterRows rows = readParameters(*reader, *statement, call);
      int64_t changed = 0;
      call.session().use(
          call, [&](Session& session) { changed = update(*statement, rows, session, call); });
      return changed;
    });
  }

  arrow::Result<arrow::flight::CancelFlightInfoResult> CancelFlightInfo(
      Context context, const arrow::flight::CancelFlightInfoRequest& request) override {
    return guarded([&]() -> arrow::Result<arrow::flight::CancelFlightInfoResult> {
      using arrow::flight::CancelStatus;
      if (!request.info || request.info->endpoints().size() != 1) {
        throwUser(ErrorCode::UnknownStatement, "That FlightInfo is not one of this server's");
      }
      const auto ticket =
          protocol::StatementQueryTicket::Deserialize(request.info->endpoints()[0].ticket.ticket);
      if (!ticket.ok()) {
        return arrow::flight::CancelFlightInfoResult(CancelStatus::kNotCancellable);
      }
      callOf(context).session().cancel(ticket->statement_handle);
      return arrow::flight::CancelFlightInfoResult(CancelStatus::kCancelled);
    });
  }

  arrow::Result<arrow::flight::SetSessionOptionsResult> SetSessionOptions(
      Context context, const arrow::flight::SetSessionOptionsRequest& request) override {
    return guarded([&]() -> arrow::Result<arrow::flight::SetSessionOptionsResult> {
      using enum arrow::flight::SetSessionOptionErrorValue;
      arrow::flight::SetSessionOptionsResult result;
      Call& call = callOf(context);
      call.session().use(call, [&](Session& session) {
        // They are in order of name, so the catalog comes before the schema.
        for (const auto& [name, value] : request.session_options) {
          try {
            session.execute(statementSetting(name, value));
          } catch (const Error& error) {
            const bool isUnknown = error.code() == ErrorCode::UnknownVariable;
            const auto fault = error.kind() == ErrorKind::User ? kInvalidValue : kError;
            result.errors[name] = {isUnknown ? kInvalidName : fault};
          }
        }
      });
      return result;
    });
  }

  arrow::Result<arrow::flight::GetSessionOptionsResult> GetSessionOptions(
      Context context, const arrow::flight::GetSessionOptionsRequest& /*request*/) override {
    return guarded([&]() -> arrow::Result<arrow::flight::GetSessionOptionsResult> {
      std::map<std::string, SessionOptionValue> options;
      Call& call = callOf(context);
      call.session().inspect(call, [&](const SessionState& state) {
        for (const auto& [name, variable] : allVariables()) {
          options[name] = variable.get(state.variables).toString();
        }
        options["catalog"] = state.current.catalog;
        options["schema"] = state.current.database;
      });
      return arrow::flight::GetSessionOptionsResult(std::move(options));
    });
  }

  arrow::Result<arrow::flight::CloseSessionResult> CloseSession(
      Context context, const arrow::flight::CloseSessionRequest& /*request*/) override {
    clients_.logOut(callOf(context));
    return arrow::flight::CloseSessionResult(arrow::flight::CloseSessionStatus::kClosed);
  }

  Clients& clients_;
};

}  // namespace

std::unique_ptr<arrow::flight::FlightServerBase> makeSqlService(Clients& clients) {
  return std::make_unique<SqlService>(clients);
}

}  // namespace tarn::flight_sql
