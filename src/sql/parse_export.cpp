// EXPORT TABLE, SHOW EXPORT and CANCEL EXPORT.
#include "base/error.h"
#include "sql/grammar.h"

namespace tarn::grammar {

Properties storageProperties(TokenCursor& in) {
  in.refuseIfAt("BROKER", "WITH BROKER; use WITH S3");
  if (!in.acceptAny({"S3", "HDFS", "LOCAL"})) {
    in.fail("S3");
  }
  return properties(in);
}

ast::ExportTable exportTable(TokenCursor& in) {
  in.expect("TABLE");
  ast::ExportTable result{.table = tableName(in)};
  result.partitions = partitionNames(in);
  result.where = whereClause(in);
  in.expect("TO");
  result.path = in.expectString("a path");
  if (in.accept("PROPERTIES")) {
    result.properties = properties(in);
  }
  if (in.accept("WITH")) {
    Properties storage = storageProperties(in);
    result.properties.merge(storage);
    if (!storage.empty()) {
      throwUser(ErrorCode::WrongArguments, "Property '{}' is given twice for an export",
                storage.begin()->first);
    }
  }
  return result;
}

ast::ShowExport showExport(TokenCursor& in) {
  ast::ShowExport result{.jobs = {fromDatabase(in), whereClause(in)}, .orderBy = orderBy(in)};
  if (in.accept("LIMIT")) {
    result.limit = in.expectInteger("a number of rows");
  }
  return result;
}

ast::CancelExport cancelExport(TokenCursor& in) {
  ast::CancelExport result{.jobs = {.database = fromDatabase(in)}};
  in.expect("WHERE");
  result.jobs.where = expression(in);
  return result;
}

}  // namespace tarn::grammar
