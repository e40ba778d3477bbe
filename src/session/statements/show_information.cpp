// The SHOW statements that list a table of information_schema under other labels.
#include "session/statements/statements.h"

namespace tarn {

Result run(const ast::ShowInformation& /*statement*/, StatementContext& /*context*/) {
  throwUser(ErrorCode::NotSupported, "Tarn does not support this SHOW statement");
}

}  // namespace tarn
