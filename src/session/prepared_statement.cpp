#include "session/prepared_statement.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/ranges.h>
#include <simdutf.h>

#include "session/access/statement_privileges.h"
#include "session/session.h"
#include "session/statements/statements.h"
#include "sql/lexer.h"
#include "sql/parser.h"

namespace tarn {
namespace {

ast::ExprPtr share(ast::Expr::Node node) {
  return std::make_shared<const ast::Expr>(std::move(node), SourcePosition());
}

ast::ExprPtr literal(ast::LiteralKind kind, std::string text) {
  return share(ast::Literal{kind, std::move(text)});
}

ast::ExprPtr binaryLiteral(std::string_view bytes) {
  const auto numbers = bytes | std::views::transform([](uint8_t byte) { return byte; });
  return literal(ast::LiteralKind::Binary, fmt::format("{:02X}", fmt::join(numbers, "")));
}

ast::ExprPtr castOfText(const Value& value, ast::TypeName type) {
  return share(ast::Cast{literal(ast::LiteralKind::String, value.toString()), std::move(type)});
}

ast::ExprPtr expressionFor(const Value& value);

ast::ExprPtr nestedExpression(std::string function, const Value& value) {
  ast::Call call{.name = std::move(function)};
  for (size_t position = 0; const Value& item : value.asNested()) {
    if (value.type().is(TypeKind::Struct)) {
      call.arguments.push_back(
          literal(ast::LiteralKind::String, value.type().children()[position++].name));
    }
    call.arguments.push_back(expressionFor(item));
  }
  return share(std::move(call));
}

/// The tree that the parser would give for the value written out.
ast::ExprPtr expressionFor(const Value& value) {
  using Kind = ast::LiteralKind;
  switch (value.isNull() ? TypeKind::Null : value.type().kind()) {
    case TypeKind::Null:
      return share(ast::Literal());
    case TypeKind::Boolean:
      return literal(Kind::Boolean, fmt::to_string(value.asInteger() != 0));
    case TypeKind::TinyInt:
    case TypeKind::SmallInt:
    case TypeKind::Int:
    case TypeKind::BigInt:
    case TypeKind::LargeInt:
    case TypeKind::Decimal:
      return literal(value.type().scale() == 0 ? Kind::Integer : Kind::Decimal, value.toString());
    case TypeKind::Float:
      return castOfText(value, {.name = "float"});
    case TypeKind::Double:
      return literal(Kind::Double, value.toString());
    case TypeKind::Date:
      return literal(Kind::Date, value.toString());
    case TypeKind::DateTime:
      return literal(Kind::Timestamp, value.toString());
    case TypeKind::Time:
      return castOfText(value, {.name = "time", .parameters = {value.type().scale()}});
    case TypeKind::Json:
      return castOfText(value, {.name = "json"});
    case TypeKind::String:
      // Several drivers send bytes as text.
      return simdutf::validate_utf8(value.asBytes().data(), value.asBytes().size())
                 ? literal(Kind::String, value.asBytes())
                 : binaryLiteral(value.asBytes());
    case TypeKind::Binary:
      return binaryLiteral(value.asBytes());
    case TypeKind::Array:
      return nestedExpression("array", value);
    case TypeKind::Map:
      return nestedExpression("map", value);
    case TypeKind::Struct:
      return nestedExpression("named_struct", value);
    default:
      throwUser(ErrorCode::WrongArguments, "A parameter cannot be of the type {}",
                value.type().toString());
  }
}

/// Such a statement changes nothing, and running it is the only way to learn its columns.
bool isListing(std::string_view text) {
  const std::string word = Lexer(text).next().key;
  return word == "SHOW" || word == "DESC" || word == "DESCRIBE";
}

Schema schemaOf(const ast::Statement& statement, StatementContext& context) {
  if (const auto* query = std::get_if<ast::QueryStatement>(&statement)) {
    return planQuery(*query->query, context.planning())->schema;
  }
  if (const auto* explain = std::get_if<ast::Explain>(&statement)) {
    return run(ast::Explain{ast::ExplainMode::Analyzed, explain->query}, context).schema();
  }
  return std::visit([&](const auto& listing) { return run(listing, context); }, statement).schema();
}

/// As where a function needs a constant, such as the unit of date_trunc().
bool mayLackValues(const Error& error) {
  using enum ErrorCode;
  return error.kind() == ErrorKind::User &&
         std::ranges::contains(std::array{WrongArguments, WrongValue, NotSupported}, error.code());
}

bool choosesDatabase(const ast::Statement& statement) {
  return std::holds_alternative<ast::Use>(statement) ||
         std::holds_alternative<ast::Switch>(statement);
}

/// While it lasts, the session is in another database.
class Visit {
 public:
  Visit(Session& session, CurrentDatabase database)
      : session_(session), home_(session.exchangeDatabase(std::move(database))) {}
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { session_.exchangeDatabase(std::move(home_)); }

