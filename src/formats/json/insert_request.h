#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/json/json_rows.h"

namespace nq::formats {

// The body of tabledata.insertAll, with its rows still as text.
class InsertRequest {
 public:
  struct Row {
    std::string insert_id;
    std::string_view json;  // an object, with the padding that JsonRowDecoder needs
  };

  // Throws Invalid.
  explicit InsertRequest(std::string body);
  InsertRequest(const InsertRequest&) = delete;
  InsertRequest& operator=(const InsertRequest&) = delete;

  std::vector<Row> rows;
  bool skip_invalid_rows = false;
  bool ignore_unknown_values = false;
  std::string template_suffix;

 private:
  std::string body_;
};

// The row error that insertAll gives for a fault. Throws Invalid if it spoils the whole request.
Error InsertError(const JsonFault& fault, const CellParser& parser);

}  // namespace nq::formats
