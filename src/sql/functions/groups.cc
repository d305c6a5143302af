#include "sql/functions/groups.h"

#include <unordered_map>

#include "base/error.h"
#include "base/limits.h"
#include "sql/functions/declare.h"

namespace nq::sql {
namespace {

const Kernel kGroupPlaces("group_places", {Type::Array(kBytes)}, Type::Array(Type::Array(kInt64)),
                          EachRow([](const List<std::string_view>& keys) {
                            std::unordered_map<std::string_view, size_t> numbers;
                            std::vector<std::vector<int64_t>> groups;
                            for (size_t i = 0; i < keys.size(); ++i) {
                              const auto [entry, fresh] = numbers.try_emplace(keys[i], groups.size());
                              if (fresh) groups.emplace_back();
                              groups[entry->second].push_back(static_cast<int64_t>(i) + 1);
                            }
                            return groups;
                          }));

const Kernel kMatchPlaces(
    "match_places", {Type::Array(kBytes), Type::Array(kBytes)}, Type::Array(Type::Array(kInt64)),
    EachRow([](const List<std::string_view>& keys, const List<std::string_view>& others) {
      std::unordered_map<std::string_view, std::vector<int64_t>> places;
      for (size_t i = 0; i < others.size(); ++i) places[others[i]].push_back(static_cast<int64_t>(i) + 1);
      std::vector<std::vector<int64_t>> matches;
      size_t count = 0;
      for (size_t i = 0; i < keys.size(); ++i) {
        count += matches.emplace_back(places[keys[i]]).size();
        if (count > limits::kValueBytes / sizeof(int64_t))
          throw Error(
              Reason::kResourcesExceeded,
              "Resources exceeded during query execution: a join of one row's arrays has too many rows");
      }
      return matches;
    }));

}  // namespace

std::string GroupPlaces(const Argument& keys) { return kGroupPlaces({Transform(keys, GroupingBytes)}); }

std::string MatchPlaces(const Argument& keys, const Argument& others) {
  return kMatchPlaces({Transform(keys, GroupingBytes), Transform(others, GroupingBytes)});
}

}  // namespace nq::sql