 private:
  Session& session_;
  CurrentDatabase home_;
};

}  // namespace

PreparedStatement::PreparedStatement(Session& session, std::string text)
    : text_(std::move(text)),
      mode_(SqlMode::of(session.state().variables.sqlMode)),
      catalog_(session.state().current.catalog),
      database_(session.state().current.database),
      parameterCount_(countParameters(text_, mode_)) {
  if (parameterCount_ > kMostParameters) {
    throwError(ErrorKind::Resource, ErrorCode::TooManyParameters,
               "The statement has {} parameters, and the limit is {}", parameterCount_,
               kMostParameters);
  }
  describe(session);
}

void PreparedStatement::describe(Session& session) {
  ParsedStatement parsed;
  try {
    parsed = parseWithParameters(text_, mode_, std::vector<ast::ExprPtr>(parameterCount_));
  } catch (...) {
    session.refuse(text_);
  }
  givesRows_ = std::holds_alternative<ast::QueryStatement>(parsed.statement) ||
               std::holds_alternative<ast::Explain>(parsed.statement) || isListing(text_);
  const auto plan = [&](StatementContext& context) {
    try {
      authorize(parsed.statement, context);
      schema_ = givesRows_ ? schemaOf(parsed.statement, context) : Schema();
    } catch (const Error& error) {
      if (parameterCount_ == 0 || !mayLackValues(error)) {
        throw;
      }
    }
  };
  session.rehearse(plan, parsed.variables, text_);
}

Result PreparedStatement::execute(Session& session, std::span<const Value> parameters) const {
  if (parameters.size() != parameterCount_) {
    throwUser(ErrorCode::WrongArguments, "The statement has {} parameters, and was given {}",
              parameterCount_, parameters.size());
  }
  const ParsedStatement parsed = parseWithParameters(
      text_, mode_,
      std::ranges::to<std::vector>(parameters | std::views::transform(expressionFor)));
  return start(session, parsed);
}

std::optional<Result> PreparedStatement::insertAll(Session& session,
                                                   std::span<const Result::Row> rows) const {
  ParsedStatement all =
      parseWithParameters(text_, mode_, std::vector<ast::ExprPtr>(parameterCount_));
  auto* insert = std::get_if<ast::Insert>(&all.statement);
  if (insert == nullptr || insert->query || insert->overwrite || rows.empty()) {
    return std::nullopt;
  }
  insert->rows.clear();
  for (const Result::Row& row : rows) {
    const ParsedStatement one = parseWithParameters(
        text_, mode_, std::ranges::to<std::vector>(row | std::views::transform(expressionFor)));
    insert->rows.append_range(std::get<ast::Insert>(one.statement).rows);
  }
  return start(session, all);
}

Result PreparedStatement::start(Session& session, const ParsedStatement& parsed) const {
  std::optional<Visit> visit;
  if (const CurrentDatabase& current = session.state().current;
      (current.catalog != catalog_ || current.database != database_) &&
      !choosesDatabase(parsed.statement)) {
    visit.emplace(session, CurrentDatabase{catalog_, database_});
  }
  return session.execute(parsed.statement, parsed.variables, text_);
}

}  // namespace tarn
