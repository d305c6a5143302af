// BigQuery's functions that have no local meaning, and fail by name.
#include <initializer_list>

#include "sql/functions/declare.h"

namespace nq::sql::refused_family {
namespace {

void RefuseAll(const char* reason, std::initializer_list<const char*> names) {
  for (const char* name : names) Refuse(name, reason);
}

const Family machine_learning("machine learning", [] {
  RefuseAll("needs Vertex AI", {"AI.AGG", "AI.COUNT_TOKENS", "AI.FORECAST"});
  RefuseAll("works on images",
            {"ML.CONVERT_COLOR_SPACE", "ML.CONVERT_IMAGE_TYPE", "ML.DECODE_IMAGE", "ML.RESIZE_IMAGE"});
});

const Family data_protection("data protection", [] {
  RefuseAll("needs Cloud KMS", {"DLP_DETERMINISTIC_DECRYPT", "DLP_DETERMINISTIC_ENCRYPT", "DLP_KEY_CHAIN"});
});

const Family objects("object reference", [] {
  RefuseAll("needs Google's object references",
            {"OBJ.FETCH_METADATA", "OBJ.GET_ACCESS_URL", "OBJ.GET_READ_URL", "OBJ.MAKE_REF",
             "EXTERNAL_OBJECT_TRANSFORM"});
});

const Family graph("graph", [] {
  RefuseAll("belongs to graph queries",
            {"AGG", "DESTINATION_NODE_ID", "EDGES", "ELEMENT_ID", "GRAPH_EXPAND", "LABELS", "NODES",
             "PATH_FIRST", "PATH_LAST", "PATH_LENGTH", "SOURCE_NODE_ID"});
});

const Family search("search", [] { Refuse("VECTOR_INDEX.STATISTICS", "needs a vector index"); });

}  // namespace
}  // namespace nq::sql::refused_family
