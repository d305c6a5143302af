#include "warehouse/notes.h"

#include "base/json_fields.h"
#include "catalog/catalog.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

void StoreNote(Services& services, const Context& context, const std::string& key,
               const std::optional<JsonBag>& note) {
  Operation operation(services, context);
  catalog::Transaction& transaction = operation.Lock({catalog::Lock::OnDocument(key)});
  if (note) {
    transaction.PutDocument(key, *note);
  } else if (operation.snapshot().FindDocument(key)) {
    transaction.DropDocument(key);
  }
  operation.Execute();
}

}  // namespace nq::warehouse
