#pragma once

#include <string_view>

#include "base/error.h"
#include "model/host_port.h"
#include "types/schema.h"

namespace nq::errors {

Error CannotConnect(const HostPort& address, std::string_view cause);
Error FromPostgres(std::string_view message);
Error NulForPostgres();

// `table` is quoted as in SQL.
Error TypeNotForAlloyDb(const Field& field);
Error TargetTableNotFound(std::string_view table);
Error TargetColumnNotFound(std::string_view column, std::string_view table);
Error TargetColumnAmbiguous(std::string_view column, std::string_view table);
Error TargetColumnTwice(std::string_view column, std::string_view table);
Error TargetColumnOmitted(std::string_view column, std::string_view table);
Error UpsertWithoutKey(std::string_view table);
Error UpsertKeyOmitted(std::string_view column, std::string_view table);

Error ExternalQueryWithoutColumns();
Error ExternalTypeUnsupported(unsigned type_id, std::string_view column);
Error ExternalValueOutOfRange(const Field& field, std::string_view text);
Error ExternalSchemaChanged();

}  // namespace nq::errors
